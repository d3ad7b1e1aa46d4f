/* The plain search that anyone would write. bench.mk compiles it with -O3 -march=native. */
#include "tests/bench/native.h"

enum {
    WORDS = 2048 / 64 /* a constant, so that the compiler can make the most of it */
};

void bench_popcount_loop(const uint64_t *patterns, size_t pattern_count, const uint64_t *queries,
                         size_t query_count, size_t *nearest)
{
    for (size_t query = 0; query < query_count; query++) {
        const uint64_t *asked = queries + query * WORDS;
        size_t best = 0;
        uint64_t least = UINT64_MAX;
        for (size_t index = 0; index < pattern_count; index++) {
            const uint64_t *pattern = patterns + index * WORDS;
            uint64_t distance = 0;
            for (size_t i = 0; i < WORDS; i++) {
                distance += (uint64_t)__builtin_popcountll(asked[i] ^ pattern[i]);
            }
            if (distance < least) {
                least = distance;
                best = index;
            }
        }
        nearest[query] = best;
    }
}
