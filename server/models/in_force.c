#include "server/models/in_force.h"

/* The entries that leave or come back, which is done once all are known. */
struct moves {
    struct buffer gone;     /* of size_t: their indices */
    struct buffer returned; /* of struct model_entry: those that belong before the last one */
};

static bool fill_entry(struct model *model, struct model_entry *entry,
                       const struct entry_status *status)
{
    if (!entry) {
        return false;
    }
    entry->id = status->id;
    entry->count = status->count;
    entry->batch = status->batch;
    entry->is_object = status->is_object;
    entry->is_drawing = status->is_drawing;
    entry->has_history = status->has_history;
    return labels_intern(model->labels, status->label, &entry->label);
}

/* Fails only for want of memory. */
static bool take_entry(struct model *model, const struct entry_status *status, struct moves *moves)
{
    struct engram_rows *entries = &model->entries;
    size_t index;
    if (entries->count == 0 || status->id > id_rows_id(entries, entries->count - 1)) {
        return !status->is_in_force || fill_entry(model, engram_rows_append(entries), status);
    }
    if (id_rows_find(entries, status->id, &index)) {
        return status->is_in_force ? fill_entry(model, engram_rows_edit(entries, index), status)
                                   : buffer_append(&moves->gone, &index, sizeof index);
    }
    struct model_entry entry = {0};
    return !status->is_in_force || (fill_entry(model, &entry, status) &&
                                    buffer_append(&moves->returned, &entry, sizeof entry));
}

/* Merges from the back, so that no row moves twice. Fails only for want of memory. */
static bool insert_entries(struct engram_rows *entries, const struct model_entry *added,
                           size_t count)
{
    size_t kept = entries->count;
    for (size_t i = 0; i < count; i++) {
        if (!engram_rows_append(entries)) {
            return false;
        }
    }
    while (count > 0) {
        void *last = engram_rows_edit(entries, kept + count - 1);
        if (!last) {
            return false;
        }
        bool keeps = kept > 0 && id_rows_id(entries, kept - 1) > added[count - 1].id;
        memcpy(last, keeps ? engram_rows_at(entries, --kept) : &added[--count], sizeof *added);
    }
    return true;
}

static bool read_entries(struct model *model, struct sql *snapshot, enum scope scope,
                         struct error *error)
{
    struct cursor rows = snapshot_entry_statuses(snapshot, model->record.id, scope, error);
    struct moves moves = {0};
    bool ok = true;
    for (struct entry_status status; ok && next_entry_status(&rows, &status);) {
        ok = take_entry(model, &status, &moves) || error_no_memory(error);
    }
    ok = cursor_close(&rows) && ok &&
         error_check(error, engram_rows_remove(&model->entries, BUFFER_ITEMS(&moves.gone, size_t),
                                               BUFFER_COUNT(&moves.gone, size_t))) &&
         (insert_entries(&model->entries, BUFFER_ITEMS(&moves.returned, struct model_entry),
                         BUFFER_COUNT(&moves.returned, struct model_entry)) ||
          error_no_memory(error));
    buffer_free(&moves.gone);
    buffer_free(&moves.returned);
    return ok;
}

static bool append_row(struct engram_rows *rows, const void *row, struct error *error)
{
    void *place = engram_rows_append(rows);
    if (place) {
        memcpy(place, row, rows->row_size);
    }
    return place || error_no_memory(error);
}

static bool read_frame(struct model *model, struct sql *snapshot, const struct frame_status *status,
                       struct error *error)
{
    struct model_frame frame = {
        .id = status->id,
        .batch = status->batch,
        .width = (size_t)status->width,
        .height = (size_t)status->height,
        .first_object = model->objects.count,
        .is_background = status->is_background,
        .picture = status->picture,
        .pixels = status->pixels,
        .sample = status->sample,
        .content = digest_chain(&status->picture, span_of(&status->is_background, 1)),
    };
    frame.substance = digest_number(frame.content);
    /* Any later annotation calls the frame background, and so has no objects. */
    struct cursor rows =
        snapshot_objects(snapshot, model->record.id, frame.id, status->objects_batch, error);
    bool ok = true;
    for (struct teaching_record teaching; ok && next_teaching(&rows, &teaching);) {
        struct model_object object = {teaching.entry, teaching.origin.box};
        frame.content = digest_chain(&frame.content, span_of(&object, sizeof object));
        frame.substance += digest_number(digest_of(span_of(&object, sizeof object)));
        frame.object_count++;
        ok = append_row(&model->objects, &object, error);
    }
    return cursor_close(&rows) && ok && append_row(&model->frames, &frame, error);
}

