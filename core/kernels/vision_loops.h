/*
 * The encoder's kernels, as loops of fixed length whose rounds are independent. Each set's file
 * includes them, and the compiler turns them into that set's vectors. The order of every sum of
 * floats is written out, so the width changes no result.
 */
#ifndef CORE_KERNELS_VISION_LOOPS_H
#define CORE_KERNELS_VISION_LOOPS_H

#include "core/kernels/vision.h"

#include <math.h>
#include <string.h>

enum {
    STRIDE = VISION_PATCH_STRIDE,
    CELLS = VISION_CELLS,
    AREA = CELLS * CELLS,
    PLACES = CELLS - VISION_WINDOW + 1, /* along each side, where a probe can stand */
    REGIONS = VISION_REGIONS * VISION_REGIONS,
    PROBE_THRESHOLD = 38,
    PROBE_BATCH = 32,
};

static const float EDGE_SCALE = 64;
static const float NOISE_ENERGY = 100000;  /* keeps a flat patch's grain from passing for edges */
static const float FEATURE_SCALE = 0.375F; /* the strongest fit everywhere just fits a byte */
static const float FEATURE_FLOOR = 1000;   /* keeps the square root from magnifying weak fits */

/* How much each place counts towards each region. */
static const int16_t REGION_WEIGHTS[VISION_REGIONS][CELLS] = {
    {7, 9, 10, 8, 6, 4, 3, 1},
    {0, 1, 3, 5, 6, 8, 10, 8, 6, 5, 3, 1},
    {0, 0, 0, 0, 0, 1, 3, 4, 6, 8, 10, 9, 7},
};

static inline float larger(float a, float b)
{
    return a > b ? a : b;
}

static inline float smaller(float a, float b)
{
    return a < b ? a : b;
}

static inline void sample_row(const struct vision_plane *plane, const struct vision_grid *grid,
                              float step, float *restrict samples)
{
    float first_x = grid->origin[0] + step * grid->down[0];
    float first_y = grid->origin[1] + step * grid->down[1];
    float last_x = (float)(plane->width - 1);
    float last_y = (float)(plane->height - 1);
    float right[STRIDE];
    float below[STRIDE];
    int32_t offsets[STRIDE];
    for (int i = 0; i < STRIDE; i++) {
        right[i] = smaller(larger(first_x + grid->steps[i] * grid->across[0], 0), last_x);
        below[i] = smaller(larger(first_y + grid->steps[i] * grid->across[1], 0), last_y);
    }
    for (int i = 0; i < STRIDE; i++) {
        int32_t x = (int32_t)right[i];
        int32_t y = (int32_t)below[i];
        offsets[i] = y * plane->stride + x;
        right[i] -= (float)x;
        below[i] -= (float)y;
    }
    uint16_t upper[STRIDE][2];
    uint16_t lower[STRIDE][2];
    for (int i = 0; i < STRIDE; i++) {
        memcpy(upper[i], plane->pixels + offsets[i], sizeof upper[i]);
        memcpy(lower[i], plane->pixels + offsets[i] + plane->stride, sizeof lower[i]);
    }
    for (int i = 0; i < STRIDE; i++) {
        float top = (float)upper[i][0] + right[i] * (float)(upper[i][1] - upper[i][0]);
        float bottom = (float)lower[i][0] + right[i] * (float)(lower[i][1] - lower[i][0]);
        samples[i] = top + below[i] * (bottom - top);
    }
}

static inline void sample(const struct vision_plane *plane, const struct vision_grid *grid,
                          struct vision_patch *patch)
{
    for (int row = 0; row < VISION_PATCH_SIDE; row++) {
        sample_row(plane, grid, grid->steps[row], patch->samples + row * STRIDE);
    }
    memset(patch->samples + VISION_PATCH_SIDE * STRIDE, 0, STRIDE * sizeof(float));
}

/* Splits the Sobel gradients of three rows, each between the two directions on either side. */
static inline void split_gradients(const float *restrict rows, float (*restrict parts)[STRIDE])
{
    for (int i = 0; i < STRIDE; i++) {
        const float *at = rows + STRIDE + i + 1;
        float falling = at[STRIDE + 1] - at[-STRIDE - 1];
        float rising = at[1 - STRIDE] - at[STRIDE - 1];
        float x = 2 * (at[1] - at[-1]) + falling + rising;
        float y = 2 * (at[STRIDE] - at[-STRIDE]) + falling - rising;
        float diagonal_x = x * (float)M_SQRT2;
        float diagonal_y = y * (float)M_SQRT2;
        parts[0][i] = larger(x - fabsf(y), 0);
        parts[1][i] = larger(smaller(diagonal_x, diagonal_y), 0);
        parts[2][i] = larger(y - fabsf(x), 0);
        parts[3][i] = larger(smaller(-diagonal_x, diagonal_y), 0);
        parts[4][i] = larger(-x - fabsf(y), 0);
        parts[5][i] = larger(smaller(-diagonal_x, -diagonal_y), 0);
        parts[6][i] = larger(-y - fabsf(x), 0);
        parts[7][i] = larger(smaller(diagonal_x, -diagonal_y), 0);
    }
}

