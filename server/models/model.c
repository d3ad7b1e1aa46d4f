#include "server/models/model.h"

#include <stdio.h>
#include <stdlib.h>

#define ALPHANUMERIC "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

struct shared_content {
    atomic_size_t owners;
    void *content;
};

bool model_check_name(const char *name, struct error *error)
{
    size_t length = strlen(name);
    if (strspn(name, ALPHANUMERIC) > 0 && strspn(name, ALPHANUMERIC "._-") == length &&
        length <= LIMIT_NAME_BYTES) {
        return true;
    }
    return FAIL(error, ERROR_INVALID_NAME,
                "\"%.100s\" cannot name a model: use up to %d ASCII letters, digits, dots, dashes "
                "and underscores, and start with a letter or a digit",
                name, LIMIT_NAME_BYTES);
}

static const struct state_type *type_of(const struct model *model, size_t state)
{
    return model->settings.kind->states[state];
}

static void drop_state(struct model *model, size_t state)
{
    struct shared_content *shared = model->states[state].shared;
    if (shared && atomic_fetch_sub(&shared->owners, 1) == 1) {
        type_of(model, state)->free(shared->content);
        free(shared);
    }
    model->states[state].shared = NULL;
}

const void *model_state(const struct model *model, size_t state)
{
    const struct shared_content *shared = model->states[state].shared;
    return shared ? shared->content : NULL;
}

bool model_set_state(struct model *model, size_t state, void *content, struct error *error)
{
    drop_state(model, state);
    if (!content) {
        return true;
    }
    struct shared_content *shared = malloc(sizeof *shared);
    if (!shared) {
        type_of(model, state)->free(content);
        return error_no_memory(error);
    }
    atomic_init(&shared->owners, 1);
    shared->content = content;
    model->states[state].shared = shared;
    return true;
}

void *model_edit_state(struct model *model, size_t state)
{
    const struct shared_content *shared = model->states[state].shared;
    if (atomic_load(&shared->owners) == 1) {
        return shared->content;
    }
    void *copy = NULL;
    struct error no_memory;
    enum engram_status status = type_of(model, state)->copy(&copy, shared->content);
    return model_set_state(model, state, copy, &no_memory) && status == ENGRAM_OK ? copy : NULL;
}

bool model_clear_states(struct model *model, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < kind_state_count(model->settings.kind); i++) {
        const struct state_type *type = type_of(model, i);
        void *content = NULL;
        enum engram_status status = type->fit ? ENGRAM_OK : type->create(&content, model);
        ok = model_set_state(model, i, content, error) && error_check(error, status);
        model->states[i].fit.state = type->name;
    }
    return ok;
}

struct model *model_create(const struct settings *settings, const struct engram_kernels *kernels,
                           struct error *error)
{
    struct model *model = calloc(1, sizeof *model);
    if (!model) {
        error_no_memory(error);
        return NULL;
    }
    atomic_init(&model->owners, 1);
    model->settings = *settings;
    model->kernels = kernels;
    model->record = (struct model_record){
        .next_entry = settings->kind->entries->first_id, .next_batch = 1, .next_frame = 1};
    snprintf(model->record.kind, sizeof model->record.kind, "%s", settings->kind->name);
    engram_rows_init(&model->entries, sizeof(struct model_entry));
    engram_rows_init(&model->frames, sizeof(struct model_frame));
    engram_rows_init(&model->objects, sizeof(struct model_object));
    model->labels = labels_create(NULL);
    if (!(model->labels || error_no_memory(error)) || !model_clear_states(model, error)) {
        model_release(model);
        return NULL;
    }
    return model;
}

bool model_share_frames(struct model *model, const struct model *other, struct error *error)
{
    engram_rows_release(&model->frames);
    engram_rows_release(&model->objects);
    return error_check(error, engram_rows_share(&model->frames, &other->frames)) &&
           error_check(error, engram_rows_share(&model->objects, &other->objects));
}

struct model *model_fork(const struct model *model, struct error *error)
{
    struct model *fork = calloc(1, sizeof *fork);
    if (!fork) {
        error_no_memory(error);
        return NULL;
    }
    atomic_init(&fork->owners, 1);
    fork->record = model->record;
    fork->settings = model->settings;
    fork->kernels = model->kernels;
    fork->labels = labels_retain(model->labels);
    fork->headings = headings_retain(model->headings);
    fork->rows_checksum = model->rows_checksum;
    fork->drawing_count = model->drawing_count;
    fork->bytes = model->bytes;
    for (size_t i = 0; i < KIND_MOST_STATES; i++) {
        fork->states[i] = model->states[i];
        if (fork->states[i].shared) {
            atomic_fetch_add(&fork->states[i].shared->owners, 1);
        }
    }
    if (!error_check(error, engram_rows_share(&fork->entries, &model->entries)) ||
        !model_share_frames(fork, model, error)) {
        model_release(fork);
        return NULL;
    }
    return fork;
}

