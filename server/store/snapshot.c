#include "server/store/snapshot.h"

#include "server/base/text.h"
#include "server/store/schema.h"

#include <stdio.h>
#include <stdlib.h>

static bool begin(struct sql *sql, const char *path, struct error *error)
{
    int64_t version = 0;
    if (!sql_open(sql, path, false, error) || !sql_run(sql, "BEGIN", NULL, error) ||
        !schema_version(sql, &version, error)) {
        return false;
    }
    return version == schema_latest() ||
           FAIL(error, ERROR_STORAGE,
                "the database is empty or in an older format; start engramd on it without "
                "--read-only first");
}

struct sql *snapshot_open(const char *path, struct error *error)
{
    struct sql *snapshot = malloc(sizeof *snapshot);
    if (!snapshot) {
        error_no_memory(error);
        return NULL;
    }
    if (!begin(snapshot, path, error)) {
        snapshot_close(snapshot);
        return NULL;
    }
    return snapshot;
}

void snapshot_close(struct sql *snapshot)
{
    if (snapshot) {
        sql_close(snapshot);
        free(snapshot);
    }
}

bool snapshot_clock(struct sql *snapshot, struct clock_record *clock, struct error *error)
{
    struct cursor row =
        sql_query(snapshot, "SELECT revision, written_at, heartbeat, checksum FROM clock", "iiii",
                  NULL, error);
    bool is_found = cursor_next(&row);
    *clock = (struct clock_record){row.column[0].integer, row.column[1].integer,
                                   row.column[2].integer, row.column[3].integer};
    return cursor_close(&row) && (is_found || sql_damaged(error, "its clock is missing"));
}

/* The parameters of a query that takes a model's id and up to two more numbers. */
#define IDS(model, first, second)                                                                  \
    SQL_WITH(value_integer(model), value_integer(first), value_integer(second))

static struct digest digest_in(struct value column)
{
    struct digest digest = {0};
    if (column.type == VALUE_BYTES && column.bytes.size == sizeof digest) {
        memcpy(&digest, column.bytes.data, sizeof digest);
    }
    return digest;
}

#define SELECT_MODELS                                                                              \
    "SELECT id, name, kind, revision, changed_at, next_entry, next_batch, next_frame, last_loss,"  \
    " checksum FROM models"
#define MODEL_TYPES "ittiiiiiii"

struct cursor snapshot_models(struct sql *snapshot, struct error *error)
{
    return sql_query(snapshot, SELECT_MODELS " ORDER BY name", MODEL_TYPES, NULL, error);
}

bool next_model(struct cursor *cursor, struct model_record *model)
{
    const struct value *column = cursor->column;
    if (!cursor_next(cursor)) {
        return false;
    }
    *model = (struct model_record){
        .id = column[0].integer,
        .revision = column[3].integer,
        .changed_at = column[4].integer,
        .next_entry = column[5].integer,
        .next_batch = column[6].integer,
        .next_frame = column[7].integer,
        .last_loss = column[8].integer,
        .checksum = column[9].integer,
    };
    snprintf(model->name, sizeof model->name, "%s", column[1].text);
    snprintf(model->kind, sizeof model->kind, "%s", column[2].text);
    return true;
}

bool snapshot_model_named(struct sql *snapshot, const char *name, struct model_record *model,
                          struct error *error)
{
    struct cursor row = sql_query(snapshot, SELECT_MODELS " WHERE name = ?", MODEL_TYPES,
                                  SQL_WITH(value_text(name)), error);
    *model = (struct model_record){0};
    next_model(&row, model);
    return cursor_close(&row);
}

struct cursor snapshot_settings(struct sql *snapshot, int64_t model, struct error *error)
{
    return sql_query(snapshot, "SELECT name, value FROM settings WHERE model = ?", "t*",
                     IDS(model, 0, 0), error);
}

bool next_setting(struct cursor *cursor, const char **name, struct value *value)
{
    bool is_found = cursor_next(cursor);
    *name = cursor->column[0].text;
    *value = cursor->column[1];
    return is_found;
}

