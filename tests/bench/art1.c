#include "tests/bench/native.h"

#include <engram/art1.h>
#include <engram/bits.h>

void bench_art1_cluster(const struct engram_kernels *kernels, const uint64_t *inputs, size_t count,
                        size_t length, double vigilance, size_t *clusters)
{
    struct engram_art1 art;
    struct engram_art1_settings settings = {vigilance, count};
    require(engram_art1_init(&art, kernels, length, &settings) == ENGRAM_OK, "cannot make ART1");
    for (size_t i = 0; i < count; i++) {
        struct engram_art_result result;
        require(engram_art1_learn(&art, inputs + i * engram_bits_words(length), NULL, &result) ==
                    ENGRAM_OK,
                "ART1 cannot learn an input");
        clusters[i] = result.index;
    }
    engram_art1_release(&art);
}
