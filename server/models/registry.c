#include "server/models/registry_internal.h"

#include "server/base/pool.h"
#include "server/models/follow.h"
#include "server/models/keeper.h"
#include "server/store/store.h"

#include <inttypes.h>
#include <stdlib.h>

static bool start(struct registry *registry, struct error *error)
{
    const struct registry_options *options = &registry->options;
    if (!options->read_only) {
        registry->store = store_open(options->database, options->heartbeat_seconds, error);
        if (!registry->store) {
            return false;
        }
    }
    if (!follow_start(registry, error)) {
        return false;
    }
    registry->keeper = keeper_start(registry, error);
    return registry->keeper != NULL;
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
    pthread_cond_init(&registry->claim_ended, NULL);
    if (!start(registry, error)) {
        error_prefix(error, "%s", options->database);
        registry_close(registry);
        return NULL;
    }
    return registry;
}

void registry_close(struct registry *registry)
{
    if (!registry) {
        return;
    }
    keeper_stop(registry->keeper);
    store_close(registry->store);
    model_list_free(&registry->models);
    pthread_cond_destroy(&registry->claim_ended);
    pthread_mutex_destroy(&registry->lock);
    free(registry);
}

const struct registry_options *registry_options(const struct registry *registry)
{
    return &registry->options;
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

static bool claim_has(const struct claim *claim, const char *name)
{
    return name && (strcmp(claim->names[0], name) == 0 ||
                    (claim->names[1] && strcmp(claim->names[1], name) == 0));
}

/* Only earlier claims count, so the writers of a model go in the order in which they came. */
static bool is_contested(const struct claim *claim)
{
    for (const struct claim *other = claim->earlier; other; other = other->earlier) {
        if (claim_has(other, claim->names[0]) || claim_has(other, claim->names[1])) {
            return true;
        }
    }
    return false;
}

/* Each claim may publish one more model, and publishing must not need memory. */
static bool add_claim(struct registry *registry, struct claim *claim)
{
    size_t claims = 1;
    for (const struct claim *other = registry->claims; other; other = other->earlier) {
        claims++;
    }
    if (!model_list_reserve(&registry->models, claims)) {
        return false;
    }
    claim->earlier = registry->claims;
    registry->claims = claim;
    return true;
}

/* Waits for up to a second. Returns whether the claim's turn has come. */
static bool await_turn(struct registry *registry, const struct claim *claim)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec++;
    pthread_mutex_lock(&registry->lock);
    if (is_contested(claim)) {
        pthread_cond_clockwait(&registry->claim_ended, &registry->lock, CLOCK_MONOTONIC, &deadline);
    }
    bool has_come = !is_contested(claim);
    pthread_mutex_unlock(&registry->lock);
    return has_come;
}

bool registry_claim(struct registry *registry, struct claim *claim, const struct engram_work *work,
                    struct error *error)
{
    pthread_mutex_lock(&registry->lock);
    bool added = add_claim(registry, claim);
    bool is_held = added && !is_contested(claim);
    pthread_mutex_unlock(&registry->lock);
    if (is_held || !added) {
        return added || error_no_memory(error);
    }
    pool_step_aside();
    while (!is_held && engram_work_proceed(work, "waiting", 0, 1)) {
        is_held = await_turn(registry, claim);
    }
    pool_step_back();
    if (!is_held) {
        registry_unclaim(registry, claim);
    }
    return is_held || error_check(error, ENGRAM_CANCELLED);
}

void registry_unclaim(struct registry *registry, struct claim *claim)
{
    pthread_mutex_lock(&registry->lock);
    struct claim **link = &registry->claims;
    while (*link != claim) {
        link = &(*link)->earlier;
    }
    *link = claim->earlier;
    pthread_cond_broadcast(&registry->claim_ended);
    pthread_mutex_unlock(&registry->lock);
}

int64_t registry_next_revision(struct registry *registry)
{
    pthread_mutex_lock(&registry->lock);
    int64_t revision = ++registry->last_revision;
    pthread_mutex_unlock(&registry->lock);
    return revision;
}

/* What the models will hold if every change under way is published. */
static uint64_t promised_bytes(const struct registry *registry)
{
    uint64_t bytes = registry->bytes;
    for (const struct claim *claim = registry->claims; claim; claim = claim->earlier) {
        bytes += claim->reserved_bytes;
    }
    return bytes;
}

bool registry_reserve(struct registry *registry, struct claim *claim, size_t before, size_t after,
                      struct error *error)
{
    pthread_mutex_lock(&registry->lock);
    claim->reserved_bytes = after > before ? after - before : 0;
    bool fits = after <= before || promised_bytes(registry) <= registry->options.memory_limit;
    if (!fits) {
        claim->reserved_bytes = 0;
    }
    pthread_mutex_unlock(&registry->lock);
    return fits ||
           FAIL(error, ERROR_MODEL_FULL,
                "the models would need more than their %" PRIu64 " MiB of memory; delete some, or "
                "start engramd with a larger --model-memory",
                registry->options.memory_limit / MEBIBYTE);
}

static void account_for(struct registry *registry, const struct model *model)
{
    registry->bytes += model->bytes;
    if (model->stale) {
        registry->has_stale_models = true;
    }
}

void registry_publish(struct registry *registry, struct claim *claim, struct model *model,
                      int64_t revision)
{
    struct model *withdrawn[COUNT_OF(claim->names)] = {0};
    size_t place;
    pthread_mutex_lock(&registry->lock);
    for (size_t i = 0; i < COUNT_OF(withdrawn); i++) {
        if (claim->names[i] && model_list_find(&registry->models, claim->names[i], &place)) {
            withdrawn[i] = model_list_take(&registry->models, place);
            registry->bytes -= withdrawn[i]->bytes;
        }
    }
    if (model) {
        model_list_find(&registry->models, model->record.name, &place);
        model_list_insert(&registry->models, place, model_retain(model));
        account_for(registry, model);
    }
    claim->reserved_bytes = 0;
    if (revision > registry->clock.revision) {
        registry->clock.revision = revision;
    }
    pthread_mutex_unlock(&registry->lock);
    for (size_t i = 0; i < COUNT_OF(withdrawn); i++) {
        model_release(withdrawn[i]);
    }
}

void registry_publish_all(struct registry *registry, struct model_list *models,
                          const struct clock_record *clock)
{
    pthread_mutex_lock(&registry->lock);
    struct model_list withdrawn = registry->models;
    registry->models = *models;
    registry->bytes = 0;
    for (size_t i = 0; i < models->count; i++) {
        account_for(registry, models->items[i]);
    }
    registry->clock = *clock;
    registry->last_revision = clock->revision;
    pthread_mutex_unlock(&registry->lock);
    *models = (struct model_list){0};
    model_list_free(&withdrawn);
}
