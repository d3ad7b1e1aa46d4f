#include "server/models/maintenance.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/base/pool.h"
#include "server/models/load.h"
#include "server/models/refit.h"
#include "server/store/store.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

enum {
    TICKS_PER_SECOND = 4,
    EXTRA_REFITS = 6, /* that take turns, beyond one for each thread */
    MOST_QUEUED_REFITS = 64,
    MOST_REPLICA_WAIT_SECONDS = 300, /* for a fit, since its writer may be gone */
};

struct maintenance {
    struct registry *registry;
    struct pool *pool;       /* of low priority, for fits */
    struct engram_work work; /* for loading */
    struct refits *refits;
    pthread_t thread;
    sem_t wake;
    atomic_bool is_stopping;
    const char *failing_job; /* so that a lasting fault is logged once */
};

static void run_in_parallel(void *maintenance, size_t count, engram_task *task, void *argument)
{
    pool_parallel_for(((struct maintenance *)maintenance)->pool, count, task, argument);
}

static bool proceed(void *maintenance, const char *stage, size_t done, size_t total)
{
    (void)stage, (void)done, (void)total;
    return !((struct maintenance *)maintenance)->is_stopping;
}

static void report(struct maintenance *maintenance, const char *job, bool ok,
                   const struct error *error)
{
    if (!ok && !maintenance->failing_job && error->code != ERROR_CANCELLED) {
        log_warning("cannot %s: %s", job, error->message);
        maintenance->failing_job = job;
    } else if (ok && maintenance->failing_job == job) {
        log_info("can %s again", job);
        maintenance->failing_job = NULL;
    }
}

static void tick(struct maintenance *maintenance, uint64_t number)
{
    struct registry *registry = maintenance->registry;
    struct store *store = registry_store(registry);
    struct error error;
    if (!store) {
        report(maintenance, "follow the database",
               load_changes(registry, &maintenance->work, &error), &error);
        return;
    }
    refits_tend(maintenance->refits);
    uint64_t period = (uint64_t)registry_options(registry)->heartbeat_seconds * TICKS_PER_SECOND;
    if (period > 0 && number % period == 0) {
        report(maintenance, "write the heartbeat", store_beat(store, &error), &error);
    }
    report(maintenance, "tidy the database", store_tidy(store, &error), &error);
}

static void *keep_ticking(void *context)
{
    struct maintenance *maintenance = context;
    for (uint64_t number = 0; !maintenance->is_stopping; number++) {
        tick(maintenance, number);
        struct timespec next = clock_timespec(clock_now() + 1.0 / TICKS_PER_SECOND);
        sem_clockwait(&maintenance->wake, CLOCK_MONOTONIC, &next);
    }
    return NULL;
}

static void destroy(struct maintenance *maintenance)
{
    pool_destroy(maintenance->pool);
    refits_destroy(maintenance->refits);
    sem_destroy(&maintenance->wake);
    free(maintenance);
}

struct maintenance *maintenance_start(struct registry *registry, struct error *error)
{
    const struct registry_options *options = registry_options(registry);
    struct maintenance *maintenance = calloc(1, sizeof *maintenance);
    if (!maintenance) {
        error_no_memory(error);
        return NULL;
    }
    maintenance->registry = registry;
    maintenance->work = (struct engram_work){maintenance, run_in_parallel, proceed};
    sem_init(&maintenance->wake, 0, 0);
    struct pool_options pool = {
        .name = "engram-refit",
        .threads = 1,
        .workers = options->threads > 0 ? options->threads : 1,
        .extra_threads = EXTRA_REFITS,
        .queue_limit = MOST_QUEUED_REFITS,
        .background = true,
    };
    maintenance->pool = pool_create(&pool, error);
    maintenance->refits =
        maintenance->pool ? refits_create(registry, maintenance->pool, error) : NULL;
    if (maintenance->refits && load_all(registry, &maintenance->work, error) &&
        (pthread_create(&maintenance->thread, NULL, keep_ticking, maintenance) == 0 ||
         error_no_memory(error))) {
        return maintenance;
    }
    error_prefix(error, "%s", options->database);
    destroy(maintenance);
    return NULL;
}

/* Whether the state has yet to be fitted to a change that `first`, an earlier one, waited for. */
static bool is_awaited(const struct state *state, const struct state *first)
{
    return state->fit.is_stale &&
           (!state->shared || state->fitted_outdatings < first->awaited_outdatings);
}

static bool awaits_a_fit(const struct model *model, const struct state *first)
{
    bool awaits = false;
    for (size_t i = 0; i < KIND_MOST_STATES; i++) {
        awaits |= is_awaited(&model->states[i], &first[i]);
    }
    return awaits;
}

bool maintenance_would_wait(const struct model *model)
{
    return awaits_a_fit(model, model->states);
}

bool maintenance_await_fits(struct maintenance *maintenance, struct model **model,
                            const struct engram_work *work, struct error *error)
{
    struct registry *registry = maintenance->registry;
    struct state first[KIND_MOST_STATES];
    memcpy(first, (*model)->states, sizeof first);
    double give_up_at = clock_now() + MOST_REPLICA_WAIT_SECONDS;
    while (awaits_a_fit(*model, first)) {
        bool may_come =
            registry_store(registry)
                ? refits_hurry(maintenance->refits, *model, error)
                : clock_now() < give_up_at ||
                      FAIL(error, ERROR_BUSY,
                           "the writer has not yet fitted this model; try again shortly");
        if (may_come) {
            if (!pool_may_wait(work)) {
                return error_check(error, ENGRAM_CANCELLED);
            }
            registry_await_successor(registry, *model);
        }
        struct model *next = registry_acquire(registry, (*model)->record.name, error);
        if (!next) {
            return false;
        }
        may_come |= next != *model; /* a refit that failed to save may have left its fit */
        model_release(*model);
        *model = next;
        if (!may_come) {
            return false;
        }
    }
    return true;
}

void maintenance_stop(struct maintenance *maintenance)
{
    if (!maintenance) {
        return;
    }
    maintenance->is_stopping = true;
    sem_post(&maintenance->wake);
    pthread_join(maintenance->thread, NULL);
    refits_stop(maintenance->refits);
    pool_destroy(maintenance->pool);
    maintenance->pool = NULL;
    if (registry_store(maintenance->registry)) {
        refits_save_all(maintenance->refits);
    }
    destroy(maintenance);
}