struct cursor snapshot_headings(struct sql *snapshot, int64_t model, struct error *error)
{
    return sql_query(snapshot, "SELECT first_entry, text FROM headings WHERE model = ?", "it",
                     IDS(model, 0, 0), error);
}

bool next_headings(struct cursor *cursor, int64_t *first_entry, const char **text)
{
    bool is_found = cursor_next(cursor);
    *first_entry = cursor->column[0].integer;
    *text = cursor->column[1].text;
    return is_found;
}

/* A row for each teaching of an entry, in order. It stands if it is no object, or one in force. */
#define SELECT_ENTRY_STATUSES(id, entries)                                                         \
    "SELECT " id ", e.count, e.is_drawing, t.batch, t.label, t.frame,"                             \
    " iif(t.frame IS NULL, t.batch IS NOT NULL, t.batch = (SELECT max(batch) FROM annotations"     \
    "  WHERE model = ?1 AND frame = t.frame AND NOT is_background))"                               \
    " FROM " entries " LEFT JOIN teachings AS t ON t.model = ?1 AND t.entry = " id
#define IN_ORDER_TAUGHT(id) " ORDER BY " id ", t.batch, t.place"

struct cursor snapshot_entry_statuses(struct sql *snapshot, int64_t model, enum scope scope,
                                      struct error *error)
{
    static const char *const queries[] = {
        [SCOPE_ALL] = SELECT_ENTRY_STATUSES("e.id", "entries AS e") " WHERE e.model = ?1" //
        IN_ORDER_TAUGHT("e.id"),
        [SCOPE_TOUCHED] = SELECT_ENTRY_STATUSES(
            "x.id", "touched_entries AS x LEFT JOIN entries AS e ON e.model = ?1 AND e.id = x.id")
            IN_ORDER_TAUGHT("x.id"),
    };
    return sql_query(snapshot, queries[scope], "i***n**", IDS(model, 0, 0), error);
}

bool next_entry_status(struct cursor *cursor, struct entry_status *entry)
{
    const struct value *column = cursor->column;
    if (!cursor_next(cursor)) {
        return false;
    }
    *entry = (struct entry_status){
        .id = column[0].integer,
        .count = column[1].integer,
        .is_drawing = column[2].integer != 0,
        .batch = column[3].integer,
    };
    size_t teachings = 0;
    do {
        bool is_object = column[5].type != VALUE_NONE;
        bool stands = column[6].integer != 0;
        entry->is_in_force |= stands;
        entry->is_object |= stands && is_object;
        entry->has_history |= is_object || teachings++ > 0;
        entry->label = column[4].text ? cursor->label : NULL;
        if (entry->label) {
            *(char *)mempcpy(cursor->label, column[4].text,
                             strnlen(column[4].text, LIMIT_LABEL_BYTES)) = '\0';
        }
        cursor->repeats = cursor_next(cursor) && column[0].integer != entry->id;
    } while (cursor->statement && !cursor->repeats);
    return !cursor->has_failed;
}

#define SELECT_FRAME_STATUSES(frames)                                                              \
    "SELECT x.id, (SELECT min(batch) FROM annotations WHERE model = ?1 AND frame = x.id),"         \
    " a.batch, a.is_background, f.width, f.height, p.digest, f.pixels, f.sample"                   \
    " FROM " frames " AS x"                                                                        \
    " LEFT JOIN frames AS f ON f.model = ?1 AND f.id = x.id"                                       \
    " LEFT JOIN annotations AS a ON a.model = ?1 AND a.frame = x.id AND a.batch = ("               \
    "  SELECT batch FROM annotations WHERE model = ?1 AND frame = x.id"                            \
    "  ORDER BY is_background, batch DESC LIMIT 1)"                                                \
    " LEFT JOIN pictures AS p ON p.model = ?1 AND p.frame = x.id AND p.version = a.version"        \
    " ORDER BY x.id"

