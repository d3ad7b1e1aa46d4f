/* Finishing a draft: its weights, its transaction, and its publication. */
#include "server/models/derive.h"
#include "server/models/draft.h"
#include "server/store/snapshot.h"

#include <stdlib.h>

enum {
    /* A change to more than one entry in this many is worth waiting for a fresh derivation. */
    LARGE_CHANGE_DIVISOR = 10
};

/* The index in `next` of the first entry that `base` lacks. */
static size_t first_added(const struct draft *draft)
{
    return draft->base ? model_seek(draft->next, draft->base->record.next_entry) : 0;
}

/* The spooled data is that of the last entries. */
static struct span data_of(const struct draft *draft, size_t index)
{
    const struct model *model = draft->next;
    if (model->settings.kind->data) {
        return model_data(model, index);
    }
    return examples_data(&draft->added,
                         index + examples_data_count(&draft->added) - model_count(model));
}

static bool may_put_off_weights(const struct draft *draft)
{
    const struct derivation *derivation = draft->next->settings.kind->derivation;
    size_t count = model_count(draft->next);
    size_t added = count - first_added(draft);
    return derivation->is_quick && !derivation->is_quick(count) &&
           added * LARGE_CHANGE_DIVISOR <= count;
}

/* Lets the old weights serve the new entries until the refit. */
static bool put_off_weights(struct draft *draft, struct error *error)
{
    struct model *model = draft->next;
    const struct kind *kind = model->settings.kind;
    model->stale = true;
    bool ok = examples_finish(&draft->added, model, error);
    for (size_t i = first_added(draft); ok && !kind->data && i < model_count(model); i++) {
        ok = error_check(error,
                         kind->add(model->memory, data_of(draft, i).data, draft->added.labels[i]));
    }
    return ok;
}

static bool settle_weights(struct draft *draft, struct error *error)
{
    const struct kind *kind = draft->next->settings.kind;
    if (!kind->derivation || !draft->owes_weights) {
        return true;
    }
    draft->has_new_weights = true;
    if (may_put_off_weights(draft)) {
        return put_off_weights(draft, error);
    }
    return (kind->data || draft_snapshot(draft, error)) &&
           derive_afresh(draft->next, &draft->added, draft->snapshot, draft->work, error);
}

bool draft_prepare(struct draft *draft, struct error *error)
{
    struct model *model = draft->next;
    if (!draft->has_changed) {
        return true;
    }
    if (model) {
        if (!settle_weights(draft, error)) {
            return false;
        }
        model->bytes = model_measure(model);
        bool may_be_refused =
            !draft->base || draft->has_new_settings || first_added(draft) < model_count(model);
        if (may_be_refused &&
            !registry_reserve(draft->registry, &draft->claim, draft->base ? draft->base->bytes : 0,
                              model->bytes, error)) {
            return false;
        }
    }
    draft->revision = registry_next_revision(draft->registry);
    if (model) {
        model->record.id = draft->base ? draft->base->record.id : draft->revision;
        model->record.revision = draft->revision;
        model->record.changed_at = record_time_now();
    }
    return true;
}

static bool write_settings(const struct model *model, struct store *store, struct error *error)
{
    const struct settings *settings = &model->settings;
    bool ok = true;
    for (size_t i = 0; ok && settings->kind->settings[i]; i++) {
        ok = settings->values[i].type == VALUE_NONE ||
             store_put_setting(store, model->record.id, settings->kind->settings[i]->name,
                               settings->values[i], error);
    }
    return ok;
}

static bool write_entry(const struct draft *draft, size_t index, struct store *store,
                        struct error *error)
{
    const struct model_entry *entry = model_entry(draft->next, index);
    struct entry_record record = {entry->id, label_text(entry->label), entry->count,
                                  data_of(draft, index)};
    return store_put_entry(store, draft->next->record.id, &record, error);
}

static int compare_indices(const void *a, const void *b)
{
    size_t first = *(const size_t *)a;
    size_t second = *(const size_t *)b;
    return (first > second) - (first < second);
}

/* Writes each cluster once, however many inputs it has learned. */
static bool write_relearned(const struct draft *draft, struct store *store, struct error *error)
{
    size_t *indices = (void *)draft->relearned.data;
    size_t count = draft->relearned.size / sizeof *indices;
    if (count > 1) {
        qsort(indices, count, sizeof *indices, compare_indices);
    }
    size_t added = first_added(draft);
    bool ok = true;
    for (size_t i = 0; ok && i < count && indices[i] < added; i++) {
        ok =
            (i > 0 && indices[i] == indices[i - 1]) || write_entry(draft, indices[i], store, error);
    }
    return ok;
}

static bool write_entries(const struct draft *draft, struct store *store, struct error *error)
{
    const struct model *model = draft->next;
    const int64_t *removed = (const void *)draft->removed.data;
    const size_t *relabelled = (const void *)draft->relabelled.data;
    bool ok = write_relearned(draft, store, error);
    for (size_t i = 0; ok && i < draft->removed.size / sizeof *removed; i++) {
        ok = store_delete_entry(store, model->record.id, removed[i], error);
    }
    for (size_t i = 0; ok && i < draft->relabelled.size / sizeof *relabelled; i++) {
        const struct model_entry *entry = model_entry(model, relabelled[i]);
        ok = store_relabel_entry(store, model->record.id, entry->id, label_text(entry->label),
                                 error);
    }
    for (size_t i = first_added(draft); ok && i < model_count(model); i++) {
        ok = write_entry(draft, i, store, error);
    }
    return ok;
}

struct commit {
    const struct draft *draft;
    const struct receipt_record *receipt;
};

static bool write_draft(void *context, struct store *store, struct error *error)
{
    const struct commit *commit = context;
    const struct draft *draft = commit->draft;
    const struct model *model = draft->next;
    if (!model) {
        return store_delete_model(store, draft->base->record.id, error);
    }
    return (!draft->replaced || store_delete_model(store, draft->replaced->record.id, error)) &&
           store_put_model(store, &model->record, error) &&
           (!draft->has_new_settings || write_settings(model, store, error)) &&
           write_entries(draft, store, error) &&
           (!draft->has_new_weights || derive_save(model, store, error)) &&
           (!commit->receipt || store_put_receipt(store, model->record.id, commit->receipt, error));
}

bool draft_commit(struct draft *draft, const struct receipt_record *receipt, struct error *error)
{
    if (!draft->has_changed) {
        return true;
    }
    snapshot_close(draft->snapshot); /* an open one would hold back the checkpoint */
    draft->snapshot = NULL;
    struct commit commit = {draft, receipt};
    if (!store_transact(draft->registry->store, draft->revision, write_draft, &commit, error)) {
        return false;
    }
    registry_publish(draft->registry, &draft->claim, draft->next, draft->revision);
    return true;
}
