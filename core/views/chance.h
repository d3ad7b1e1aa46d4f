/* Random choices and rounding, for the files that make views. */
#ifndef CORE_VIEWS_CHANCE_H
#define CORE_VIEWS_CHANCE_H

#include <engram/random.h>

#include <stdbool.h>

/* C leaves the order of operands open, so no expression may make two of these choices. */
static inline float between(struct engram_random *random, float low, float high)
{
    return low + (high - low) * (float)engram_random_unit(random);
}

static inline float within(struct engram_random *random, float most)
{
    return between(random, -most, most);
}

static inline bool happens(struct engram_random *random, double chance)
{
    return engram_random_unit(random) < chance;
}

/* From `low` to `high`, and more often near `low`. */
static inline float mostly_low(struct engram_random *random, float low, float high)
{
    float share = between(random, 0, 1);
    return low + (high - low) * share * share;
}

static inline float clamped(float value, float low, float high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}

static inline uint8_t to_byte(float value)
{
    return (uint8_t)clamped(value + 0.5F, 0, UINT8_MAX);
}

#endif