static bool count_drawing(void *count, struct row_change change, struct error *error)
{
    (void)error;
    const struct model_entry *before = change.before;
    const struct model_entry *after = change.after;
    *(size_t *)count += after && after->is_drawing;
    *(size_t *)count -= before && before->is_drawing;
    return true;
}

void model_count_drawings(const struct model *before, struct model *after)
{
    after->drawing_count = before ? before->drawing_count : 0;
    id_rows_compare(before ? &before->entries : NULL, &after->entries, count_drawing,
                    &after->drawing_count, NULL);
}

struct model *model_retain(struct model *model)
{
    atomic_fetch_add(&model->owners, 1);
    return model;
}

void model_release(struct model *model)
{
    if (!model || atomic_fetch_sub(&model->owners, 1) > 1) {
        return;
    }
    for (size_t i = 0; i < KIND_MOST_STATES; i++) {
        drop_state(model, i);
    }
    engram_rows_release(&model->objects);
    engram_rows_release(&model->frames);
    engram_rows_release(&model->entries);
    labels_release(model->labels);
    headings_release(model->headings);
    free(model);
}

struct span model_data(const struct model *model, size_t index)
{
    return span_of(type_of(model, 0)->data(model_state(model, 0), index),
                   model->settings.kind->encoder->size(&model->settings.shape));
}

bool model_check_stored_data(const struct model *model, struct span data, struct error *error)
{
    const struct kind *kind = model->settings.kind;
    return kind->encoder->is_valid(&model->settings.shape, data) ||
           FAIL(error, ERROR_STORAGE,
                "the database is damaged (a %s is malformed); restore a backup",
                kind->entries->noun);
}

bool model_is_stale(const struct model *model)
{
    bool is_stale = false;
    for (size_t i = 0; i < KIND_MOST_STATES; i++) {
        is_stale |= model->states[i].fit.is_stale || model->states[i].is_stale_on_disk;
    }
    return is_stale;
}

size_t model_measure(const struct model *model)
{
    size_t bytes = sizeof *model + model_count(model) * sizeof(struct model_entry) +
                   model->frames.count * sizeof(struct model_frame) +
                   model->objects.count * sizeof(struct model_object) +
                   labels_bytes(model->labels) + (model->headings ? model->headings->size : 0);
    for (size_t i = 0; i < KIND_MOST_STATES; i++) {
        bytes += model_state(model, i) ? type_of(model, i)->bytes(model_state(model, i)) : 0;
    }
    return bytes;
}

bool model_check_taught(const struct model *model, struct error *error)
{
    const struct entry_type *entries = model->settings.kind->entries;
    return model_count(model) > 0 ||
           FAIL(error, ERROR_EMPTY_MODEL,
                "the model \"%s\" has no %s yet; send it some inputs with POST /v1/models/%s/%s",
                model->record.name, entries->plural, model->record.name, task_name(entries->task));
}

enum engram_status model_note_learning(struct model *model, size_t index, int64_t inputs)
{
    bool is_new = index == model_count(model);
    struct model_entry *entry =
        is_new ? engram_rows_append(&model->entries) : engram_rows_edit(&model->entries, index);
    if (!entry) {
        return ENGRAM_NO_MEMORY;
    }
    if (is_new) {
        entry->id = model->record.next_entry++;
    }
    entry->count += inputs;
    entry->edits++;
    return ENGRAM_OK;
}

bool model_learn_headings(struct model *model, const char *text, struct error *error)
{
    /* Any cluster may learn from an input, but a pattern never changes. */
    int64_t first = model->settings.kind->entries->counts_inputs ? 0 : model->record.next_entry;
    model->headings = headings_create(text, model->settings.shape.length, first, error);
    return model->headings != NULL;
}

void model_tidy_headings(struct model *model)
{
    if (model->headings &&
        id_rows_seek(&model->entries, model->headings->first_entry) == model_count(model)) {
        headings_release(model->headings);
        model->headings = NULL;
    }
}

bool model_tidy_labels(struct model *model, struct error *error)
{
    struct labels *used = labels_create(model->labels);
    bool ok = used != NULL;
    for (size_t i = 0; ok && i < model_count(model); i++) {
        struct model_entry *entry = engram_rows_edit(&model->entries, i);
        ok = entry && labels_carry_over(used, &entry->label);
    }
    labels_release(model->labels);
    model->labels = used;
    return ok || error_no_memory(error);
}
