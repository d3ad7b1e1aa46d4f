#include "core/kernels/vision_loops.h"

#include <immintrin.h>

static __m256i fold(__m512i sums)
{
    return _mm256_add_epi32(_mm512_castsi512_si256(sums), _mm512_extracti64x4_epi64(sums, 1));
}

static inline void multiply_tile(const uint8_t *vector, size_t length, const int8_t *rows,
                                 size_t stride, int32_t *products)
{
    __m512i sums[VISION_TILE] = {0};
    for (size_t i = 0; i < length; i += 64) {
        __m512i some = _mm512_loadu_si512(vector + i);
#pragma GCC unroll 4
        for (size_t row = 0; row < VISION_TILE; row++) {
            sums[row] =
                _mm512_dpbusd_epi32(sums[row], some, _mm512_loadu_si512(rows + row * stride + i));
        }
    }
    __m256i halves = _mm256_hadd_epi32(_mm256_hadd_epi32(fold(sums[0]), fold(sums[1])),
                                       _mm256_hadd_epi32(fold(sums[2]), fold(sums[3])));
    _mm_storeu_si128((void *)products, _mm_add_epi32(_mm256_castsi256_si128(halves),
                                                     _mm256_extracti128_si256(halves, 1)));
}

const struct engram_vision_kernels engram_vision_avx512 = {
    sample, find_edges, engram_vision_probe_avx2, multiply_bytes, multiply_integers, multiply_reals,
};
