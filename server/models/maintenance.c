#include "server/models/maintenance.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/base/pool.h"
#include "server/models/fitting.h"
#include "server/models/load.h"
#include "server/models/refit.h"
#include "server/store/store.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

enum {
    NANOSECONDS = 1000000000,
    TICKS_PER_SECOND = 4,
    PAUSE_AFTER_FAILURE_SECONDS = 10,
};

struct maintenance {
    struct pool_task refit_task; /* first, so that the task leads back to the whole */
    struct registry *registry;
    struct pool *pool; /* of low priority, for fits */
    struct engram_work work;
    pthread_t thread;
    sem_t wake;
    atomic_bool is_stopping;
    atomic_bool is_refitting; /* while it is, the next two are the task's */
    double next_refit_at;     /* by clock_now */
    double paused_until;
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

static void plan_refit(struct maintenance *maintenance, double time)
{
    maintenance->next_refit_at = fmin(maintenance->next_refit_at, time);
}

/* While stopping, it only saves. */
static void tend_state(struct maintenance *maintenance, const char *name, size_t index)
{
    struct model *model = registry_find(maintenance->registry, name);
    const struct state *state = model ? &model->states[index] : NULL;
    bool is_stopping = maintenance->is_stopping;
    struct error error;
    if (!state || (state->fit.is_stale ? is_stopping : !state->is_unsaved)) {
        /* there is nothing to do */
    } else if (!is_stopping && state->due_at > clock_now()) {
        plan_refit(maintenance, state->due_at);
    } else if (!refit(maintenance->registry, model, index, is_stopping ? NULL : &maintenance->work,
                      &error)) {
        plan_refit(maintenance, 0);
        if (error.code != ERROR_CANCELLED && error.code != ERROR_BUSY) {
            log_warning("the refit of %s will be tried again: %s", name, error.message);
            maintenance->paused_until = clock_now() + PAUSE_AFTER_FAILURE_SECONDS;
        }
    }
    model_release(model);
}

static void tend_states(struct pool_task *task)
{
    struct maintenance *maintenance = (struct maintenance *)task;
    struct model_list models;
    maintenance->next_refit_at =
        registry_acquire_all(maintenance->registry, &models) ? INFINITY : 0;
    while (models.count > 0) {
        struct model *model = model_list_take(&models, models.count - 1);
        struct model_record record = model->record;
        model_release(model);
        for (size_t i = 0; i < KIND_MOST_STATES; i++) {
            tend_state(maintenance, record.name, i);
        }
    }
    model_list_free(&models);
    maintenance->is_refitting = false;
}

static void start_refits(struct maintenance *maintenance)
{
    double now = clock_now();
    if (maintenance->is_refitting || now < maintenance->paused_until) {
        return;
    }
    if (registry_take_fit_notice(maintenance->registry)) {
        plan_refit(maintenance, 0);
    }
    if (maintenance->next_refit_at <= now) {
        maintenance->is_refitting = true;
        if (!pool_submit(maintenance->pool, &maintenance->refit_task)) {
            maintenance->is_refitting = false;
        }
    }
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
    start_refits(maintenance);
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
        struct timespec next;
        clock_gettime(CLOCK_MONOTONIC, &next);
        next.tv_nsec += NANOSECONDS / TICKS_PER_SECOND;
        next.tv_sec += next.tv_nsec / NANOSECONDS;
        next.tv_nsec %= NANOSECONDS;
        sem_clockwait(&maintenance->wake, CLOCK_MONOTONIC, &next);
    }
    return NULL;
}

static void destroy(struct maintenance *maintenance)
{
    pool_destroy(maintenance->pool);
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
    maintenance->refit_task.run = tend_states;
    maintenance->registry = registry;
    maintenance->work = (struct engram_work){maintenance, run_in_parallel, proceed};
    maintenance->next_refit_at = INFINITY;
    sem_init(&maintenance->wake, 0, 0);
    struct pool_options pool = {
        .name = "engram-refit",
        .threads = 1,
        .workers = options->threads > 0 ? options->threads : 1,
        .queue_limit = 1,
        .background = true,
    };
    maintenance->pool = pool_create(&pool, error);
    if (maintenance->pool && load_all(registry, &maintenance->work, error) &&
        (pthread_create(&maintenance->thread, NULL, keep_ticking, maintenance) == 0 ||
         error_no_memory(error))) {
        return maintenance;
    }
    error_prefix(error, "%s", options->database);
    destroy(maintenance);
    return NULL;
}

void maintenance_stop(struct maintenance *maintenance)
{
    if (!maintenance) {
        return;
    }
    maintenance->is_stopping = true;
    sem_post(&maintenance->wake);
    pthread_join(maintenance->thread, NULL);
    pool_destroy(maintenance->pool);
    maintenance->pool = NULL;
    if (registry_store(maintenance->registry)) {
        tend_states(&maintenance->refit_task);
    }
    destroy(maintenance);
}
