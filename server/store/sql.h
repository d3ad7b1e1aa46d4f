/* One SQLite connection, for one thread at a time, with its statements prepared once. */
#ifndef SERVER_STORE_SQL_H
#define SERVER_STORE_SQL_H

#include "server/base/error.h"
#include "server/base/limits.h"
#include "server/base/value.h"

#define SQL_LARGE_CACHE "PRAGMA cache_size = 4000;"

enum {
    SQL_MOST_COLUMNS = 14, /* of a result, and parameters of a statement */
    SQL_MOST_STATEMENTS = 96,
};

struct sql {
    struct sqlite3 *connection;
    struct {
        const char *text;
        struct sqlite3_stmt *statement;
    } prepared[SQL_MOST_STATEMENTS];
};

/* The values of a statement's parameters, in order. */
#define SQL_WITH(...) ((const struct value[]){__VA_ARGS__})

/* Call sql_close even if this fails. */
bool sql_open(struct sql *sql, const char *path, bool may_write, struct error *error);
void sql_close(struct sql *sql);

/*
 * A query under way. Every reader goes the same way:
 *
 *     struct cursor rows = sql_query(...);
 *     while (ok && cursor_next(&rows)) { ... }
 *     return cursor_close(&rows) && ok;
 */
struct cursor {
    struct value column[SQL_MOST_COLUMNS]; /* of the current row, and valid until the next */
    char label[LIMIT_LABEL_BYTES + 1];     /* for a reader that gathers several rows into one */
    bool repeats;                          /* set by such a reader, to be given this row again */

    struct sqlite3_stmt *statement; /* NULL after the last row */
    const char *types;
    struct error *error;
    bool has_failed;
};

/*
 * Each runs one statement, which is kept under the address of its `text`: a constant. What the
 * parameters point to must outlive the cursor. `types` has a letter for each column: i an integer,
 * t text, n text or NULL, b bytes, d a digest, * anything.
 */
struct cursor sql_query(struct sql *sql, const char *text, const char *types,
                        const struct value *with, struct error *error);
bool sql_run(struct sql *sql, const char *text, const struct value *with, struct error *error);
bool sql_integer(struct sql *sql, const char *text, int64_t *result, struct error *error);

/* False after the last row, and after a failure. */
bool cursor_next(struct cursor *cursor);

/* Ends the query. Returns false if it failed, which has filled in the error. */
bool cursor_close(struct cursor *cursor);

/* Runs any number of statements, without keeping them. */
bool sql_script(struct sql *sql, const char *text, struct error *error);

/* As sqlite3_wal_checkpoint_v2, but it waits for others only for a moment, and then is busy. */
bool sql_checkpoint(struct sql *sql, int mode, int *pages, int *copied, struct error *error);

/* Reports that the database holds something that we never write. Returns false. */
static inline bool sql_damaged(struct error *error, const char *what)
{
    return FAIL(error, ERROR_STORAGE, "the database is damaged (%s); restore a backup", what);
}

#endif
