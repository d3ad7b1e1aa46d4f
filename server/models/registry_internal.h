/*
 * The inside of the registry, for the code that changes it.
 *
 * Lock order: a claim, then the store's lock, then `lock`, which is only ever held briefly.
 */
#ifndef SERVER_MODELS_REGISTRY_INTERNAL_H
#define SERVER_MODELS_REGISTRY_INTERNAL_H

#include "server/models/model.h"
#include "server/models/registry.h"

#include <pthread.h>

/* The sole right to change the models of one or two names, whether or not they exist. */
struct claim {
    const char *names[2];  /* the second may be NULL */
    size_t reserved_bytes; /* by which its change will make the models grow */
    struct claim *earlier;
};

struct registry {
    struct registry_options options;
    struct store *store; /* NULL if read-only */
    struct keeper *keeper;
    atomic_bool has_stale_models; /* since the keeper last looked */

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t claim_ended;
    struct claim *claims;      /* held or awaited, the latest first */
    struct model_list models;  /* by name */
    uint64_t bytes;            /* of them all */
    int64_t last_revision;     /* the highest given out, to a change that may yet fail */
    struct clock_record clock; /* of the state that is being served */
    int64_t followed_at;       /* when a replica last found itself level with its copy */
    int64_t delay;             /* how old the last change was when it reached a replica */
};

/* Like registry_acquire, but returns NULL with no error. */
struct model *registry_find(struct registry *registry, const char *name);

/* Waits until no earlier claim has either name. Fails if `work` is cancelled meanwhile. */
bool registry_claim(struct registry *registry, struct claim *claim, const struct engram_work *work,
                    struct error *error);
void registry_unclaim(struct registry *registry, struct claim *claim);

int64_t registry_next_revision(struct registry *registry);

/* Keeps room for the claim's model to grow between two sizes, or refuses at the memory limit. */
bool registry_reserve(struct registry *registry, struct claim *claim, size_t before, size_t after,
                      struct error *error);

/*
 * In one step, withdraws the models that `claim` names and publishes `model`, which may be NULL.
 * It cannot fail, so memory never falls behind a commit.
 */
void registry_publish(struct registry *registry, struct claim *claim, struct model *model,
                      int64_t revision);

/* Takes over `models`, which are by name, in place of all that it had. */
void registry_publish_all(struct registry *registry, struct model_list *models,
                          const struct clock_record *clock);

#endif
