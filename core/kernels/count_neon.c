/* Counts the ones of each byte, and gathers them in 16-bit lanes, which the longest row fits. */
#include "core/kernels/count.h"

#include <arm_neon.h>
#include <stdbool.h>

#define INLINE static inline __attribute__((always_inline))

/* The ones in each byte of two words of query ^ row, or of query & row. */
INLINE uint8x16_t ones(const uint64_t *query, const uint64_t *row, bool differing)
{
    uint64x2_t a = vld1q_u64(query);
    uint64x2_t b = vld1q_u64(row);
    return vcntq_u8(vreinterpretq_u8_u64(differing ? veorq_u64(a, b) : vandq_u64(a, b)));
}

INLINE uint32_t count_row(const uint64_t *query, const uint64_t *row, size_t words, bool differing)
{
    uint16x8_t sums = vdupq_n_u16(0);
    size_t i = 0;
    for (; i + 8 <= words; i += 8) {
        uint8x16_t a = ones(query + i, row + i, differing);
        uint8x16_t b = ones(query + i + 2, row + i + 2, differing);
        uint8x16_t c = ones(query + i + 4, row + i + 4, differing);
        uint8x16_t d = ones(query + i + 6, row + i + 6, differing);
        sums = vpadalq_u8(sums, vaddq_u8(vaddq_u8(a, b), vaddq_u8(c, d)));
    }
    for (; i + 2 <= words; i += 2) {
        sums = vpadalq_u8(sums, ones(query + i, row + i, differing));
    }
    uint32_t sum = vaddlvq_u16(sums);
    if (i < words) {
        sum += (uint32_t)__builtin_popcountll(differing ? query[i] ^ row[i] : query[i] & row[i]);
    }
    return sum;
}

static uint32_t count_differing(const uint64_t *query, const uint64_t *rows, size_t words,
                                size_t count, uint32_t *counts)
{
    uint32_t least = UINT32_MAX;
    for (size_t row = 0; row < count; row++) {
        counts[row] = count_row(query, rows + row * words, words, true);
        least = engram_count_least(least, counts[row]);
    }
    return least;
}

static void count_common(const uint64_t *query, const uint64_t *rows, size_t words, size_t count,
                         uint32_t *counts)
{
    for (size_t row = 0; row < count; row++) {
        counts[row] = count_row(query, rows + row * words, words, false);
    }
}

const struct engram_count_kernels engram_count_neon = {count_differing, count_common};
