/* The labels and data of a model's entries, laid out for a derivation to read in any order. */
#ifndef SERVER_MODELS_EXAMPLES_H
#define SERVER_MODELS_EXAMPLES_H

#include "server/base/spool.h"

struct model;
struct snapshot;

/* `(struct examples){.spool.folder = folder}` is empty and ready. */
struct examples {
    size_t count;
    uint32_t *labels;

    /* Data is spooled, as it may be larger than memory. */
    struct spool spool;
    struct buffer places; /* the offset and size of each piece, in the order of adding */
    struct span view;
    size_t first; /* the piece that is example 0; the order wraps around from there */
};

/* Adds a piece of data after the others. */
bool examples_add(struct examples *examples, struct span data, struct error *error);

/* Reads the data of the first `count` entries of `model`, which go before those already added. */
bool examples_prepend_stored(struct examples *examples, const struct model *model, size_t count,
                             struct snapshot *snapshot, struct error *error);

/* Takes the labels of `model`, and makes the data readable. */
bool examples_finish(struct examples *examples, const struct model *model, struct error *error);

/* How many pieces of data it has: those of the model's last entries, or of them all. */
size_t examples_data_count(const struct examples *examples);

/* Thread-safe, once finished. */
struct span examples_data(const struct examples *examples, size_t index);

void examples_free(struct examples *examples);

#endif
