#include "server/models/registry.h"

#include "server/base/pool.h"
#include "server/store/store.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    CANCEL_CHECK_NS = 100 * 1000 * 1000,
    NANOSECONDS = 1000 * 1000 * 1000,
};

struct registry {
    struct registry_options options;
    struct store *store;
    atomic_bool has_fit_notice;

    pthread_mutex_t lock;     /* guards the rest, and is only ever held briefly */
    struct model_list models; /* by name, with space for those that are reserved */
    uint64_t bytes;           /* of them all, and of the reservations */
    size_t reserved_models;
    uint64_t fit_bytes;        /* of the fits under way */
    pthread_cond_t changed;    /* a fit has ended, or a model was published */
    int64_t last_revision;     /* the highest given out, to a change that may yet fail */
    struct clock_record clock; /* of what is being served */
    int64_t synced_at;         /* when a replica last found itself level with its copy */
    int64_t delay;             /* how old the last change was when it reached a replica */
};

bool model_list_reserve(struct model_list *list, size_t extra)
{
    if (list->count + extra <= list->capacity) {
        return true;
    }
    size_t capacity = 2 * list->count + extra;
    struct model **items = realloc(list->items, capacity * sizeof(struct model *));
    if (!items) {
        return false;
    }
    list->items = items;
    list->capacity = capacity;
    return true;
}

void model_list_insert(struct model_list *list, size_t place, struct model *model)
{
    memmove(&list->items[place + 1], &list->items[place],
            (list->count - place) * sizeof(struct model *));
    list->items[place] = model;
    list->count++;
}

/* Gives up a reference to the caller. */
static struct model *model_list_take(struct model_list *list, size_t place)
{
    struct model *model = list->items[place];
    list->count--;
    memmove(&list->items[place], &list->items[place + 1],
            (list->count - place) * sizeof(struct model *));
    return model;
}

/* In a list that is by name: whether `name` is there, and its place or where it would go. */
static bool model_list_find(const struct model_list *list, const char *name, size_t *place)
{
    size_t end = list->count;
    for (*place = 0; *place < end;) {
        size_t middle = *place + (end - *place) / 2;
        int order = strcmp(list->items[middle]->record.name, name);
        if (order == 0) {
            *place = middle;
            return true;
        }
        if (order < 0) {
            *place = middle + 1;
        } else {
            end = middle;
        }
    }
    return false;
}

static int compare_ids(const void *a, const void *b)
{
    int64_t first = (*(struct model *const *)a)->record.id;
    int64_t second = (*(struct model *const *)b)->record.id;
    return (first > second) - (first < second);
}

void model_list_sort_by_age(struct model_list *list)
{
    if (list->count > 1) {
        qsort(list->items, list->count, sizeof(struct model *), compare_ids);
    }
}

void model_list_free(struct model_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        model_release(list->items[i]);
    }
    free(list->items);
    *list = (struct model_list){0};
}

struct registry *registry_open(const struct registry_options *options, struct error *error)
{
    struct registry *registry = calloc(1, sizeof *registry);
    if (!registry) {
        error_no_memory(error);
        return NULL;
    }
    registry->options = *options;
    pthread_mutex_init(&registry->lock, NULL);
    pthread_cond_init(&registry->changed, NULL);
    if (!options->read_only) {
        registry->store = store_open(options->database, options->heartbeat_seconds, error);
        if (!registry->store) {
            error_prefix(error, "%s", options->database);
            registry_close(registry);
            return NULL;
        }
    }
    return registry;
}

void registry_close(struct registry *registry)
{
    if (!registry) {
        return;
    }
    store_close(registry->store);
    model_list_free(&registry->models);
    pthread_cond_destroy(&registry->changed);
    pthread_mutex_destroy(&registry->lock);
    free(registry);
}

const struct registry_options *registry_options(const struct registry *registry)
{
    return &registry->options;
}

struct store *registry_store(const struct registry *registry)
{
    return registry->store;
}

/*
 * With a heartbeat, the age of the newest stamp bounds the lag, even if replication has stopped.
 * Without one an idle writer looks the same as a lost one, and only the last delay is known.
 */
static int64_t lag_of(const struct registry *registry)
{
    int64_t now = record_time_now();
    int64_t lag = registry->clock.heartbeat > 0 ? now - registry->clock.written_at
                                                : now - registry->synced_at + registry->delay;
    return registry->options.read_only && lag > 0 ? lag : 0;
}