struct cursor snapshot_frame_statuses(struct sql *snapshot, int64_t model, enum scope scope,
                                      struct error *error)
{
    static const char *const queries[] = {
        [SCOPE_ALL] = SELECT_FRAME_STATUSES("(SELECT id FROM frames WHERE model = ?1)"),
        [SCOPE_TOUCHED] = SELECT_FRAME_STATUSES("touched_frames"),
    };
    return sql_query(snapshot, queries[scope], "i********", IDS(model, 0, 0), error);
}

bool next_frame_status(struct cursor *cursor, struct frame_status *frame)
{
    const struct value *column = cursor->column;
    if (!cursor_next(cursor)) {
        return false;
    }
    *frame = (struct frame_status){
        .id = column[0].integer,
        .is_in_force = column[2].type != VALUE_NONE,
        .batch = column[1].integer,
        .objects_batch = column[2].integer,
        .is_background = column[3].integer != 0,
        .width = column[4].integer,
        .height = column[5].integer,
        .picture = digest_in(column[6]),
        .pixels = digest_in(column[7]),
        .sample = column[8].integer,
    };
    return true;
}

/* The next row of a query whose first two columns are a digest and its data. */
static bool next_checked(struct cursor *cursor)
{
    if (!cursor_next(cursor)) {
        return false;
    }
    cursor->has_failed =
        !schema_check_data(cursor->column[0].bytes, cursor->column[1].bytes, cursor->error);
    return !cursor->has_failed;
}

struct cursor snapshot_entries(struct sql *snapshot, int64_t model, int64_t first,
                               struct error *error)
{
    return sql_query(snapshot,
                     "SELECT digest, data, id, count, is_drawing FROM entries"
                     " WHERE model = ? AND id >= ? ORDER BY id",
                     "dbiii", IDS(model, first, 0), error);
}

bool next_entry(struct cursor *cursor, struct entry_record *entry)
{
    const struct value *column = cursor->column;
    if (!next_checked(cursor)) {
        return false;
    }
    *entry = (struct entry_record){column[2].integer, column[3].integer, column[4].integer != 0,
                                   digest_in(column[0]), column[1].bytes};
    return true;
}

struct cursor snapshot_pictures(struct sql *snapshot, int64_t model, int64_t first, int64_t last,
                                struct error *error)
{
    return sql_query(snapshot,
                     "SELECT digest, data, frame, version FROM pictures"
                     " WHERE model = ? AND frame BETWEEN ? AND ? ORDER BY frame, version",
                     "dbii", IDS(model, first, last), error);
}

bool next_picture(struct cursor *cursor, struct picture_record *picture)
{
    const struct value *column = cursor->column;
    if (!next_checked(cursor)) {
        return false;
    }
    *picture = (struct picture_record){column[2].integer, column[3].integer, digest_in(column[0]),
                                       column[1].bytes};
    return true;
}

struct cursor snapshot_batches(struct sql *snapshot, int64_t model, int64_t first,
                               struct error *error)
{
    return sql_query(snapshot,
                     "SELECT id, taught_at, relabelled FROM batches"
                     " WHERE model = ? AND id >= max(?, 1) ORDER BY id",
                     "iii", IDS(model, first, 0), error);
}

bool next_batch(struct cursor *cursor, struct batch_record *batch)
{
    const struct value *column = cursor->column;
    bool is_found = cursor_next(cursor);
    *batch = (struct batch_record){column[0].integer, column[1].integer, column[2].integer};
    return is_found;
}

#define SELECT_TEACHINGS                                                                           \
    "SELECT batch, place, entry, label, frame, source, x1, y1, x2, y2, is_spared FROM teachings "  \
    "AS t"
#define TEACHING_TYPES "ii*n******i"

struct cursor snapshot_teachings(struct sql *snapshot, int64_t model, int64_t first, int64_t last,
                                 struct error *error)
{
    return sql_query(snapshot,
                     SELECT_TEACHINGS " INDEXED BY teachings_by_entry WHERE model = ?"
                                      " AND entry BETWEEN ? AND ? ORDER BY entry, batch, place",
                     TEACHING_TYPES, IDS(model, first, last), error);
}

