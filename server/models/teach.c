#include "server/models/teach.h"

#include "server/models/frame.h"
#include "server/store/snapshot.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LONGEST_NAME = 200 /* of a source, in a message */
};

/* An entry that the request brings into force, or a frame that it teaches. */
struct seen {
    struct digest digest; /* of its data, or its pixels */
    int64_t id;
    const struct label *label;
};

struct seen_frame {
    struct seen seen;
    int64_t version;
    uint64_t objects; /* their fingerprint */
    char name[LONGEST_NAME];
};

static int compare_seen(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct digest));
}

static const void *find_seen(const struct draft *draft, const struct digest *digest)
{
    const void *const *found = tfind(digest, &draft->teaching.seen, compare_seen);
    return found ? *found : NULL;
}

static bool remember(struct draft *draft, const void *seen, size_t size, struct error *error)
{
    void *node = malloc(size);
    if (!node || !tsearch(memcpy(node, seen, size), &draft->teaching.seen, compare_seen)) {
        free(node);
        return error_no_memory(error);
    }
    return true;
}

bool teach_begin_batch(struct draft *draft, struct error *error)
{
    draft->teaching.batch = draft->next->record.next_batch++;
    draft->must_save = true;
    return script_put_batch(&draft->script, draft->teaching.batch, record_time_now(), error);
}

/* Refuses one entry too many at once, before the rest of the request is read. */
static bool count_entry(struct draft *draft, struct span data, struct error *error)
{
    const struct model *model = draft->next;
    const struct kind *kind = model->settings.kind;
    size_t count = model_count(model) + draft->teaching.entries++;
    if (count >= kind->capacity(&model->settings)) {
        return FAIL(error, ERROR_MODEL_FULL, "this %s model holds at most %zu %s; %s", kind->name,
                    kind->capacity(&model->settings), kind->entries->plural, kind->when_full);
    }
    size_t bytes = sizeof(struct model_entry) + (model_keeps_data(model) ? data.size : 0);
    return draft_check_growth(draft, draft->teaching.entries * bytes, error);
}

static bool store_entry(struct draft *draft, struct entry_record entry, struct error *error)
{
    const struct encoder *encoder = draft->next->settings.kind->encoder;
    entry.is_drawing = encoder->is_drawing && encoder->is_drawing(entry.data);
    return script_put_entry(&draft->script, &entry, error);
}

/* Appends the ids of the stored entries that have this data. Format 1 could store it twice. */
static bool find_stored(struct draft *draft, const struct digest *digest, struct buffer *ids,
                        struct error *error)
{
    const struct model *base = draft->base;
    if (model_count(base) + model_frame_count(base) == 0) {
        return true;
    }
    struct sql *snapshot = lookup_snapshot(&draft->lookup, error);
    return snapshot && snapshot_ids_by_digest(snapshot, base->record.id, digest, ids, error);
}

/* Appends the ids of the entries that have this data, after storing it if there is none. */
static bool find_or_store(struct draft *draft, struct entry_record entry, struct buffer *ids,
                          struct error *error)
{
    const struct seen *seen = find_seen(draft, &entry.digest);
    if (!seen && !find_stored(draft, &entry.digest, ids, error)) {
        return false;
    }
    if (ids->size > 0) {
        return true;
    }
    entry.id = seen ? seen->id : draft->next->record.next_entry++;
    return (seen || store_entry(draft, entry, error)) &&
           (buffer_append(ids, &entry.id, sizeof entry.id) || error_no_memory(error));
}

static bool check_same_label(const struct model *model, const struct label *stored,
                             const struct label *label, struct error *error)
{
    return label_number(stored) == label_number(label) ||
           model->settings.kind->tasks.train->last_label_wins ||
           FAIL(error, ERROR_LABEL_CONFLICT,
                "the same bits cannot be both \"%s\" and \"%s\"; keep one label, or use a "
                "larger input size that tells the two apart",
                label_text(stored), label_text(label));
}

static bool intern_label(struct model *model, const char *text, const struct label **label,
                         struct error *error)
{
    const struct kind *kind = model->settings.kind;
    return (text || kind->tasks.train->takes_negatives ||
            FAIL(error, ERROR_WRONG_KIND,
                 "a %s model takes no negative examples; raise its min_score instead",
                 kind->name)) &&
           (labels_intern(model->labels, text, label) || error_no_memory(error));
}

static bool add_teaching(struct draft *draft, struct teaching_record teaching, struct error *error)
{
    teaching.batch = draft->teaching.batch;
    teaching.place = draft->teaching.places++;
    return script_put_teaching(&draft->script, &teaching, error);
}

