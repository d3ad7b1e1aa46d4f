#include "server/models/refit.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/models/draft.h"
#include "server/models/fitting.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

enum {
    /* A state then rests this many times as long as its refit took, which bounds their share. */
    REST_FACTOR = 4,
    PAUSE_AFTER_FAILURE_SECONDS = 10,
};

/* One state of one model. */
struct refitting {
    const struct model *model; /* as it was at the start */
    size_t state;
    struct model *fitted;
    struct buffer saved;
    double duration; /* of the fit */
};

/* Whether the model has gone, or a request has since given it a later fit. */
static bool is_overtaken(const struct refitting *refitting, const struct model *current)
{
    const struct model *model = refitting->model;
    return !current || current->record.id != model->record.id ||
           current->states[refitting->state].fit.number !=
               model->states[refitting->state].fit.number;
}

/* A state that follows the entries goes through its saved bytes, just as it will on a restart. */
static bool adopt(const struct refitting *refitting, struct draft *draft, struct error *error)
{
    struct model *model = draft->next;
    size_t state = refitting->state;
    struct examples examples = {.registry = draft->registry, .model = model};
    bool is_restored = true;
    bool ok;
    if (model->settings.kind->states[state]->add && refitting->saved.size > 0) {
        ok = state_restore(model, state, buffer_span(&refitting->saved), &examples, &is_restored,
                           error);
    } else {
        struct shared_content *outdated = model->states[state].shared;
        model->states[state].shared = refitting->fitted->states[state].shared;
        refitting->fitted->states[state].shared = outdated;
        ok = state_catch_up(model, state, &refitting->fitted->entries, &examples, error);
    }
    examples_free(&examples);
    return ok &&
           (is_restored || FAIL(error, ERROR_INTERNAL, "a state did not load as it was saved"));
}

static bool publish(struct refitting *refitting, struct draft *draft, struct error *error)
{
    size_t index = refitting->state;
    if (is_overtaken(refitting, draft->base)) {
        return true;
    }
    if (!draft_fork(draft, error) || !adopt(refitting, draft, error)) {
        return false;
    }
    struct state *state = &draft->next->states[index];
    const struct state *fitted = &refitting->fitted->states[index];
    bool was_stale = state->fit.is_stale || state->is_stale_on_disk;
    state->fit.number = fitted->fit.number;
    state->fit.is_stale = false;
    state->fitted_outdatings = fitted->fitted_outdatings;
    state->rest_until = clock_now() + REST_FACTOR * refitting->duration;
    if (state->outdatings != fitted->outdatings) {
        state_put_off_fit(state);
    }
    draft->must_save = true;
    draft->saving.saves_state[index] = true;
    draft->saving.states[index] = refitting->saved;
    refitting->saved = (struct buffer){0};
    if (!draft_prepare(draft, error)) {
        return false;
    }
    if (draft_commit(draft, NULL, error)) {
        return true;
    }
    if (error->code == ERROR_DISK_FULL) { /* it serves all the same, until it can be saved */
        state->fit.digest = fitted->fit.digest;
        state->is_unsaved = true;
        state->is_stale_on_disk = was_stale;
        draft->next->record = draft->base->record;
        registry_publish(draft->registry, draft->name, draft->next, 0, &draft->reservation);
    }
    return false;
}

struct awaited_turn {
    struct write_turn turn;
    sem_t begun;
};

static void wake(struct write_turn *turn)
{
    sem_post(&CONTAINER_OF(turn, struct awaited_turn, turn)->begun);
}

/* The requests ahead of it all end, also when the daemon stops, so the wait needs no cancelling. */
static bool publish_in_turn(struct refitting *refitting, struct registry *registry,
                            const struct engram_work *work, struct error *error)
{
    const char *name = refitting->model->record.name;
    struct write_queue *queue = registry_options(registry)->write_queue;
    struct awaited_turn awaited = {.turn = {.names = {name}, .begin = wake}};
    sem_init(&awaited.begun, 0, 0);
    write_queue_enter(queue, &awaited.turn);
    while (sem_wait(&awaited.begun) != 0) {
        /* a signal interrupted it */
    }
    struct draft draft;
    draft_open(&draft, registry, name, work);
    bool ok = publish(refitting, &draft, error);
    draft_close(&draft);
    write_queue_leave(queue, &awaited.turn);
    sem_destroy(&awaited.begun);
    return ok;
}

