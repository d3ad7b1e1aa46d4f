/*
 * A set of labels, each kept once and given a number for the core. The revisions of a model share
 * one set. Only the writer whose turn it is adds to it; a label never changes or moves, so
 * readers need no lock.
 */
#ifndef SERVER_MODELS_LABELS_H
#define SERVER_MODELS_LABELS_H

#include "server/base/buffer.h"
#include "server/base/error.h"

#include <engram/match.h>

struct label {
    const char *text;
    uint32_t number;
};

struct labels;

/* For a label that is given to an example: takes the white space off its ends, and checks it. */
bool label_clean(struct span *text, struct error *error);

/* For one that is stored or looked up, which may date from when such space was kept. */
bool label_check(struct span text, struct error *error);

/* Both accept NULL, which stands for no label. */
static inline const char *label_text(const struct label *label)
{
    return label ? label->text : NULL;
}

static inline uint32_t label_number(const struct label *label)
{
    return label ? label->number : ENGRAM_NO_LABEL;
}

/* Either may be NULL, which stands for no label. */
static inline bool label_is(const char *text, const char *label)
{
    return text && label ? strcmp(text, label) == 0 : text == label;
}

/*
 * Makes an empty set with one owner, or returns NULL. Its numbers count from 0 or, if `earlier` is
 * given, go on from where that set's end.
 */
struct labels *labels_create(const struct labels *earlier);

struct labels *labels_retain(struct labels *labels);

/* Accepts NULL. */
void labels_release(struct labels *labels);

/* Finds `text`, adding it if need be. NULL gives NULL. Fails only for want of memory. */
bool labels_intern(struct labels *labels, const char *text, const struct label **label);

/* The same for a label of the `earlier` set, which keeps its number. */
bool labels_carry_over(struct labels *labels, const struct label **label);

size_t labels_count(const struct labels *labels);
size_t labels_bytes(const struct labels *labels);

struct label_use {
    const char *label;
    int64_t first_id;
    int64_t best_id; /* the first of those with the most merit */
    double merit;
    size_t count;
};

/* Counts labels, in the order in which they first appear. A zeroed one is empty and ready. */
struct census {
    struct buffer uses; /* of struct label_use */
    size_t unlabelled;
    struct labels *seen;
};

/* Counts the entry `id`, whose label may be NULL. */
bool census_add(struct census *census, const char *label, int64_t id, double merit,
                struct error *error);

void census_free(struct census *census);

#endif