/* Checks the label against the one that the entry has, and says whether it comes into force. */
static bool meet_entry(struct draft *draft, struct seen entry, struct span data, bool *is_created,
                       struct error *error)
{
    const struct model *model = draft->next;
    const struct seen *seen = find_seen(draft, &entry.digest);
    size_t index;
    *is_created = !seen && !id_rows_find(&model->entries, entry.id, &index);
    if (*is_created) {
        draft->teaching.may_differ = true;
        return count_entry(draft, data, error) && remember(draft, &entry, sizeof entry, error);
    }
    const struct label *stored = seen ? seen->label : model_entry(model, index)->label;
    draft->teaching.may_differ |= stored != entry.label;
    return check_same_label(model, stored, entry.label, error);
}

/*
 * An object whose box has not moved keeps its data. A stored frame that is sent back to be edited
 * is a JPEG, from which the same box would cut a worse twin.
 */
static bool prefer_stored_data(struct draft *draft, const struct example *example,
                               struct span *data, struct error *error)
{
    const struct model *base = draft->base;
    size_t index;
    if (!example->frame || !id_rows_find(&base->frames, example->frame, &index)) {
        return true;
    }
    const struct model_frame *frame = model_frame(base, index);
    for (size_t i = 0; i < frame->object_count; i++) {
        const struct model_object *object = model_object(base, frame, i);
        if (box_equals(object->box, example->origin.box) &&
            id_rows_find(&base->entries, object->entry, &index)) {
            bool ok = lookup_data(&draft->lookup, index, error);
            *data = ok && draft->lookup.is_found ? buffer_span(&draft->lookup.data) : *data;
            return ok;
        }
    }
    return true;
}

bool teach_pattern(struct draft *draft, const struct example *example, struct taught *taught,
                   struct error *error)
{
    struct entry_record entry = {.count = 1, .data = example->data};
    if (!prefer_stored_data(draft, example, &entry.data, error)) {
        return false;
    }
    entry.digest = digest_of(entry.data);
    const struct label *label = NULL;
    struct buffer ids = {0};
    bool ok = intern_label(draft->next, example->label, &label, error) &&
              find_or_store(draft, entry, &ids, error);
    for (size_t i = 0, count = BUFFER_COUNT(&ids, int64_t); ok && i < count; i++) {
        taught->id = BUFFER_ITEMS(&ids, int64_t)[i];
        struct teaching_record teaching = {.entry = taught->id,
                                           .label = example->label,
                                           .frame = i + 1 == count ? example->frame : 0,
                                           .origin = example->origin};
        ok = meet_entry(draft, (struct seen){entry.digest, taught->id, label}, entry.data,
                        &taught->is_created, error) &&
             add_teaching(draft, teaching, error);
    }
    buffer_free(&ids);
    return ok;
}

bool teach_data(struct draft *draft, struct span data, int64_t *id, struct error *error)
{
    struct entry_record entry = {.count = 1, .digest = digest_of(data), .data = data};
    struct buffer ids = {0};
    bool ok = find_or_store(draft, entry, &ids, error);
    *id = ok ? BUFFER_ITEMS(&ids, int64_t)[0] : 0;
    buffer_free(&ids);
    return ok &&
           (find_seen(draft, &entry.digest) ||
            remember(draft, &(struct seen){entry.digest, *id, NULL}, sizeof(struct seen), error));
}

bool teach_exported(struct draft *draft, struct entry_record entry, const char *label,
                    bool is_in_force, struct error *error)
{
    struct model *model = draft->next;
    const struct kind *kind = model->settings.kind;
    if (entry.id < model->record.next_entry) {
        return FAIL(error, ERROR_INVALID_EXPORT, "the id %" PRId64 " is out of order", entry.id);
    }
    if (!kind->encoder->is_valid(&model->settings.shape, entry.data)) {
        return FAIL(error, ERROR_INVALID_EXPORT, "the data does not fit the model's settings");
    }
    model->record.next_entry = entry.id + 1;
    entry.digest = digest_of(entry.data);
    struct seen own = {entry.digest, entry.id, NULL};
    const struct seen *twin = find_seen(draft, &entry.digest);
    bool must_be_unique = kind->tasks.train && !kind->tasks.train->last_label_wins;
    if (must_be_unique && !intern_label(model, label, &own.label, error)) {
        return false;
    }
    if (twin) {
        return check_same_label(model, twin->label, own.label, error) &&
               FAIL(error, ERROR_INVALID_EXPORT, "it repeats pattern %" PRId64, twin->id);
    }
    return (!must_be_unique || remember(draft, &own, sizeof own, error)) &&
           (!is_in_force || count_entry(draft, entry.data, error)) &&
           store_entry(draft, entry, error);
}

/* The same in whatever order they come. */
static uint64_t fingerprint_objects(const struct annotation *annotation)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < annotation->object_count; i++) {
        const struct mark *object = &annotation->objects[i];
        struct span parts[] = {span_of(&object->box, sizeof object->box),
                               span_of_text(object->kind == MARK_OBJECT ? object->label : "")};
        sum += digest_number(digest_of_parts(parts, COUNT_OF(parts)));
    }
    return sum;
}