static inline float tent(float a, float b, float c, float d, float e)
{
    return (a + e) + 2 * (b + d) + 3 * c;
}

/* Sums each direction under a tent of 5 by 5 samples on each cell. Neighbours share two rows. */
static inline void sum_cells(const struct vision_patch *patch, float (*restrict sums)[AREA])
{
    float parts[5][VISION_DIRECTIONS][STRIDE];
    split_gradients(patch->samples, parts[3]);
    split_gradients(patch->samples + STRIDE, parts[4]);
    for (int row = 0; row < CELLS; row++) {
        memcpy(parts[0], parts[3], 2 * sizeof parts[0]);
        for (int i = 2; i < 5; i++) {
            split_gradients(patch->samples + (row * VISION_CELL_SIDE + i) * STRIDE, parts[i]);
        }
        for (int d = 0; d < VISION_DIRECTIONS; d++) {
            float line[STRIDE];
            for (int i = 0; i < STRIDE; i++) {
                line[i] = tent(parts[0][d][i], parts[1][d][i], parts[2][d][i], parts[3][d][i],
                               parts[4][d][i]);
            }
            float tents[CELLS * VISION_CELL_SIDE];
            for (int i = 0; i < CELLS * VISION_CELL_SIDE; i++) {
                tents[i] = tent(line[i], line[i + 1], line[i + 2], line[i + 3], line[i + 4]);
            }
            for (int i = 0; i < CELLS; i++) {
                sums[d][row * CELLS + i] = tents[i * VISION_CELL_SIDE];
            }
        }
    }
}

/* Smooths each column of cells by 1 2 1, and writes it as a row. */
static inline void smooth_and_turn(const float *restrict cells, float *restrict turned)
{
    for (int row = 0; row < CELLS; row++) {
        const float *here = cells + row * CELLS;
        const float *above = row > 0 ? here - CELLS : here;
        const float *below = row < CELLS - 1 ? here + CELLS : here;
        for (int i = 0; i < CELLS; i++) {
            turned[i * CELLS + row] = 0.25F * (above[i] + below[i]) + 0.5F * here[i];
        }
    }
}

static inline void find_edges(const struct vision_patch *patch, struct vision_edges *edges)
{
    float sums[VISION_DIRECTIONS][AREA];
    sum_cells(patch, sums);

    float energy[AREA] = {0};
    for (int d = 0; d < VISION_DIRECTIONS; d++) {
        for (int i = 0; i < AREA; i++) {
            energy[i] += sums[d][i] * sums[d][i];
        }
    }
    float gains[AREA];
    smooth_and_turn(energy, gains);
    smooth_and_turn(gains, energy);
    for (int i = 0; i < AREA; i++) {
        gains[i] = EDGE_SCALE * EDGE_SCALE / sqrtf(energy[i] + NOISE_ENERGY);
    }
    /* A cell holds at least a quarter of its own energy, so none exceeds sqrt(2) * EDGE_SCALE. */
    for (int d = 0; d < VISION_DIRECTIONS; d++) {
        for (int i = 0; i < AREA; i++) {
            edges->cells[d * AREA + i] = (int16_t)sqrtf(sums[d][i] * gains[i]);
        }
    }
    memset(edges->cells + VISION_DIRECTIONS * AREA, 0, CELLS * sizeof(int16_t));
}

/* Sums a probe's responses down each column, for each row of regions. */
static inline void slide_probe(const int16_t *restrict cells, struct vision_probe probe,
                               int16_t (*restrict columns)[CELLS])
{
    for (int i = 0; i < CELLS; i++) {
        int16_t sums[VISION_REGIONS] = {0};
#pragma GCC unroll 16
        for (int row = 0; row < PLACES; row++) {
            const int16_t *at = cells + row * CELLS + i;
            int16_t fit = (int16_t)(at[probe.present[0]] + at[probe.present[1]] -
                                    at[probe.absent[0]] - at[probe.absent[1]]);
            fit = (int16_t)((fit > PROBE_THRESHOLD ? fit : PROBE_THRESHOLD) - PROBE_THRESHOLD);
#pragma GCC unroll 3
            for (int r = 0; r < VISION_REGIONS; r++) {
                sums[r] = (int16_t)(sums[r] + fit * REGION_WEIGHTS[r][row]);
            }
        }
#pragma GCC unroll 3
        for (int r = 0; r < VISION_REGIONS; r++) {
            columns[r][i] = sums[r];
        }
    }
}

