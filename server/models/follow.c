#include "server/models/follow.h"

#include "server/base/log.h"
#include "server/models/derive.h"
#include "server/models/load.h"
#include "server/models/registry_internal.h"

struct following {
    struct registry *registry;
    struct snapshot *snapshot;
    struct model_list models;
    struct model_list rebuilt; /* those whose cache was of no use */
};

/* A writer that was restored from an older copy gives out its last revisions again. */
static bool is_current(const struct model *model, const struct model_record *record)
{
    return model && model->record.revision == record->revision &&
           model->record.changed_at == record->changed_at;
}

static bool take_model(void *context, const struct model_record *record, struct error *error)
{
    struct following *following = context;
    struct registry *registry = following->registry;
    if (!model_list_reserve(&following->models, 1) || !model_list_reserve(&following->rebuilt, 1)) {
        return error_no_memory(error);
    }
    bool rebuilt = false;
    struct model *model = registry_find(registry, record->name);
    if (!is_current(model, record)) {
        model_release(model);
        model = load_model(following->snapshot, record, &registry->options, &rebuilt, error);
        if (!model) {
            return false;
        }
        if (registry->options.read_only) {
            log_info("loaded the model %s at revision %lld", record->name,
                     (long long)record->revision);
        }
    }
    model_list_insert(&following->models, following->models.count, model);
    if (rebuilt && model->settings.kind->derivation->saved_size(model->memory) > 0) {
        model_list_insert(&following->rebuilt, following->rebuilt.count, model_retain(model));
    }
    return true;
}

static bool save_caches(void *context, struct store *store, struct error *error)
{
    const struct model_list *models = context;
    bool ok = true;
    for (size_t i = 0; ok && i < models->count; i++) {
        ok = derive_save(models->items[i], store, error);
    }
    return ok;
}

static bool load_changed(struct following *following, const struct clock_record *clock,
                         struct error *error)
{
    bool ok = snapshot_models(following->snapshot, take_model, following, error);
    if (ok) {
        registry_publish_all(following->registry, &following->models, clock);
    }
    model_list_free(&following->models);
    return ok;
}

/* Nothing is written until every model has loaded. */
static bool begin_writing(struct store *store, struct model_list *rebuilt, struct error *error)
{
    if (!store_accept(store, error)) {
        return false;
    }
    if (rebuilt->count > 0 && !store_transact(store, 0, save_caches, rebuilt, error)) {
        log_warning("the next start will rebuild the weights again: %s", error->message);
    }
    return true;
}

/* Only the thread that follows writes a replica's clock, so it may read that without the lock. */
static bool follow(struct registry *registry, bool is_start, struct error *error)
{
    struct clock_record clock = {0};
    struct snapshot *snapshot = snapshot_open(registry->options.database, error);
    bool must_check = is_start && !registry->store; /* opening a store checks the file */
    bool ok = snapshot && (!must_check || snapshot_check_intact(snapshot, error)) &&
              snapshot_clock(snapshot, &clock, error);
    bool has_changed = clock.written_at != registry->clock.written_at ||
                       clock.revision != registry->clock.revision;
    struct following following = {.registry = registry, .snapshot = snapshot};
    ok = ok && (!(is_start || has_changed) || load_changed(&following, &clock, error));
    snapshot_close(snapshot);
    ok = ok && (!registry->store || begin_writing(registry->store, &following.rebuilt, error));
    model_list_free(&following.rebuilt);
    if (ok) {
        pthread_mutex_lock(&registry->lock);
        registry->followed_at = record_time_now();
        if (has_changed && !is_start) {
            registry->delay = registry->followed_at - clock.written_at;
        }
        pthread_mutex_unlock(&registry->lock);
    }
    return ok;
}

bool follow_start(struct registry *registry, struct error *error)
{
    return follow(registry, true, error);
}

bool follow_changes(struct registry *registry, struct error *error)
{
    return follow(registry, false, error);
}
