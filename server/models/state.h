/*
 * A state is something that a model derives from its examples so as to do its tasks: the patterns
 * of a Hamming net, Hopfield weights, a projection, a detector. Its `content` is known only to its
 * kind. Revisions share the content until one of them changes it.
 *
 * Const content is read by many threads at once. After a function has failed to change content, it
 * is only freed. One that fails to make content leaves it NULL, or fit to be freed.
 */
#ifndef SERVER_MODELS_STATE_H
#define SERVER_MODELS_STATE_H

#include "server/base/error.h"
#include "server/base/span.h"

#include <engram/work.h>

struct examples;
struct model;

/* How much one request changed. A new model, or a new setting, counts everything as added. */
struct change {
    size_t added; /* entries, and so the next two */
    size_t removed;
    size_t relabelled;
    size_t subjects;     /* entries with a label that came or went, or that lost or gained one */
    size_t new_drawings; /* of those, the drawings that now have one */
    size_t frames;       /* that were added, removed or given other objects */
    size_t lost_frames;  /* of those, the ones that were removed */
    size_t reordered_frames; /* and that have the same objects in another order */
};

enum fit_need {
    FIT_NONE,    /* the state is as good as it was */
    FIT_LATER,   /* it serves as it is, until a fit in the background */
    FIT_SOON,    /* in the background too, but detection waits for it */
    FIT_QUICKLY, /* now; but it is saved in the background, as a restart could soon repeat it */
    FIT_NOW,
};

struct fit_memory {
    size_t peak; /* the most bytes that the fit holds at once */
    size_t kept; /* the least that its result holds; 0 if unknown */
};

/* How to compute a state from all of the examples together. */
struct fit {
    int64_t version; /* of what `save` writes */
    bool can_lag;    /* `need` may say FIT_LATER, so the model shows refit_pending */

    /* `model` has the change, and its state is still the old one: NULL if it has none. */
    enum fit_need (*need)(const struct model *model, const struct change *change);

    struct fit_memory (*memory)(const struct model *model, size_t threads);

    /* It may use the model's earlier states, and leave `*content` NULL if there is nothing to fit.
     */
    bool (*run)(void **content, const struct model *model, struct examples *examples,
                const struct engram_work *work, struct error *error);

    size_t (*saved_size)(const void *content); /* 0 if a fit is as quick as loading */
    void (*save)(const void *content, void *bytes);

    /*
     * If the state has `add`, `labels` are the present labels of the entries that it had when it
     * was saved, with ENGRAM_NO_LABEL for those that are gone. ENGRAM_INVALID leads to a new fit.
     */
    enum engram_status (*load)(void **content, const struct model *model, const uint32_t *labels,
                               size_t count, struct span saved);
};

struct state_type {
    const char *name; /* in the database */

    /* Exactly one of these. A state that is created empty is then given every entry with `add`. */
    enum engram_status (*create)(void **content, const struct model *model);
    const struct fit *fit;

    void (*free)(void *content);
    size_t (*bytes)(const void *content); /* about how many it holds */

    /* For a state that follows each change of the entries: all of these, or none. */
    enum engram_status (*copy)(void **copy, const void *content); /* cheap, however large */
    enum engram_status (*add)(void *content, const void *data, uint32_t label);
    enum engram_status (*remove)(void *content, const size_t *ascending, size_t count);
    enum engram_status (*relabel)(void *content, size_t index, uint32_t label); /* optional */

    /* Optional, and only on a model's first state. Without it, data is read from the database. */
    const void *(*data)(const void *content, size_t index);
};

#endif
