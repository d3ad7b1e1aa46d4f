#include "server/api/import_rows.h"

#include "server/api/document.h"
#include "server/api/export_format.h"
#include "server/api/json_writer.h"
#include "server/media/base64.h"
#include "server/media/picture.h"
#include "server/models/teach.h"
#include "server/store/dump.h"

#include <inttypes.h>

#define LARGEST_NUMBER (INT64_C(1) << 53)

static bool refuse_member(const char *name, const char *expected, struct error *error)
{
    return FAIL(error, ERROR_INVALID_EXPORT, "\"%s\" must be %s", name, expected);
}

bool import_number(const json_t *object, const char *name, int64_t least, int64_t *number,
                   struct error *error)
{
    const json_t *value = json_object_get(object, name);
    *number = json_integer_value(value);
    return (json_is_integer(value) && *number >= least && *number <= LARGEST_NUMBER) ||
           FAIL(error, ERROR_INVALID_EXPORT,
                "\"%s\" must be a whole number from %" PRId64 " to 2^53", name, least);
}

static bool read_bytes(const json_t *line, const char *name, struct buffer *bytes,
                       struct error *error)
{
    const char *base64 = json_string_value(json_object_get(line, name));
    buffer_truncate(bytes, 0);
    return (base64 || refuse_member(name, "a string", error)) &&
           base64_decode(span_of_text(base64), bytes, error);
}

/* Whatever was taught may stand here, as an earlier release took labels that this one would tidy.
 */
static bool read_label(const json_t *line, const char *name, const char **label,
                       struct error *error)
{
    const json_t *value = json_object_get(line, name);
    *label = json_string_value(value);
    return *label ? label_check(span_of_text(*label), error)
                  : json_is_null(value) || refuse_member(name, "a string or null", error);
}

static bool read_origin(const json_t *line, struct origin *origin, struct error *error)
{
    const json_t *box = json_object_get(line, "box");
    double edges[4] = {0};
    bool is_box = json_array_size(box) == COUNT_OF(edges);
    for (size_t i = 0; is_box && i < COUNT_OF(edges); i++) {
        is_box = json_is_number(json_array_get(box, i));
        edges[i] = json_number_value(json_array_get(box, i));
    }
    *origin = (struct origin){json_scalar(json_object_get(line, "source")),
                              is_box,
                              {edges[0], edges[1], edges[2], edges[3]}};
    return (origin->source.type != VALUE_BYTES ||
            refuse_member("source", "a string or a number", error)) &&
           (!box || is_box || refuse_member("box", "four numbers", error));
}

static bool keeps_frames(const struct import_rows *rows)
{
    const struct train_task *train = rows->draft->next->settings.kind->tasks.train;
    return train && train->keeps_frames;
}

static bool read_entry(struct import_rows *rows, const json_t *line, struct entry_record *entry,
                       struct error *error)
{
    bool ok = import_number(line, "id", 0, &entry->id, error) &&
              read_bytes(line, "data", &rows->bytes, error);
    entry->data = buffer_span(&rows->bytes);
    return ok;
}

struct stated_label {
    int64_t entry;
    const struct label *label;
};

static bool note_label(struct import_rows *rows, const struct teaching_record *teaching,
                       struct error *error)
{
    struct stated_label stated = {.entry = teaching->entry};
    return (labels_intern(rows->draft->next->labels, teaching->label, &stated.label) &&
            buffer_append(&rows->labels, &stated, sizeof stated)) ||
           error_no_memory(error);
}

/* The line stands for the entry's one teaching too, unless other lines give its teachings. */
static bool import_entry(struct import_rows *rows, json_t *line, struct error *error)
{
    struct script *script = &rows->draft->script;
    const char *flag = rows->version < 3 ? "is_object" : "has_teachings";
    bool is_flagged = json_is_true(json_object_get(line, flag));
    bool has_batch = json_object_get(line, "batch") != NULL;
    struct entry_record entry = {0};
    struct teaching_record teaching = {0};
    bool ok = document_check_members(
                  line,
                  has_batch ? NAMES("id", "label", "count", "batch", "source", "box", flag, "data")
                            : NAMES("id", "label", "count", flag, "data"),
                  ERROR_INVALID_EXPORT, error) &&
              read_entry(rows, line, &entry, error) &&
              import_number(line, "count", 1, &entry.count, error) &&
              (!has_batch || import_number(line, "batch", 1, &teaching.batch, error)) &&
              read_label(line, "label", &teaching.label, error) &&
              read_origin(line, &teaching.origin, error) &&
              teach_exported(rows->draft, entry, teaching.label, true, error);
    teaching.entry = teaching.place = entry.id;
    /* Rows go in far quicker while none lacks its batch. Its own line must still give it a time. */
    ok = ok && (teaching.batch == rows->last_batch ||
                script_put_batch(script, teaching.batch, -1, error));
    rows->last_batch = teaching.batch;
    if (ok && script->is_format_2) {
        return dump_put_old_entry(script, &teaching, is_flagged, error);
    }
    return ok && (is_flagged ? note_label(rows, &teaching, error)
                             : script_put_teaching(script, &teaching, error));
}

