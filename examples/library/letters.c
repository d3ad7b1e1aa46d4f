/*
 * libengram in-process: a Hamming net learns three letters, and names a smudged one.
 *
 *     cc letters.c $(pkg-config --cflags --libs engram) -o letters && ./letters
 */
#include <engram/bits.h>
#include <engram/hamming.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    PIXELS = 5 * 5 /* few enough for one word of packed bits */
};

static const char names[] = "LTX";
static const char *const drawings[] = {
    "#.... #.... #.... #.... #####",
    "##### ..#.. ..#.. ..#.. ..#..",
    "#...# .#.#. ..#.. .#.#. #...#",
};

static uint64_t pack(const char *drawing)
{
    uint64_t bits = 0;
    for (size_t pixel = 0; pixel < PIXELS; pixel++) {
        if (drawing[pixel + pixel / 5] == '#') {
            engram_bits_set(&bits, pixel);
        }
    }
    return bits;
}

int main(void)
{
    struct engram_hamming net;
    enum engram_status status = engram_hamming_init(&net, engram_kernels_best(), PIXELS);
    for (uint32_t label = 0; status == ENGRAM_OK && names[label]; label++) {
        uint64_t pattern = pack(drawings[label]);
        status = engram_hamming_add(&net, &pattern, label);
    }

    if (status == ENGRAM_OK) {
        uint64_t smudged = pack("##.## ..#.. .##.. ..#.. ..#.#");
        struct engram_match best;
        engram_hamming_search(&net, &smudged, 1, &best);
        printf("%c, %u pixels off, score %.2f\n", names[best.label], best.distance, best.score);
    } else {
        fprintf(stderr, "letters: %s\n", engram_status_text(status));
    }
    engram_hamming_release(&net);
    return status == ENGRAM_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
