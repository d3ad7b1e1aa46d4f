/* The start and end of a draft, and the changes to a model as a whole. */
#include "server/models/draft.h"

#include "server/store/snapshot.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>

bool draft_open(struct draft *draft, struct registry *registry, const char *name,
                const char *second_name, const struct engram_work *work, struct error *error)
{
    *draft = (struct draft){
        .registry = registry,
        .work = work,
        .claim.names = {name, second_name},
        .added.spool.folder = registry->options.spool_folder,
    };
    if (!registry_claim(registry, &draft->claim, work, error)) {
        draft->claim.names[0] = NULL;
        return false;
    }
    draft->base = registry_find(registry, name);
    if (second_name && strcmp(name, second_name) != 0) {
        draft->replaced = registry_find(registry, second_name);
    }
    return true;
}

void draft_close(struct draft *draft)
{
    snapshot_close(draft->snapshot);
    if (draft->claim.names[0]) {
        registry_unclaim(draft->registry, &draft->claim);
    }
    model_release(draft->base);
    model_release(draft->replaced);
    model_release(draft->next);
    buffer_free(&draft->relabelled);
    buffer_free(&draft->relearned);
    buffer_free(&draft->removed);
    examples_free(&draft->added);
    tdestroy(draft->added_digests, free);
}

struct snapshot *draft_snapshot(struct draft *draft, struct error *error)
{
    if (!draft->snapshot) {
        draft->snapshot = snapshot_open(draft->registry->options.database, error);
    }
    return draft->snapshot;
}

static void set_name(struct model *model, const char *name)
{
    snprintf(model->record.name, sizeof model->record.name, "%s", name);
}

static bool start_empty(struct draft *draft, const struct settings *settings, struct error *error)
{
    model_release(draft->next);
    draft->next = model_create(settings, draft->registry->options.kernels, error);
    draft->has_changed = true;
    draft->has_new_settings = true;
    draft->owes_weights = true;
    return draft->next != NULL;
}

bool draft_create(struct draft *draft, const struct settings *settings, struct error *error)
{
    const char *name = draft->claim.names[0];
    if (draft->base) {
        return FAIL(error, ERROR_MODEL_EXISTS,
                    "a model named \"%s\" exists; delete it first, or choose another name", name);
    }
    if (registry_status(draft->registry).model_count >= LIMIT_MODELS) {
        return FAIL(error, ERROR_MODEL_FULL, "a database holds at most %d models; delete some",
                    LIMIT_MODELS);
    }
    if (!model_check_name(name, error) || !start_empty(draft, settings, error)) {
        return false;
    }
    set_name(draft->next, name);
    return true;
}

bool draft_fork(struct draft *draft, struct error *error)
{
    if (!draft->base) {
        return registry_refuse_unknown(draft->claim.names[0], error);
    }
    draft->next = model_fork(draft->base, error);
    return draft->next && model_tidy_labels(draft->next, error);
}

bool draft_delete(struct draft *draft, struct error *error)
{
    draft->has_changed = true;
    return draft->base || registry_refuse_unknown(draft->claim.names[0], error);
}

void draft_rename(struct draft *draft)
{
    draft->has_changed = strcmp(draft->claim.names[0], draft->claim.names[1]) != 0;
    set_name(draft->next, draft->claim.names[1]);
}

/* Only a kind that keeps its data in memory has settings that call for this. */
static bool rebuild(struct draft *draft, const struct settings *settings, struct error *error)
{
    const struct model *base = draft->base;
    const struct kind *kind = settings->kind;
    if (model_count(base) > kind->capacity(settings)) {
        return FAIL(error, ERROR_MODEL_FULL,
                    "with these settings the model holds at most %zu %ss, and it has %zu; %s",
                    kind->capacity(settings), kind_entry_noun(kind), model_count(base),
                    kind->when_full);
    }
    if (!start_empty(draft, settings, error)) {
        return false;
    }
    draft->next->record = base->record;
    bool ok = true;
    for (size_t i = 0; ok && i < model_count(base); i++) {
        const struct model_entry *entry = model_entry(base, i);
        struct entry_record record = {entry->id, label_text(entry->label), entry->count,
                                      model_data(base, i)};
        ok = model_add_entry(draft->next, &record, error);
    }
    return ok;
}

bool draft_configure(struct draft *draft, const struct settings *settings, struct error *error)
{
    const struct settings *before = &draft->base->settings;
    if (settings_difference(before, settings, SETTING_REBUILDS)) {
        return rebuild(draft, settings, error);
    }
    draft->next->settings = *settings;
    draft->has_new_settings = !settings_equal(before, settings);
    draft->has_changed = draft->has_new_settings;
    return true;
}
