/*
 * A kind of model puts together settings, an encoder, the states that it derives from its examples,
 * and its tasks. A new kind is a file in kinds/ and a line in kind.c.
 */
#ifndef SERVER_MODELS_KIND_H
#define SERVER_MODELS_KIND_H

#include "server/models/encoder.h"
#include "server/models/state.h"
#include "server/models/task.h"

enum {
    KIND_MOST_STATES = 4
};

/* What a kind's entries are to users. */
struct entry_type {
    const char *noun;
    const char *plural;
    const char *count_name; /* the field that counts them */
    enum task task;         /* that makes them */
    int64_t first_id;
    bool counts_inputs; /* each stands for many inputs; otherwise for one, whose origin is kept */
};

extern const struct entry_type entries_patterns;
extern const struct entry_type entries_clusters;

struct kind {
    const char *name;
    const char *summary; /* one sentence for users */
    const struct entry_type *entries;

    const struct setting *const *settings; /* ends with NULL */
    /* Fills in the defaults and the shape, and checks the settings against each other. */
    bool (*complete)(struct settings *settings, struct error *error);
    /* Optional. Rewrites settings that were stored in format 1, before they are completed. */
    void (*upgrade)(struct settings *settings);

    const struct encoder *encoder;
    /* Optional. Refuses an input that the encoder takes and the kind does not. */
    bool (*admits)(const struct shape *shape, const void *data, struct error *error);
    bool distrusts_file_names; /* its pictures come from cameras, and IMG_001 is no label */
    bool refuses_blanks;       /* as examples: it compares contrast, so all blanks are alike */
    bool takes_drawings;       /* its encoder then gets them with alpha: see media/drawing.h */

    /* The most entries that a model with these settings holds, and what to do once it has them. */
    size_t (*capacity)(const struct settings *settings);
    const char *when_full;

    const struct state_type *states[KIND_MOST_STATES]; /* each may build on those before it */
    /* Optional. Writes what a model reports of its first state. */
    void (*describe)(const struct model *model, struct fields *fields);

    /* Optional. How like the others of its label an entry is, from 0 to 1. */
    double (*typicality)(const struct model *model, size_t index);

    struct tasks tasks;
};

/* Ends with NULL. The first is the default. */
extern const struct kind *const kinds[];

/* Refuses a kind that lacks a member which is not optional, so that none is called through NULL. */
bool kind_check_whole(const struct kind *kind, struct error *error);

const char *task_name(enum task task);
bool kind_offers(const struct kind *kind, enum task task);

/* Refuses, in the name of `model`, a task that the kind lacks. */
bool kind_check_task(const struct kind *kind, enum task task, const char *model,
                     struct error *error);

static inline size_t kind_state_count(const struct kind *kind)
{
    size_t count = 0;
    while (count < KIND_MOST_STATES && kind->states[count]) {
        count++;
    }
    return count;
}

/* The flags of enum include that show the data of a model with these settings. */
static inline unsigned kind_data_forms(const struct settings *settings)
{
    return encoder_forms(settings->kind->encoder, &settings->shape);
}

/* Turns an input into the data of a model with these settings. `data` is empty. */
bool kind_encode(const struct settings *settings, const struct raw_input *input,
                 struct buffer *data, struct error *error);

#endif