struct registry_status registry_status(struct registry *registry)
{
    pthread_mutex_lock(&registry->lock);
    struct registry_status status = {
        .model_count = registry->models.count,
        .clock = registry->clock,
        .lag_seconds = (double)lag_of(registry) / 1000,
    };
    pthread_mutex_unlock(&registry->lock);
    return status;
}

struct model *registry_find(struct registry *registry, const char *name)
{
    size_t place;
    pthread_mutex_lock(&registry->lock);
    struct model *model = model_list_find(&registry->models, name, &place)
                              ? model_retain(registry->models.items[place])
                              : NULL;
    pthread_mutex_unlock(&registry->lock);
    return model;
}

bool registry_refuse_unknown(const char *name, struct error *error)
{
    struct error misnamed;
    if (!model_check_name(name, &misnamed)) {
        return FAIL(error, ERROR_MODEL_NOT_FOUND, "%s", misnamed.message);
    }
    return FAIL(error, ERROR_MODEL_NOT_FOUND,
                "there is no model named \"%.100s\"; create it with PUT /v1/models/%.100s", name,
                name);
}

struct model *registry_acquire(struct registry *registry, const char *name, struct error *error)
{
    struct model *model = registry_find(registry, name);
    if (!model) {
        registry_refuse_unknown(name, error);
    }
    return model;
}

bool registry_acquire_all(struct registry *registry, struct model_list *list)
{
    *list = (struct model_list){0};
    pthread_mutex_lock(&registry->lock);
    bool ok = model_list_reserve(list, registry->models.count);
    for (size_t i = 0; ok && i < registry->models.count; i++) {
        model_list_insert(list, i, model_retain(registry->models.items[i]));
    }
    pthread_mutex_unlock(&registry->lock);
    return ok;
}

/* With the lock. It returns within a moment, so that the caller can see whether it is cancelled. */
static void await_change(struct registry *registry)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + CANCEL_CHECK_NS) / NANOSECONDS;
    deadline.tv_nsec = (deadline.tv_nsec + CANCEL_CHECK_NS) % NANOSECONDS;
    pthread_cond_clockwait(&registry->changed, &registry->lock, CLOCK_MONOTONIC, &deadline);
}

void registry_await_successor(struct registry *registry, const struct model *model)
{
    size_t place;
    pthread_mutex_lock(&registry->lock);
    if (model_list_find(&registry->models, model->record.name, &place) &&
        registry->models.items[place] == model) {
        await_change(registry);
    }
    pthread_mutex_unlock(&registry->lock);
}

bool registry_take_fit_notice(struct registry *registry)
{
    return atomic_exchange(&registry->has_fit_notice, false);
}

bool registry_reserve_model(struct registry *registry, struct reservation *reservation,
                            struct error *error)
{
    pthread_mutex_lock(&registry->lock);
    bool is_full = registry->models.count + registry->reserved_models >= LIMIT_MODELS;
    reservation->has_new_model =
        !is_full && model_list_reserve(&registry->models, registry->reserved_models + 1);
    registry->reserved_models += reservation->has_new_model;
    pthread_mutex_unlock(&registry->lock);
    if (is_full) {
        return FAIL(error, ERROR_MODEL_FULL, "a database holds at most %d models; delete some",
                    LIMIT_MODELS);
    }
    return reservation->has_new_model || error_no_memory(error);
}

bool registry_reserve_bytes(struct registry *registry, struct reservation *reservation,
                            size_t bytes, struct error *error)
{
    pthread_mutex_lock(&registry->lock);
    uint64_t others = registry->bytes - reservation->bytes;
    bool fits = bytes == 0 || others + bytes <= registry->options.memory_limit;
    reservation->bytes = fits ? bytes : 0;
    registry->bytes = others + reservation->bytes;
    pthread_mutex_unlock(&registry->lock);
    return fits ||
           FAIL(error, ERROR_MODEL_FULL,
                "the models would need more than their %" PRIu64 " MiB of memory; delete some, or "
                "start engramd with a larger --model-memory",
                registry->options.memory_limit / MEBIBYTE);
}

static void give_back(struct registry *registry, struct reservation *reservation)
{
    registry->bytes -= reservation->bytes;
    registry->reserved_models -= reservation->has_new_model;
    *reservation = (struct reservation){0};
}

void registry_unreserve(struct registry *registry, struct reservation *reservation)
{
    pthread_mutex_lock(&registry->lock);
    give_back(registry, reservation);
    pthread_mutex_unlock(&registry->lock);
}

