/*
 * A wiring holds a network's weights in the form that suits its graph, and gives the neurons'
 * fields. It keeps what it knows of the present state in a memo, which the caller supplies.
 */
#ifndef CORE_HOPFIELD_WIRING_H
#define CORE_HOPFIELD_WIRING_H

#include "core/hopfield/lesson.h"
#include "core/hopfield/weights.h"

struct engram_wiring;

struct engram_wiring_methods {
    /* Brings the memo up to `state`: from before `flips` or, if that is NULL, from nothing. */
    void (*follow)(const struct engram_wiring *wiring, int32_t *memo, const uint64_t *state,
                   const uint64_t *flips);
    /* The same after one neuron has turned to `value`, -1 or 1. */
    void (*follow_one)(const struct engram_wiring *wiring, int32_t *memo, size_t neuron, int value);
    int64_t (*field)(const struct engram_wiring *wiring, const int32_t *memo, size_t neuron,
                     int value);
    /* Marks the neurons whose field is against their value. */
    void (*opposed)(const struct engram_wiring *wiring, const int32_t *memo, const uint64_t *state,
                    uint64_t *marks);
    void (*free)(struct engram_wiring *wiring);
};

/* The first member of each kind of wiring. */
struct engram_wiring {
    const struct engram_wiring_methods *methods;
    size_t memo_length;
    size_t memory; /* in bytes */
    size_t stable; /* how many of the lesson's patterns are fixed points */
};

/* Each leaves in `*wiring` either NULL or something to free, whether or not it succeeds. */

/* For a graph that has lists. */
enum engram_status engram_wiring_sparse(struct engram_wiring **wiring,
                                        const struct engram_lesson *lesson,
                                        const struct engram_weights *weights);

/*
 * For the complete graph; it borrows the table of coefficients. With `hold`, a neuron that the
 * others cannot keep at its value in every pattern gets just enough weight for its own state.
 */
enum engram_status engram_wiring_complete(struct engram_wiring **wiring,
                                          const struct engram_lesson *lesson,
                                          const int32_t *coefficients, bool hold);

#endif
