#include "server/models/save.h"

#include "server/models/checksum.h"
#include "server/store/writes.h"

static bool save_settings(const struct model *model, struct sql *transaction, uint64_t *sum,
                          struct error *error)
{
    const struct setting *const *names = model->settings.kind->settings;
    bool ok = true;
    for (size_t i = 0; ok && names[i]; i++) {
        struct value value = model->settings.values[i];
        *sum += value.type == VALUE_NONE ? 0 : checksum_of_setting(names[i]->name, value);
        ok = write_setting(transaction, model->record.id, names[i]->name, value, error);
    }
    return ok;
}

static bool save_states(struct model *model, const struct saving *saving, struct sql *transaction,
                        uint64_t *sum, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < kind_state_count(model->settings.kind); i++) {
        const struct fit *fit = model->settings.kind->states[i]->fit;
        struct state *state = &model->states[i];
        /* A fit that is not saved yet takes the last one off the disk, with all that it knew. */
        if (saving->saves_state[i] || (fit && !fit_is_saved(&state->fit))) {
            ok = write_derived(transaction, model->record.id, state->fit.state, fit->version,
                               buffer_span(&saving->states[i]), &state->fit.digest, error);
            state->is_unsaved &= !saving->saves_state[i];
            state->is_stale_on_disk = false;
        }
        if (fit) {
            *sum += checksum_of_fit(&state->fit);
            ok = ok && write_fit(transaction, model->record.id, &state->fit, error);
        }
    }
    return ok;
}

bool save_model(struct model *model, const struct saving *saving, struct sql *transaction,
                struct error *error)
{
    uint64_t sum = 0;
    if (!save_settings(model, transaction, &sum, error) ||
        !save_states(model, saving, transaction, &sum, error)) {
        return false;
    }
    model->record.checksum = checksum_of_model(model, sum);
    return write_model(transaction, &model->record, error);
}
