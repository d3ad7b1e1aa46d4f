#include "server/store/dump.h"

#include "server/store/schema.h"
#include "server/store/script.h"

// clang-format off
const struct dump_table dump_tables[] = {
    {"batches", 0, {"id", "taught_at", "relabelled"}, "iii",
     "SELECT id, taught_at, nullif(relabelled, 0) FROM batches WHERE model = ?1 AND id > 0 ORDER BY id",
     "INSERT INTO batches VALUES (?1, ?3, ?4, coalesce(?5, 0))"
     " ON CONFLICT DO UPDATE SET taught_at = ?4, relabelled = coalesce(?5, 0)"},

    {"frames", 3, {"id", "width", "height", "pixels", "sample"}, "iiidi",
     "SELECT id, width, height, pixels, sample FROM frames WHERE model = ?1 ORDER BY id",
     "INSERT INTO frames VALUES (?1, nullif(?3, 0), ?4, ?5, ?6, ?7)"},

    {"annotations", 3, {"frame", "batch", "version", "is_background", "source"}, "iiiis",
     "SELECT frame, batch, version, is_background, source FROM annotations WHERE model = ?1"
     " ORDER BY frame, batch",
     "INSERT INTO annotations VALUES (?1, ?3, nullif(?4, 0), ?5, ?6 != 0, ?7)"},

    /* An entry's own line stands for its teaching, if it has only one and is no object.
     * The place of that one is the entry's id, and of these above any id. */
    {"teachings", 3, {"batch", "entry", "label", "frame", "source", "x1", "y1", "x2", "y2", "is_spared"},
     "iilisrrrri",
     "SELECT batch, entry, label, frame, source, x1, y1, x2, y2, nullif(is_spared, 0) FROM teachings"
     " WHERE model = ?1 AND (frame IS NOT NULL OR entry IN ("
     "  SELECT entry FROM teachings WHERE model = ?1 GROUP BY entry HAVING count(*) > 1))"
     " ORDER BY batch, place",
     "INSERT INTO teachings VALUES (?1, ?3, (1 << 54) + ?2, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12 IS 1)"},

    {"frames", 2, {"id", "width", "height", "pixels", "batch", "first_object", "object_count", "digest"},
     "iiidiiid", NULL, "INSERT INTO old_frames VALUES (?1, ?3, ?4, ?5, ?6, ?7, ?9)"},

    {"objects", 2, {"id", "frame", "batch", "entry", "label", "x1", "y1", "x2", "y2"}, "iiiilrrrr",
     NULL, "INSERT INTO old_objects VALUES (?1, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)"},

    {"takeovers", 2, {"id", "batch", "entry", "label"}, "iiil",
     NULL, "INSERT INTO old_takeovers VALUES (?1, ?3, ?4, ?5, ?6)"},

    {"reteachings", 2, {"id", "batch", "frame", "first_object", "object_count"}, "iiiii",
     NULL, "INSERT INTO old_reteachings VALUES (?1, ?3, ?4, ?5, ?6, ?7)"},

    {0},
};

#define OLD_TABLE(name, columns) \
    "CREATE TEMP TABLE old_" name " (model INTEGER, id INTEGER, " columns ", PRIMARY KEY (model, id))" \
    " WITHOUT ROWID;"

bool dump_begin_format_2(struct sql *sql, struct error *error)
{
    return sql_script(sql,
        OLD_TABLE("entries", "label, batch INTEGER, is_object, source, x1, y1, x2, y2")
        OLD_TABLE("frames", "width, height, pixels, batch, object_count")
        OLD_TABLE("pictures", "source")
        OLD_TABLE("objects", "frame INTEGER, batch INTEGER, entry INTEGER, label, x1, y1, x2, y2")
        OLD_TABLE("takeovers", "batch INTEGER, entry INTEGER, label")
        OLD_TABLE("reteachings", "batch INTEGER, frame INTEGER, first_object, object_count"),
        error);
}

