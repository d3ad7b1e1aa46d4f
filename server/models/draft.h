/*
 * A change to a model, made on a copy that nobody else sees. The caller must have the model's turn
 * in the write queue. Every change goes the same way:
 *
 *     draft_open
 *     draft_create or draft_fork   makes the copy
 *     ...                          writes the change down: see below, teach.h and forget.h
 *     draft_prepare                runs it on the record, reads back what is in force, and fits
 *     draft_commit                 makes it durable, and then shows it to readers
 *     draft_close                  always; what was not committed leaves no trace
 *
 * After any failure, a draft can only be closed.
 */
#ifndef SERVER_MODELS_DRAFT_H
#define SERVER_MODELS_DRAFT_H

#include "server/models/lookup.h"
#include "server/models/registry.h"
#include "server/models/save.h"
#include "server/store/script.h"

struct draft {
    struct registry *registry;
    const struct engram_work *work;
    const char *name;
    bool is_dry; /* set by the caller: nothing is committed */

    struct model *base;     /* the model as it stands; NULL if there is none */
    struct model *next;     /* the copy; NULL if the model is being deleted */
    struct model *replaced; /* the one whose name it takes, if any */
    bool is_copy;           /* `base` stays, beside `next` */
    bool is_rebuilt;        /* the states were emptied, and all need a fit */
    bool must_save;         /* even if neither its content nor its settings change */
    bool has_learned;       /* its clusters have, which the script only writes down */
    bool forgets;           /* rows may leave the record */

    struct lookup lookup; /* into `base` */
    struct script script;
    struct saving saving;
    struct reservation reservation;

    struct {
        int64_t batch;   /* that is being taught, or 0 */
        int64_t places;  /* given out in it */
        bool may_differ; /* from what is in force */
        void *seen;      /* a search tree of its new entries and its frames */
        size_t entries;  /* that it adds to what is in force */
        size_t frames;
    } teaching;

    /* Once prepared. */
    int64_t revision; /* of the change; 0 if there is none */
    struct change change;
    struct sql *transaction; /* in which the script has run, if it is still open */
};

/* `name` must outlive the draft. */
void draft_open(struct draft *draft, struct registry *registry, const char *name,
                const struct engram_work *work);

/* Starts a model with these complete settings. Fails if there is one already. */
bool draft_create(struct draft *draft, const struct settings *settings, struct error *error);

/* Each fails if there is no model. */
bool draft_fork(struct draft *draft, struct error *error);
bool draft_delete(struct draft *draft, struct error *error);

/* Takes complete settings of the model's kind, under which its data is still valid. */
bool draft_configure(struct draft *draft, const struct settings *settings, struct error *error);

/* Each gives the fork another name, whose turn the caller must also have. */
bool draft_rename(struct draft *draft, const char *to, bool may_replace, struct error *error);
bool draft_copy(struct draft *draft, const char *to, struct error *error);

/* Refuses the draft if the model, `extra` bytes larger than now, is past the memory for models. */
bool draft_check_growth(struct draft *draft, size_t extra, struct error *error);

/*
 * After this, `next` is what readers will see. A draft that changed nothing keeps its revision. It
 * may leave the write lock held, so nothing slow may come before draft_commit or draft_close.
 */
bool draft_prepare(struct draft *draft, struct error *error);

/* `receipt` may be NULL. Once this returns true the change is durable. */
bool draft_commit(struct draft *draft, const struct receipt_record *receipt, struct error *error);

void draft_close(struct draft *draft);

#endif
