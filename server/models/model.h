/*
 * What is in force of a model at one moment, and the states derived from it. Once the registry has
 * published it, it never changes, and any thread that holds a reference may read it.
 */
#ifndef SERVER_MODELS_MODEL_H
#define SERVER_MODELS_MODEL_H

#include "server/models/headings.h"
#include "server/models/id_rows.h"
#include "server/models/kind.h"
#include "server/models/labels.h"
#include "server/store/records.h"

#include <engram/kernels.h>

#include <stdatomic.h>

/* A pattern or a cluster. Its data is in the first state or the database. */
struct model_entry {
    int64_t id;
    int64_t count;
    int64_t batch;             /* its earliest; 0 if it has none */
    const struct label *label; /* NULL on a negative example and on an unnamed cluster */
    uint32_t edits;            /* of its data, so that comparing entries shows a new prototype */
    bool is_object;            /* of one of the model's frames */
    bool is_drawing;
    bool has_history; /* it is an object or was taught again, so the record may hold other labels */
};

/* Its picture is in the database. */
struct model_frame {
    int64_t id;
    int64_t batch; /* its earliest */
    size_t width;
    size_t height;
    size_t first_object; /* among the model's */
    size_t object_count;
    bool is_background; /* it has no objects, and may show subjects all the same */
    struct digest picture;
    struct digest pixels;  /* as they were taught: see frame_digest */
    int64_t sample;        /* see frame_sample; 0 if format 2 kept the frame */
    struct digest content; /* of all that a fit reads: the picture, the flag and the objects */
    uint64_t substance;    /* the same, whatever the order of the objects */
};

struct model_object {
    int64_t entry; /* 0 on a region to ignore */
    struct box box;
};

struct state {
    struct shared_content *shared; /* NULL if it has no content */

    /* The rest is for a state that is fitted. */
    struct fit_record fit;
    bool is_unsaved;             /* its content is newer than what the database holds */
    bool is_stale_on_disk;       /* its refit serves, but could not be saved */
    uint64_t outdatings;         /* the changes that made it stale, since it was loaded */
    uint64_t fitted_outdatings;  /* how many of those its fit has seen */
    uint64_t awaited_outdatings; /* how many it must see before it is used */
    double stale_since;          /* these three are by clock_now */
    double rest_until;           /* no fit in the background starts sooner */
    double due_at;               /* when to fit or save it */
};

struct model {
    atomic_size_t owners;
    struct model_record record;
    struct settings settings;
    const struct engram_kernels *kernels;

    struct engram_rows entries; /* by id, and in the same order in every state */
    struct engram_rows frames;  /* by id */
    struct engram_rows objects; /* by frame */
    struct labels *labels;      /* those in use, and perhaps some that no longer are */
    struct headings *headings;  /* NULL unless it has learned from a table that had some */
    struct state states[KIND_MOST_STATES];

    size_t drawing_count;   /* among the entries, once it is finished */
    uint64_t rows_checksum; /* of the entries, the frames and the headings */
    size_t bytes;           /* what model_measure gave when it was finished */
};

/* Refuses what cannot be the name of a model. */
bool model_check_name(const char *name, struct error *error);

/* Makes a model with no entries, whose states are empty or unfitted. The settings are complete. */
struct model *model_create(const struct settings *settings, const struct engram_kernels *kernels,
                           struct error *error);

/* Makes a copy to change, which shares the bulk of `model`. */
struct model *model_fork(const struct model *model, struct error *error);

struct model *model_retain(struct model *model);

/* Accepts NULL. */
void model_release(struct model *model);

static inline size_t model_count(const struct model *model)
{
    return model->entries.count;
}

static inline const struct model_entry *model_entry(const struct model *model, size_t index)
{
    return engram_rows_at(&model->entries, index);
}

static inline const char *model_label(const struct model *model, size_t index)
{
    return label_text(model_entry(model, index)->label);
}

static inline size_t model_frame_count(const struct model *model)
{
    return model->frames.count;
}

static inline const struct model_frame *model_frame(const struct model *model, size_t index)
{
    return engram_rows_at(&model->frames, index);
}

static inline const struct model_object *model_object(const struct model *model,
                                                      const struct model_frame *frame, size_t place)
{
    return engram_rows_at(&model->objects, frame->first_object + place);
}

/* The content of a state, by its place in the kind's list; NULL if it has none. */
const void *model_state(const struct model *model, size_t state);

static inline bool model_keeps_data(const struct model *model)
{
    return model->settings.kind->states[0]->data != NULL;
}

/* The data of an entry, if the model keeps it in memory. */
struct span model_data(const struct model *model, size_t index);

/* Refuses data from the database that the model could not have stored. It must be aligned. */
bool model_check_stored_data(const struct model *model, struct span data, struct error *error);

/* Whether some state has yet to catch up with the examples, in memory or on disk. */
bool model_is_stale(const struct model *model);

/* About how many bytes it holds. Reads the labels, so it is only for a model in the making. */
size_t model_measure(const struct model *model);

/* Sets after->drawing_count, in a time that follows the change. `before` may be NULL. */
void model_count_drawings(const struct model *before, struct model *after);

static inline bool model_check_task(const struct model *model, enum task task, struct error *error)
{
    return kind_check_task(model->settings.kind, task, model->record.name, error);
}

/* Refuses a model that has nothing to recall. */
bool model_check_taught(const struct model *model, struct error *error);

/* The rest are for a model in the making, which after a failure can only be released. */

/* Takes over `content`, which may be NULL, even if it fails. */
bool model_set_state(struct model *model, size_t state, void *content, struct error *error);

/* The content of a state that has `copy`, no longer shared. NULL if out of memory. */
void *model_edit_state(struct model *model, size_t state);

/* Gives it the frames of `other`, in place of its own. */
bool model_share_frames(struct model *model, const struct model *other, struct error *error);

/* Empties every state, as after a change of settings. */
bool model_clear_states(struct model *model, struct error *error);

/* Notes that a cluster, or a new one at the next index, has learned, and adds to its count. */
enum engram_status model_note_learning(struct model *model, size_t index, int64_t inputs);

/* Gives headings to a model that has none, for the inputs that it is about to learn. */
bool model_learn_headings(struct model *model, const char *text, struct error *error);

/* Drops its headings if nothing is left of what it has learned under them. */
void model_tidy_headings(struct model *model);

/* Gives the model a set of labels of its own, with only those in use. */
bool model_tidy_labels(struct model *model, struct error *error);

#endif
