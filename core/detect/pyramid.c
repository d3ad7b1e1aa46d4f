/*
 * A grid is interpolated from the octave whose pixels are just finer than its samples. Rows pass
 * through sampling, pooling and normalising one at a time, so the work stays in the nearest cache.
 */
#include "core/detect/pyramid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CACHE_LINE = 64,
    ROWS_AHEAD = 6,
    SPLIT_BLOCK = 2 * SCAN_BLOCK, /* pixels: rows are split faster in whole blocks */
    PIECE = 512,                  /* pixels of the frame's rows that are halved at once */
};

/* Writes one row of the second octave. */
static void halve_frame(const struct pyramid *pyramid, size_t y)
{
    const struct engram_image *frame = &pyramid->frame;
    const struct octave *half = &pyramid->octaves[1];
    const uint8_t *upper = frame->pixels + 2 * y * frame->stride;
    if (frame->channels == 1) {
        pyramid->kernels->halve(upper, upper + frame->stride, half->width,
                                half->colours[0] + y * half->width);
        return;
    }
    for (size_t x = 0; x < half->width; x += PIECE / 2) {
        size_t count = half->width - x < PIECE / 2 ? half->width - x : PIECE / 2;
        uint8_t rows[2][SCAN_COLOURS][PIECE];
        for (size_t i = 0; i < 2; i++) {
            pyramid->kernels->split(upper + i * frame->stride + 2 * x * SCAN_COLOURS, 2 * count,
                                    rows[i][0], rows[i][1], rows[i][2]);
        }
        for (size_t c = 0; c < SCAN_COLOURS; c++) {
            pyramid->kernels->halve(rows[0][c], rows[1][c], count,
                                    half->colours[c] + y * half->width + x);
        }
    }
}

/* Writes one row of a later octave. */
static void halve_octave(const struct pyramid *pyramid, size_t index, size_t y)
{
    const struct octave *fine = &pyramid->octaves[index - 1];
    const struct octave *half = &pyramid->octaves[index];
    for (size_t c = 0; c < pyramid->frame.channels; c++) {
        const uint8_t *upper = fine->colours[c] + 2 * y * fine->width;
        pyramid->kernels->halve(upper, upper + fine->width, half->width,
                                half->colours[c] + y * half->width);
    }
}

size_t engram_pyramid_size(const struct engram_image *frame)
{
    return frame->width * frame->height * frame->channels / 3 + SCAN_RUN;
}

bool engram_pyramid_build(struct pyramid *pyramid, const struct engram_scan_kernels *kernels,
                          const struct engram_image *frame)
{
    uint8_t *next = malloc(engram_pyramid_size(frame));
    *pyramid = (struct pyramid){kernels, *frame, next, 1, {{{0}, frame->width, frame->height}}};
    if (!next) {
        return false;
    }
    for (size_t width = frame->width / 2, height = frame->height / 2; width > 0 && height > 0;
         width /= 2, height /= 2) {
        size_t index = pyramid->count++;
        size_t apart = frame->channels == 1 ? 0 : width * height; /* grey serves as each colour */
        pyramid->octaves[index] =
            (struct octave){{next, next + apart, next + 2 * apart}, width, height};
        next += frame->channels * width * height;
        for (size_t y = 0; y < height; y++) {
            if (index == 1) {
                halve_frame(pyramid, y);
            } else {
                halve_octave(pyramid, index, y);
            }
        }
    }
    memset(next, 0, SCAN_RUN);
    return true;
}

void engram_pyramid_release(struct pyramid *pyramid)
{
    free(pyramid->storage);
    pyramid->storage = NULL;
}

/* Where the samples fall along one side of an octave, in 65,536ths of its pixels. */
struct axis {
    int64_t first;
    int64_t step;
    int64_t last; /* the centre of the last pixel */
};

static struct axis axis_of(float start, float cell, size_t octave, size_t pixels)
{
    double unit = 65536.0 / (double)((size_t)1 << octave);
    double first = start - (SCAN_REACH + 0.25) * cell;
    return (struct axis){(int64_t)(first * unit) - 32768, (int64_t)(cell / 2 * unit),
                         (int64_t)(pixels - 1) * 65536};
}

static uint32_t place_of(struct axis axis, size_t sample)
{
    int64_t place = axis.first + (int64_t)sample * axis.step;
    return (uint32_t)(place < 0 ? 0 : place > axis.last ? axis.last : place);
}

static void lay_taps(struct axis axis, size_t count, struct scan_taps *taps)
{
    for (size_t first = 0; first < count; first += SCAN_TAPS) {
        uint32_t run = place_of(axis, axis.step < 0 ? first + SCAN_TAPS - 1 : first) >> 16;
        taps->runs[first / SCAN_TAPS] = run;
        for (size_t i = first; i < first + SCAN_TAPS; i++) {
            uint32_t place = place_of(axis, i);
            /* Only the coarsest octave of a very thin frame can be wider than a run. */
            uint32_t left = (place >> 16) - run < SCAN_RUN - 2 ? (place >> 16) - run : SCAN_RUN - 2;
            uint32_t weight = (place & 0xffff) * SCAN_WHOLE >> 16;
            taps->places[2 * i] = (uint8_t)left;
            taps->places[2 * i + 1] = (uint8_t)(left + 1);
            taps->weights[2 * i] = (int8_t)(SCAN_WHOLE - weight);
            taps->weights[2 * i + 1] = (int8_t)weight;
        }
    }
}

static size_t choose_octave(const struct pyramid *pyramid, const struct grid *grid)
{
    float step = fmaxf(fabsf(grid->cell_width), grid->cell_height) / 2;
    size_t octave = 0;
    while (octave + 1 < pyramid->count && step >= (float)(2 << octave)) {
        octave++;
    }
    return octave;
}

