/* A frame at every halving of its size, and the cells of any part of it at any scale. */
#ifndef CORE_DETECT_PYRAMID_H
#define CORE_DETECT_PYRAMID_H

#include "core/kernels/scan.h"

#include <engram/detector.h>

enum {
    PYRAMID_OCTAVES = 17, /* from ENGRAM_DETECTOR_MAX_SIDE down to one pixel */
    GRID_MAX_COLUMNS = SCAN_STRIDE - 2 * SCAN_BLOCK,
    GRID_MAX_PIXELS = 4 * SCAN_STRIDE, /* of a row of its octave */
};

struct octave {
    uint8_t *colours[SCAN_COLOURS]; /* in packed rows */
    size_t width;
    size_t height;
};

struct pyramid {
    const struct engram_scan_kernels *kernels;
    struct engram_image frame; /* read in place of the first octave, which has only its sides */
    void *storage;
    size_t count;
    struct octave octaves[PYRAMID_OCTAVES];
};

/* Cells laid over a frame. Beyond its edges, the frame repeats its outermost pixels. */
struct grid {
    float left, top;               /* in pixels */
    float cell_width, cell_height; /* a negative width runs leftwards from `left`: a mirror image */
    size_t columns, rows;
};

/* The working memory of engram_pyramid_measure(). Zero it before its first use. */
struct grid_scratch {
    uint8_t rows[2][SCAN_COLOURS][GRID_MAX_PIXELS + 4 * SCAN_RUN]; /* of the frame, by colour */
    struct scan_taps taps;
    struct scan_samples samples[4];
    struct scan_sums sums[2 * SCAN_REACH + 1];
};

/* The bytes that a frame's pyramid takes: a third as many as its pixels. */
size_t engram_pyramid_size(const struct engram_image *frame);

/* Returns false if memory is short. Release the pyramid either way. The pixels must outlive it. */
bool engram_pyramid_build(struct pyramid *pyramid, const struct engram_scan_kernels *kernels,
                          const struct engram_image *frame);
void engram_pyramid_release(struct pyramid *pyramid);

/* Writes `grid->rows` rows of cells. */
void engram_pyramid_measure(const struct pyramid *pyramid, const struct grid *grid,
                            struct grid_scratch *scratch, struct scan_cells *cells);

#endif
