#include "core/kernels/scan_loops.h"

#include <immintrin.h>

/* A block's runs lie too far apart for one load, so each fills a quarter of the vector. */
static inline __m512i interpolate(const uint8_t *row, const uint32_t *runs, __m512i places,
                                  __m512i weights)
{
    __m512i pixels = _mm512_castsi128_si512(_mm_loadu_si128((const void *)(row + runs[0])));
    pixels = _mm512_inserti32x4(pixels, _mm_loadu_si128((const void *)(row + runs[1])), 1);
    pixels = _mm512_inserti32x4(pixels, _mm_loadu_si128((const void *)(row + runs[2])), 2);
    pixels = _mm512_inserti32x4(pixels, _mm_loadu_si128((const void *)(row + runs[3])), 3);
    return _mm512_maddubs_epi16(_mm512_shuffle_epi8(pixels, places), weights);
}

static void sample(const uint8_t *upper, const uint8_t *lower, int16_t down,
                   const struct scan_taps *taps, size_t blocks, int16_t *samples)
{
    for (size_t i = 0; i < blocks * SPAN; i += SPAN) {
        __m512i places = _mm512_loadu_si512(taps->places + 2 * i);
        __m512i weights = _mm512_loadu_si512(taps->weights + 2 * i);
        __m512i above = interpolate(upper, taps->runs + i / SCAN_TAPS, places, weights);
        __m512i below = interpolate(lower, taps->runs + i / SCAN_TAPS, places, weights);
        __m512i change =
            _mm512_mulhrs_epi16(_mm512_sub_epi16(below, above), _mm512_set1_epi16(down));
        _mm512_storeu_si512(samples + i, _mm512_srli_epi16(_mm512_add_epi16(above, change), 4));
    }
}

static inline __m512i leaves(const struct scan_tree *tree, const int8_t *windows)
{
    __m512i index = _mm512_setzero_si512();
#pragma GCC unroll 4
    for (size_t level = 0; level < SCAN_DEPTH; level++) {
        __mmask64 over = _mm512_cmpgt_epi8_mask(_mm512_loadu_si512(windows + tree->features[level]),
                                                _mm512_set1_epi8(tree->limits[level]));
        index = _mm512_mask_add_epi8(index, over, index, _mm512_set1_epi8((char)(1 << level)));
    }
    __m512i table = _mm512_broadcast_i32x4(_mm_loadu_si128((const void *)tree->leaves));
    return _mm512_shuffle_epi8(table, index);
}

/* Sums stay in the order that unpacking gives, which packing undoes. */
static uint64_t cascade(const struct scan_tree *trees, size_t count, const int8_t *windows,
                        uint64_t alive, int16_t *scores)
{
    const __m512i ones = _mm512_set1_epi8(1);
    __m512i low = _mm512_setzero_si512();
    __m512i high = low;
    for (const struct scan_tree *end = trees + count; trees < end && alive; trees += SCAN_STAGE) {
#pragma GCC unroll 2
        for (size_t t = 0; t < SCAN_STAGE; t += 2) {
            __m512i a = leaves(trees + t, windows);
            __m512i b = leaves(trees + t + 1, windows);
            low = _mm512_add_epi16(low, _mm512_maddubs_epi16(ones, _mm512_unpacklo_epi8(a, b)));
            high = _mm512_add_epi16(high, _mm512_maddubs_epi16(ones, _mm512_unpackhi_epi8(a, b)));
        }
        __m512i floor = _mm512_set1_epi16(trees[SCAN_STAGE - 1].floor);
        alive &= ~_mm512_movepi8_mask(
            _mm512_packs_epi16(_mm512_subs_epi16(low, floor), _mm512_subs_epi16(high, floor)));
    }
    __m512i left = _mm512_set_epi64(11, 10, 3, 2, 9, 8, 1, 0);
    __m512i right = _mm512_set_epi64(15, 14, 7, 6, 13, 12, 5, 4);
    _mm512_storeu_si512(scores, _mm512_permutex2var_epi64(low, left, high));
    _mm512_storeu_si512(scores + 32, _mm512_permutex2var_epi64(low, right, high));
    return alive;
}

const struct engram_scan_kernels engram_scan_avx512 = {
    split_plainly, halve, sample, pool, normalise, cascade,
};
