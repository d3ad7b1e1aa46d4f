#include "server/store/schema.h"

#include "server/base/digest.h"
#include "server/base/embedded.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    APPLICATION_ID = 0x456e6772, /* "Engr" */
};

/* The SQL that leads from `version` to the next, or NULL at the latest. */
static const char *migration_from(int64_t version)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        if (span_starts_with(span_of_text(file->path), span_of_text("migrations/")) &&
            version-- == 0) {
            return (const char *)file->content.data;
        }
    }
    return NULL;
}

int64_t schema_latest(void)
{
    int64_t version = 0;
    while (migration_from(version)) {
        version++;
    }
    return version;
}

bool schema_version(struct sql *sql, int64_t *version, struct error *error)
{
    int64_t application = 0;
    int64_t tables = 0;
    if (!sql_integer(sql, "PRAGMA user_version", version, error) ||
        !sql_integer(sql, "PRAGMA application_id", &application, error) ||
        !sql_integer(sql, "SELECT count(*) FROM sqlite_schema", &tables, error)) {
        return false;
    }
    bool is_empty = application == 0 && *version == 0 && tables == 0;
    if (!is_empty && (application != APPLICATION_ID || *version < 1)) {
        return FAIL(error, ERROR_STORAGE,
                    "this is not an Engram database; choose another with --db");
    }
    if (*version > schema_latest()) {
        return FAIL(error, ERROR_STORAGE,
                    "the database has format version %" PRId64 ", from a newer Engram, and this "
                    "one reads up to version %" PRId64 "; upgrade engramd",
                    *version, schema_latest());
    }
    return true;
}

bool schema_check_data(struct span digest, struct span data, struct error *error)
{
    return digest_matches(digest, data) ||
           sql_damaged(error, "a pattern, cluster or frame does not match its checksum");
}

static bool check_structure(struct sql *sql, struct error *error)
{
    struct cursor finding = sql_query(sql, "PRAGMA integrity_check(1)", "t", NULL, error);
    bool ok = !cursor_next(&finding) || strcmp(finding.column[0].text, "ok") == 0 ||
              sql_damaged(error, finding.column[0].text);
    return cursor_close(&finding) && ok;
}

static bool check_digests(struct sql *sql, const char *query, struct error *error)
{
    struct cursor rows = sql_query(sql, query, "bb", NULL, error);
    bool ok = true;
    while (ok && cursor_next(&rows)) {
        ok = schema_check_data(rows.column[0].bytes, rows.column[1].bytes, error);
    }
    return cursor_close(&rows) && ok;
}

bool schema_check_intact(struct sql *sql, struct error *error)
{
    int64_t version = 0;
    /* The check looks rows up all over each index, which the default cache seldom holds. */
    return sql_script(sql, SQL_LARGE_CACHE, error) && check_structure(sql, error) &&
           check_digests(sql, "SELECT digest, data FROM entries", error) &&
           sql_integer(sql, "PRAGMA user_version", &version, error) &&
           (version == 1 ||
            check_digests(sql,
                          version == 2
                              ? "SELECT digest, data FROM frames JOIN pictures USING (model, id)"
                              : "SELECT digest, data FROM pictures",
                          error));
}

const char *schema_conversion_of_format_2(void)
{
    return strstr(migration_from(2), "-- From format 2 to teachings.");
}

bool schema_migrate(struct sql *sql, int64_t version, struct error *error)
{
    if (!migration_from(version)) {
        return true;
    }
    bool ok = sql_script(sql, "BEGIN IMMEDIATE", error);
    for (; ok && migration_from(version); version++) {
        ok = sql_script(sql, migration_from(version), error);
    }
    char stamp[128];
    snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %" PRId64,
             APPLICATION_ID, version);
    return ok && sql_script(sql, stamp, error) && sql_script(sql, "COMMIT", error);
}
