#include "server/models/derive.h"

#include "server/store/snapshot.h"

#include <stdlib.h>

bool derive_afresh(struct model *model, struct examples *examples, struct snapshot *snapshot,
                   const struct engram_work *work, struct error *error)
{
    const struct kind *kind = model->settings.kind;
    size_t stored = kind->data ? 0 : model_count(model) - examples_data_count(examples);
    if (!examples_prepend_stored(examples, model, stored, snapshot, error) ||
        !examples_finish(examples, model, error)) {
        return false;
    }
    enum engram_status status = kind->derivation->derive(model->memory, examples, work);
    if (status == ENGRAM_OVER_CAPACITY) {
        return FAIL(error, ERROR_MODEL_FULL, "a %s model cannot keep these %zu patterns apart; %s",
                    kind->name, model_count(model), kind->when_full);
    }
    model->stale = false;
    model->derivations++;
    return error_check(error, status);
}

struct loading {
    struct model *model;
    bool loaded;
};

static bool load(void *context, const struct derived_record *derived, struct error *error)
{
    struct loading *loading = context;
    struct model *model = loading->model;
    const struct derivation *derivation = model->settings.kind->derivation;
    if (derived->version != derivation->version) {
        return true;
    }
    struct examples examples = {0};
    bool ok = examples_finish(&examples, model, error);
    if (ok) {
        enum engram_status status = derivation->load(model->memory, &examples, derived->data);
        ok = status == ENGRAM_INVALID || error_check(error, status);
        loading->loaded = status == ENGRAM_OK;
        model->stale = derived->stale;
    }
    examples_free(&examples);
    return ok;
}

bool derive_from_cache(struct model *model, struct snapshot *snapshot, bool *loaded,
                       struct error *error)
{
    struct loading loading = {model, false};
    bool ok = snapshot_derived(snapshot, model->record.id, load, &loading, error);
    *loaded = loading.loaded;
    return ok;
}

bool derive_save(const struct model *model, struct store *store, struct error *error)
{
    const struct derivation *derivation = model->settings.kind->derivation;
    size_t size = derivation->saved_size(model->memory);
    void *saved = malloc(size + 1);
    if (!saved) {
        return error_no_memory(error);
    }
    derivation->save(model->memory, saved);
    struct derived_record record = {derivation->version, model->stale, span_of(saved, size)};
    bool ok = store_put_derived(store, model->record.id, &record, error);
    free(saved);
    return ok;
}
