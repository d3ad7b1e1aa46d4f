#include "server/models/refit.h"

#include "server/models/derive.h"
#include "server/models/draft.h"
#include "server/models/load.h"

/*
 * Takes the model under its claim, when it agrees with the database, and then fits it without.
 * Leaves `*fitted` NULL if there is nothing to do.
 */
static bool fit(struct registry *registry, const char *name, const struct engram_work *work,
                struct model **fitted, struct error *error)
{
    struct draft draft;
    struct snapshot *snapshot = NULL;
    bool ok = draft_open(&draft, registry, name, NULL, work, error);
    if (ok && draft.base && draft.base->stale) {
        snapshot = snapshot_open(registry->options.database, error);
        *fitted = snapshot ? model_fork(draft.base, error) : NULL;
        ok = *fitted != NULL;
    }
    draft_close(&draft);

    struct examples examples = {.spool.folder = registry->options.spool_folder};
    if (*fitted) {
        ok = examples_prepend_stored(&examples, *fitted, model_count(*fitted), snapshot, error);
    }
    snapshot_close(snapshot); /* an open one would hold back the checkpoints */
    ok = ok && (!*fitted || derive_afresh(*fitted, &examples, NULL, work, error));
    examples_free(&examples);
    return ok;
}

/* Applies to the fitted memory the relabelling and forgetting that `current` has had since. */
static bool catch_up_edits(struct model *fitted, const struct model *current, struct error *error)
{
    const struct kind *kind = fitted->settings.kind;
    struct buffer gone = {0};
    enum engram_status status = ENGRAM_OK;
    size_t kept = 0;
    for (size_t i = 0; i < model_count(fitted) && status == ENGRAM_OK; i++) {
        const struct model_entry *then = model_entry(fitted, i);
        if (kept == model_count(current) || model_entry(current, kept)->id != then->id) {
            status = buffer_append(&gone, &i, sizeof i) ? ENGRAM_OK : ENGRAM_NO_MEMORY;
            continue;
        }
        uint32_t label = label_number(model_entry(current, kept++)->label);
        if (label != label_number(then->label)) {
            status = kind->relabel(fitted->memory, i, label);
            fitted->stale = true;
        }
    }
    if (status == ENGRAM_OK && gone.size > 0) {
        status = kind->remove(fitted->memory, (const void *)gone.data, gone.size / sizeof(size_t));
        fitted->stale = true;
    }
    buffer_free(&gone);
    return error_check(error, status);
}

static bool catch_up_additions(struct model *fitted, const struct draft *draft, struct error *error)
{
    const struct model *current = draft->base;
    struct buffer data = {0};
    bool ok = true;
    for (size_t i = model_seek(current, fitted->record.next_entry); ok && i < model_count(current);
         i++) {
        uint32_t label = label_number(model_entry(current, i)->label);
        ok = load_entry_data(&draft->registry->options, current, i, &data, error) &&
             error_check(error, fitted->settings.kind->add(fitted->memory, data.data, label));
        fitted->stale = true;
    }
    buffer_free(&data);
    return ok;
}

/* Whether the model has gone, or a large change has since given it a later fit than ours. */
static bool is_overtaken(const struct model *fitted, const struct model *current)
{
    return !current || current->record.id != fitted->record.id ||
           current->derivations >= fitted->derivations;
}

static bool publish(struct draft *draft, struct model *fitted, struct error *error)
{
    if (is_overtaken(fitted, draft->base)) {
        return true;
    }
    if (!draft_fork(draft, error) || !catch_up_edits(fitted, draft->base, error) ||
        !catch_up_additions(fitted, draft, error)) {
        return false;
    }
    void *outdated = draft->next->memory;
    draft->next->memory = fitted->memory;
    fitted->memory = outdated;
    draft->next->stale = fitted->stale;
    draft->next->derivations = fitted->derivations;
    draft->has_changed = true;
    draft->has_new_weights = true;
    return draft_prepare(draft, error) && draft_commit(draft, NULL, error);
}

bool refit(struct registry *registry, const char *name, const struct engram_work *work,
           struct error *error)
{
    struct model *fitted = NULL;
    bool ok = fit(registry, name, work, &fitted, error);
    if (ok && fitted) {
        struct draft draft;
        ok =
            draft_open(&draft, registry, name, NULL, work, error) && publish(&draft, fitted, error);
        draft_close(&draft);
    }
    model_release(fitted);
    return ok;
}
