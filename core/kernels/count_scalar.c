#include "core/kernels/count.h"

/* Adds neighbouring fields of 1, 2, 4 and 8 bits; without popcnt, the builtin is a slower call. */
static uint32_t ones(uint64_t word)
{
    word -= (word >> 1) & UINT64_C(0x5555555555555555);
    word = (word & UINT64_C(0x3333333333333333)) + ((word >> 2) & UINT64_C(0x3333333333333333));
    word = (word + (word >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f);
    return (uint32_t)((word * UINT64_C(0x0101010101010101)) >> 56);
}

static uint32_t count_differing(const uint64_t *query, const uint64_t *rows, size_t words,
                                size_t count, uint32_t *counts)
{
    uint32_t least = UINT32_MAX;
    for (size_t row = 0; row < count; row++) {
        uint32_t sum = 0;
        for (size_t i = 0; i < words; i++) {
            sum += ones(query[i] ^ rows[row * words + i]);
        }
        counts[row] = sum;
        least = engram_count_least(least, sum);
    }
    return least;
}

static void count_common(const uint64_t *query, const uint64_t *rows, size_t words, size_t count,
                         uint32_t *counts)
{
    for (size_t row = 0; row < count; row++) {
        uint32_t sum = 0;
        for (size_t i = 0; i < words; i++) {
            sum += ones(query[i] & rows[row * words + i]);
        }
        counts[row] = sum;
    }
}

const struct engram_count_kernels engram_count_scalar = {count_differing, count_common};
