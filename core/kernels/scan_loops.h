/*
 * The detector's kernels that need no shuffles, as loops of fixed length whose rounds are
 * independent. Each set's file includes them, and the compiler turns them into that set's vectors.
 */
#ifndef CORE_KERNELS_SCAN_LOOPS_H
#define CORE_KERNELS_SCAN_LOOPS_H

#include "core/kernels/scan.h"

#include <stdlib.h>
#include <string.h>

enum {
    SPAN = 2 * SCAN_BLOCK, /* the samples along a block */
    AROUND = 2 * SCAN_REACH + 1,
    /* Added to divisors, so that the grain of a flat or dark place does not pass for shape. */
    EDGE_NOISE = 96,
    LIGHT_NOISE = 96,
    COLOUR_NOISE = 480,
};

/* These spread each channel over its range. */
static const float GAIN = 170;
static const float COLOUR_GAIN = 256;

static inline void split_plainly(const uint8_t *restrict pixels, size_t count,
                                 uint8_t *restrict red, uint8_t *restrict green,
                                 uint8_t *restrict blue)
{
    size_t done = 0;
    for (; done + SPAN <= count; done += SPAN) {
        for (size_t i = 0; i < SPAN; i++) {
            red[done + i] = pixels[3 * (done + i)];
            green[done + i] = pixels[3 * (done + i) + 1];
            blue[done + i] = pixels[3 * (done + i) + 2];
        }
    }
    for (; done < count; done++) {
        red[done] = pixels[3 * done];
        green[done] = pixels[3 * done + 1];
        blue[done] = pixels[3 * done + 2];
    }
}

static inline uint8_t mean_of_four(const uint8_t *upper, const uint8_t *lower)
{
    return (uint8_t)((uint16_t)(upper[0] + upper[1] + lower[0] + lower[1] + 2) >> 2);
}

static void halve(const uint8_t *restrict upper, const uint8_t *restrict lower, size_t count,
                  uint8_t *restrict halved)
{
    size_t done = 0;
    for (; done + SPAN <= count; done += SPAN) {
        for (size_t i = 0; i < SPAN; i++) {
            halved[done + i] = mean_of_four(upper + 2 * (done + i), lower + 2 * (done + i));
        }
    }
    for (; done < count; done++) {
        halved[done] = mean_of_four(upper + 2 * done, lower + 2 * done);
    }
}

static inline int16_t larger(int16_t a, int16_t b)
{
    return (int16_t)(a > b ? a : b);
}

static inline int16_t smaller(int16_t a, int16_t b)
{
    return (int16_t)(a < b ? a : b);
}

static inline int16_t magnitude(int16_t a)
{
    return (int16_t)abs(a);
}

/*
 * Takes each sample's gradient in the colour where it is steepest, and writes it as a part along
 * the nearest axis and a part along the nearest diagonal.
 */
static inline void find_edges(const struct scan_samples *const *rows, size_t first,
                              int16_t (*restrict parts)[SPAN])
{
    const struct scan_samples *above = rows[0];
    const struct scan_samples *here = rows[1];
    const struct scan_samples *below = rows[2];
    for (size_t i = 0; i < SPAN; i++) {
        int16_t across = 0;
        int16_t down = 0;
        int16_t steepest = 0;
#pragma GCC unroll 3
        for (size_t c = 0; c < SCAN_COLOURS; c++) {
            size_t at = first + i;
            int16_t x = (int16_t)(here->colours[c][at + 2] - here->colours[c][at]);
            int16_t y = (int16_t)(below->colours[c][at + 1] - above->colours[c][at + 1]);
            int16_t slope = (int16_t)(magnitude(x) + magnitude(y));
            across = (int16_t)(slope > steepest ? x : across);
            down = (int16_t)(slope > steepest ? y : down);
            steepest = larger(slope, steepest);
        }
        int16_t shared = smaller(magnitude(across), magnitude(down));
        int16_t diagonal = (int16_t)(shared + (shared >> 1));
        int16_t rising = (int16_t)(diagonal & ((int16_t)(across ^ down) >> 15));
        parts[0][i] = (int16_t)(magnitude(across) - shared);
        parts[1][i] = (int16_t)(magnitude(down) - shared);
        parts[2][i] = rising;
        parts[3][i] = (int16_t)(diagonal - rising);
    }
}

/* Adds two samples of each row as the halves of a word, where no sum can carry. */
static inline void sum_cells(const int16_t *restrict upper, const int16_t *restrict lower,
                             uint16_t *restrict sums)
{
    for (size_t i = 0; i < SCAN_BLOCK; i++) {
        uint32_t pairs[2];
        memcpy(&pairs[0], upper + 2 * i, sizeof pairs[0]);
        memcpy(&pairs[1], lower + 2 * i, sizeof pairs[1]);
        uint32_t both = pairs[0] + pairs[1];
        sums[i] = (uint16_t)(both + (both >> 16));
    }
}

