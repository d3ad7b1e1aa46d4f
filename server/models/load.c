#include "server/models/load.h"

#include "server/base/log.h"
#include "server/models/checksum.h"
#include "server/models/fitting.h"
#include "server/models/in_force.h"
#include "server/models/save.h"
#include "server/store/schema.h"
#include "server/store/store.h"

struct loading {
    struct registry *registry;
    struct sql *snapshot;
    const struct engram_work *work;
    bool may_retry; /* so a saved state that is not whole is a failure, and is not fitted again */
};

bool load_settings(struct sql *snapshot, const struct model_record *record,
                   struct settings *settings, uint64_t *sum, struct error *error)
{
    if (!settings_init(settings, record->kind, error)) {
        return false;
    }
    struct cursor rows = snapshot_settings(snapshot, record->id, error);
    const char *name;
    bool ok = true;
    for (struct value value; ok && next_setting(&rows, &name, &value);) {
        *sum += checksum_of_setting(name, value);
        ok = settings_set(settings, name, value, error);
    }
    ok = cursor_close(&rows) && ok;
    if (ok && record->checksum == 0 && settings->kind->upgrade) {
        settings->kind->upgrade(settings);
    }
    return ok && settings_complete(settings, error);
}

static bool read_headings(struct model *model, struct sql *snapshot, struct error *error)
{
    struct cursor row = snapshot_headings(snapshot, model->record.id, error);
    int64_t first_entry;
    const char *text;
    bool is_found = next_headings(&row, &first_entry, &text);
    if (is_found) {
        model->headings = headings_create(text, model->settings.shape.length, first_entry, error);
    }
    return cursor_close(&row) && (!is_found || model->headings);
}

static bool read_fits(struct model *model, struct sql *snapshot, uint64_t *sum, struct error *error)
{
    struct cursor rows = snapshot_fits(snapshot, model->record.id, error);
    for (struct fit_record fit; next_fit(&rows, &fit);) {
        *sum += checksum_of_fit(&fit);
        for (size_t i = 0; i < kind_state_count(model->settings.kind); i++) {
            struct fit_record *own = &model->states[i].fit;
            if (strcmp(own->state, fit.state) == 0) {
                *own = (struct fit_record){own->state, fit.number, fit.is_stale, fit.digest};
            }
        }
    }
    return cursor_close(&rows);
}

static bool load_fitted(const struct loading *loading, struct model *model, size_t state,
                        struct examples *examples, struct error *error)
{
    const struct fit_record *fit = &model->states[state].fit;
    bool is_saved = fit_is_saved(fit);
    bool is_restored = false;
    struct derived derived = {0};
    bool ok = !is_saved ||
              snapshot_derived(loading->snapshot, model->record.id, fit->state, &derived, error);
    if (ok && is_saved && !digest_equals(&derived.digest, &fit->digest)) {
        ok = !loading->may_retry ||
             FAIL(error, ERROR_STORAGE, "its saved %s does not match its checksum", fit->state);
    } else if (ok && is_saved && derived.version == state_fit_of(model, state)->version) {
        ok = state_restore(model, state, buffer_span(&derived.data), examples, &is_restored, error);
    }
    buffer_free(&derived.data);
    if (!ok || is_restored) {
        return ok;
    }
    /* Recall needs only the first state. But a replica that starts may have no writer to wait for.
     */
    bool will_follow = registry_store(loading->registry) || loading->may_retry;
    if (state > 0 && !is_saved && fit->is_stale && will_follow) {
        return true;
    }
    /* A fit that was put off from saving is only repeated, so it keeps its number. */
    model->states[state].fit.number -= !is_saved && !fit->is_stale && fit->number > 0;
    return state_fit(model, state, examples, loading->work, error);
}

/* The states that are fitted come after the checksum, so that no time goes on a damaged model. */
static bool fill_model(const struct loading *loading, struct model *model, uint64_t sum,
                       struct error *error)
{
    struct examples examples = {loading->registry, model, .snapshot = loading->snapshot};
    size_t states = kind_state_count(model->settings.kind);
    bool ok = in_force_read(model, loading->snapshot, SCOPE_ALL, error) &&
              read_headings(model, loading->snapshot, error) &&
              read_fits(model, loading->snapshot, &sum, error);
    for (size_t i = 0; ok && i < states; i++) {
        ok = state_fit_of(model, i) || state_catch_up(model, i, NULL, &examples, error);
    }
    if (ok) {
        checksum_update(NULL, model);
        model_count_drawings(NULL, model);
        ok = !checksum_is_present(&model->record) ||
             model->record.checksum == checksum_of_model(model, sum) ||
             sql_damaged(error, "the model does not match its checksum");
    }
    for (size_t i = 0; ok && i < states; i++) {
        ok = !state_fit_of(model, i) || load_fitted(loading, model, i, &examples, error);
    }
    examples_free(&examples);
    return ok;
}

