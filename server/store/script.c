#include "server/store/script.h"

#include "server/store/dump.h"

#include <sqlite3.h>

/* What a step binds after its values. */
enum payload {
    PAYLOAD_NONE,
    PAYLOAD_DATA,
    PAYLOAD_PICTURE,
};

/* In the spool, each value follows as a byte for its type, 8 for its number or size, and any bytes.
 */
struct step {
    const char *text;
    int64_t key; /* of the payload */
    uint32_t payload;
    uint32_t count;
};

void script_init(struct script *script, const char *spool_folder)
{
    struct spool empty = {.folder = spool_folder};
    *script = (struct script){.steps = empty, .data.spool = empty, .pictures.spool = empty};
}

void script_free(struct script *script)
{
    spool_free(&script->steps);
    blobs_free(&script->data);
    blobs_free(&script->pictures);
}

/* Only a source can be too long. It is cut between two characters of UTF-8. */
static struct span kept_text(const char *text)
{
    size_t size = strnlen(text, LIMIT_SOURCE_BYTES);
    while (size > 0 && (text[size] & 0xc0) == 0x80) {
        size--;
    }
    return span_of(text, size);
}

static bool append_value(struct spool *spool, struct value value, struct error *error)
{
    uint8_t head[1 + sizeof(int64_t)] = {(uint8_t)value.type};
    if (value.type != VALUE_TEXT && value.type != VALUE_BYTES) {
        memcpy(head + 1, &value.integer, sizeof(int64_t));
        return spool_append(spool, head, value.type == VALUE_NONE ? 1 : sizeof head, error);
    }
    struct span bytes = value.type == VALUE_TEXT ? kept_text(value.text) : value.bytes;
    memcpy(head + 1, &(int64_t){(int64_t)bytes.size}, sizeof(int64_t));
    return spool_append(spool, head, sizeof head, error) &&
           spool_append(spool, bytes.data, bytes.size, error) && spool_append(spool, "", 1, error);
}

static struct value take_value(const uint8_t **next)
{
    struct value value = {.type = *(*next)++};
    if (value.type != VALUE_NONE) {
        memcpy(&value.integer, *next, sizeof(int64_t));
        *next += sizeof(int64_t);
    }
    if (value.type != VALUE_TEXT && value.type != VALUE_BYTES) {
        return value;
    }
    struct span bytes = span_of(*next, (size_t)value.integer);
    *next += bytes.size + 1;
    return value.type == VALUE_TEXT ? value_text((const char *)bytes.data) : value_bytes(bytes);
}

static bool append_step(struct script *script, struct step step, const struct value *values,
                        struct error *error)
{
    bool ok = spool_append(&script->steps, &step, sizeof step, error);
    for (size_t i = 0; ok && i < step.count; i++) {
        ok = append_value(&script->steps, values[i], error);
    }
    return ok;
}

bool script_add(struct script *script, const char *text, const struct value *values, size_t count,
                struct error *error)
{
    return append_step(script, (struct step){text, 0, PAYLOAD_NONE, (uint32_t)count}, values,
                       error);
}

/* For script_add. */
#define VALUES(...) SQL_WITH(__VA_ARGS__), COUNT_OF(SQL_WITH(__VA_ARGS__))

static struct value id_or_null(int64_t id)
{
    return id ? value_integer(id) : value_text(NULL);
}

bool script_put_batch(struct script *script, int64_t id, int64_t taught_at, struct error *error)
{
    return script_add(script, "INSERT OR IGNORE INTO batches VALUES (?1, ?2, ?3, 0)",
                      VALUES(value_integer(id), value_integer(taught_at)), error);
}

bool script_put_entry(struct script *script, const struct entry_record *entry, struct error *error)
{
    const struct value values[] = {value_integer(entry->id), value_integer(entry->count),
                                   value_bytes(digest_span(&entry->digest)),
                                   value_integer(entry->is_drawing)};
    struct step step = {"INSERT INTO entries VALUES (?1, ?2, ?3, ?4, ?6, ?5)"
                        " ON CONFLICT DO UPDATE SET count = ?3, digest = ?4, data = ?6",
                        entry->id, PAYLOAD_DATA, COUNT_OF(values)};
    return blobs_add(&script->data, step.key, entry->data, (struct span){0}, error) &&
           append_step(script, step, values, error);
}

bool script_put_frame(struct script *script, const struct frame_record *frame, struct error *error)
{
    return script_add(script, "INSERT OR IGNORE INTO frames VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
                      VALUES(value_integer(frame->id), value_integer(frame->width),
                             value_integer(frame->height), value_bytes(digest_span(&frame->pixels)),
                             value_integer(frame->sample)),
                      error);
}

bool script_put_picture(struct script *script, const struct picture_record *picture,
                        struct error *error)
{
    const struct value values[] = {value_integer(picture->frame), value_integer(picture->version),
                                   value_bytes(digest_span(&picture->digest))};
    struct step step = {"INSERT INTO pictures VALUES (?1, ?2, ?3, ?4, ?5)"
                        " ON CONFLICT DO UPDATE SET digest = ?4, data = ?5",
                        script_picture_key(&picture->digest), PAYLOAD_PICTURE, COUNT_OF(values)};
    return blobs_add(&script->pictures, step.key, picture->data, (struct span){0}, error) &&
           append_step(script, step, values, error);
}

