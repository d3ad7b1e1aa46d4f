#include "server/models/draft.h"

#include "server/models/checksum.h"
#include "server/models/fitting.h"
#include "server/models/in_force.h"
#include "server/store/store.h"
#include "server/store/writes.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SPARE_LABELS = 64
};

void draft_open(struct draft *draft, struct registry *registry, const char *name,
                const struct engram_work *work)
{
    const struct registry_options *options = registry_options(registry);
    *draft = (struct draft){.registry = registry, .work = work, .name = name};
    draft->base = registry_find(registry, name);
    draft->lookup = (struct lookup){.database = options->database, .model = draft->base};
    script_init(&draft->script, options->spool_folder);
}

static void roll_back(struct draft *draft)
{
    if (draft->transaction) {
        store_roll_back(registry_store(draft->registry));
        draft->transaction = NULL;
    }
}

void draft_close(struct draft *draft)
{
    roll_back(draft);
    lookup_free(&draft->lookup);
    registry_unreserve(draft->registry, &draft->reservation);
    model_release(draft->base);
    model_release(draft->replaced);
    model_release(draft->next);
    script_free(&draft->script);
    for (size_t i = 0; i < KIND_MOST_STATES; i++) {
        buffer_free(&draft->saving.states[i]);
    }
    tdestroy(draft->teaching.seen, free);
}

static void set_name(struct model *model, const char *name)
{
    snprintf(model->record.name, sizeof model->record.name, "%s", name);
}

static bool refuse_taken(const char *name, const char *advice, struct error *error)
{
    return FAIL(error, ERROR_MODEL_EXISTS, "a model named \"%s\" exists; %s", name, advice);
}

bool draft_create(struct draft *draft, const struct settings *settings, struct error *error)
{
    if (draft->base) {
        return refuse_taken(draft->name, "delete it first, or choose another name", error);
    }
    if (!registry_reserve_model(draft->registry, &draft->reservation, error) ||
        !model_check_name(draft->name, error)) {
        return false;
    }
    draft->next = model_create(settings, registry_options(draft->registry)->kernels, error);
    draft->is_rebuilt = true;
    if (draft->next) {
        set_name(draft->next, draft->name);
    }
    return draft->next != NULL;
}

bool draft_fork(struct draft *draft, struct error *error)
{
    if (!draft->base) {
        return registry_refuse_unknown(draft->name, error);
    }
    const struct model *base = draft->base;
    draft->next = model_fork(base, error);
    return draft->next && (labels_count(base->labels) <= 2 * model_count(base) + SPARE_LABELS ||
                           model_tidy_labels(draft->next, error));
}

bool draft_delete(struct draft *draft, struct error *error)
{
    return draft->base || registry_refuse_unknown(draft->name, error);
}

bool draft_rename(struct draft *draft, const char *to, bool may_replace, struct error *error)
{
    draft->replaced = strcmp(to, draft->name) != 0 ? registry_find(draft->registry, to) : NULL;
    set_name(draft->next, to);
    return !draft->replaced || may_replace ||
           refuse_taken(to, "add \"replace\": true to put this one in its place", error);
}

bool draft_copy(struct draft *draft, const char *to, struct error *error)
{
    draft->replaced = registry_find(draft->registry, to);
    if (draft->replaced) {
        return refuse_taken(to, "delete it first, or choose another name", error);
    }
    draft->is_copy = true;
    set_name(draft->next, to);
    /* The writers of the two must not share a set of labels. */
    return registry_reserve_model(draft->registry, &draft->reservation, error) &&
           model_tidy_labels(draft->next, error);
}

static bool rebuild(struct draft *draft, struct error *error)
{
    struct model *model = draft->next;
    const struct kind *kind = model->settings.kind;
    size_t capacity = kind->capacity(&model->settings);
    if (model_count(model) > capacity) {
        return FAIL(error, ERROR_MODEL_FULL,
                    "with these settings the model holds at most %zu %s, and it has %zu; %s",
                    capacity, kind->entries->plural, model_count(model), kind->when_full);
    }
    draft->is_rebuilt = true;
    return model_clear_states(model, error);
}

bool draft_configure(struct draft *draft, const struct settings *settings, struct error *error)
{
    bool rebuilds = settings_difference(&draft->next->settings, settings, SETTING_REBUILDS);
    draft->next->settings = *settings;
    return !rebuilds || rebuild(draft, error);
}

bool draft_check_growth(struct draft *draft, size_t extra, struct error *error)
{
    size_t before = draft->base && !draft->is_copy ? draft->base->bytes : 0;
    size_t after = model_measure(draft->next) + extra;
    return registry_reserve_bytes(draft->registry, &draft->reservation,
                                  after > before ? after - before : 0, error);
}

