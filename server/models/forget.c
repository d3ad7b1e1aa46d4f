#include "server/models/forget.h"

#include "server/media/picture.h"
#include "server/models/frame.h"
#include "server/models/teach.h"
#include "server/store/snapshot.h"

#include <stdlib.h>

enum {
    SPARE_MEMORY_DIVISOR = 8
};

/* It must work on a full disk, so the script takes memory that the models can spare. */
static void begin_forgetting(struct draft *draft)
{
    size_t bytes =
        SPOOL_MEMORY_BYTES + registry_spare_bytes(draft->registry) / SPARE_MEMORY_DIVISOR;
    draft->script.steps.memory_limit = draft->script.pictures.spool.memory_limit = bytes;
    draft->forgets = true;
}

struct forgetting {
    struct draft *draft;
    struct sql *snapshot;
    const char *label;   /* whose entries go; NULL stands for the negative examples */
    bool is_whole_label; /* so the uncut objects that have it go too */
    int64_t batch;       /* that is being taken back instead, or 0 */

    struct buffer entries; /* that go: their ids, ascending */
    bool met_other_label;
};

/* Taking a batch back may uncover what was spared when an object was forgotten. */
static bool must_be_erased(const struct forgetting *forgetting,
                           const struct teaching_record *object)
{
    if (forgetting->batch) {
        return object->is_spared && object->batch != forgetting->batch;
    }
    return object->entry ? ids_include(&forgetting->entries, object->entry)
                         : forgetting->is_whole_label && label_is(object->label, forgetting->label);
}

/* The pixels of a frame that are to be erased. */
struct mask {
    uint8_t *pixels;
    struct engram_image image;
};

static void fill_box(const struct mask *mask, struct box box, bool is_erased)
{
    struct engram_image part = box_crop(box, &mask->image);
    for (size_t row = 0; row < part.height; row++) {
        memset(mask->pixels + (part.pixels - mask->pixels) + row * part.stride, is_erased,
               part.width);
    }
}

static bool any_pixel(struct engram_image part, bool is_erased)
{
    size_t row = 0;
    while (row < part.height && !memchr(part.pixels + row * part.stride, is_erased, part.width)) {
        row++;
    }
    return row < part.height;
}

/* Gives the batch whose objects the frame will have, or 0. */
static bool find_batch_in_force(const struct forgetting *forgetting, int64_t frame, int64_t *batch,
                                struct error *error)
{
    struct cursor rows = snapshot_annotations(forgetting->snapshot,
                                              forgetting->draft->base->record.id, frame, error);
    *batch = 0;
    for (struct annotation_record annotation; next_annotation(&rows, &annotation);) {
        if (!annotation.is_background && annotation.batch != forgetting->batch) {
            *batch = annotation.batch;
        }
    }
    return cursor_close(&rows);
}

static bool draw_mask(const struct forgetting *forgetting, int64_t frame, const struct mask *mask,
                      struct error *error)
{
    int64_t model = forgetting->draft->base->record.id;
    struct teaching_record object;
    struct cursor rows = snapshot_objects(forgetting->snapshot, model, frame, 0, error);
    while (next_teaching(&rows, &object)) {
        if (must_be_erased(forgetting, &object)) {
            fill_box(mask, object.origin.box, true);
        }
    }
    int64_t in_force = 0;
    if (!cursor_close(&rows) || !find_batch_in_force(forgetting, frame, &in_force, error)) {
        return false;
    }
    rows = snapshot_objects(forgetting->snapshot, model, frame, in_force, error);
    while (next_teaching(&rows, &object) && object.batch == in_force) {
        if ((object.entry || object.label) && !must_be_erased(forgetting, &object)) {
            fill_box(mask, object.origin.box, false);
        }
    }
    return cursor_close(&rows);
}

/* The mask spares the objects that stay in force, so any other under it was replaced. */
static bool ignore_objects(const struct forgetting *forgetting, int64_t frame,
                           const struct mask *mask, struct error *error)
{
    struct draft *draft = forgetting->draft;
    struct cursor rows =
        snapshot_objects(forgetting->snapshot, draft->base->record.id, frame, 0, error);
    bool ok = true;
    for (struct teaching_record object; ok && next_teaching(&rows, &object);) {
        struct engram_image part = box_crop(object.origin.box, &mask->image);
        bool is_forgotten = must_be_erased(forgetting, &object);
        object.is_spared = is_forgotten && any_pixel(part, false);
        if (is_forgotten || ((object.entry || object.label) && any_pixel(part, true))) {
            ok = script_set_entry(&draft->script, &object, 0, error);
        }
    }
    return cursor_close(&rows) && ok;
}