bool script_put_annotation(struct script *script, const struct annotation_record *annotation,
                           struct error *error)
{
    const struct value values[] = {value_integer(annotation->frame),
                                   value_integer(annotation->batch),
                                   value_integer(annotation->version),
                                   value_integer(annotation->is_background), annotation->source};
    return script_add(script, "DELETE FROM annotations WHERE (model, frame, batch) = (?1, ?2, ?3)",
                      values, 2, error) &&
           script_add(script, "INSERT INTO annotations VALUES (?1, ?2, ?3, ?4, ?5, ?6)", values,
                      COUNT_OF(values), error);
}

bool script_put_teaching(struct script *script, const struct teaching_record *teaching,
                         struct error *error)
{
    struct box box = teaching->origin.box;
    const struct value values[] = {
        value_integer(teaching->batch),
        value_integer(teaching->place),
        teaching->frame ? id_or_null(teaching->entry) : value_integer(teaching->entry),
        value_text(teaching->label),
        id_or_null(teaching->frame),
        teaching->origin.source,
        value_real(box.x1),
        value_real(box.y1),
        value_real(box.x2),
        value_real(box.y2),
    };
    return script_add(
        script, "INSERT INTO teachings VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, 0)",
        values, COUNT_OF(values) - (teaching->origin.has_box ? 0 : 4), error);
}

bool script_set_entry(struct script *script, const struct teaching_record *object, int64_t entry,
                      struct error *error)
{
    return script_add(script,
                      "UPDATE teachings SET entry = ?4, label = iif(?4, label, NULL),"
                      " source = iif(?4, source, NULL), is_spared = ?5"
                      " WHERE (model, batch, place) = (?1, ?2, ?3)",
                      VALUES(value_integer(object->batch), value_integer(object->place),
                             id_or_null(entry), value_integer(object->is_spared)),
                      error);
}

#define LATEST_LABEL(entry)                                                                        \
    "(SELECT label FROM teachings AS latest WHERE latest.model = ?1 AND latest.entry = " entry     \
    " ORDER BY batch DESC, place DESC LIMIT 1)"

bool script_relabel(struct script *script, int64_t entry, const char *label, struct error *error)
{
    return script_add(script,
                      "UPDATE teachings SET label = ?3 WHERE model = ?1 AND entry = ?2"
                      " AND ?3 IS NOT " LATEST_LABEL("?2"),
                      VALUES(value_integer(entry), value_text(label)), error);
}

bool script_rename(struct script *script, const char *from, const char *to, struct error *error)
{
    return script_add(
        script, "UPDATE teachings SET label = ?3 WHERE model = ?1 AND label = ?2 AND ?2 IS NOT ?3",
        VALUES(value_text(from), value_text(to)), error);
}

bool script_retire_label(struct script *script, const char *label, struct error *error)
{
    return script_add(script,
                      "UPDATE teachings SET label = " LATEST_LABEL(
                          "teachings.entry") " WHERE model = ?1 AND label = ?2",
                      VALUES(value_text(label)), error);
}

bool script_delete_entry(struct script *script, int64_t id, struct error *error)
{
    return script_add(script, "DELETE FROM teachings WHERE model = ?1 AND entry = ?2",
                      VALUES(value_integer(id)), error);
}

bool script_delete_frame(struct script *script, int64_t id, struct error *error)
{
    return script_add(script, "DELETE FROM frames WHERE model = ?1 AND id = ?2",
                      VALUES(value_integer(id)), error);
}

bool script_delete_batch(struct script *script, int64_t id, struct error *error)
{
    return script_add(script, "DELETE FROM batches WHERE model = ?1 AND id = ?2 AND id > 0",
                      VALUES(value_integer(id)), error);
}

bool script_set_reply(struct script *script, const char *key, struct span reply,
                      struct error *error)
{
    return script_add(script, "UPDATE receipts SET reply = ?3 WHERE model = ?1 AND key = ?2",
                      VALUES(value_text(key), value_bytes(reply)), error);
}

#define TOUCH(table, id) " INSERT INTO touched_" table " VALUES (" id ") ON CONFLICT DO NOTHING;"
#define UNLESS_MODEL_IS_GONE " WHEN EXISTS (SELECT 1 FROM models WHERE id = old.model)"

