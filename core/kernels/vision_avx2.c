#include "core/kernels/vision_loops.h"

#include <immintrin.h>

static inline void multiply_tile(const uint8_t *vector, size_t length, const int8_t *rows,
                                 size_t stride, int32_t *products)
{
    __m256i sums[VISION_TILE] = {0};
    for (size_t i = 0; i < length; i += 32) {
        __m256i some = _mm256_loadu_si256((const void *)(vector + i));
#pragma GCC unroll 4
        for (size_t row = 0; row < VISION_TILE; row++) {
            __m256i pairs = _mm256_maddubs_epi16(
                some, _mm256_loadu_si256((const void *)(rows + row * stride + i)));
            sums[row] = _mm256_add_epi32(sums[row], _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
        }
    }
    __m256i halves =
        _mm256_hadd_epi32(_mm256_hadd_epi32(sums[0], sums[1]), _mm256_hadd_epi32(sums[2], sums[3]));
    _mm_storeu_si128((void *)products, _mm_add_epi32(_mm256_castsi256_si128(halves),
                                                     _mm256_extracti128_si256(halves, 1)));
}

const struct engram_vision_kernels engram_vision_avx2 = {
    sample, find_edges, probe, multiply_bytes, multiply_integers, multiply_reals,
};
