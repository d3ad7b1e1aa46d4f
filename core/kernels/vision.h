/* The inner loops of the photo encoder, fit and search. Every set gives the same bits. */
#ifndef CORE_KERNELS_VISION_H
#define CORE_KERNELS_VISION_H

#include <stddef.h>
#include <stdint.h>

enum {
    VISION_DIRECTIONS = 8,
    VISION_CELLS = 16,    /* along each side of a patch */
    VISION_CELL_SIDE = 3, /* in samples */
    VISION_MARGIN = 2,    /* samples around the cells, which their filters overlap */
    VISION_PATCH_SIDE = VISION_CELLS * VISION_CELL_SIDE + 2 * VISION_MARGIN,
    VISION_PATCH_STRIDE = 56, /* the side, rounded up to whole vectors */
    VISION_WINDOW = 4,        /* the side, in cells, of the square that holds a probe's taps */
    VISION_REGIONS = 3,       /* along each side: where a probe's responses are summed */
    VISION_LANES = 64,        /* a row of bytes is a multiple of this long */
    VISION_TILE = 4,          /* the rows of each matrix that are multiplied at a time */
};

/* Grey pixels, each the sum of red, green and blue. One more row and column must be readable. */
struct vision_plane {
    const uint16_t *pixels;
    int32_t width;
    int32_t height;
    int32_t stride; /* in pixels */
};

/* Sample (row, column) lies at origin + steps[column] * across + steps[row] * down, as x and y. */
struct vision_grid {
    float origin[2];
    float across[2];
    float down[2];
    float steps[VISION_PATCH_STRIDE];
};

/* Rows of VISION_PATCH_STRIDE samples. The last is padding, which loops read and then ignore. */
struct vision_patch {
    float samples[(VISION_PATCH_SIDE + 1) * VISION_PATCH_STRIDE];
};

/* Edge strength from 0 to 90, by direction, row and column of cell; then a row of padding. */
struct vision_edges {
    int16_t cells[(VISION_DIRECTIONS * VISION_CELLS + 1) * VISION_CELLS];
};

/* A small shape: edges that should be there, and edges that should not. Taps index `cells`. */
struct vision_probe {
    uint16_t present[2];
    uint16_t absent[2];
};

struct engram_vision_kernels {
    /* Interpolates `plane` at the points of `grid`. Points outside take the nearest pixel. */
    void (*sample)(const struct vision_plane *plane, const struct vision_grid *grid,
                   struct vision_patch *patch);

    /* Measures each cell's edges, against the contrast around it. */
    void (*find_edges)(const struct vision_patch *patch, struct vision_edges *edges);

    /* Slides `count` probes, a multiple of 32, and writes how well each fits in each region. */
    void (*probe)(const struct vision_edges *edges, const struct vision_probe *probes, size_t count,
                  uint8_t *features);

    /*
     * Multiplies `vector` by each of `count` rows, which are `stride` apart. Any two of the
     * products of single bytes must add up to a number of 16 bits.
     */
    void (*multiply_bytes)(const uint8_t *vector, size_t length, const int8_t *rows, size_t stride,
                           size_t count, int32_t *products);

    /*
     * Multiplies VISION_TILE rows of `a` by as many of `b`, all `stride` apart. products[i][j] is
     * row i of `a` times row j of `b`, over `length` numbers: a multiple of 32 integers, whose sums
     * must fit 32 bits, or of 8 reals.
     */
    void (*multiply_integers)(const int16_t *a, const int16_t *b, size_t stride, size_t length,
                              float (*products)[VISION_TILE]);
    void (*multiply_reals)(const float *a, const float *b, size_t stride, size_t length,
                           float (*products)[VISION_TILE]);
};

#endif