struct cursor snapshot_objects(struct sql *snapshot, int64_t model, int64_t frame,
                               int64_t first_batch, struct error *error)
{
    return sql_query(snapshot,
                     SELECT_TEACHINGS " INDEXED BY teachings_by_frame WHERE model = ? AND frame = ?"
                                      " AND batch >= ? ORDER BY batch, place",
                     TEACHING_TYPES, IDS(model, frame, first_batch), error);
}

struct cursor snapshot_teachings_labelled(struct sql *snapshot, int64_t model, const char *label,
                                          struct error *error)
{
    return sql_query(
        snapshot,
        SELECT_TEACHINGS
        " INDEXED BY teachings_by_entry"
        " WHERE model = ?1 AND entry IS NULL AND label = ?2 UNION ALL " SELECT_TEACHINGS
        " INDEXED BY teachings_by_entry"
        " WHERE model = ?1 AND entry IN (SELECT entry FROM teachings WHERE model = ?1 AND label IS "
        "?2)"
        " ORDER BY entry, batch, place",
        TEACHING_TYPES, SQL_WITH(value_integer(model), value_text(label)), error);
}

struct cursor snapshot_pending_objects(struct sql *snapshot, int64_t model, int64_t batch,
                                       struct error *error)
{
    return sql_query(
        snapshot,
        SELECT_TEACHINGS
        " INDEXED BY teachings_by_entry"
        " WHERE model = ?1 AND entry IS NULL AND (label IS NOT NULL OR is_spared) AND batch != ?2"
        " AND frame IN (SELECT frame FROM annotations WHERE model = ?1 AND batch = ?2)"
        " ORDER BY frame, batch, place",
        TEACHING_TYPES, IDS(model, batch, 0), error);
}

bool next_teaching(struct cursor *cursor, struct teaching_record *teaching)
{
    const struct value *column = cursor->column;
    bool is_found = cursor_next(cursor);
    *teaching = (struct teaching_record){
        .batch = column[0].integer,
        .place = column[1].integer,
        .entry = column[2].integer,
        .label = column[3].text,
        .frame = column[4].integer,
        .origin = {column[5],
                   column[6].type == VALUE_REAL,
                   {column[6].real, column[7].real, column[8].real, column[9].real}},
        .is_spared = column[10].integer != 0,
    };
    return is_found;
}

struct cursor snapshot_annotations(struct sql *snapshot, int64_t model, int64_t frame,
                                   struct error *error)
{
    return sql_query(snapshot,
                     "SELECT frame, batch, version, is_background, source FROM annotations"
                     " WHERE model = ? AND frame = ? ORDER BY batch",
                     "iiii*", IDS(model, frame, 0), error);
}

bool next_annotation(struct cursor *cursor, struct annotation_record *annotation)
{
    const struct value *column = cursor->column;
    bool is_found = cursor_next(cursor);
    *annotation = (struct annotation_record){column[0].integer, column[1].integer,
                                             column[2].integer, column[3].integer != 0, column[4]};
    return is_found;
}

static bool collect_ids(struct cursor rows, struct buffer *ids, struct error *error)
{
    while (cursor_next(&rows)) {
        buffer_append(ids, &rows.column[0].integer, sizeof(int64_t));
    }
    return cursor_close(&rows) && (!ids->failed || error_no_memory(error));
}

bool snapshot_ids_by_digest(struct sql *snapshot, int64_t model, const struct digest *digest,
                            struct buffer *ids, struct error *error)
{
    return collect_ids(
        sql_query(snapshot,
                  "SELECT id FROM entries INDEXED BY entries_by_digest"
                  " WHERE model = ? AND digest = ? ORDER BY id",
                  "i", SQL_WITH(value_integer(model), value_bytes(digest_span(digest))), error),
        ids, error);
}