static struct model *load_model(const struct loading *loading, const struct model_record *record,
                                struct error *error)
{
    struct settings settings;
    uint64_t sum = 0;
    struct model *model = NULL;
    if (model_check_name(record->name, error) &&
        load_settings(loading->snapshot, record, &settings, &sum, error)) {
        model = model_create(&settings, registry_options(loading->registry)->kernels, error);
    }
    if (model) {
        model->record = *record;
    }
    if (model && fill_model(loading, model, sum, error)) {
        model->bytes = model_measure(model);
        return model;
    }
    model_release(model);
    /* The checks speak as if to a client, but here the fault is in what was stored. */
    if (error_http_status(error->code) < 500 && error->code != ERROR_CANCELLED) {
        struct error cause = *error;
        error_set(error, ERROR_STORAGE, "%s; if a newer Engram wrote it, upgrade engramd",
                  cause.message);
    }
    error_prefix(error, "cannot load the model \"%s\"", record->name);
    return NULL;
}

/* Adds to `models` the one that is being served, if it is still that of the record. */
static bool take_model(const struct loading *loading, const struct model_record *record,
                       struct model_list *models, struct error *error)
{
    if (!model_list_reserve(models, 1)) {
        return error_no_memory(error);
    }
    struct model *model = registry_find(loading->registry, record->name);
    if (!model || model->record.checksum != record->checksum ||
        model->record.revision != record->revision) {
        model_release(model);
        model = load_model(loading, record, error);
        if (!model) {
            return false;
        }
        if (registry_options(loading->registry)->read_only) {
            log_info("loaded the model %s at revision %lld", record->name,
                     (long long)record->revision);
        }
    }
    model_list_insert(models, models->count, model);
    return true;
}

static bool load_models(const struct loading *loading, const struct clock_record *clock,
                        struct model_list *models, struct error *error)
{
    struct cursor rows = snapshot_models(loading->snapshot, error);
    uint64_t sum = 0;
    bool ok = true;
    for (struct model_record record; ok && next_model(&rows, &record);) {
        ok = take_model(loading, &record, models, error);
        sum += (uint64_t)record.checksum;
    }
    return cursor_close(&rows) && ok &&
           ((sum & CHECKSUM_MASK) == (uint64_t)clock->checksum ||
            sql_damaged(error, "its models do not match its checksum"));
}

/* Gives the models of earlier formats their checksums, and the settings with which they loaded. */
static bool save_upgraded(struct store *store, const struct model_list *models, struct error *error)
{
    struct sql *transaction = NULL;
    for (size_t i = 0; i < models->count; i++) {
        if (checksum_is_present(&models->items[i]->record)) {
            continue;
        }
        transaction = transaction ? transaction : store_begin(store, error);
        if (!transaction) {
            return false;
        }
        if (!save_model(models->items[i], &(struct saving){0}, transaction, error)) {
            store_roll_back(store);
            return false;
        }
    }
    return !transaction || store_commit(store, 0, error);
}

static bool level_with_database(struct registry *registry, const struct engram_work *work,
                                bool is_start, struct error *error)
{
    const struct registry_options *options = registry_options(registry);
    struct store *store = registry_store(registry);
    struct sql *snapshot = snapshot_open(options->database, error);
    struct loading loading = {registry, snapshot, work, .may_retry = !is_start};
    struct model_list models = {0};
    struct clock_record clock = {0};
    bool must_check = is_start && !store; /* opening a store has checked the file */
    bool ok = snapshot && (!must_check || schema_check_intact(snapshot, error)) &&
              snapshot_clock(snapshot, &clock, error);
    struct clock_record served = registry_status(registry).clock;
    bool has_changed =
        is_start || clock.checksum != served.checksum || clock.revision != served.revision;
    ok = ok && (!has_changed || load_models(&loading, &clock, &models, error));
    snapshot_close(snapshot);
    ok = ok && (!store || (store_accept(store, options->spool_folder, error) &&
                           save_upgraded(store, &models, error)));
    if (ok) {
        registry_publish_all(registry, has_changed ? &models : NULL, &clock);
    }
    model_list_free(&models);
    return ok;
}

bool load_all(struct registry *registry, const struct engram_work *work, struct error *error)
{
    return level_with_database(registry, work, true, error);
}

bool load_changes(struct registry *registry, const struct engram_work *work, struct error *error)
{
    return level_with_database(registry, work, false, error);
}
