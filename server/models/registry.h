/*
 * The named models that are being served, and the memory that they may take. Readers take a counted
 * reference to a model that never changes; writers go through draft.h. Every function is
 * thread-safe, and the registry's lock is the last that any thread takes.
 */
#ifndef SERVER_MODELS_REGISTRY_H
#define SERVER_MODELS_REGISTRY_H

#include "server/base/write_queue.h"
#include "server/models/model.h"

struct registry;

/* References to models. A zeroed list is empty and ready. */
struct model_list {
    struct model **items;
    size_t count;
    size_t capacity;
};

/* Allocates space for `extra` more. Fails only for want of memory. */
bool model_list_reserve(struct model_list *list, size_t extra);

/* Takes over a reference. There must be space for it. */
void model_list_insert(struct model_list *list, size_t place, struct model *model);

void model_list_sort_by_age(struct model_list *list);

/* Releases the references, and leaves the list empty. */
void model_list_free(struct model_list *list);

/* The strings must outlive the registry. */
struct registry_options {
    const char *database;
    const char *spool_folder;
    const struct engram_kernels *kernels;
    struct write_queue *write_queue; /* shared with the service, whose writers take turns in it */
    size_t threads;                  /* the most that a fit uses */
    bool read_only;                  /* follow a database that something else writes */
    uint64_t memory_limit;      /* in bytes: for all models, and again for the fits under way */
    uint64_t fit_limit;         /* for the models and any one fit together; 0 for no limit */
    unsigned heartbeat_seconds; /* how often an idle writer stamps the database; 0 for never */
};

struct registry_status {
    size_t model_count;
    struct clock_record clock; /* its revision is that of the latest change that is being served */
    double lag_seconds;        /* how far a read-only registry is behind its writer */
};

/* Opens the database, creating it if need be. It has no models until maintenance_start. */
struct registry *registry_open(const struct registry_options *options, struct error *error);

/* No change may be under way. Accepts NULL. */
void registry_close(struct registry *registry);

const struct registry_options *registry_options(const struct registry *registry);
struct registry_status registry_status(struct registry *registry);

/* NULL if the registry is read-only. */
struct store *registry_store(const struct registry *registry);

/* Returns a model as it stands, to be given to model_release; or NULL. */
struct model *registry_find(struct registry *registry, const char *name);

/* The same, but a missing model is an error. */
struct model *registry_acquire(struct registry *registry, const char *name, struct error *error);

/* Reports that no model has this name. Returns false. */
bool registry_refuse_unknown(const char *name, struct error *error);

/* Replaces `list` with references to all the models, by name. Fails only for want of memory. */
bool registry_acquire_all(struct registry *registry, struct model_list *list);

/* Waits until another model stands in the place of this one, but only for a moment. */
void registry_await_successor(struct registry *registry, const struct model *model);

/* Whether a model has been published with a state to fit or save, since the last call. */
bool registry_take_fit_notice(struct registry *registry);

/* The rest are for the code that changes the models. */

/* What a change under way holds. A zeroed one holds nothing. */
struct reservation {
    size_t bytes; /* by which the models will grow */
    bool has_new_model;
};

/* Each refuses at its limit. */
bool registry_reserve_model(struct registry *registry, struct reservation *reservation,
                            struct error *error);
bool registry_reserve_bytes(struct registry *registry, struct reservation *reservation,
                            size_t bytes, struct error *error);
void registry_unreserve(struct registry *registry, struct reservation *reservation);

/* Waits until a fit of this many bytes fits beside those under way, or is alone. */
bool registry_begin_fit(struct registry *registry, size_t bytes, const struct engram_work *work,
                        struct error *error);
void registry_end_fit(struct registry *registry, size_t bytes);

/* What the models and the fits under way leave of memory_limit. */
uint64_t registry_spare_bytes(struct registry *registry);

int64_t registry_next_revision(struct registry *registry);

/*
 * In one step, withdraws the model named `withdrawn` and publishes `model` in place of any with its
 * name. Either may be NULL. It cannot fail, so memory never falls behind a commit.
 */
void registry_publish(struct registry *registry, const char *withdrawn, struct model *model,
                      int64_t revision, struct reservation *reservation);

/* Takes over `models`, which are by name, in place of all that it had. NULL keeps what it has. */
void registry_publish_all(struct registry *registry, struct model_list *models,
                          const struct clock_record *clock);

#endif
