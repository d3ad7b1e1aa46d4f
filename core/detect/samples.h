/* The windows that a fit has gathered to learn from. */
#ifndef CORE_DETECT_SAMPLES_H
#define CORE_DETECT_SAMPLES_H

#include "core/detect/model.h"

/* One window. A list of them is known by its first. */
struct sample {
    struct sample *next;
    int16_t targets[BOX_SIDES]; /* a classifier's is the first: 1 for a subject, else 0 */
    int8_t features[];
};

/* The lists of one family. */
enum sample_list {
    SAMPLES_CASCADE, /* scanning windows; the others hold close looks */
    SAMPLES_REFINER,
    SAMPLES_VERIFIER,
    SAMPLES_HELD_OUT, /* like the verifier's, but only to measure it by */
    SAMPLE_LISTS,
};

struct samples {
    struct sample *lists[SAMPLE_LISTS];
};

/* Puts a sample with targets of 0 at the front of `list`. Returns NULL if memory is short. */
struct sample *engram_sample_add(struct sample **list, size_t features);

/* Moves all of `from` to the front of `to`. */
void engram_samples_move(struct sample **from, struct sample **to);

size_t engram_samples_count(const struct sample *list);
void engram_samples_free(struct sample **list);

/* Returns the features of `count` samples in the order of a `struct boost_table`, or NULL. */
int8_t *engram_samples_tabulate(const struct sample *list, size_t count, size_t features);

#endif
