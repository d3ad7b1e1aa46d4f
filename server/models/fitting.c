#include "server/models/fitting.h"

#include "server/base/clock.h"
#include "server/models/registry.h"

#define QUIET_SECONDS 0.5    /* a refit waits for a pause this long, so that changes share it */
#define PATIENCE_SECONDS 5.0 /* but for no longer than this */

bool state_fit(struct model *model, size_t state, struct examples *examples,
               const struct engram_work *work, struct error *error)
{
    const struct fit *fit = state_fit_of(model, state);
    struct registry *registry = examples->registry;
    size_t peak = fit->memory(model, registry_options(registry)->threads).peak;
    if (!registry_begin_fit(registry, peak, work, error)) {
        return false;
    }
    void *content = NULL;
    bool ok = fit->run(&content, model, examples, work, error);
    registry_end_fit(registry, peak);

    struct state *fitted = &model->states[state];
    fitted->fit = (struct fit_record){fitted->fit.state, fitted->fit.number + 1, false, {{0}}};
    fitted->fitted_outdatings = fitted->outdatings;
    fitted->is_unsaved = ok && content && fit->saved_size(content) > 0;
    return model_set_state(model, state, content, error) && ok;
}

/* A saved state starts with runs of the ids of its entries, up to a run of none. */
struct id_run {
    int64_t first;
    int64_t count;
};

static void save_ids(const struct model *model, struct buffer *saved)
{
    for (size_t i = 0; i < model_count(model);) {
        struct id_run run = {model_entry(model, i)->id, 0};
        for (; i < model_count(model) && model_entry(model, i)->id == run.first + run.count; i++) {
            run.count++;
        }
        buffer_append(saved, &run, sizeof run);
    }
}

bool state_save(const struct model *model, size_t state, struct buffer *saved, struct error *error)
{
    const struct state_type *type = model->settings.kind->states[state];
    const void *content = model_state(model, state);
    size_t size = content ? type->fit->saved_size(content) : 0;
    if (size == 0) {
        return true;
    }
    if (type->add) {
        save_ids(model, saved);
    }
    buffer_append(saved, &(struct id_run){0}, sizeof(struct id_run));
    void *bytes = buffer_extend(saved, size);
    if (!bytes) {
        return error_no_memory(error);
    }
    type->fit->save(content, bytes);
    return true;
}

/* Takes the ids off the front of `saved`, as entries with the labels that the model now has. */
static enum engram_status load_ids(const struct model *model, struct span *saved,
                                   struct engram_rows *known, struct buffer *labels)
{
    for (struct id_run run; saved->size >= sizeof run;) {
        memcpy(&run, saved->data, sizeof run);
        *saved = span_after(*saved, sizeof run);
        if (run.count == 0) {
            return labels->failed ? ENGRAM_NO_MEMORY : ENGRAM_OK;
        }
        if (run.first < 0 || run.count > model->record.next_entry - run.first) {
            break;
        }
        for (int64_t id = run.first; id < run.first + run.count; id++) {
            struct model_entry *entry = engram_rows_append(known);
            size_t index;
            if (!entry) {
                return ENGRAM_NO_MEMORY;
            }
            entry->id = id;
            entry->label =
                id_rows_find(&model->entries, id, &index) ? model_entry(model, index)->label : NULL;
            buffer_append(labels, &(uint32_t){label_number(entry->label)}, sizeof(uint32_t));
        }
    }
    return ENGRAM_INVALID;
}

bool state_restore(struct model *model, size_t state, struct span saved, struct examples *examples,
                   bool *is_restored, struct error *error)
{
    struct engram_rows known;
    engram_rows_init(&known, sizeof(struct model_entry));
    struct buffer labels = {0};
    void *content = NULL;
    enum engram_status status = load_ids(model, &saved, &known, &labels);
    if (status == ENGRAM_OK) {
        status = state_fit_of(model, state)
                     ->load(&content, model, BUFFER_ITEMS(&labels, uint32_t), known.count, saved);
    }
    *is_restored = status == ENGRAM_OK;
    bool ok = model_set_state(model, state, content, error) &&
              (status == ENGRAM_INVALID || error_check(error, status)) &&
              (!*is_restored || state_catch_up(model, state, &known, examples, error));
    buffer_free(&labels);
    engram_rows_release(&known);
    return ok;
}

