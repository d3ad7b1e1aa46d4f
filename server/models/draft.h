/*
 * A change to a model, made on a copy that nobody else sees. Every change goes the same way:
 *
 *     draft_open                   waits its turn for the name
 *     draft_create or draft_fork   makes the copy
 *     ...                          changes it, in one of the ways below
 *     draft_prepare                does all that may be slow or may fail, but for the disk
 *     draft_commit                 writes it to disk, and then shows it to readers
 *     draft_close                  always; what was not committed leaves no trace
 *
 * After any failure, a draft can only be closed.
 */
#ifndef SERVER_MODELS_DRAFT_H
#define SERVER_MODELS_DRAFT_H

#include "server/models/examples.h"
#include "server/models/registry_internal.h"

struct draft {
    struct registry *registry;
    const struct engram_work *work;
    struct claim claim; /* with no names until it is held */

    struct model *base;     /* the model as it stands; NULL if there is none */
    struct model *replaced; /* the one that stands under the second name, if any */
    struct model *next;     /* the copy; NULL if the model is being deleted */
    int64_t revision;       /* of the change, once prepared */

    /* What there is to write, apart from the entries that `base` lacks. */
    bool has_changed;
    bool has_new_settings;
    bool has_new_weights;
    bool owes_weights;        /* the change outdates the weights */
    struct buffer relabelled; /* indices in `next` */
    struct buffer relearned;  /* indices in `next`, perhaps repeated */
    struct buffer removed;    /* ids */

    struct examples added;     /* the data of the new entries, if the kind does not keep it */
    void *added_digests;       /* a search tree of the new entries */
    struct snapshot *snapshot; /* opened when first needed */
};

/* Claims `name`, and `second_name` unless it is NULL. Both must outlive the draft. */
bool draft_open(struct draft *draft, struct registry *registry, const char *name,
                const char *second_name, const struct engram_work *work, struct error *error);

/* Starts a model with these complete settings. Fails if there is one already. */
bool draft_create(struct draft *draft, const struct settings *settings, struct error *error);

/* Each fails if there is no model. */
bool draft_fork(struct draft *draft, struct error *error);
bool draft_delete(struct draft *draft, struct error *error);

/* The database as it stood before this change. Returns NULL on failure. */
struct snapshot *draft_snapshot(struct draft *draft, struct error *error);

struct taught {
    int64_t id;
    int64_t overruled_by; /* a later entry with the same data and another label, or 0 */
};

/* Stores a pattern, unless it is stored already. NULL labels a negative example. */
bool draft_train(struct draft *draft, const char *label, struct span data, struct taught *taught,
                 struct error *error);

/* Adds an entry from an export. Its id must be above all others, and its data aligned. */
bool draft_restore(struct draft *draft, const struct entry_record *record, struct error *error);

/* Learns the single cue of `inquiry`, which the caller then frees, even after a failure. */
bool draft_cluster(struct draft *draft, struct inquiry *inquiry, struct error *error);

bool draft_relabel(struct draft *draft, size_t index, const char *label, struct error *error);
bool draft_remove(struct draft *draft, const size_t *ascending, size_t count, struct error *error);

/* Takes complete settings, whose kind and fixed settings must be those that the model has. */
bool draft_configure(struct draft *draft, const struct settings *settings, struct error *error);

/* Gives the model the second name, in place of any model that has it. */
void draft_rename(struct draft *draft);

/* After this, `next` is what readers will see. A draft that changed nothing keeps its revision. */
bool draft_prepare(struct draft *draft, struct error *error);

/* `receipt` may be NULL. Once this returns true the change is durable. */
bool draft_commit(struct draft *draft, const struct receipt_record *receipt, struct error *error);

void draft_close(struct draft *draft);

#endif