/* Waits for a moment at most, and returns whether the fit may begin. */
static bool admit_fit(struct registry *registry, size_t bytes)
{
    uint64_t limit = registry->options.memory_limit;
    pthread_mutex_lock(&registry->lock);
    bool is_admitted =
        bytes <= MEBIBYTE || registry->fit_bytes == 0 || registry->fit_bytes + bytes <= limit;
    if (is_admitted) {
        registry->fit_bytes += bytes;
    } else {
        await_change(registry);
    }
    pthread_mutex_unlock(&registry->lock);
    return is_admitted;
}

bool registry_begin_fit(struct registry *registry, size_t bytes, const struct engram_work *work,
                        struct error *error)
{
    uint64_t limit = registry->options.fit_limit;
    pthread_mutex_lock(&registry->lock);
    uint64_t most = limit > registry->bytes ? limit - registry->bytes : 0;
    pthread_mutex_unlock(&registry->lock);
    if (limit > 0 && bytes > most) {
        return FAIL(error, ERROR_MODEL_FULL,
                    "fitting this model takes about %" PRIu64
                    " MiB of memory, and the limit on the "
                    "process leaves %" PRIu64 "; raise that limit, or make the model smaller",
                    bytes / MEBIBYTE, most / MEBIBYTE);
    }
    while (!admit_fit(registry, bytes)) {
        if (!pool_may_wait(work)) {
            return error_check(error, ENGRAM_CANCELLED);
        }
    }
    return true;
}

void registry_end_fit(struct registry *registry, size_t bytes)
{
    pthread_mutex_lock(&registry->lock);
    registry->fit_bytes -= bytes;
    pthread_cond_broadcast(&registry->changed);
    pthread_mutex_unlock(&registry->lock);
}

uint64_t registry_spare_bytes(struct registry *registry)
{
    pthread_mutex_lock(&registry->lock);
    uint64_t used = registry->bytes + registry->fit_bytes;
    pthread_mutex_unlock(&registry->lock);
    return registry->options.memory_limit > used ? registry->options.memory_limit - used : 0;
}

int64_t registry_next_revision(struct registry *registry)
{
    pthread_mutex_lock(&registry->lock);
    int64_t revision = ++registry->last_revision;
    pthread_mutex_unlock(&registry->lock);
    return revision;
}

static void account_for(struct registry *registry, const struct model *model)
{
    registry->bytes += model->bytes;
    for (size_t i = 0; i < KIND_MOST_STATES; i++) {
        if (model->states[i].fit.is_stale || model->states[i].is_unsaved) {
            registry->has_fit_notice = true;
        }
    }
}

static struct model *withdraw(struct registry *registry, const char *name)
{
    size_t place;
    if (!name || !model_list_find(&registry->models, name, &place)) {
        return NULL;
    }
    registry->bytes -= registry->models.items[place]->bytes;
    return model_list_take(&registry->models, place);
}

void registry_publish(struct registry *registry, const char *withdrawn, struct model *model,
                      int64_t revision, struct reservation *reservation)
{
    pthread_mutex_lock(&registry->lock);
    struct model *first = withdraw(registry, withdrawn);
    struct model *second = withdraw(registry, model ? model->record.name : NULL);
    if (model) {
        size_t place;
        model_list_find(&registry->models, model->record.name, &place);
        model_list_insert(&registry->models, place, model_retain(model));
        account_for(registry, model);
    }
    give_back(registry, reservation);
    pthread_cond_broadcast(&registry->changed);
    if (revision > registry->clock.revision) {
        registry->clock.revision = revision;
    }
    pthread_mutex_unlock(&registry->lock);
    model_release(first);
    model_release(second);
}

void registry_publish_all(struct registry *registry, struct model_list *models,
                          const struct clock_record *clock)
{
    struct model_list withdrawn = {0};
    int64_t now = record_time_now();
    pthread_mutex_lock(&registry->lock);
    if (models) {
        withdrawn = registry->models;
        registry->models = *models;
        *models = (struct model_list){0};
        registry->bytes = 0;
        pthread_cond_broadcast(&registry->changed);
        for (size_t i = 0; i < registry->models.count; i++) {
            account_for(registry, registry->models.items[i]);
        }
    }
    if (registry->synced_at > 0 && clock->written_at != registry->clock.written_at) {
        registry->delay = now - clock->written_at;
    }
    registry->synced_at = now;
    registry->clock = *clock;
    registry->last_revision = clock->revision;
    pthread_mutex_unlock(&registry->lock);
    model_list_free(&withdrawn);
}
