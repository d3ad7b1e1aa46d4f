/*
 * From the inputs of a request to the data that a model takes. A reader adds arrivals, one for each
 * input as it arrived. A window of them at a time is decoded on the request's threads into cues,
 * one for each input or box, and the cues go to a consumer in order. So memory does not grow with
 * the request.
 */
#ifndef SERVER_API_INPUTS_INTAKE_H
#define SERVER_API_INPUTS_INTAKE_H

#include "server/base/buffer.h"
#include "server/base/limits.h"
#include "server/models/settings.h"

#include <engram/image.h>
#include <engram/work.h>

#include <jansson.h>
#include <stdatomic.h>

/* In pixels, with x2 and y2 exclusive. NaN marks a box that was malformed. */
struct box {
    double x1, y1, x2, y2;
};

/* One of `json`, `picture` and `pixels` is set. What they point to outlives the intake, or is
 * `owned`. */
struct arrival {
    struct span json;    /* an object, within intake->json */
    struct span picture; /* a file */
    struct engram_image pixels;
    struct buffer owned;

    json_t *id;                        /* owned: what its results echo; may be NULL */
    char label[LIMIT_LABEL_BYTES + 1]; /* empty if it has none */
    bool is_negative;
    bool has_boxes;
    struct buffer boxes; /* owned */

    /* Set by the intake. */
    size_t index;
    struct cue *cues;
    size_t cue_count;
};

struct cue {
    const struct arrival *arrival;
    size_t box;            /* if the arrival has boxes */
    struct buffer data;    /* as kind_encode made it */
    struct error *failure; /* in place of the data; only if the intake is tolerant */
};

/* The cues last until it returns. */
typedef bool intake_consumer(void *context, const struct cue *cues, size_t count,
                             struct error *error);

/* Fill in the first group of fields, and zero the rest. */
struct intake {
    const struct settings *settings;
    const struct engram_work *work;
    bool is_tolerant;  /* a bad input gives a failed cue, and not a failed request */
    bool needs_labels; /* every arrival must have a label, or be negative */
    intake_consumer *consume;
    void *context;

    /* Set by readers. */
    const char *label;          /* for the arrivals that have none */
    const char *negative_label; /* the label that marks an arrival as negative */
    bool all_negative;
    struct span json;
    size_t done, total; /* how far the reader is, in any unit */
    json_t *skipped;    /* the names of files that are not pictures; may be NULL */

    size_t arrival_count;
    struct buffer window; /* of arrivals */
    size_t window_bytes;
    atomic_size_t encoded_bytes; /* of the window's cues */
    atomic_size_t box_count;
    atomic_size_t box_pixels;
    atomic_bool has_met_negative_label;
};

/* Takes over what `arrival` owns, even if it fails. */
bool intake_add(struct intake *intake, struct arrival *arrival, struct error *error);

/* Passes on the last cues. Fails if there were no arrivals, or none with the negative label. */
bool intake_finish(struct intake *intake, struct error *error);

void intake_free(struct intake *intake);

bool arrival_set_label(struct arrival *arrival, struct span label, struct error *error);

/* Frees what it owns. */
void arrival_free(struct arrival *arrival);

/* Puts the number and name of the cue's input before the message. Returns false. */
bool cue_blame(const struct cue *cue, struct error *error);

/* NULL for a negative example. */
static inline const char *cue_label(const struct cue *cue)
{
    return cue->arrival->is_negative ? NULL : cue->arrival->label;
}

#endif
