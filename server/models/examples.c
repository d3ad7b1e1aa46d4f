#include "server/models/examples.h"

#include "server/models/model.h"
#include "server/store/snapshot.h"

#include <stdlib.h>

struct place {
    size_t offset;
    size_t size;
};

bool examples_add(struct examples *examples, struct span data, struct error *error)
{
    static const uint64_t padding = 0;
    struct place place = {examples->spool.size, data.size};
    return spool_append(&examples->spool, data.data, data.size, error) &&
           spool_append(&examples->spool, &padding, -data.size % sizeof padding, error) &&
           (buffer_append(&examples->places, &place, sizeof place) || error_no_memory(error));
}

struct gathering {
    struct examples *examples;
    const struct model *model;
    size_t next; /* the index of the entry that is wanted next */
};

/* The database may have entries that the model has dropped. */
static bool gather(void *context, const struct entry_record *record, struct error *error)
{
    struct gathering *gathering = context;
    const struct settings *settings = &gathering->model->settings;
    if (record->id != model_entry(gathering->model, gathering->next)->id) {
        return true;
    }
    if (!settings->kind->encoding->is_valid(&settings->shape, record->data)) {
        return FAIL(error, ERROR_STORAGE, "the database is damaged (an example is malformed)");
    }
    gathering->next++;
    return examples_add(gathering->examples, record->data, error);
}

bool examples_prepend_stored(struct examples *examples, const struct model *model, size_t count,
                             struct snapshot *snapshot, struct error *error)
{
    if (count == 0) {
        return true;
    }
    examples->first = examples_data_count(examples);
    struct gathering gathering = {examples, model, 0};
    return snapshot_entries(snapshot, model->record.id, 0, model_entry(model, count - 1)->id,
                            gather, &gathering, error) &&
           (gathering.next == count ||
            FAIL(error, ERROR_STORAGE, "an example of the model is no longer in the database"));
}

bool examples_finish(struct examples *examples, const struct model *model, struct error *error)
{
    free(examples->labels);
    examples->count = model_count(model);
    examples->labels = calloc(examples->count + 1, sizeof *examples->labels);
    if (!examples->labels) {
        return error_no_memory(error);
    }
    for (size_t i = 0; i < examples->count; i++) {
        examples->labels[i] = label_number(model_entry(model, i)->label);
    }
    return spool_view(&examples->spool, &examples->view, error);
}

size_t examples_data_count(const struct examples *examples)
{
    return examples->places.size / sizeof(struct place);
}

struct span examples_data(const struct examples *examples, size_t index)
{
    const struct place *places = (const void *)examples->places.data;
    struct place place = places[(examples->first + index) % examples_data_count(examples)];
    return span_of(examples->view.data + place.offset, place.size);
}

void examples_free(struct examples *examples)
{
    free(examples->labels);
    spool_free(&examples->spool);
    buffer_free(&examples->places);
}
