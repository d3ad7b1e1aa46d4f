#include "server/models/load.h"

#include "server/models/derive.h"

#include <inttypes.h>

static bool take_setting(void *settings, const char *name, struct value value, struct error *error)
{
    return settings_set(settings, name, value, error);
}

bool load_settings(struct snapshot *snapshot, const struct model_record *record,
                   struct settings *settings, struct error *error)
{
    return settings_init(settings, record->kind, error) &&
           snapshot_settings(snapshot, record->id, take_setting, settings, error) &&
           settings_complete(settings, error);
}

static bool copy_data(void *data, const struct entry_record *record, struct error *error)
{
    buffer_truncate(data, 0);
    return buffer_append(data, record->data.data, record->data.size) || error_no_memory(error);
}

struct loading {
    struct model *model;
    struct buffer aligned;
};

static bool take_entry(void *context, const struct entry_record *stored, struct error *error)
{
    struct loading *loading = context;
    const struct settings *settings = &loading->model->settings;
    if (!copy_data(&loading->aligned, stored, error) ||
        (stored->label && !label_check(span_of_text(stored->label), error))) {
        return false;
    }
    struct entry_record record = *stored;
    record.data = buffer_span(&loading->aligned);
    if (record.id >= loading->model->record.next_entry ||
        (settings->kind->data &&
         !settings->kind->encoding->is_valid(&settings->shape, record.data))) {
        return FAIL(error, ERROR_STORAGE, "its %s %" PRId64 " is damaged; restore a backup",
                    kind_entry_noun(settings->kind), record.id);
    }
    return model_add_entry(loading->model, &record, error);
}

static bool load_entries(struct snapshot *snapshot, struct model *model, struct error *error)
{
    struct loading loading = {.model = model};
    int64_t id = model->record.id;
    bool ok = model->settings.kind->data
                  ? snapshot_entries(snapshot, id, 0, INT64_MAX, take_entry, &loading, error)
                  : snapshot_entry_labels(snapshot, id, take_entry, &loading, error);
    buffer_free(&loading.aligned);
    return ok;
}

static bool load_weights(struct snapshot *snapshot, struct model *model, const char *spool_folder,
                         bool *rebuilt, struct error *error)
{
    bool loaded = !model->settings.kind->derivation;
    if (!loaded && !derive_from_cache(model, snapshot, &loaded, error)) {
        return false;
    }
    *rebuilt = !loaded;
    struct examples examples = {.spool.folder = spool_folder};
    bool ok = loaded || derive_afresh(model, &examples, snapshot, NULL, error);
    examples_free(&examples);
    return ok;
}

struct model *load_model(struct snapshot *snapshot, const struct model_record *record,
                         const struct registry_options *options, bool *rebuilt, struct error *error)
{
    struct settings settings;
    struct model *model = NULL;
    if (model_check_name(record->name, error) &&
        load_settings(snapshot, record, &settings, error)) {
        model = model_create(&settings, options->kernels, error);
    }
    if (model) {
        model->record = *record;
        if (load_entries(snapshot, model, error) &&
            load_weights(snapshot, model, options->spool_folder, rebuilt, error)) {
            model->bytes = model_measure(model);
            return model;
        }
    }
    model_release(model);
    if (error_http_status(error->code) <
        500) { /* no fault of a client, whatever the check thinks */
        struct error cause = *error;
        error_set(error, ERROR_STORAGE, "%s; if a newer Engram wrote it, upgrade engramd",
                  cause.message);
    }
    error_prefix(error, "cannot load the model \"%s\"", record->name);
    return NULL;
}

bool load_entry_data(const struct registry_options *options, const struct model *model,
                     size_t index, struct buffer *data, struct error *error)
{
    const struct settings *settings = &model->settings;
    if (settings->kind->data) {
        return copy_data(data, &(struct entry_record){.data = model_data(model, index)}, error);
    }
    buffer_truncate(data, 0);
    int64_t id = model_entry(model, index)->id;
    struct snapshot *snapshot = snapshot_open(options->database, error);
    bool ok =
        snapshot && snapshot_entries(snapshot, model->record.id, id, id, copy_data, data, error);
    snapshot_close(snapshot);
    return ok && (settings->kind->encoding->is_valid(&settings->shape, buffer_span(data)) ||
                  FAIL(error, ERROR_BUSY, "the model has changed while it was read; try again"));
}