/* What keys and types do not rule out. Each gives a row if the model has that fault. */
static const char *const faults[] = {
    "SELECT 'batch ' || id || ' is missing' FROM batches WHERE model = ?1 AND taught_at < 0",

    "SELECT 'pattern ' || id || ' has no teaching' FROM entries WHERE model = ?1"
    " AND NOT EXISTS (SELECT 1 FROM teachings WHERE model = ?1 AND entry = id)",

    "SELECT 'frame ' || id || ' has no annotation' FROM frames WHERE model = ?1"
    " AND NOT EXISTS (SELECT 1 FROM annotations WHERE model = ?1 AND frame = id)",

    "SELECT 'a picture of frame ' || frame || ' has no annotation' FROM pictures AS p WHERE model = ?1"
    " AND NOT EXISTS (SELECT 1 FROM annotations WHERE (model, frame, version) = (?1, p.frame, p.version))",

    "SELECT 'a teaching has neither a pattern nor a frame' FROM teachings"
    " WHERE model = ?1 AND entry IS NULL AND frame IS NULL",

    "SELECT 'frame ' || id || ' has an object outside it, or on a background' FROM frames AS f"
    " CROSS JOIN teachings AS t INDEXED BY teachings_by_frame ON t.model = ?1 AND t.frame = f.id"
    " CROSS JOIN annotations USING (model, frame, batch) WHERE f.model = ?1 AND (NOT is_background"
    "  AND 0 <= x1 AND x1 < x2 AND x2 <= width AND 0 <= y1 AND y1 < y2 AND y2 <= height) IS NOT 1",
};
// clang-format on

struct cursor dump_rows(struct sql *snapshot, int64_t model, const struct dump_table *table,
                        struct error *error)
{
    static const char any[] = "**********";
    return sql_query(snapshot, table->select, &any[strlen(any) - strlen(table->types)],
                     SQL_WITH(value_integer(model)), error);
}

bool dump_put_row(struct script *script, const struct dump_table *table, const struct value *values,
                  struct error *error)
{
    return script_add(script, table->insert, values, 1 + strlen(table->types), error);
}

bool dump_put_old_entry(struct script *script, const struct teaching_record *teaching,
                        bool is_object, struct error *error)
{
    struct box box = teaching->origin.box;
    const struct value values[] = {
        value_integer(teaching->entry),
        value_text(teaching->label),
        value_integer(teaching->batch),
        value_integer(is_object),
        teaching->origin.source,
        value_real(box.x1),
        value_real(box.y1),
        value_real(box.x2),
        value_real(box.y2),
    };
    return script_add(script,
                      "INSERT INTO old_entries VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
                      values, COUNT_OF(values) - (teaching->origin.has_box ? 0 : 4), error);
}

bool dump_put_old_picture(struct script *script, int64_t frame, struct value source,
                          struct error *error)
{
    return script_add(script, "INSERT INTO old_pictures VALUES (?1, ?2, ?3)",
                      SQL_WITH(value_integer(frame), source), 2, error);
}

static bool refuse_if_found(struct sql *sql, const char *query, int64_t model, struct error *error)
{
    struct cursor fault = sql_query(sql, query, "t", SQL_WITH(value_integer(model)), error);
    bool ok = !cursor_next(&fault) || FAIL(error, ERROR_INTERNAL, "%s", fault.column[0].text);
    return cursor_close(&fault) && ok;
}

bool dump_convert_format_2(struct sql *sql, struct error *error)
{
    return refuse_if_found(sql,
                           "SELECT 'the frames do not have the objects that they count'"
                           " WHERE (SELECT count(*) FROM old_objects) !="
                           "  (SELECT total(object_count) FROM old_frames) +"
                           "  (SELECT total(object_count) FROM old_reteachings)",
                           0, error) &&
           sql_script(
               sql,
               "INSERT INTO frames SELECT model, id, width, height, pixels, NULL FROM old_frames",
               error) &&
           sql_script(sql, schema_conversion_of_format_2(), error);
}

bool dump_check(struct sql *sql, int64_t model, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(faults); i++) {
        ok = refuse_if_found(sql, faults[i], model, error);
    }
    return ok;
}
