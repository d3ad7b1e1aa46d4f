/* Four rows go at a time, so that they share the loads of the query and the sum across lanes. */
#include "core/kernels/count.h"

#include <immintrin.h>
#include <stdbool.h>

enum {
    LANES = 8, /* words in a vector */
};

#define INLINE static inline __attribute__((always_inline))

/* Adds the ones in each lane of query ^ row, or of query & row, to `sums`. */
INLINE __m512i add_ones(__m512i sums, const uint64_t *query, const uint64_t *row, __mmask8 lanes,
                        bool differing)
{
    __m512i a = _mm512_maskz_loadu_epi64(lanes, query);
    __m512i b = _mm512_maskz_loadu_epi64(lanes, row);
    __m512i bits = differing ? _mm512_xor_si512(a, b) : _mm512_and_si512(a, b);
    return _mm512_add_epi64(sums, _mm512_popcnt_epi64(bits));
}

/* The sum of the lanes of each argument. No lane is above 8,192, so they pack into 16 bits. */
INLINE __m128i sum_four(__m512i a, __m512i b, __m512i c, __m512i d)
{
    __m512i packed = _mm512_packus_epi32(_mm512_packus_epi32(a, b), _mm512_packus_epi32(c, d));
    __m512i all = _mm512_madd_epi16(packed, _mm512_set1_epi16(1));
    __m256i half = _mm256_add_epi32(_mm512_castsi512_si256(all), _mm512_extracti64x4_epi64(all, 1));
    return _mm_add_epi32(_mm256_castsi256_si128(half), _mm256_extracti128_si256(half, 1));
}

/* The counts of four rows that lie `stride` words apart. */
INLINE __m128i count_four(const uint64_t *query, const uint64_t *rows, size_t words, size_t stride,
                          bool differing)
{
    __m512i a = _mm512_setzero_si512();
    __m512i b = a;
    __m512i c = a;
    __m512i d = a;
    /* The first vector is the one that may be short. */
    size_t width = (words - 1) % LANES + 1;
    __mmask8 lanes = (__mmask8)((1U << width) - 1);
    for (size_t i = 0; i < words; i += width, width = LANES, lanes = 0xff) {
        a = add_ones(a, query + i, rows + i, lanes, differing);
        b = add_ones(b, query + i, rows + stride + i, lanes, differing);
        c = add_ones(c, query + i, rows + 2 * stride + i, lanes, differing);
        d = add_ones(d, query + i, rows + 3 * stride + i, lanes, differing);
    }
    return sum_four(a, b, c, d);
}

INLINE void count_rows(const uint64_t *query, const uint64_t *rows, size_t words, size_t count,
                       uint32_t *counts, bool differing)
{
    size_t row = 0;
    for (; row + 4 <= count; row += 4) {
        __m128i four = count_four(query, rows + row * words, words, words, differing);
        _mm_storeu_si128((__m128i *)(counts + row), four);
    }
    for (; row < count; row++) {
        __m128i same = count_four(query, rows + row * words, words, 0, differing);
        counts[row] = (uint32_t)_mm_cvtsi128_si32(same);
    }
}

static void count_differing(const uint64_t *query, const uint64_t *rows, size_t words, size_t count,
                            uint32_t *counts)
{
    count_rows(query, rows, words, count, counts, true);
}

static void count_common(const uint64_t *query, const uint64_t *rows, size_t words, size_t count,
                         uint32_t *counts)
{
    count_rows(query, rows, words, count, counts, false);
}

const struct engram_count_kernels engram_count_avx512 = {count_differing, count_common};
