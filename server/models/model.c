#include "server/models/model.h"

#include <stdio.h>
#include <stdlib.h>

#define ALPHANUMERIC "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

enum {
    SPARE_LABELS = 64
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

/* Takes over `labels`, which may be NULL for want of memory. */
static struct model *allocate(const struct settings *settings, struct labels *labels)
{
    struct model *model = calloc(1, sizeof *model);
    void *memory = calloc(1, settings->kind->memory_size);
    if (!model || !memory || !labels) {
        free(model);
        free(memory);
        labels_release(labels);
        return NULL;
    }
    atomic_init(&model->owners, 1);
    model->settings = *settings;
    model->labels = labels;
    model->memory = memory;
    engram_rows_init(&model->entries, sizeof(struct model_entry));
    return model;
}

struct model *model_create(const struct settings *settings, const struct engram_kernels *kernels,
                           struct error *error)
{
    const struct kind *kind = settings->kind;
    struct model *model = allocate(settings, labels_create(NULL));
    if (!error_check(error,
                     model ? kind->init(model->memory, settings, kernels) : ENGRAM_NO_MEMORY)) {
        model_release(model);
        return NULL;
    }
    snprintf(model->record.kind, sizeof model->record.kind, "%s", kind->name);
    model->record.next_entry = kind_clusters(kind) ? 0 : 1;
    model->stale = kind->derivation != NULL;
    return model;
}

struct model *model_fork(const struct model *model, struct error *error)
{
    struct model *fork = allocate(&model->settings, labels_retain(model->labels));
    if (!fork || model->settings.kind->share(fork->memory, model->memory) != ENGRAM_OK ||
        engram_rows_share(&fork->entries, &model->entries) != ENGRAM_OK) {
        model_release(fork);
        error_no_memory(error);
        return NULL;
    }
    fork->record = model->record;
    fork->stale = model->stale;
    fork->derivations = model->derivations;
    return fork;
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
    model->settings.kind->release(model->memory);
    free(model->memory);
    engram_rows_release(&model->entries);
    labels_release(model->labels);
    free(model);
}

size_t model_seek(const struct model *model, int64_t id)
{
    size_t low = 0;
    size_t high = model_count(model);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (model_entry(model, middle)->id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

struct span model_data(const struct model *model, size_t index)
{
    const struct kind *kind = model->settings.kind;
    return span_of(kind->data(model->memory, index), kind->encoding->size(&model->settings.shape));
}

size_t model_measure(const struct model *model)
{
    return sizeof *model + model_count(model) * sizeof(struct model_entry) +
           labels_bytes(model->labels) + model->settings.kind->bytes(model->memory);
}

double model_min_score(const struct model *model)
{
    const struct kind *kind = model->settings.kind;
    return kind->min_score ? kind->min_score(model->memory, &model->settings) : 0;
}

bool model_check_taught(const struct model *model, struct error *error)
{
    const struct kind *kind = model->settings.kind;
    return model_count(model) > 0 ||
           FAIL(error, ERROR_EMPTY_MODEL,
                "the model \"%s\" has no %ss yet; send it some inputs with POST /v1/models/%s/%s",
                model->record.name, kind_entry_noun(kind), model->record.name,
                kind_clusters(kind) ? "cluster" : "train");
}

bool model_recall(const struct model *model, struct inquiry *inquiry, struct error *error)
{
    if (!inquiry_prepare(inquiry)) {
        return error_no_memory(error);
    }
    return error_check(error, model->settings.kind->recall(model->memory, inquiry)) &&
           (inquiry_is_whole(inquiry) || error_no_memory(error));
}

bool model_list_entry(struct model *model, const struct entry_record *record, struct error *error)
{
    struct model_entry *entry = engram_rows_append(&model->entries);
    if (!entry || !labels_intern(model->labels, record->label, &entry->label)) {
        return error_no_memory(error);
    }
    entry->id = record->id;
    entry->count = record->count;
    return true;
}

bool model_add_entry(struct model *model, const struct entry_record *record, struct error *error)
{
    const struct kind *kind = model->settings.kind;
    if (!model_list_entry(model, record, error)) {
        return false;
    }
    uint32_t label = label_number(model_entry(model, model_count(model) - 1)->label);
    return !kind->data || error_check(error, kind->add(model->memory, record->data.data, label));
}

bool model_tidy_labels(struct model *model, struct error *error)
{
    if (labels_count(model->labels) <= 2 * model_count(model) + SPARE_LABELS) {
        return true;
    }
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
