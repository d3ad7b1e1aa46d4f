/*
 * MAXNET, the upper layer of the Hamming net: nodes inhibit each other until one is left,
 *
 *     y[j] <- max(0, y[j] - epsilon * (the sum of the others)).
 *
 * The general form has a gain and a ceiling, which only hasten the end; here there are none.
 */
#ifndef ENGRAM_MAXNET_H
#define ENGRAM_MAXNET_H

#include <engram/match.h>
#include <engram/status.h>

enum {
    ENGRAM_MAXNET_MAX_CANDIDATES = 100,
};

/* A pointer to this may be NULL. */
struct engram_maxnet_observer {
    void *context;
    /* Sees the activations at the start, and again after each step. */
    void (*step)(void *context, const double *activations, size_t count);
};

struct engram_maxnet_result {
    size_t winner; /* the node that is left, or the count of nodes if there is no single one */
    size_t steps;
    double epsilon;
};

/*
 * Runs the competition on `activations`, in place, until at most one is above 0 or `max_steps` have
 * passed; an exact tie for the lead has no winner. ENGRAM_INVALID unless there is a node,
 * 0 < epsilon < 1 / count, no activation is negative and their sum is finite.
 */
enum engram_status engram_maxnet_run(double *activations, size_t count, double epsilon,
                                     size_t max_steps,
                                     const struct engram_maxnet_observer *observer,
                                     struct engram_maxnet_result *result);

/*
 * Runs it among the candidates that a search of `length`-bit patterns found, in their order. Node j
 * starts at length - distance + 0.01 / (j + 1), and epsilon is 1 / (count + 1). The first candidate
 * always wins, within 9 (count + 1) steps. Allocates nothing. ENGRAM_INVALID unless the count is 1
 * to the limit and the distances ascend to at most `length`, which is at most 65,536.
 */
enum engram_status engram_maxnet_compete(const struct engram_match *candidates, size_t count,
                                         size_t length,
                                         const struct engram_maxnet_observer *observer,
                                         struct engram_maxnet_result *result);

#endif