static void pool(const struct scan_samples *const *rows, size_t blocks,
                 struct scan_sums *restrict sums)
{
    for (size_t first = 0; first < blocks * SCAN_BLOCK; first += SCAN_BLOCK) {
        int16_t parts[2][SCAN_DIRECTIONS][SPAN];
        for (size_t row = 0; row < 2; row++) {
            find_edges(rows + row, 2 * first, parts[row]);
        }
#pragma GCC unroll 4
        for (size_t d = 0; d < SCAN_DIRECTIONS; d++) {
            sum_cells(parts[0][d], parts[1][d], sums->directions[d] + first);
        }
#pragma GCC unroll 3
        for (size_t c = 0; c < SCAN_COLOURS; c++) {
            sum_cells(rows[1]->colours[c] + 2 * first + 1, rows[2]->colours[c] + 2 * first + 1,
                      sums->colours[c] + first);
        }
        for (size_t i = 0; i < SCAN_BLOCK; i++) {
            size_t at = first + i;
            sums->edges[at] = (uint16_t)(sums->directions[0][at] + sums->directions[1][at] +
                                         sums->directions[2][at] + sums->directions[3][at]);
            sums->light[at] =
                (uint16_t)(sums->colours[0][at] + sums->colours[1][at] + sums->colours[2][at]);
        }
    }
}

/* An eighth of each column's sum, so that the sum of five columns fits too. */
static inline void sum_columns(const struct scan_sums *const *rows, size_t blocks,
                               uint16_t *restrict edges, uint16_t *restrict light)
{
    const struct scan_sums *a = rows[0];
    const struct scan_sums *b = rows[1];
    const struct scan_sums *c = rows[2];
    const struct scan_sums *d = rows[3];
    const struct scan_sums *e = rows[4];
    for (size_t first = 0; first < blocks * SCAN_BLOCK; first += SCAN_BLOCK) {
        for (size_t i = 0; i < SCAN_BLOCK; i++) {
            size_t x = first + i;
            edges[x] =
                (uint16_t)(a->edges[x] + b->edges[x] + c->edges[x] + d->edges[x] + e->edges[x]) / 8;
            light[x] =
                (uint16_t)(a->light[x] + b->light[x] + c->light[x] + d->light[x] + e->light[x]) / 8;
        }
    }
}

static inline uint16_t sum_of_five(const uint16_t *columns)
{
    return (uint16_t)(columns[0] + columns[1] + columns[2] + columns[3] + columns[4]);
}

/* The factor by which to_channel() multiplies by `gain` and divides by `divisor`. */
static inline int16_t factor_of(float gain, uint16_t divisor)
{
    return (int16_t)(int32_t)(gain * 16384 / (float)divisor);
}

static inline int16_t to_channel(int16_t quarters, int16_t factor, int16_t zero)
{
    int16_t scaled = (int16_t)((quarters * factor) >> 16);
    return smaller(larger((int16_t)(scaled + zero), 0), INT8_MAX);
}

static void normalise(const struct scan_sums *const *rows, size_t blocks,
                      struct scan_cells *restrict cells)
{
    uint16_t edges[SCAN_STRIDE];
    uint16_t light[SCAN_STRIDE];
    sum_columns(rows, blocks + 1, edges, light);
    const struct scan_sums *restrict sums = rows[SCAN_REACH];
    for (size_t first = 0; first < blocks * SCAN_BLOCK; first += SCAN_BLOCK) {
        int16_t wide[SCAN_CHANNELS * SCAN_BLOCK];
        for (size_t i = 0; i < SCAN_BLOCK; i++) {
            size_t at = first + i + SCAN_REACH;
            int16_t by_edges =
                factor_of(GAIN, (uint16_t)(sum_of_five(edges + first + i) + EDGE_NOISE));
            int16_t by_light =
                factor_of(GAIN, (uint16_t)(sum_of_five(light + first + i) + 3 * LIGHT_NOISE));
            int16_t by_own = factor_of(COLOUR_GAIN, (uint16_t)(sums->light[at] + COLOUR_NOISE));
#pragma GCC unroll 4
            for (size_t d = 0; d < SCAN_DIRECTIONS; d++) {
                wide[d * SCAN_BLOCK + i] =
                    to_channel((int16_t)(4 * sums->directions[d][at]), by_edges, 0);
            }
            int16_t red = (int16_t)(4 * (sums->colours[0][at] - sums->colours[1][at]));
            int16_t blue = (int16_t)(4 * (sums->colours[2][at] - sums->colours[1][at]));
            wide[4 * SCAN_BLOCK + i] = to_channel((int16_t)(3 * sums->edges[at]), by_edges, 0);
            wide[5 * SCAN_BLOCK + i] = to_channel((int16_t)(2 * (sums->light[at] + LIGHT_NOISE)),
                                                  (int16_t)(2 * by_light), 0);
            wide[6 * SCAN_BLOCK + i] = to_channel(red, by_own, 56);
            wide[7 * SCAN_BLOCK + i] = to_channel(blue, by_own, 64);
        }
#pragma GCC unroll 8
        for (size_t c = 0; c < SCAN_CHANNELS; c++) {
            for (size_t i = 0; i < SCAN_BLOCK; i++) {
                cells->channels[c][first + i] = (int8_t)wide[c * SCAN_BLOCK + i];
            }
        }
    }
}

#endif