/* A model's frames and objects as they were, while it is given them anew. */
struct former {
    struct engram_rows frames;
    struct engram_rows objects;
    size_t next; /* of the frames */
};

/* Gives the model its former frames up to this id, and drops the one that has it. */
static bool keep_frames_below(struct model *model, struct former *former, int64_t id,
                              struct error *error)
{
    bool ok = true;
    for (; ok && former->next < former->frames.count; former->next++) {
        struct model_frame frame =
            *(const struct model_frame *)engram_rows_at(&former->frames, former->next);
        if (frame.id >= id) {
            former->next += frame.id == id;
            break;
        }
        size_t first = frame.first_object;
        frame.first_object = model->objects.count;
        ok = append_row(&model->frames, &frame, error);
        for (size_t i = 0; ok && i < frame.object_count; i++) {
            ok = append_row(&model->objects, engram_rows_at(&former->objects, first + i), error);
        }
    }
    return ok;
}

static bool read_frames(struct model *model, struct sql *snapshot, enum scope scope,
                        struct error *error)
{
    struct cursor rows = snapshot_frame_statuses(snapshot, model->record.id, scope, error);
    struct frame_status status;
    if (!next_frame_status(&rows, &status)) {
        return cursor_close(&rows);
    }
    struct former former = {model->frames, model->objects, 0};
    engram_rows_init(&model->frames, sizeof(struct model_frame));
    engram_rows_init(&model->objects, sizeof(struct model_object));
    bool ok;
    do {
        ok = keep_frames_below(model, &former, status.id, error) &&
             (!status.is_in_force || read_frame(model, snapshot, &status, error));
    } while (ok && next_frame_status(&rows, &status));
    ok = cursor_close(&rows) && ok && keep_frames_below(model, &former, INT64_MAX, error);
    engram_rows_release(&former.frames);
    engram_rows_release(&former.objects);
    return ok;
}

bool in_force_read(struct model *model, struct sql *snapshot, enum scope scope, struct error *error)
{
    return read_entries(model, snapshot, scope, error) &&
           read_frames(model, snapshot, scope, error);
}

static bool count_entry(void *context, struct row_change rows, struct error *error)
{
    (void)error;
    struct change *change = context;
    const struct model_entry *before = rows.before;
    const struct model_entry *after = rows.after;
    bool is_relabelled =
        before && after && label_number(before->label) != label_number(after->label);
    change->added += !before;
    change->removed += !after;
    change->relabelled += is_relabelled;
    bool was_subject = before && before->label;
    bool is_subject = after && after->label;
    change->subjects += was_subject != is_subject;
    change->new_drawings += is_subject && !was_subject && after->is_drawing;
    return true;
}

static bool count_frame(void *context, struct row_change rows, struct error *error)
{
    (void)error;
    struct change *change = context;
    const struct model_frame *before = rows.before;
    const struct model_frame *after = rows.after;
    bool differs = !before || !after || !digest_equals(&before->content, &after->content);
    change->frames += differs;
    change->reordered_frames += differs && before && after && before->substance == after->substance;
    change->lost_frames += !after;
    return true;
}

struct change in_force_compare(const struct model *before, const struct model *after)
{
    struct change change = {0};
    id_rows_compare(before ? &before->entries : NULL, &after->entries, count_entry, &change, NULL);
    id_rows_compare(before ? &before->frames : NULL, &after->frames, count_frame, &change, NULL);
    return change;
}