static inline int32_t sum_region(const int16_t *columns, const int16_t *weights)
{
    int32_t sum = 0;
    for (int i = 0; i < CELLS; i++) {
        sum += columns[i] * weights[i];
    }
    return sum;
}

static inline void write_features(const int32_t *restrict sums, uint8_t *restrict features)
{
    for (size_t i = 0; i < PROBE_BATCH * REGIONS; i++) {
        features[i] = (uint8_t)(FEATURE_SCALE * sqrtf((float)sums[i] + FEATURE_FLOOR));
    }
}

static inline void probe(const struct vision_edges *edges, const struct vision_probe *probes,
                         size_t count, uint8_t *features)
{
    for (size_t first = 0; first < count; first += PROBE_BATCH) {
        int32_t sums[PROBE_BATCH * REGIONS];
        for (size_t p = 0; p < PROBE_BATCH; p++) {
            int16_t columns[VISION_REGIONS][CELLS];
            slide_probe(edges->cells, probes[first + p], columns);
#pragma GCC unroll 9
            for (size_t r = 0; r < REGIONS; r++) {
                sums[p * REGIONS + r] =
                    sum_region(columns[r / VISION_REGIONS], REGION_WEIGHTS[r % VISION_REGIONS]);
            }
        }
        write_features(sums, features + first * REGIONS);
    }
}

/* Probing with AVX2 in half the time, by instructions that a compiler does not find. */
void engram_vision_probe_avx2(const struct vision_edges *edges, const struct vision_probe *probes,
                              size_t count, uint8_t *features);

/* Multiplies VISION_TILE rows by `vector`. Each set has its own. */
static inline void multiply_tile(const uint8_t *vector, size_t length, const int8_t *rows,
                                 size_t stride, int32_t *products);

static inline void multiply_bytes(const uint8_t *vector, size_t length, const int8_t *rows,
                                  size_t stride, size_t count, int32_t *products)
{
    size_t row = 0;
    for (; row + VISION_TILE <= count; row += VISION_TILE) {
        multiply_tile(vector, length, rows + row * stride, stride, products + row);
    }
    for (; row < count; row++) {
        int32_t copies[VISION_TILE];
        multiply_tile(vector, length, rows + row * stride, 0, copies);
        products[row] = copies[0];
    }
}

/* The sums of a tile stay in registers: AVX-512 and NEON have 32 of them, and the others 16. */
#if defined(__AVX512F__) || defined(__aarch64__)
#define TILE_COLUMNS 4
#else
#define TILE_COLUMNS 2
#endif

static inline void multiply_integers(const int16_t *a, const int16_t *b, size_t stride,
                                     size_t length, float (*products)[VISION_TILE])
{
    length = length / 32 * 32; /* tells the compiler that no odd rounds are left over */
    for (size_t first = 0; first < VISION_TILE; first += TILE_COLUMNS, b += TILE_COLUMNS * stride) {
        int32_t sums[VISION_TILE * TILE_COLUMNS] = {0};
        for (size_t i = 0; i < length; i++) {
#pragma GCC unroll 16
            for (size_t s = 0; s < VISION_TILE * TILE_COLUMNS; s++) {
                sums[s] += a[s / TILE_COLUMNS * stride + i] * b[s % TILE_COLUMNS * stride + i];
            }
        }
#pragma GCC unroll 16
        for (size_t s = 0; s < VISION_TILE * TILE_COLUMNS; s++) {
            products[s / TILE_COLUMNS][first + s % TILE_COLUMNS] = (float)sums[s];
        }
    }
}

static inline void multiply_reals(const float *a, const float *b, size_t stride, size_t length,
                                  float (*products)[VISION_TILE])
{
    enum {
        LANES = 8
    };
    for (size_t first = 0; first < VISION_TILE; first += TILE_COLUMNS, b += TILE_COLUMNS * stride) {
        float sums[VISION_TILE * TILE_COLUMNS][LANES] = {0};
        for (size_t i = 0; i < length; i += LANES) {
#pragma GCC unroll 16
            for (size_t s = 0; s < VISION_TILE * TILE_COLUMNS; s++) {
                for (size_t lane = 0; lane < LANES; lane++) {
                    sums[s][lane] += a[s / TILE_COLUMNS * stride + i + lane] *
                                     b[s % TILE_COLUMNS * stride + i + lane];
                }
            }
        }
#pragma GCC unroll 16
        for (size_t s = 0; s < VISION_TILE * TILE_COLUMNS; s++) {
            const float *sum = sums[s];
            products[s / TILE_COLUMNS][first + s % TILE_COLUMNS] =
                ((sum[0] + sum[4]) + (sum[2] + sum[6])) + ((sum[1] + sum[5]) + (sum[3] + sum[7]));
        }
    }
}

#endif
