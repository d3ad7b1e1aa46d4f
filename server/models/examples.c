#include "server/models/examples.h"

#include "server/models/registry.h"
#include "server/store/script.h"
#include "server/store/snapshot.h"

enum {
    SPARE_MEMORY_DIVISOR = 4
};

static bool refuse_missing(struct error *error)
{
    return FAIL(error, ERROR_BUSY, "an example of the model is no longer in the database");
}

static struct span unsaved_data(const struct examples *examples, size_t index)
{
    int64_t id = model_entry(examples->model, index)->id;
    return examples->script ? blobs_find(&examples->script->data, id) : (struct span){0};
}

/* To be ended with end_reading. */
static struct sql *begin_reading(const struct examples *examples, struct error *error)
{
    return examples->snapshot
               ? examples->snapshot
               : snapshot_open(registry_options(examples->registry)->database, error);
}

static void end_reading(const struct examples *examples, struct sql *snapshot)
{
    snapshot_close(snapshot == examples->snapshot ? NULL : snapshot);
}

/* Moves on to an entry, past any that the model does not have, and copies its data. */
static bool read_stored(const struct model *model, size_t index, struct cursor *rows,
                        struct buffer *data, struct error *error)
{
    int64_t id = model_entry(model, index)->id;
    struct entry_record entry = {.id = -1};
    while (entry.id < id && next_entry(rows, &entry)) {
    }
    if (entry.id != id) {
        return !rows->has_failed && refuse_missing(error);
    }
    buffer_truncate(data, 0);
    return (buffer_append(data, entry.data.data, entry.data.size) || error_no_memory(error)) &&
           model_check_stored_data(model, buffer_span(data), error);
}

bool examples_each(const struct examples *examples, size_t first, example_visitor *visit,
                   void *context, struct error *error)
{
    const struct model *model = examples->model;
    struct sql *snapshot = NULL;
    struct cursor rows = {0};
    struct buffer stored = {0};
    bool ok = true;
    for (size_t i = first; ok && i < model_count(model); i++) {
        struct span data = unsaved_data(examples, i);
        if (!data.data && !snapshot) {
            snapshot = begin_reading(examples, error);
            if (!snapshot) {
                return false;
            }
            rows = snapshot_entries(snapshot, model->record.id, model_entry(model, i)->id, error);
        }
        ok = (data.data || read_stored(model, i, &rows, &stored, error)) &&
             visit(context, i, data.data ? data : buffer_span(&stored), error);
    }
    cursor_close(&rows);
    end_reading(examples, snapshot);
    buffer_free(&stored);
    return ok;
}

static void start_afresh(const struct examples *examples, struct blobs *blobs)
{
    blobs_free(blobs);
    blobs->spool.folder = registry_options(examples->registry)->spool_folder;
    if (examples->spares_disk) {
        blobs->spool.memory_limit = registry_spare_bytes(examples->registry) / SPARE_MEMORY_DIVISOR;
    }
}

static bool keep_data(void *context, size_t index, struct span data, struct error *error)
{
    struct examples *examples = context;
    return unsaved_data(examples, index).data ||
           blobs_add(&examples->data, model_entry(examples->model, index)->id, data,
                     (struct span){0}, error);
}

bool examples_read_data(struct examples *examples, size_t first, struct error *error)
{
    size_t missing = first;
    while (missing < model_count(examples->model) && examples_data(examples, missing).data) {
        missing++;
    }
    if (missing == model_count(examples->model)) {
        return true;
    }
    start_afresh(examples, &examples->data);
    return examples_each(examples, first, keep_data, examples, error) &&
           blobs_seal(&examples->data, error);
}

static bool has_pictures(const struct examples *examples)
{
    size_t count = 0;
    while (count < model_frame_count(examples->model) && examples_picture(examples, count).data) {
        count++;
    }
    return count == model_frame_count(examples->model);
}

bool examples_read_pictures(struct examples *examples, struct error *error)
{
    const struct model *model = examples->model;
    if (has_pictures(examples)) {
        return true;
    }
    struct sql *snapshot = begin_reading(examples, error);
    if (!snapshot) {
        return false;
    }
    start_afresh(examples, &examples->pictures);
    struct cursor rows = snapshot_pictures(snapshot, model->record.id, 0, INT64_MAX, error);
    bool ok = true;
    for (struct picture_record picture; ok && next_picture(&rows, &picture);) {
        size_t index;
        ok = !id_rows_find(&model->frames, picture.frame, &index) ||
             !digest_equals(&model_frame(model, index)->picture, &picture.digest) ||
             blobs_add(&examples->pictures, script_picture_key(&picture.digest), picture.data,
                       (struct span){0}, error);
    }
    ok = cursor_close(&rows) && ok;
    end_reading(examples, snapshot);
    return ok && blobs_seal(&examples->pictures, error) &&
           (has_pictures(examples) || refuse_missing(error));
}

struct span examples_data(const struct examples *examples, size_t index)
{
    const struct model *model = examples->model;
    struct span data =
        model_keeps_data(model) ? model_data(model, index) : unsaved_data(examples, index);
    return data.data ? data : blobs_find(&examples->data, model_entry(model, index)->id);
}

struct span examples_picture(const struct examples *examples, size_t frame)
{
    int64_t key = script_picture_key(&model_frame(examples->model, frame)->picture);
    struct span picture =
        examples->script ? blobs_find_large(&examples->script->pictures, key) : (struct span){0};
    return picture.data ? picture : blobs_find_large(&examples->pictures, key);
}

void examples_free(struct examples *examples)
{
    blobs_free(&examples->data);
    blobs_free(&examples->pictures);
}
