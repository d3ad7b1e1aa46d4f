/*
 * SplitMix64. Stored models keep only the seed of their graph, so what these functions return for
 * a seed is part of the storage format and must never change.
 */
#ifndef ENGRAM_RANDOM_H
#define ENGRAM_RANDOM_H

#include <stddef.h>
#include <stdint.h>

struct engram_random {
    uint64_t state; /* any value is a seed */
};

uint64_t engram_random_next(struct engram_random *random);

/* Uniform from 0 to bound - 1; `bound` must not be 0. */
uint64_t engram_random_below(struct engram_random *random, uint64_t bound);

/* Uniform in [0, 1). */
double engram_random_unit(struct engram_random *random);

/* Flips exactly `flips` of the `length` bits, each such set being as likely as any other. */
void engram_random_flip(struct engram_random *random, uint64_t *bits, size_t length, size_t flips);

#endif