bool snapshot_ids_by_source(struct sql *snapshot, int64_t model, const char *source,
                            struct buffer *ids, struct error *error)
{
    double number = 0;
    struct value as_number = text_to_real(source, &number) ? value_real(number) : value_text(NULL);
    return collect_ids(
        sql_query(snapshot,
                  "SELECT entry FROM teachings AS t INDEXED BY teachings_by_source"
                  " WHERE model = ?1 AND source IN (?2, ?3) AND source IS NOT NULL"
                  " AND entry IS NOT NULL AND NOT EXISTS (SELECT 1 FROM teachings"
                  "  WHERE model = ?1 AND entry = t.entry AND (batch, place) < (t.batch, t.place))"
                  " ORDER BY entry",
                  "i", SQL_WITH(value_integer(model), value_text(source), as_number), error),
        ids, error);
}

bool snapshot_find_frame(struct sql *snapshot, int64_t model, const struct digest *file,
                         const struct digest *pixels, const struct digest *picture,
                         struct annotation_record *found, struct error *error)
{
    struct cursor row =
        sql_query(snapshot,
                  "SELECT frame, version FROM pictures WHERE model = ?1 AND digest = ?2"
                  " UNION ALL SELECT id, coalesce((SELECT max(version) FROM pictures"
                  "  WHERE model = ?1 AND digest = ?4 AND frame = id), -1)"
                  " FROM frames INDEXED BY frames_by_pixels WHERE model = ?1 AND pixels = ?3",
                  "ii",
                  SQL_WITH(value_integer(model), value_bytes(digest_span(file)),
                           value_bytes(digest_span(pixels)), value_bytes(digest_span(picture))),
                  error);
    bool is_found = cursor_next(&row);
    found->frame = is_found ? row.column[0].integer : 0;
    found->version = is_found ? row.column[1].integer : -1;
    return cursor_close(&row);
}

struct cursor snapshot_fits(struct sql *snapshot, int64_t model, struct error *error)
{
    return sql_query(snapshot, "SELECT state, number, is_stale, digest FROM fits WHERE model = ?",
                     "tiid", IDS(model, 0, 0), error);
}

bool next_fit(struct cursor *cursor, struct fit_record *fit)
{
    const struct value *column = cursor->column;
    if (!cursor_next(cursor)) {
        return false;
    }
    *fit = (struct fit_record){column[0].text, column[1].integer, column[2].integer != 0,
                               digest_in(column[3])};
    return true;
}

bool snapshot_derived(struct sql *snapshot, int64_t model, const char *state,
                      struct derived *derived, struct error *error)
{
    struct cursor parts = sql_query(
        snapshot,
        "SELECT version, digest, data FROM derived WHERE model = ? AND state = ? ORDER BY part",
        "ibb", SQL_WITH(value_integer(model), value_text(state)), error);
    const struct value *column = parts.column;
    while (cursor_next(&parts)) {
        if (digest_matches(column[1].bytes, column[2].bytes)) {
            derived->version = column[0].integer;
            derived->digest = digest_chain(&derived->digest, column[1].bytes);
            buffer_append(&derived->data, column[2].bytes.data, column[2].bytes.size);
        }
    }
    return cursor_close(&parts) && (!derived->data.failed || error_no_memory(error));
}

struct cursor snapshot_receipts(struct sql *snapshot, int64_t model, const char *key,
                                struct error *error)
{
    return sql_query(snapshot,
                     key ? "SELECT key, request, reply FROM receipts WHERE model = ? AND key = ?"
                         : "SELECT key, request, reply FROM receipts WHERE model = ?",
                     "tdb", SQL_WITH(value_integer(model), value_text(key)), error);
}

bool next_receipt(struct cursor *cursor, struct receipt_record *receipt)
{
    const struct value *column = cursor->column;
    if (!cursor_next(cursor)) {
        return false;
    }
    *receipt = (struct receipt_record){column[0].text, digest_in(column[1]), column[2].bytes};
    return true;
}
