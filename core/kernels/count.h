/* Kernels that count bits. Every set gives the same counts. */
#ifndef CORE_KERNELS_COUNT_H
#define CORE_KERNELS_COUNT_H

#include <stddef.h>
#include <stdint.h>

/*
 * Compares `query` with each of `count` rows that lie back to back, and writes one count a row.
 * The query and each row have `words` words, from 1 to 1,024, and need no special alignment.
 */
typedef void engram_count_kernel(const uint64_t *query, const uint64_t *rows, size_t words,
                                 size_t count, uint32_t *counts);

struct engram_count_kernels {
    engram_count_kernel *differing; /* the ones in query ^ row: the Hamming distance */
    engram_count_kernel *common;    /* the ones in query & row */
};

/* The ones in `bits`. */
static inline uint32_t engram_count_ones(const struct engram_count_kernels *kernels,
                                         const uint64_t *bits, size_t words)
{
    uint32_t ones;
    kernels->common(bits, bits, words, 1, &ones);
    return ones;
}

#endif
