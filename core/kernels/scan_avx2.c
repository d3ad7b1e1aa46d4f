#include "core/kernels/scan_loops.h"

#include <immintrin.h>

static inline __m256i load(const void *bytes)
{
    return _mm256_loadu_si256(bytes);
}

static inline __m128i load_half(const void *bytes)
{
    return _mm_loadu_si128(bytes);
}

/*
 * Each half of a vector takes 16 pixels, which fill three loads. A colour's samples lie at
 * different places in each of the three, so two blends bring them together and a shuffle puts them
 * in order.
 */
static void split(const uint8_t *pixels, size_t count, uint8_t *red, uint8_t *green, uint8_t *blue)
{
    const __m256i order = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 3, 6, 9, 12, 15, 2, 5, 8, 11, 14, 1, 4, 7, 10, 13));
    const __m256i thirds =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0));
    uint8_t *const colours[SCAN_COLOURS] = {red, green, blue};
    size_t done = 0;
    for (; done + SPAN <= count; done += SPAN, pixels += SCAN_COLOURS * SPAN) {
        __m256i first = _mm256_set_m128i(load_half(pixels + 48), load_half(pixels));
        __m256i second = _mm256_set_m128i(load_half(pixels + 64), load_half(pixels + 16));
        __m256i third = _mm256_set_m128i(load_half(pixels + 80), load_half(pixels + 32));
#pragma GCC unroll 3
        for (int c = 0; c < SCAN_COLOURS; c++) {
            __m256i in_second = _mm256_cmpeq_epi8(thirds, _mm256_set1_epi8((char)((c + 2) % 3)));
            __m256i in_third = _mm256_cmpeq_epi8(thirds, _mm256_set1_epi8((char)((c + 1) % 3)));
            __m256i samples =
                _mm256_blendv_epi8(_mm256_blendv_epi8(first, second, in_second), third, in_third);
            _mm256_storeu_si256(
                (void *)(colours[c] + done),
                _mm256_shuffle_epi8(samples, _mm256_add_epi8(order, _mm256_set1_epi8((char)c))));
        }
    }
    split_plainly(pixels, count - done, red + done, green + done, blue + done);
}

static inline __m256i interpolate(const uint8_t *row, const uint32_t *runs, __m256i places,
                                  __m256i weights)
{
    __m256i pixels = _mm256_set_m128i(load_half(row + runs[1]), load_half(row + runs[0]));
    return _mm256_maddubs_epi16(_mm256_shuffle_epi8(pixels, places), weights);
}

static void sample(const uint8_t *upper, const uint8_t *lower, int16_t down,
                   const struct scan_taps *taps, size_t blocks, int16_t *samples)
{
    for (size_t i = 0; i < blocks * SPAN; i += 16) {
        __m256i places = load(taps->places + 2 * i);
        __m256i weights = load(taps->weights + 2 * i);
        __m256i above = interpolate(upper, taps->runs + i / SCAN_TAPS, places, weights);
        __m256i below = interpolate(lower, taps->runs + i / SCAN_TAPS, places, weights);
        __m256i change =
            _mm256_mulhrs_epi16(_mm256_sub_epi16(below, above), _mm256_set1_epi16(down));
        _mm256_storeu_si256((void *)(samples + i),
                            _mm256_srli_epi16(_mm256_add_epi16(above, change), 4));
    }
}

static inline __m256i leaves(const struct scan_tree *tree, const int8_t *windows)
{
    __m256i index = _mm256_setzero_si256();
#pragma GCC unroll 4
    for (size_t level = SCAN_DEPTH; level-- > 0;) {
        __m256i over = _mm256_cmpgt_epi8(load(windows + tree->features[level]),
                                         _mm256_set1_epi8(tree->limits[level]));
        index = _mm256_sub_epi8(_mm256_add_epi8(index, index), over);
    }
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load_half(tree->leaves)), index);
}

/* Sums stay in the order that unpacking gives, which packing undoes. */
static uint32_t cascade_half(const struct scan_tree *trees, size_t count, const int8_t *windows,
                             uint32_t alive, int16_t *scores)
{
    const __m256i ones = _mm256_set1_epi8(1);
    __m256i low = _mm256_setzero_si256();
    __m256i high = low;
    for (const struct scan_tree *end = trees + count; trees < end && alive; trees += SCAN_STAGE) {
#pragma GCC unroll 2
        for (size_t t = 0; t < SCAN_STAGE; t += 2) {
            __m256i a = leaves(trees + t, windows);
            __m256i b = leaves(trees + t + 1, windows);
            low = _mm256_add_epi16(low, _mm256_maddubs_epi16(ones, _mm256_unpacklo_epi8(a, b)));
            high = _mm256_add_epi16(high, _mm256_maddubs_epi16(ones, _mm256_unpackhi_epi8(a, b)));
        }
        __m256i floor = _mm256_set1_epi16(trees[SCAN_STAGE - 1].floor);
        alive &= ~(uint32_t)_mm256_movemask_epi8(
            _mm256_packs_epi16(_mm256_cmpgt_epi16(floor, low), _mm256_cmpgt_epi16(floor, high)));
    }
    _mm256_storeu_si256((void *)scores, _mm256_permute2x128_si256(low, high, 0x20));
    _mm256_storeu_si256((void *)(scores + 16), _mm256_permute2x128_si256(low, high, 0x31));
    return alive;
}

static uint64_t cascade(const struct scan_tree *trees, size_t count, const int8_t *windows,
                        uint64_t alive, int16_t *scores)
{
    uint64_t left = cascade_half(trees, count, windows, (uint32_t)alive, scores);
    uint64_t right = cascade_half(trees, count, windows + 32, (uint32_t)(alive >> 32), scores + 32);
    return left | right << 32;
}

const struct engram_scan_kernels engram_scan_avx2 = {
    split, halve, sample, pool, normalise, cascade,
};
