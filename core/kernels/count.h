/* Kernels that count bits. Every set gives the same counts. */
#ifndef CORE_KERNELS_COUNT_H
#define CORE_KERNELS_COUNT_H

#include <stddef.h>
#include <stdint.h>

/*
 * Each compares `query` with `count` rows that lie back to back, and writes one count a row. The
 * query and each row have `words` words, from 1 to 1,024, and need no special alignment.
 */
struct engram_count_kernels {
    /* The ones in query ^ row: the Hamming distance. Returns the least, or UINT32_MAX of none. */
    uint32_t (*differing)(const uint64_t *query, const uint64_t *rows, size_t words, size_t count,
                          uint32_t *counts);

    /* The ones in query & row. */
    void (*common)(const uint64_t *query, const uint64_t *rows, size_t words, size_t count,
                   uint32_t *counts);
};

static inline uint32_t engram_count_least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* The ones in `bits`. */
static inline uint32_t engram_count_ones(const struct engram_count_kernels *kernels,
                                         const uint64_t *bits, size_t words)
{
    uint32_t ones;
    kernels->common(bits, bits, words, 1, &ones);
    return ones;
}

#endif