// clang-format off
bool script_equip(struct sql *sql, struct error *error)
{
    return sql_script(sql,
        "CREATE TEMP TABLE touched_entries (id INTEGER PRIMARY KEY);"
        "CREATE TEMP TABLE touched_frames (id INTEGER PRIMARY KEY);"
        "CREATE TEMP TABLE touched_batches (id INTEGER PRIMARY KEY);"
        "CREATE TEMP TRIGGER teaching_deleted AFTER DELETE ON teachings" UNLESS_MODEL_IS_GONE
        " BEGIN" TOUCH("entries", "coalesce(old.entry, 0)") TOUCH("batches", "old.batch") " END;"
        "CREATE TEMP TRIGGER teaching_updated AFTER UPDATE ON teachings"
        " BEGIN" TOUCH("entries", "coalesce(old.entry, new.entry, 0)") " END;"
        "CREATE TEMP TRIGGER object_updated AFTER UPDATE OF entry ON teachings"
        " BEGIN" TOUCH("frames", "old.frame") " END;"
        "CREATE TEMP TRIGGER annotation_deleted AFTER DELETE ON annotations" UNLESS_MODEL_IS_GONE
        " BEGIN" TOUCH("frames", "old.frame") TOUCH("batches", "old.batch") " END;",
        error);
}

/* What follows the steps: ?1 is the model, and ?2 its first new batch. */
static const char *const sequel[] = {
    /* What nothing refers to any more goes. */
    "DELETE FROM entries WHERE model = ?1 AND id IN touched_entries"
    " AND NOT EXISTS (SELECT 1 FROM teachings WHERE model = ?1 AND entry = entries.id)",

    "DELETE FROM frames WHERE model = ?1 AND id IN touched_frames"
    " AND NOT EXISTS (SELECT 1 FROM annotations WHERE model = ?1 AND frame = frames.id)",

    "DELETE FROM pictures WHERE model = ?1 AND frame IN touched_frames AND NOT EXISTS ("
    " SELECT 1 FROM annotations WHERE (model, frame, version) = (?1, pictures.frame, pictures.version))",

    "DELETE FROM batches WHERE model = ?1 AND id IN touched_batches"
    " AND NOT EXISTS (SELECT 1 FROM teachings WHERE model = ?1 AND batch = batches.id)"
    " AND NOT EXISTS (SELECT 1 FROM annotations WHERE model = ?1 AND batch = batches.id)",

    /* All that is new is touched, and so are the objects of a touched frame. */
    "INSERT OR IGNORE INTO touched_frames SELECT frame FROM annotations"
    " WHERE model = ?1 AND batch >= ?2",

    "INSERT OR IGNORE INTO touched_entries SELECT entry FROM teachings NOT INDEXED"
    " WHERE model = ?1 AND batch >= ?2 AND +entry IS NOT NULL",

    "INSERT OR IGNORE INTO touched_entries SELECT entry FROM touched_frames"
    " CROSS JOIN teachings INDEXED BY teachings_by_frame ON model = ?1 AND frame = id"
    " WHERE entry IS NOT NULL",
};
// clang-format on

static bool run_steps(struct script *script, struct sql *sql, const struct run *run,
                      struct error *error)
{
    struct span steps = {0};
    bool ok = spool_view(&script->steps, &steps, error) && blobs_seal(&script->data, error) &&
              blobs_seal(&script->pictures, error);
    for (const uint8_t *next = steps.data; ok && (size_t)(next - steps.data) < steps.size;) {
        struct step step;
        memcpy(&step, next, sizeof step);
        next += sizeof step;
        struct value values[SQL_MOST_COLUMNS] = {value_integer(run->model)};
        for (size_t i = 0; i < step.count; i++) {
            values[1 + i] = take_value(&next);
        }
        if (step.payload != PAYLOAD_NONE) {
            values[1 + step.count] = value_bytes(
                run->is_rehearsal              ? (struct span){0}
                : step.payload == PAYLOAD_DATA ? blobs_find(&script->data, step.key)
                                               : blobs_find_large(&script->pictures, step.key));
        }
        ok = sql_run(sql, step.text, values, error);
    }
    return ok;
}

static bool check_keys(struct sql *sql, struct error *error)
{
    int are_broken = 0;
    int unused = 0;
    sqlite3_db_status(sql->connection, SQLITE_DBSTATUS_DEFERRED_FKS, &are_broken, &unused, 0);
    return !are_broken ||
           FAIL(error, ERROR_INTERNAL, "a row lacks its batch, pattern, frame or picture");
}

bool script_run(struct script *script, struct sql *sql, struct run *run, struct error *error)
{
    bool ok = sql_run(sql, "DELETE FROM touched_entries", NULL, error) &&
              sql_run(sql, "DELETE FROM touched_frames", NULL, error) &&
              sql_run(sql, "DELETE FROM touched_batches", NULL, error) &&
              (!script->is_format_2 || dump_begin_format_2(sql, error)) &&
              run_steps(script, sql, run, error) &&
              (!script->is_format_2 || dump_convert_format_2(sql, error)) &&
              (!script->is_import || dump_check(sql, run->model, error)) && check_keys(sql, error);
    for (size_t i = 0; ok && !script->is_import && i < COUNT_OF(sequel); i++) {
        ok = sql_run(sql, sequel[i],
                     SQL_WITH(value_integer(run->model), value_integer(run->first_batch)), error);
    }
    int64_t has_touched = 0;
    ok = ok && sql_integer(sql,
                           "SELECT EXISTS (SELECT 1 FROM touched_entries)"
                           " OR EXISTS (SELECT 1 FROM touched_frames)",
                           &has_touched, error);
    run->has_touched = has_touched != 0;
    return ok;
}