static size_t blocks_for(size_t cells)
{
    return (cells + SCAN_BLOCK - 1) / SCAN_BLOCK;
}

/* The piece of each row of an octave that a grid reads. */
struct strip {
    const struct pyramid *pyramid;
    size_t octave;
    size_t left, width;
    size_t fetched; /* the next row to ask the CPU for */
    size_t held[2]; /* which rows of the frame are in the scratch: an even and an odd one */
};

/* Finds the pixels under `count` samples, and measures `across` from the first of them. */
static struct strip strip_under(const struct pyramid *pyramid, size_t octave, struct axis *across,
                                size_t count)
{
    size_t left = place_of(*across, across->step < 0 ? count : 0) >> 16;
    size_t width = (place_of(*across, across->step < 0 ? 0 : count) >> 16) + 2 - left;
    size_t room = pyramid->octaves[octave].width - left;
    width = (width + SPLIT_BLOCK - 1) / SPLIT_BLOCK * SPLIT_BLOCK;
    width = width < GRID_MAX_PIXELS ? width : GRID_MAX_PIXELS;
    width = width < room ? width : room;
    across->first -= (int64_t)left * 65536;
    across->last = (int64_t)(width - 1) * 65536;
    return (struct strip){pyramid, octave, left, width, 0, {SIZE_MAX, SIZE_MAX}};
}

static inline void fetch(const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count + CACHE_LINE - 1; i += CACHE_LINE) {
        __builtin_prefetch(bytes + (i < count ? i : count - 1));
    }
}

/* The CPU cannot foresee short pieces of rows, so they are asked for ahead. */
static inline void fetch_through(struct strip *strip, size_t last)
{
    const struct engram_image *frame = &strip->pyramid->frame;
    const struct octave *octave = &strip->pyramid->octaves[strip->octave];
    for (; strip->fetched <= last && strip->fetched < octave->height; strip->fetched++) {
        if (strip->octave == 0) {
            fetch(frame->pixels + strip->fetched * frame->stride + strip->left * frame->channels,
                  strip->width * frame->channels);
        }
        for (size_t c = 0; strip->octave > 0 && c < SCAN_COLOURS; c++) {
            fetch(octave->colours[c] + strip->fetched * octave->width + strip->left, strip->width);
        }
    }
}

/* Points to each colour of row `y`. They stay valid while the next row is read. */
static inline void read_row(struct strip *strip, size_t y, struct grid_scratch *scratch,
                            const uint8_t **colours)
{
    const struct engram_image *frame = &strip->pyramid->frame;
    const struct octave *octave = &strip->pyramid->octaves[strip->octave];
    for (size_t c = 0; c < SCAN_COLOURS; c++) {
        colours[c] = strip->octave > 0 ? octave->colours[c] + y * octave->width + strip->left
                                       : scratch->rows[y % 2][frame->channels > 1 ? c : 0];
    }
    if (strip->octave > 0 || strip->held[y % 2] == y) {
        return;
    }
    strip->held[y % 2] = y;
    const uint8_t *pixels = frame->pixels + y * frame->stride + strip->left * frame->channels;
    if (frame->channels == 1) {
        memcpy(scratch->rows[y % 2][0], pixels, strip->width);
    } else {
        strip->pyramid->kernels->split(pixels, strip->width, scratch->rows[y % 2][0],
                                       scratch->rows[y % 2][1], scratch->rows[y % 2][2]);
    }
}

void engram_pyramid_measure(const struct pyramid *pyramid, const struct grid *grid,
                            struct grid_scratch *scratch, struct scan_cells *cells)
{
    enum {
        AROUND = 2 * SCAN_REACH + 1
    };
    const struct engram_scan_kernels *kernels = pyramid->kernels;
    size_t index = choose_octave(pyramid, grid);
    const struct octave *octave = &pyramid->octaves[index];
    size_t blocks = blocks_for(grid->columns + AROUND);
    size_t count = 2 * SCAN_BLOCK * blocks;
    struct axis across = axis_of(grid->left, grid->cell_width, index, octave->width);
    struct axis down = axis_of(grid->top, grid->cell_height, index, octave->height);
    struct strip strip = strip_under(pyramid, index, &across, count);
    strip.fetched = place_of(down, 0) >> 16;
    lay_taps(across, count, &scratch->taps);

    for (size_t y = 0; y < 2 * (grid->rows + AROUND); y++) {
        uint32_t place = place_of(down, y);
        fetch_through(&strip, (place >> 16) + ROWS_AHEAD);
        const uint8_t *upper[SCAN_COLOURS];
        const uint8_t *lower[SCAN_COLOURS];
        read_row(&strip, place >> 16, scratch, upper);
        read_row(&strip, (place >> 16) + ((place & 0xffff) != 0), scratch, lower);
        for (size_t c = 0; c < SCAN_COLOURS; c++) {
            kernels->sample(upper[c], lower[c], (int16_t)((place & 0xffff) >> 1), &scratch->taps,
                            blocks, scratch->samples[y % 4].colours[c]);
        }
        if (y < 3 || y % 2 == 0) {
            continue;
        }
        size_t row = (y - 3) / 2;
        const struct scan_samples *samples[4];
        for (size_t i = 0; i < 4; i++) {
            samples[i] = &scratch->samples[(y - 3 + i) % 4];
        }
        kernels->pool(samples, blocks, &scratch->sums[row % AROUND]);
        if (row + 1 >= AROUND) {
            const struct scan_sums *sums[AROUND];
            for (size_t i = 0; i < AROUND; i++) {
                sums[i] = &scratch->sums[(row + 1 + i) % AROUND];
            }
            kernels->normalise(sums, blocks_for(grid->columns), &cells[row + 1 - AROUND]);
        }
    }
}