/* Bringing the states up to date. */

/* Forgetting is never refused for want of memory. */
static bool may_be_refused(const struct draft *draft)
{
    return !draft->forgets && (draft->is_rebuilt || draft->is_copy || draft->change.added > 0 ||
                               model_frame_count(draft->next) > model_frame_count(draft->base));
}

static bool changes_what_is_in_force(const struct draft *draft)
{
    const struct change *change = &draft->change;
    return change->added + change->removed + change->relabelled + change->frames > 0;
}

static bool fit_now(struct draft *draft, size_t state, struct examples *examples,
                    struct error *error)
{
    struct model *model = draft->next;
    size_t threads = registry_options(draft->registry)->threads;
    size_t kept = state_fit_of(model, state)->memory(model, threads).kept;
    return model_set_state(model, state, NULL, error) &&
           (!may_be_refused(draft) || draft_check_growth(draft, kept, error)) &&
           state_fit(model, state, examples, draft->work, error);
}

static bool update_state(struct draft *draft, size_t state, struct examples *examples,
                         struct error *error)
{
    struct model *model = draft->next;
    const struct fit *fit = state_fit_of(model, state);
    switch (!fit ? FIT_NONE : draft->is_rebuilt ? FIT_NOW : fit->need(model, &draft->change)) {
    case FIT_NOW:
        if (draft->is_dry && state > 0) { /* only the first state shows in a reply */
            return true;
        }
        draft->saving.saves_state[state] = true;
        return fit_now(draft, state, examples, error) &&
               state_save(model, state, &draft->saving.states[state], error);
    case FIT_QUICKLY:
        state_put_off_saving(&model->states[state]);
        return fit_now(draft, state, examples, error);
    case FIT_SOON:
        state_put_off_fit(&model->states[state]);
        model->states[state].awaited_outdatings = model->states[state].outdatings;
        break;
    case FIT_LATER:
        state_put_off_fit(&model->states[state]);
        break;
    case FIT_NONE:
        break;
    }
    const struct engram_rows *known = draft->is_rebuilt ? NULL : &draft->base->entries;
    return (draft->has_learned && !fit) || state_catch_up(model, state, known, examples, error);
}

static bool update_states(struct draft *draft, struct error *error)
{
    struct examples examples = {draft->registry, draft->next, .script = &draft->script,
                                .spares_disk = draft->forgets};
    bool ok = true;
    for (size_t i = 0; ok && i < kind_state_count(draft->next->settings.kind); i++) {
        ok = update_state(draft, i, &examples, error);
    }
    examples_free(&examples);
    return ok;
}

/* Running the script, and committing. */

static bool has_fitted_state(const struct model *model)
{
    bool has_one = false;
    for (size_t i = 0; i < KIND_MOST_STATES; i++) {
        has_one |= state_fit_of(model, i) != NULL;
    }
    return has_one;
}

static bool is_new(const struct draft *draft)
{
    return !draft->base || draft->is_copy;
}

static void take_revision(struct draft *draft)
{
    struct model_record *record = &draft->next->record;
    draft->revision = draft->revision ? draft->revision : registry_next_revision(draft->registry);
    record->id = is_new(draft) ? draft->revision : record->id;
    record->revision = draft->revision;
    record->changed_at = record_time_now();
    record->last_loss = draft->forgets ? draft->revision : record->last_loss;
}

static bool begin(struct draft *draft, struct error *error)
{
    lookup_free(&draft->lookup); /* an open snapshot would hold back the checkpoints */
    draft->transaction = store_begin(registry_store(draft->registry), error);
    return draft->transaction != NULL;
}

/* Writes the model's record, in a transaction that has just begun. */
static bool run_script(struct draft *draft, struct run *run, struct error *error)
{
    const struct model_record *record = &draft->next->record;
    struct sql *transaction = draft->transaction;
    run->model = record->id;
    run->first_batch = draft->base ? draft->base->record.next_batch : 0;
    return (!is_new(draft) || write_model(transaction, record, error)) &&
           (!draft->base || !draft->is_copy ||
            write_model_copy(transaction, draft->base->record.id, record->id, error)) &&
           (draft->script.steps.size == 0 || script_run(&draft->script, transaction, run, error));
}

/*
 * Has the database say what the script makes of the model. No fit may hold the write lock, so if
 * the kind has fits this is only a rehearsal, and draft_commit runs the script again.
 */
