#include "core/kernels/vision_loops.h"

#include <immintrin.h>

static inline __m256i load(const void *from)
{
    return _mm256_loadu_si256(from);
}

/*
 * As slide_probe(), two rows at a time. Each element of `stacked` holds a cell and the cell below
 * it. A cell is at most 127, so the sum of two fits a byte.
 */
static inline void slide_stacked(const int16_t *stacked, struct vision_probe probe,
                                 __m256i *columns)
{
#pragma GCC unroll 8
    for (int row = 0; row < PLACES; row += 2) {
        const int16_t *at = stacked + row * CELLS;
        __m256i present = _mm256_add_epi8(load(at + probe.present[0]), load(at + probe.present[1]));
        __m256i absent = _mm256_add_epi8(load(at + probe.absent[0]), load(at + probe.absent[1]));
        __m256i fit =
            _mm256_subs_epu8(_mm256_subs_epu8(present, absent), _mm256_set1_epi8(PROBE_THRESHOLD));
#pragma GCC unroll 3
        for (int r = 0; r < VISION_REGIONS; r++) {
            int16_t weights = (int16_t)(REGION_WEIGHTS[r][row] | REGION_WEIGHTS[r][row + 1] << 8);
            if (weights != 0) {
                columns[r] = _mm256_add_epi16(
                    columns[r], _mm256_maddubs_epi16(fit, _mm256_set1_epi16(weights)));
            }
        }
    }
}

/* In each half: a0 + a2, b0 + b2, a1 + a3 and b1 + b3. */
static inline __m256i fold_together(__m256i a, __m256i b)
{
    return _mm256_add_epi32(_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
}

/* The sums of one row's three regions, and a fourth number to be ignored. */
static inline __m128i sum_regions(__m256i columns)
{
    __m256i left = _mm256_madd_epi16(columns, load(REGION_WEIGHTS[0]));
    __m256i middle = _mm256_madd_epi16(columns, load(REGION_WEIGHTS[1]));
    __m256i right = _mm256_madd_epi16(columns, load(REGION_WEIGHTS[2]));
    __m256i halves = fold_together(fold_together(left, right), fold_together(middle, middle));
    return _mm_add_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1));
}

void engram_vision_probe_avx2(const struct vision_edges *edges, const struct vision_probe *probes,
                              size_t count, uint8_t *features)
{
    _Alignas(64) int16_t stacked[VISION_DIRECTIONS * AREA + CELLS];
    for (int i = 0; i < VISION_DIRECTIONS * AREA; i++) {
        stacked[i] = (int16_t)(edges->cells[i] | edges->cells[i + CELLS] << 8);
    }
    memset(stacked + VISION_DIRECTIONS * AREA, 0, CELLS * sizeof *stacked);
    for (size_t first = 0; first < count; first += PROBE_BATCH) {
        int32_t sums[PROBE_BATCH * REGIONS + 1];
        for (size_t p = 0; p < PROBE_BATCH; p++) {
            __m256i columns[VISION_REGIONS] = {0};
            slide_stacked(stacked, probes[first + p], columns);
#pragma GCC unroll 3
            for (size_t r = 0; r < VISION_REGIONS; r++) {
                _mm_storeu_si128((void *)(sums + p * REGIONS + r * VISION_REGIONS),
                                 sum_regions(columns[r]));
            }
        }
        write_features(sums, features + first * REGIONS);
    }
}

static inline void multiply_tile(const uint8_t *vector, size_t length, const int8_t *rows,
                                 size_t stride, int32_t *products)
{
    __m256i sums[VISION_TILE] = {0};
    for (size_t i = 0; i < length; i += 32) {
        __m256i some = load(vector + i);
#pragma GCC unroll 4
        for (size_t row = 0; row < VISION_TILE; row++) {
            __m256i pairs = _mm256_maddubs_epi16(some, load(rows + row * stride + i));
            sums[row] = _mm256_add_epi32(sums[row], _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
        }
    }
    __m256i halves =
        _mm256_hadd_epi32(_mm256_hadd_epi32(sums[0], sums[1]), _mm256_hadd_epi32(sums[2], sums[3]));
    _mm_storeu_si128((void *)products, _mm_add_epi32(_mm256_castsi256_si128(halves),
                                                     _mm256_extracti128_si256(halves, 1)));
}

const struct engram_vision_kernels engram_vision_avx2 = {
    sample, find_edges, engram_vision_probe_avx2, multiply_bytes, multiply_integers, multiply_reals,
};
