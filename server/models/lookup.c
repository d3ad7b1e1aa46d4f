#include "server/models/lookup.h"

#include "server/store/snapshot.h"

struct sql *lookup_snapshot(struct lookup *lookup, struct error *error)
{
    if (!lookup->snapshot) {
        lookup->snapshot = snapshot_open(lookup->database, error);
    }
    return lookup->snapshot;
}

static void clear(struct lookup *lookup)
{
    lookup->is_found = false;
    lookup->origin = (struct origin){0};
    lookup->batch = (struct batch_record){0};
    buffer_truncate(&lookup->data, 0);
    buffer_truncate(&lookup->source, 0);
}

static bool begin(struct lookup *lookup, struct error *error)
{
    clear(lookup);
    return lookup_snapshot(lookup, error) != NULL;
}

bool lookup_check_whole(struct lookup *lookup, bool *is_whole, struct error *error)
{
    const struct model_record *record = &lookup->model->record;
    struct model_record stored = {0};
    bool ok = begin(lookup, error) &&
              snapshot_model_named(lookup->snapshot, record->name, &stored, error);
    *is_whole = stored.id == record->id && stored.last_loss <= record->revision;
    return ok;
}

static bool keep_data(struct lookup *lookup, struct span data, struct error *error)
{
    lookup->is_found = true;
    return buffer_append(&lookup->data, data.data, data.size) || error_no_memory(error);
}

static bool keep_origin(struct lookup *lookup, struct origin origin, int64_t batch,
                        struct error *error)
{
    if (origin.source.type == VALUE_TEXT) {
        if (!buffer_append(&lookup->source, origin.source.text, strlen(origin.source.text) + 1)) {
            return error_no_memory(error);
        }
        origin.source.text = (const char *)lookup->source.data;
    }
    lookup->is_found = true;
    lookup->origin = origin;
    struct cursor rows = snapshot_batches(lookup->snapshot, lookup->model->record.id, batch, error);
    if (batch > 0) {
        next_batch(&rows, &lookup->batch);
    }
    return cursor_close(&rows);
}

bool lookup_data(struct lookup *lookup, size_t entry, struct error *error)
{
    const struct model *model = lookup->model;
    if (model_keeps_data(model)) {
        clear(lookup);
        return keep_data(lookup, model_data(model, entry), error);
    }
    if (!begin(lookup, error)) {
        return false;
    }
    int64_t id = model_entry(model, entry)->id;
    struct cursor rows = snapshot_entries(lookup->snapshot, model->record.id, id, error);
    struct entry_record record;
    bool ok = !next_entry(&rows, &record) || record.id != id ||
              (keep_data(lookup, record.data, error) &&
               model_check_stored_data(model, buffer_span(&lookup->data), error));
    return cursor_close(&rows) && ok;
}

bool lookup_origin(struct lookup *lookup, size_t entry, struct error *error)
{
    if (!begin(lookup, error)) {
        return false;
    }
    int64_t id = model_entry(lookup->model, entry)->id;
    struct cursor rows =
        snapshot_teachings(lookup->snapshot, lookup->model->record.id, id, id, error);
    struct teaching_record first;
    bool ok =
        !next_teaching(&rows, &first) || keep_origin(lookup, first.origin, first.batch, error);
    return cursor_close(&rows) && ok;
}

bool lookup_picture(struct lookup *lookup, size_t frame, struct error *error)
{
    if (!begin(lookup, error)) {
        return false;
    }
    const struct model_frame *wanted = model_frame(lookup->model, frame);
    struct cursor rows = snapshot_pictures(lookup->snapshot, lookup->model->record.id, wanted->id,
                                           wanted->id, error);
    bool ok = true;
    for (struct picture_record picture; !lookup->is_found && next_picture(&rows, &picture);) {
        ok = !digest_equals(&picture.digest, &wanted->picture) ||
             keep_data(lookup, picture.data, error);
    }
    return cursor_close(&rows) && ok;
}

bool lookup_frame_origin(struct lookup *lookup, size_t frame, struct error *error)
{
    if (!begin(lookup, error)) {
        return false;
    }
    struct cursor rows = snapshot_annotations(lookup->snapshot, lookup->model->record.id,
                                              model_frame(lookup->model, frame)->id, error);
    struct annotation_record first;
    bool ok = !next_annotation(&rows, &first) ||
              keep_origin(lookup, (struct origin){.source = first.source}, first.batch, error);
    return cursor_close(&rows) && ok;
}

bool lookup_receipt(struct lookup *lookup, const char *key, struct digest *request,
                    struct error *error)
{
    if (!begin(lookup, error)) {
        return false;
    }
    struct cursor rows = snapshot_receipts(lookup->snapshot, lookup->model->record.id, key, error);
    struct receipt_record receipt = {0};
    bool ok = !next_receipt(&rows, &receipt) || keep_data(lookup, receipt.reply, error);
    *request = receipt.request;
    return cursor_close(&rows) && ok;
}

void lookup_free(struct lookup *lookup)
{
    snapshot_close(lookup->snapshot);
    lookup->snapshot = NULL;
    buffer_free(&lookup->data);
    buffer_free(&lookup->source);
}