static bool import_replaced_entry(struct import_rows *rows, json_t *line, struct error *error)
{
    struct entry_record entry = {.count = 1};
    return document_check_members(line, NAMES("table", "id", "data"), ERROR_INVALID_EXPORT,
                                  error) &&
           read_entry(rows, line, &entry, error) &&
           teach_exported(rows->draft, entry, NULL, false, error);
}

static bool check_picture(const struct import_rows *rows, const struct picture_record *picture,
                          struct error *error)
{
    size_t index;
    if (!id_rows_find(&rows->frames, picture->frame, &index)) {
        return FAIL(error, ERROR_INVALID_EXPORT, "the picture follows no frame");
    }
    const struct frame_record *frame = engram_rows_at(&rows->frames, index);
    struct picture decoded = {0};
    bool ok =
        picture_decode(picture->data, &decoded, error) &&
        (((int64_t)decoded.image.width == frame->width &&
          (int64_t)decoded.image.height == frame->height) ||
         FAIL(error, ERROR_INVALID_EXPORT, "the picture does not have the size of its frame"));
    picture_free(&decoded);
    return ok;
}

static bool import_picture(struct import_rows *rows, json_t *line, struct error *error)
{
    struct script *script = &rows->draft->script;
    struct picture_record picture = {0};
    struct origin origin;
    bool ok = script->is_format_2
                  ? document_check_members(line, NAMES("table", "id", "source", "data"),
                                           ERROR_INVALID_EXPORT, error) &&
                        import_number(line, "id", 1, &picture.frame, error) &&
                        read_origin(line, &origin, error) &&
                        dump_put_old_picture(script, picture.frame, origin.source, error)
                  : document_check_members(line, NAMES("table", "frame", "version", "data"),
                                           ERROR_INVALID_EXPORT, error) &&
                        import_number(line, "frame", 1, &picture.frame, error) &&
                        import_number(line, "version", 0, &picture.version, error);
    if (!ok || !read_bytes(line, "data", &rows->bytes, error)) {
        return false;
    }
    picture.data = buffer_span(&rows->bytes);
    picture.digest = digest_of(picture.data);
    /* A later batch names its pictures by its own number. */
    int64_t *next_batch = &rows->draft->next->record.next_batch;
    *next_batch = picture.version < *next_batch ? *next_batch : picture.version + 1;
    return check_picture(rows, &picture, error) && script_put_picture(script, &picture, error);
}

/* `type` is as in struct dump_table. An absent member gives VALUE_NONE, which SQL may refuse. */
static bool read_column(const json_t *line, const char *name, char type, struct value *value,
                        struct digest *digest, struct error *error)
{
    const json_t *member = json_object_get(line, name);
    *value = json_scalar(member);
    if (!member || type == 's') {
        return value->type != VALUE_BYTES || refuse_member(name, "a string or a number", error);
    }
    if (type == 'i') {
        return import_number(line, name, 0, &value->integer, error);
    }
    if (type == 'r') {
        *value = value_real(json_number_value(member));
        return json_is_number(member) || refuse_member(name, "a number", error);
    }
    if (type == 'l') {
        return read_label(line, name, &value->text, error);
    }
    struct buffer bytes = {0};
    bool ok = read_bytes(line, name, &bytes, error) &&
              (bytes.size == sizeof *digest || refuse_member(name, "16 bytes", error));
    *value =
        value_bytes(span_of(ok ? memcpy(digest, bytes.data, bytes.size) : digest, sizeof *digest));
    buffer_free(&bytes);
    return ok;
}

/* The ids of batches and frames ascend, and the model's next ones follow them. */
static bool take_id(const json_t *line, int64_t *next, struct error *error)
{
    int64_t id = 0;
    bool ok = import_number(line, "id", 1, &id, error) &&
              (id >= *next ||
               FAIL(error, ERROR_INVALID_EXPORT, "the id %" PRId64 " is out of order", id));
    *next = id + 1;
    return ok;
}