struct catching_up {
    struct model *model;
    size_t state;
    struct buffer gone; /* indices among the known entries */
    size_t first_added; /* an index in the model, or its count */
    size_t first_moved; /* the index among the known entries at which that one belongs */
};

static const struct state_type *type_of(const struct catching_up *catching)
{
    return catching->model->settings.kind->states[catching->state];
}

/* Relabels at once, while the state still has the indices of the known entries. */
static bool note_change(void *context, struct row_change change, struct error *error)
{
    struct catching_up *catching = context;
    const struct model_entry *before = change.before;
    const struct model_entry *after = change.after;
    if (change.before_index >= catching->first_moved &&
        change.after_index >= catching->first_added) {
        return true;
    }
    if (!after) {
        return buffer_append(&catching->gone, &change.before_index, sizeof(size_t)) ||
               error_no_memory(error);
    }
    if (!before) {
        catching->first_added = change.after_index;
        catching->first_moved = change.before_index;
        return true;
    }
    if (!type_of(catching)->relabel || label_number(before->label) == label_number(after->label)) {
        return true;
    }
    void *content = model_edit_state(catching->model, catching->state);
    return error_check(error, content ? type_of(catching)->relabel(content, change.before_index,
                                                                   label_number(after->label))
                                      : ENGRAM_NO_MEMORY);
}

static bool add_example(void *context, size_t index, struct span data, struct error *error)
{
    const struct catching_up *catching = context;
    void *content = model_edit_state(catching->model, catching->state);
    uint32_t label = label_number(model_entry(catching->model, index)->label);
    return error_check(error, content ? type_of(catching)->add(content, data.data, label)
                                      : ENGRAM_NO_MEMORY);
}

static bool remove_gone(const struct catching_up *catching, struct error *error)
{
    void *content = model_edit_state(catching->model, catching->state);
    return error_check(error, content && !catching->gone.failed
                                  ? type_of(catching)->remove(content,
                                                              BUFFER_ITEMS(&catching->gone, size_t),
                                                              BUFFER_COUNT(&catching->gone, size_t))
                                  : ENGRAM_NO_MEMORY);
}

bool state_catch_up(struct model *model, size_t state, const struct engram_rows *known,
                    struct examples *examples, struct error *error)
{
    if (!model->settings.kind->states[state]->add || !model_state(model, state)) {
        return true;
    }
    size_t known_count = known ? known->count : 0;
    struct catching_up catching = {model, state, {0}, model_count(model), known_count};
    bool ok = id_rows_compare(known, &model->entries, note_change, &catching, error);
    /* A state adds only at its end. So those after an entry that comes back are added again. */
    for (size_t i = catching.first_moved; i < known_count; i++) {
        buffer_append(&catching.gone, &i, sizeof i);
    }
    ok = ok &&
         ((catching.gone.size == 0 && !catching.gone.failed) || remove_gone(&catching, error)) &&
         examples_each(examples, catching.first_added, add_example, &catching, error);
    buffer_free(&catching.gone);
    return ok;
}

void state_put_off_fit(struct state *state)
{
    double now = clock_now();
    state->stale_since = state->fit.is_stale ? state->stale_since : now;
    state->fit.is_stale = true;
    state->outdatings++;
    state->due_at =
        fmax(state->rest_until, fmin(now + QUIET_SECONDS, state->stale_since + PATIENCE_SECONDS));
}

void state_put_off_saving(struct state *state)
{
    state->due_at = clock_now() + QUIET_SECONDS;
}
