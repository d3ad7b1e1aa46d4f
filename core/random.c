#include <engram/random.h>

#include <engram/bits.h>

uint64_t engram_random_next(struct engram_random *random)
{
    random->state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t mixed = random->state;
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ (mixed >> 31);
}

uint64_t engram_random_below(struct engram_random *random, uint64_t bound)
{
    /* A draw from the last, incomplete run of `bound` values would favour small results. */
    for (;;) {
        uint64_t draw = engram_random_next(random);
        uint64_t value = draw % bound;
        if (draw - value <= UINT64_MAX - (bound - 1)) {
            return value;
        }
    }
}

double engram_random_unit(struct engram_random *random)
{
    return (double)(engram_random_next(random) >> 11) * 0x1p-53;
}

void engram_random_flip(struct engram_random *random, uint64_t *bits, size_t length, size_t flips)
{
    for (size_t i = 0; i < length && flips > 0; i++) {
        if (engram_random_below(random, length - i) < flips) {
            engram_bits_flip(bits, i);
            flips--;
        }
    }
}