static bool paint_pictures(const struct forgetting *forgetting, int64_t frame,
                           const struct mask *mask, struct error *error)
{
    struct draft *draft = forgetting->draft;
    struct cursor rows =
        snapshot_pictures(forgetting->snapshot, draft->base->record.id, frame, frame, error);
    bool ok = true;
    for (struct picture_record picture; ok && next_picture(&rows, &picture);) {
        struct buffer erased = {0};
        ok = frame_erase(picture.data, &mask->image, &erased, error);
        picture.data = buffer_span(&erased);
        picture.digest = digest_of(picture.data);
        ok = ok && script_put_picture(&draft->script, &picture, error);
        buffer_free(&erased);
    }
    return cursor_close(&rows) && ok;
}

static bool erase_from_frame(const struct forgetting *forgetting, size_t index, struct error *error)
{
    const struct model *model = forgetting->draft->base;
    const struct model_frame *frame = model_frame(model, index);
    uint8_t *pixels = calloc(frame->height, frame->width);
    struct mask mask = {pixels, {pixels, frame->width, frame->height, 1, frame->width}};
    bool ok =
        (pixels || error_no_memory(error)) && draw_mask(forgetting, frame->id, &mask, error) &&
        ignore_objects(forgetting, frame->id, &mask, error) &&
        (!any_pixel(mask.image, true) || paint_pictures(forgetting, frame->id, &mask, error)) &&
        (engram_work_proceed(forgetting->draft->work, "erasing", index, model_frame_count(model)) ||
         error_check(error, ENGRAM_CANCELLED));
    free(pixels);
    return ok;
}

/* `is_chosen` has a flag for each of the model's frames. */
static bool erase_from_frames(const struct forgetting *forgetting, const bool *is_chosen,
                              struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < model_frame_count(forgetting->draft->base); i++) {
        ok = !is_chosen[i] || erase_from_frame(forgetting, i, error);
    }
    return ok;
}

/* Notes the entries of these teachings whose latest has the label, and the frames that they lie in.
 */
static void find_forgotten(struct forgetting *forgetting, struct cursor *rows, bool *has_object)
{
    struct buffer *entries = &forgetting->entries;
    int64_t last = -1; /* of `entries`, while its teachings are being read */
    for (struct teaching_record teaching; next_teaching(rows, &teaching);) {
        size_t frame;
        if (id_rows_find(&forgetting->draft->base->frames, teaching.frame, &frame)) {
            has_object[frame] = true;
        }
        if (teaching.frame && !teaching.entry) {
            continue;
        }
        if (teaching.entry == last) {
            buffer_truncate(entries, entries->size - sizeof last);
        }
        bool has_label = label_is(teaching.label, forgetting->label);
        last =
            has_label && buffer_append(entries, &teaching.entry, sizeof last) ? teaching.entry : -1;
        forgetting->met_other_label |= !has_label;
    }
}

static bool forget_teachings(struct forgetting *forgetting, struct cursor rows, struct error *error)
{
    struct draft *draft = forgetting->draft;
    const struct model *model = draft->base;
    struct buffer *entries = &forgetting->entries;
    bool *has_object = calloc(model_frame_count(model) + 1, sizeof *has_object);
    if (has_object) {
        find_forgotten(forgetting, &rows, has_object);
    }
    bool ok = cursor_close(&rows) && ((has_object && !entries->failed) || error_no_memory(error));
    begin_forgetting(draft);
    ok = ok && erase_from_frames(forgetting, has_object, error);
    for (size_t i = 0; ok && i < BUFFER_COUNT(entries, int64_t); i++) {
        ok = script_delete_entry(&draft->script, BUFFER_ITEMS(entries, int64_t)[i], error);
    }
    free(has_object);
    buffer_free(entries);
    return ok;
}

bool forget_entry(struct draft *draft, size_t index, struct error *error)
{
    const struct model *model = draft->base;
    int64_t id = model_entry(model, index)->id;
    struct sql *snapshot = lookup_snapshot(&draft->lookup, error);
    struct forgetting forgetting = {draft, snapshot, .label = model_label(model, index)};
    return snapshot &&
           forget_teachings(&forgetting,
                            snapshot_teachings(snapshot, model->record.id, id, id, error), error);
}

