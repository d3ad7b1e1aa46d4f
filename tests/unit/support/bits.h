/* Bit patterns for tests, made and counted one bit at a time. */
#ifndef TESTS_UNIT_SUPPORT_BITS_H
#define TESTS_UNIT_SUPPORT_BITS_H

#include <engram/bits.h>
#include <engram/random.h>

#include <string.h>

/* The word that a string of up to 64 digits spells, bit 0 first. */
static inline uint64_t bits_parse(const char *digits)
{
    uint64_t word = 0;
    for (size_t i = 0; digits[i] != '\0'; i++) {
        word |= (uint64_t)(digits[i] == '1') << i;
    }
    return word;
}

/* Makes each bit 1 with the chance `density`. */
static inline void bits_draw(struct engram_random *random, uint64_t *bits, size_t length,
                             double density)
{
    memset(bits, 0, engram_bits_bytes(length));
    for (size_t i = 0; i < length; i++) {
        if (engram_random_unit(random) < density) {
            engram_bits_set(bits, i);
        }
    }
}

static inline uint32_t bits_common(const uint64_t *a, const uint64_t *b, size_t length)
{
    uint32_t count = 0;
    for (size_t i = 0; i < length; i++) {
        count += engram_bits_get(a, i) && engram_bits_get(b, i);
    }
    return count;
}

static inline uint32_t bits_differing(const uint64_t *a, const uint64_t *b, size_t length)
{
    uint32_t count = 0;
    for (size_t i = 0; i < length; i++) {
        count += engram_bits_get(a, i) != engram_bits_get(b, i);
    }
    return count;
}

#endif