static bool note_frame(struct import_rows *rows, const json_t *line, struct error *error)
{
    if (rows->frames.count >= LIMIT_FRAMES) {
        return FAIL(error, ERROR_INVALID_EXPORT, "a model keeps at most %d frames", LIMIT_FRAMES);
    }
    struct frame_record *frame = engram_rows_append(&rows->frames);
    return (frame || error_no_memory(error)) &&
           take_id(line, &rows->draft->next->record.next_frame, error) &&
           import_number(line, "id", 1, &frame->id, error) &&
           import_number(line, "width", 1, &frame->width, error) &&
           import_number(line, "height", 1, &frame->height, error);
}

static bool import_table_row(struct import_rows *rows, const struct dump_table *table, json_t *line,
                             struct error *error)
{
    const char *members[SQL_MOST_COLUMNS] = {"table"};
    struct value values[SQL_MOST_COLUMNS] = {value_integer(rows->count)};
    struct digest digests[SQL_MOST_COLUMNS];
    bool ok = true;
    for (size_t i = 0; ok && table->columns[i]; i++) {
        members[1 + i] = table->columns[i];
        ok = read_column(line, table->columns[i], table->types[i], &values[1 + i], &digests[i],
                         error);
    }
    return ok && document_check_members(line, members, ERROR_INVALID_EXPORT, error) &&
           (strcmp(table->name, "batches") != 0 ||
            take_id(line, &rows->draft->next->record.next_batch, error)) &&
           (strcmp(table->name, "frames") != 0 || note_frame(rows, line, error)) &&
           dump_put_row(&rows->draft->script, table, values, error);
}

static bool import_headings(struct model *model, json_t *line, struct error *error)
{
    static const char *const members[] = {"table", "first_entry", "text", NULL};
    const char *text = json_string_value(json_object_get(line, "text"));
    int64_t first_entry = 0;
    if (model->headings) {
        return FAIL(error, ERROR_INVALID_EXPORT, "a model has only one line of headings");
    }
    if (document_check_members(line, members, ERROR_INVALID_EXPORT, error) &&
        import_number(line, "first_entry", 0, &first_entry, error) &&
        (text || refuse_member("text", "a string", error))) {
        model->headings = headings_create(text, model->settings.shape.length, first_entry, error);
    }
    return model->headings != NULL;
}

/* Any kind that trains has batches, and teachings with a label. The rest are for frames. */
static bool may_have(const struct import_rows *rows, const char *table, const json_t *line)
{
    const struct train_task *train = rows->draft->next->settings.kind->tasks.train;
    return keeps_frames(rows) ||
           (train &&
            (strcmp(table, "batches") == 0 ||
             (strcmp(table, "teachings") == 0 &&
              (train->takes_negatives || json_is_string(json_object_get(line, "label"))))));
}

bool import_row(struct import_rows *rows, json_t *line, struct error *error)
{
    const char *name = json_string_value(json_object_get(line, "table"));
    rows->count++;
    if (!name) {
        return import_entry(rows, line, error);
    }
    if (strcmp(name, EXPORT_HEADINGS) == 0) {
        return import_headings(rows->draft->next, line, error);
    }
    if (!may_have(rows, name, line)) {
        return FAIL(error, ERROR_INVALID_EXPORT, "a %s model has no such %.100s",
                    rows->draft->next->record.kind, name);
    }
    if (strcmp(name, EXPORT_PICTURES) == 0) {
        return import_picture(rows, line, error);
    }
    if (strcmp(name, EXPORT_ENTRIES) == 0) {
        return import_replaced_entry(rows, line, error);
    }
    for (const struct dump_table *table = dump_tables; table->name; table++) {
        if (strcmp(table->name, name) == 0 &&
            (!table->version || table->version == rows->version)) {
            return import_table_row(rows, table, line, error);
        }
    }
    return FAIL(error, ERROR_INVALID_EXPORT, "there is no table \"%.100s\"", name);
}

bool import_rows_begin(struct import_rows *rows, struct draft *draft, int64_t version,
                       struct error *error)
{
    *rows = (struct import_rows){.draft = draft, .version = version};
    engram_rows_init(&rows->frames, sizeof(struct frame_record));
    draft->script.is_import = true;
    draft->script.is_format_2 = version == 2 && keeps_frames(rows);
    return script_put_batch(&draft->script, 0, 0, error);
}

bool import_rows_end(struct import_rows *rows, struct error *error)
{
    const struct stated_label *stated = BUFFER_ITEMS(&rows->labels, struct stated_label);
    bool ok = true;
    for (size_t i = 0; ok && i < BUFFER_COUNT(&rows->labels, struct stated_label); i++) {
        ok = script_relabel(&rows->draft->script, stated[i].entry, label_text(stated[i].label),
                            error);
    }
    return ok;
}

void import_rows_free(struct import_rows *rows)
{
    engram_rows_release(&rows->frames);
    buffer_free(&rows->labels);
    buffer_free(&rows->bytes);
}
