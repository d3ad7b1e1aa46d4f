/*
 * Packed bit patterns. Bit i is bit i % 64 of word i / 64, and the bits past the length are 0.
 * The networks read 1 as +1 and 0 as -1.
 */
#ifndef ENGRAM_BITS_H
#define ENGRAM_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline size_t engram_bits_words(size_t length)
{
    return (length + 63) / 64;
}

static inline size_t engram_bits_bytes(size_t length)
{
    return engram_bits_words(length) * sizeof(uint64_t);
}

static inline bool engram_bits_get(const uint64_t *bits, size_t index)
{
    return (bits[index / 64] >> (index % 64)) & 1;
}

static inline void engram_bits_set(uint64_t *bits, size_t index)
{
    bits[index / 64] |= UINT64_C(1) << (index % 64);
}

static inline void engram_bits_flip(uint64_t *bits, size_t index)
{
    bits[index / 64] ^= UINT64_C(1) << (index % 64);
}

#endif
