/*
 * The named models, as they stand on disk. Readers take a counted reference to a revision that
 * never changes; writers go through draft.h. Every function is thread-safe.
 */
#ifndef SERVER_MODELS_REGISTRY_H
#define SERVER_MODELS_REGISTRY_H

#include "server/base/buffer.h"
#include "server/base/error.h"

#include <engram/kernels.h>

struct model;
struct pool;
struct registry;

/* The strings must outlive the registry. */
struct registry_options {
    const char *database;
    const char *spool_folder;
    const struct engram_kernels *kernels;
    bool read_only;             /* follow a database that something else writes */
    uint64_t memory_limit;      /* in bytes, for all models together */
    unsigned heartbeat_seconds; /* how often an idle writer stamps the database; 0 for never */
};

struct registry_status {
    size_t model_count;
    int64_t revision;   /* of the latest change that is being served */
    double lag_seconds; /* how far a read-only registry is behind its writer */
};

/* Opens the database, creating it if need be, and loads every model. */
struct registry *registry_open(const struct registry_options *options, struct error *error);

/* No draft may be open. Accepts NULL. */
void registry_close(struct registry *registry);

/* Returns the current revision of a model, to be given to model_release. */
struct model *registry_acquire(struct registry *registry, const char *name, struct error *error);

/* Appends a reference (a `struct model *`) to every model, by name. Fails only with `models`. */
void registry_acquire_all(struct registry *registry, struct buffer *models);

/* Releases the references that registry_acquire_all gave, and frees `models`. */
void registry_release_all(struct buffer *models);

const struct registry_options *registry_options(const struct registry *registry);
struct registry_status registry_status(struct registry *registry);

/* Appends the gauges of the models and the database, as Prometheus text. */
void registry_write_metrics(struct registry *registry, struct buffer *text);

#endif