static bool read_back(struct draft *draft, bool *has_touched, struct error *error)
{
    struct run run = {.is_rehearsal = draft->is_dry || has_fitted_state(draft->next)};
    if (!begin(draft, error)) {
        return false;
    }
    if (is_new(draft) && !run.is_rehearsal) {
        take_revision(draft);
    }
    bool ok = run_script(draft, &run, error) &&
              in_force_read(draft->next, draft->transaction,
                            draft->base ? SCOPE_TOUCHED : SCOPE_ALL, error);
    if (run.is_rehearsal) {
        roll_back(draft);
    }
    *has_touched = run.has_touched;
    return ok;
}

/* The same objects in another order are nothing new. */
static bool undo_mere_reordering(struct draft *draft, struct error *error)
{
    struct change *change = &draft->change;
    if (change->frames == 0 || change->frames > change->reordered_frames ||
        change->added + change->removed + change->relabelled > 0) {
        return true;
    }
    *change = (struct change){0};
    return model_share_frames(draft->next, draft->base, error);
}

static bool differs_as_a_whole(const struct draft *draft)
{
    const struct model *base = draft->base;
    return !base || !settings_equal(&base->settings, &draft->next->settings) ||
           base->headings != draft->next->headings ||
           strcmp(base->record.name, draft->next->record.name) != 0;
}

bool draft_prepare(struct draft *draft, struct error *error)
{
    struct model *model = draft->next;
    if (!model) {
        draft->revision = registry_next_revision(draft->registry);
        return true;
    }
    lookup_free(&draft->lookup);
    bool is_teaching = draft->teaching.batch > 0;
    bool has_touched = false;
    if (draft->script.steps.size > 0 && (!is_teaching || draft->teaching.may_differ) &&
        !read_back(draft, &has_touched, error)) {
        return false;
    }
    model_tidy_headings(model);
    draft->change = in_force_compare(draft->base, model);
    if (is_teaching && !undo_mere_reordering(draft, error)) {
        return false;
    }

    /* A request that changes nothing is no teaching. An edit counts even if it does not show yet.
     */
    bool changes_record =
        changes_what_is_in_force(draft) || draft->has_learned || (has_touched && !is_teaching);
    if (!changes_record) {
        roll_back(draft);
        script_free(&draft->script);
    }
    if (((draft->is_rebuilt || changes_what_is_in_force(draft)) && !update_states(draft, error)) ||
        (may_be_refused(draft) && !draft_check_growth(draft, 0, error))) {
        return false;
    }
    checksum_update(draft->base, model);
    model_count_drawings(draft->base, model);
    model->bytes = model_measure(model);
    if ((changes_record || differs_as_a_whole(draft)) && !draft->is_dry) {
        take_revision(draft);
    }
    return true;
}

static bool save_headings(const struct draft *draft, struct error *error)
{
    const struct headings *headings = draft->next->headings;
    return headings == (is_new(draft) ? NULL : draft->base->headings) ||
           write_headings(draft->transaction, draft->next->record.id,
                          headings ? headings->first_entry : 0, headings ? headings->text : NULL,
                          error);
}

static bool write_draft(struct draft *draft, const struct receipt_record *receipt,
                        struct error *error)
{
    struct store *store = registry_store(draft->registry);
    bool has_run = draft->transaction != NULL;
    if (!has_run && !begin(draft, error)) {
        return false;
    }
    if (!draft->next) {
        return store_delete_model(store, draft->base->record.id, error);
    }
    struct sql *transaction = draft->transaction;
    int64_t id = draft->next->record.id;
    size_t relabelled = draft->teaching.batch > 0 ? draft->change.relabelled : 0;
    return (!draft->replaced || store_delete_model(store, draft->replaced->record.id, error)) &&
           (has_run || run_script(draft, &(struct run){0}, error)) &&
           (relabelled == 0 ||
            write_relabelled(transaction, id, draft->teaching.batch, relabelled, error)) &&
           save_model(draft->next, &draft->saving, transaction, error) &&
           save_headings(draft, error) &&
           (!receipt || write_receipt(transaction, id, receipt, error)) &&
           (draft->forgets || store_check_reserve(store, error));
}

bool draft_commit(struct draft *draft, const struct receipt_record *receipt, struct error *error)
{
    if (draft->is_dry || !(draft->revision || draft->must_save || receipt)) {
        return true;
    }
    lookup_free(&draft->lookup);
    if (!write_draft(draft, receipt, error)) {
        return false;
    }
    draft->transaction = NULL;
    if (!store_commit(registry_store(draft->registry), draft->revision, error)) {
        return false;
    }
    registry_publish(draft->registry, draft->is_copy ? NULL : draft->name, draft->next,
                     draft->revision, &draft->reservation);
    return true;
}