/* Gives `frame` its id and the version of its picture, and stores whichever is new. */
static bool find_or_store_frame(struct draft *draft, struct span data, struct seen_frame *frame,
                                bool *is_created, struct error *error)
{
    struct model *model = draft->next;
    const struct frame_header *header = (const void *)data.data;
    struct annotation_record found = {.version = -1};
    if (model_frame_count(model) > 0) {
        struct sql *snapshot = lookup_snapshot(&draft->lookup, error);
        if (!snapshot || !snapshot_find_frame(snapshot, model->record.id, &header->file,
                                              &header->pixels, &header->picture, &found, error)) {
            return false;
        }
    }
    *is_created = found.frame == 0;
    if (*is_created && model_frame_count(model) + draft->teaching.frames++ >= LIMIT_FRAMES) {
        return FAIL(error, ERROR_MODEL_FULL, "a model keeps at most %d frames; forget some",
                    LIMIT_FRAMES);
    }
    frame->seen.id = *is_created ? model->record.next_frame++ : found.frame;
    frame->version = found.version < 0 ? draft->teaching.batch : found.version;
    struct frame_record record = {frame->seen.id, header->width, header->height, header->pixels,
                                  header->sample};
    struct picture_record picture = {record.id, frame->version, header->picture,
                                     span_after(data, sizeof *header)};
    return (!*is_created || script_put_frame(&draft->script, &record, error)) &&
           (found.version >= 0 || script_put_picture(&draft->script, &picture, error));
}

bool teach_frame(struct draft *draft, const struct annotation *annotation, struct taught *taught,
                 struct error *error)
{
    const struct frame_header *header = (const void *)annotation->data.data;
    const struct seen_frame *seen = find_seen(draft, &header->pixels);
    struct seen_frame frame = {{.digest = header->pixels},
                               .objects = fingerprint_objects(annotation)};
    snprintf(frame.name, sizeof frame.name, "%s",
             annotation->source.type == VALUE_TEXT ? annotation->source.text : "an earlier input");
    if (seen && seen->objects != frame.objects) {
        return FAIL(error, ERROR_INVALID_ANNOTATION,
                    "it is the same picture as %s, with different objects; send only one of them",
                    seen->name);
    }
    taught->is_created = false;
    if (!seen &&
        !(find_or_store_frame(draft, annotation->data, &frame, &taught->is_created, error) &&
          remember(draft, &frame, sizeof frame, error))) {
        return false;
    }
    seen = seen ? seen : &frame;
    taught->id = seen->seen.id;
    draft->teaching.may_differ = true;
    struct annotation_record record = {taught->id, draft->teaching.batch, seen->version,
                                       annotation->is_background, annotation->source};
    return script_put_annotation(&draft->script, &record, error);
}

bool teach_regions(struct draft *draft, int64_t frame, const struct annotation *annotation,
                   struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < annotation->object_count; i++) {
        const struct mark *object = &annotation->objects[i];
        struct origin origin = {.has_box = true, .box = object->box};
        ok = object->kind == MARK_OBJECT ||
             add_teaching(draft, (struct teaching_record){.frame = frame, .origin = origin}, error);
    }
    return ok;
}

static bool write_cluster(void *context, struct row_change change, struct error *error)
{
    struct draft *draft = context;
    const struct model_entry *before = change.before;
    const struct model_entry *after = change.after;
    if (before && before->edits == after->edits) {
        return true;
    }
    struct span data = model_data(draft->next, change.after_index);
    struct entry_record entry = {after->id, after->count, false, digest_of(data), data};
    struct teaching_record unnamed = {.place = after->id, .entry = after->id};
    bool is_first = !draft->has_learned;
    draft->has_learned = true;
    return (!is_first || script_put_batch(&draft->script, 0, 0, error)) &&
           script_put_entry(&draft->script, &entry, error) &&
           (before || script_put_teaching(&draft->script, &unnamed, error));
}

bool teach_clusters(struct draft *draft, struct error *error)
{
    return id_rows_compare(&draft->base->entries, &draft->next->entries, write_cluster, draft,
                           error);
}

static bool check_new_label(const struct model *model, const char *label, struct error *error)
{
    const struct kind *kind = model->settings.kind;
    return label || !kind->tasks.train || kind->tasks.train->takes_negatives ||
           FAIL(error, ERROR_MISSING_LABEL, "a pattern of a %s model needs a label", kind->name);
}

bool teach_label(struct draft *draft, size_t index, const char *label, struct error *error)
{
    return check_new_label(draft->next, label, error) &&
           script_relabel(&draft->script, model_entry(draft->next, index)->id, label, error);
}

bool teach_label_anew(struct draft *draft, const char *from, const char *to, struct error *error)
{
    return check_new_label(draft->next, to, error) &&
           script_rename(&draft->script, from, to, error);
}
