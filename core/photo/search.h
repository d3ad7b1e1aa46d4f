/* From a code to the labels that it may have, the examples that it resembles, and a score. */
#ifndef CORE_PHOTO_SEARCH_H
#define CORE_PHOTO_SEARCH_H

#include "core/photo/model.h"

enum {
    PHOTO_RIVALS = 4 /* the best labels, which a score depends on */
};

/* A code of the model, and its squared distance from the one that is asked about. */
struct photo_neighbour {
    const struct photo_code *code; /* NULL if none was found; the distance is then PHOTO_FAR */
    int32_t distance;
};

struct photo_candidate {
    struct photo_neighbour best;    /* the label's prototype, or an example that stands in for it */
    struct photo_neighbour example; /* the label's nearest */
};

struct photo_ranking {
    int faintness; /* the first part of the code, which is the larger the less the others show */
    size_t count;
    struct photo_candidate candidates[ENGRAM_PHOTO_MAX_TOP_K + 1]; /* the nearest first */
    struct photo_neighbour negative;                               /* the nearest */
};

/* Ranks the `wanted` labels whose prototypes are nearest to `code`, and looks at no example. */
void engram_photo_rank(const struct engram_photo *photo, const struct photo_code *code,
                       size_t wanted, struct photo_ranking *ranking);

/*
 * Ranks them as above, and finds the nearest example of each, and the nearest negative one. A close
 * example stands in for its label's prototype. In a large model, only the examples in the nearest
 * cells are seen; but an equal code is always among them.
 */
void engram_photo_search(const struct engram_photo *photo, const struct photo_code *code,
                         size_t wanted, struct photo_ranking *ranking);

/* The first candidate's score, and what lies behind it. The ranking must have a candidate. */
double engram_photo_score(const struct engram_photo *photo, const struct photo_ranking *ranking,
                          struct engram_photo_evidence *evidence);

#endif