/* If the model was changed meanwhile, the state may be stale again. */
static bool refit_state(struct registry *registry, const struct model *model, size_t state,
                        const struct engram_work *work, struct error *error)
{
    double start = clock_now();
    struct refitting refitting = {model, state, .fitted = model_fork(model, error)};
    struct examples examples = {
        .registry = registry, .model = refitting.fitted, .spares_disk = true};
    bool ok = refitting.fitted &&
              (!model->states[state].fit.is_stale ||
               state_fit(refitting.fitted, state, &examples, work, error)) &&
              state_save(refitting.fitted, state, &refitting.saved, error);
    examples_free(&examples);
    refitting.duration = clock_now() - start;
    ok = ok && publish_in_turn(&refitting, registry, work, error);
    model_release(refitting.fitted);
    buffer_free(&refitting.saved);
    return ok;
}

/* When to refit. */

/* A model's refit, which is listed while it runs, and for a while after it has failed. */
struct refit {
    struct pool_task task;
    struct refits *refits;
    struct model_record model;
    bool is_hurried;
    atomic_bool is_abandoned;
    /* The lock guards the rest. */
    double retry_at; /* 0 while it runs */
    struct error failure;
    LIST_ENTRY(refit) link;
};

struct refits {
    struct registry *registry;
    struct pool *pool;
    pthread_mutex_t lock; /* guards the rest; it is taken before the registry's and the pool's */
    LIST_HEAD(, refit) listed;
    double next_due_at; /* of any model that is not listed */
    bool is_stopped;
};

static double due_at(const struct state *state)
{
    return state->fit.is_stale || state->is_unsaved ? state->due_at : HUGE_VAL;
}

static void run_in_parallel(void *refit, size_t count, engram_task *task, void *argument)
{
    pool_parallel_for(((struct refit *)refit)->refits->pool, count, task, argument);
}

static bool proceed(void *refit, const char *stage, size_t done, size_t total)
{
    (void)stage, (void)done, (void)total;
    return !((struct refit *)refit)->is_abandoned;
}

/* The model as it now stands, or NULL if it was deleted, replaced or renamed. */
static struct model *find_model(const struct refit *refit)
{
    struct model *model = registry_find(refit->refits->registry, refit->model.name);
    if (model && model->record.id != refit->model.id) {
        model_release(model);
        return NULL;
    }
    return model;
}

static void unlist(struct refit *refit)
{
    refit->refits->next_due_at = 0;
    LIST_REMOVE(refit, link);
    free(refit);
}

static void run_refit(struct pool_task *task)
{
    struct refit *refit = CONTAINER_OF(task, struct refit, task);
    struct refits *refits = refit->refits;
    const struct engram_work work = {refit, run_in_parallel, proceed};
    struct error error;
    bool ok = true;
    /* A full disk holds up no later state, which a request may be waiting for. */
    for (size_t i = 0;
         (ok || error.code == ERROR_DISK_FULL) && !refit->is_abandoned && i < KIND_MOST_STATES;
         i++) {
        struct model *model = find_model(refit);
        double due_by = refit->is_hurried || !ok ? HUGE_VAL : clock_now();
        if (model && due_at(&model->states[i]) < due_by) {
            ok = refit_state(refits->registry, model, i, &work, &error) && ok;
        }
        model_release(model);
    }
    bool has_failed = !ok && error.code != ERROR_CANCELLED && error.code != ERROR_BUSY;
    if (has_failed) {
        log_warning("the refit of %s will be tried again: %s", refit->model.name, error.message);
    }
    pthread_mutex_lock(&refits->lock);
    if (has_failed) {
        refit->failure = error;
        refit->retry_at = clock_now() + PAUSE_AFTER_FAILURE_SECONDS;
    } else {
        unlist(refit);
    }
    pthread_mutex_unlock(&refits->lock);
}

static struct refit *find_listed(const struct refits *refits, const struct model *model)
{
    struct refit *refit = LIST_FIRST(&refits->listed);
    while (refit && refit->model.id != model->record.id) {
        refit = LIST_NEXT(refit, link);
    }
    return refit;
}