/* Without frames every entry is in force, so memory spares a search of all the teachings. */
static bool forget_label_in_force(struct draft *draft, const char *label, struct error *error)
{
    begin_forgetting(draft);
    bool may_linger = false;
    bool ok = true;
    for (size_t i = 0; ok && i < model_count(draft->base); i++) {
        const struct model_entry *entry = model_entry(draft->base, i);
        if (label_is(label_text(entry->label), label)) {
            ok = script_delete_entry(&draft->script, entry->id, error);
        } else {
            may_linger |= entry->has_history;
        }
    }
    return ok && (!label || !may_linger || script_retire_label(&draft->script, label, error));
}

bool forget_label(struct draft *draft, const char *label, struct error *error)
{
    if (model_frame_count(draft->base) == 0) {
        return forget_label_in_force(draft, label, error);
    }
    int64_t model = draft->base->record.id;
    struct sql *snapshot = lookup_snapshot(&draft->lookup, error);
    struct forgetting forgetting = {draft, snapshot, label, .is_whole_label = label != NULL};
    return snapshot &&
           forget_teachings(&forgetting, snapshot_teachings_labelled(snapshot, model, label, error),
                            error) &&
           (!label || !forgetting.met_other_label ||
            script_retire_label(&draft->script, label, error));
}

bool forget_frame(struct draft *draft, size_t index, struct error *error)
{
    begin_forgetting(draft);
    return script_delete_frame(&draft->script, model_frame(draft->base, index)->id, error);
}

static bool decode_first_picture(struct draft *draft, int64_t frame, struct picture *decoded,
                                 struct error *error)
{
    struct cursor rows =
        snapshot_pictures(draft->lookup.snapshot, draft->base->record.id, frame, frame, error);
    struct picture_record picture = {0};
    next_picture(&rows, &picture);
    picture_free(decoded);
    bool ok = !rows.has_failed && picture_decode(picture.data, decoded, error);
    return cursor_close(&rows) && ok;
}

/* Format 2 kept only the label of a replaced object, so its example is cut from the frame again. */
static bool cut_object(struct draft *draft, const struct teaching_record *object,
                       const struct engram_image *frame, struct error *error)
{
    struct engram_image crop = box_crop(object->origin.box, frame);
    struct buffer data = {0};
    int64_t entry = 0;
    bool ok =
        frame_looks_erased(&crop) ||
        (kind_encode(&draft->next->settings, &(struct raw_input){.image = &crop}, &data, error) &&
         teach_data(draft, buffer_span(&data), &entry, error));
    buffer_free(&data);
    return ok && script_set_entry(&draft->script, object, entry, error);
}

/* Sees to the objects that taking the batch back may bring into force, or uncover. */
static bool prepare_frames(struct forgetting *forgetting, struct error *error)
{
    struct draft *draft = forgetting->draft;
    const struct model *model = draft->base;
    struct cursor rows =
        snapshot_pending_objects(forgetting->snapshot, model->record.id, forgetting->batch, error);
    bool *has_spared = calloc(model_frame_count(model), sizeof *has_spared);
    struct picture picture = {0};
    int64_t decoded = 0;
    bool ok = has_spared || error_no_memory(error);
    for (struct teaching_record object; ok && next_teaching(&rows, &object);) {
        size_t frame;
        if (object.label) {
            ok = (object.frame == decoded ||
                  decode_first_picture(draft, object.frame, &picture, error)) &&
                 cut_object(draft, &object, &picture.image, error);
            decoded = object.frame;
        } else if (id_rows_find(&model->frames, object.frame, &frame)) {
            has_spared[frame] = true;
        }
    }
    picture_free(&picture);
    ok = cursor_close(&rows) && ok && erase_from_frames(forgetting, has_spared, error);
    free(has_spared);
    return ok;
}

bool forget_batch(struct draft *draft, int64_t batch, struct error *error)
{
    begin_forgetting(draft);
    if (model_frame_count(draft->base) > 0) {
        struct forgetting forgetting = {draft, lookup_snapshot(&draft->lookup, error),
                                        .batch = batch};
        if (!forgetting.snapshot || !prepare_frames(&forgetting, error)) {
            return false;
        }
    }
    return script_delete_batch(&draft->script, batch, error);
}