/* One that finds no memory, or no place in the queue, is left for the next refits_tend. */
static void start(struct refits *refits, const struct model *model, bool is_hurried)
{
    struct refit *refit = refits->is_stopped ? NULL : calloc(1, sizeof *refit);
    if (!refit) {
        refits->next_due_at = 0;
        return;
    }
    refit->task = (struct pool_task){.run = run_refit, .is_long = true};
    refit->refits = refits;
    refit->model = model->record;
    refit->is_hurried = is_hurried;
    LIST_INSERT_HEAD(&refits->listed, refit, link);
    if (!pool_submit(refits->pool, &refit->task)) {
        unlist(refit);
    }
}

static void review_listed(struct refits *refits, double now)
{
    struct refit *next;
    for (struct refit *refit = LIST_FIRST(&refits->listed); refit; refit = next) {
        next = LIST_NEXT(refit, link);
        struct model *model = find_model(refit);
        bool has_changed = !model || model->record.revision != refit->model.revision;
        if (refit->retry_at > 0 && (refit->retry_at < now || has_changed)) {
            unlist(refit);
        } else if (!model) {
            refit->is_abandoned = true;
        }
        model_release(model);
    }
}

static void start_due(struct refits *refits, double now)
{
    struct model_list models;
    refits->next_due_at = registry_acquire_all(refits->registry, &models) ? HUGE_VAL : 0;
    for (size_t i = 0; i < models.count; i++) {
        double due = HUGE_VAL;
        for (size_t state = 0; state < KIND_MOST_STATES; state++) {
            due = fmin(due, due_at(&models.items[i]->states[state]));
        }
        if (due >= now) {
            refits->next_due_at = fmin(refits->next_due_at, due);
        } else if (!find_listed(refits, models.items[i])) {
            start(refits, models.items[i], false);
        }
    }
    model_list_free(&models);
}

void refits_tend(struct refits *refits)
{
    double now = clock_now();
    pthread_mutex_lock(&refits->lock);
    review_listed(refits, now);
    if (registry_take_fit_notice(refits->registry) || refits->next_due_at < now) {
        start_due(refits, now);
    }
    pthread_mutex_unlock(&refits->lock);
}

bool refits_hurry(struct refits *refits, const struct model *model, struct error *error)
{
    pthread_mutex_lock(&refits->lock);
    const struct refit *refit = find_listed(refits, model);
    bool has_failed =
        refit && refit->retry_at > 0 && refit->model.revision == model->record.revision;
    if (has_failed) {
        *error = refit->failure;
    } else if (!refit) {
        start(refits, model, true);
    }
    pthread_mutex_unlock(&refits->lock);
    return !has_failed;
}

struct refits *refits_create(struct registry *registry, struct pool *pool, struct error *error)
{
    struct refits *refits = malloc(sizeof *refits);
    if (!refits) {
        error_no_memory(error);
        return NULL;
    }
    *refits = (struct refits){registry, pool, PTHREAD_MUTEX_INITIALIZER, .next_due_at = HUGE_VAL};
    return refits;
}

void refits_stop(struct refits *refits)
{
    pthread_mutex_lock(&refits->lock);
    refits->is_stopped = true;
    for (struct refit *refit = LIST_FIRST(&refits->listed); refit; refit = LIST_NEXT(refit, link)) {
        refit->is_abandoned = true;
    }
    pthread_mutex_unlock(&refits->lock);
}

void refits_save_all(struct refits *refits)
{
    struct model_list models;
    registry_acquire_all(refits->registry, &models);
    for (size_t i = 0; i < models.count; i++) {
        const struct model *model = models.items[i];
        for (size_t state = 0; state < KIND_MOST_STATES; state++) {
            struct error error;
            if (model->states[state].is_unsaved && !model->states[state].fit.is_stale &&
                !refit_state(refits->registry, model, state, NULL, &error)) {
                log_warning("%s will be fitted again at the next start: %s", model->record.name,
                            error.message);
            }
        }
    }
    model_list_free(&models);
}

void refits_destroy(struct refits *refits)
{
    if (!refits) {
        return;
    }
    struct refit *next;
    for (struct refit *refit = LIST_FIRST(&refits->listed); refit; refit = next) {
        next = LIST_NEXT(refit, link);
        free(refit);
    }
    pthread_mutex_destroy(&refits->lock);
    free(refits);
}
