#include "server/store/sql.h"

#include "server/base/digest.h"
#include "server/store/wiping.h"

#include <errno.h>
#include <pthread.h>
#include <sqlite3.h>

enum {
    BUSY_TIMEOUT_MS = 10000,
    CHECKPOINT_TIMEOUT_MS = 20,
};

/*
 * Turns the last failure of `connection` into an error. Returns false. SQLite forgets why a commit
 * failed, and calls a page that it cannot read malformed, so we ask errno, which each call clears.
 */
static bool explain(sqlite3 *connection, struct error *error)
{
    int cause = errno;
    int code = sqlite3_errcode(connection) & 0xff;
    code = code == SQLITE_CORRUPT && cause == EIO ? SQLITE_IOERR : code;
    cause = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? cause : 0;
    const char *message = cause ? strerrordesc_np(cause) : sqlite3_errmsg(connection);
    if (code == SQLITE_NOMEM || cause == ENOMEM) {
        return error_no_memory(error);
    }
    if (code == SQLITE_FULL || cause == ENOSPC || cause == EDQUOT || cause == EFBIG) {
        return FAIL(error, ERROR_DISK_FULL,
                    "the disk is full; nothing was changed; free some space and retry");
    }
    if (code == SQLITE_BUSY) {
        return FAIL(error, ERROR_BUSY, "another program holds the database's lock; try again");
    }
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
        return sql_damaged(error, message);
    }
    if (code == SQLITE_CONSTRAINT) {
        return FAIL(error, ERROR_INTERNAL, "the rows do not agree (%s)", message);
    }
    return FAIL(error, ERROR_STORAGE, "the database failed: %s%s", message,
                cause ? "; check its file and its disk" : "");
}

/* SQLite would take a lock for each allocation, only to count it. */
static void configure(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

bool sql_open(struct sql *sql, const char *path, bool may_write, struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, configure);
    *sql = (struct sql){0};
    errno = 0;
    int flags = (may_write ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY) | SQLITE_OPEN_NOMUTEX;
    const char *vfs = may_write ? wiping_vfs() : NULL;
    if (sqlite3_open_v2(path, &sql->connection, flags, vfs) != SQLITE_OK) {
        return errno == ENOENT ? FAIL(error, ERROR_STORAGE,
                                      "there is no such file; name the database with --db")
                               : explain(sql->connection, error);
    }
    sqlite3_busy_timeout(sql->connection, BUSY_TIMEOUT_MS);
    return true;
}

void sql_close(struct sql *sql)
{
    for (size_t i = 0; i < COUNT_OF(sql->prepared); i++) {
        sqlite3_finalize(sql->prepared[i].statement);
    }
    sqlite3_close(sql->connection);
    *sql = (struct sql){0};
}

static sqlite3_stmt *prepare(struct sql *sql, const char *text, struct error *error)
{
    size_t i = 0;
    while (i < COUNT_OF(sql->prepared) && sql->prepared[i].text && sql->prepared[i].text != text) {
        i++;
    }
    if (i == COUNT_OF(sql->prepared)) {
        error_set(error, ERROR_INTERNAL, "too many statements to keep: %s", text);
        return NULL;
    }
    sqlite3_stmt **statement = &sql->prepared[i].statement;
    sql->prepared[i].text = text;
    errno = 0;
    if (!*statement &&
        sqlite3_prepare_v2(sql->connection, text, -1, statement, NULL) != SQLITE_OK) {
        explain(sql->connection, error);
    }
    return *statement;
}

static int bind_value(sqlite3_stmt *statement, int place, struct value value)
{
    switch (value.type) {
    case VALUE_INTEGER:
        return sqlite3_bind_int64(statement, place, value.integer);
    case VALUE_REAL:
        return sqlite3_bind_double(statement, place, value.real);
    case VALUE_TEXT:
        return sqlite3_bind_text(statement, place, value.text, -1, SQLITE_STATIC);
    case VALUE_BYTES:
        return value.bytes.size == 0 ? sqlite3_bind_zeroblob(statement, place, 0)
                                     : sqlite3_bind_blob64(statement, place, value.bytes.data,
                                                           value.bytes.size, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, place);
    }
}

/* NULL if it fails. */
static sqlite3_stmt *start(struct sql *sql, const char *text, const struct value *with,
                           struct error *error)
{
    sqlite3_stmt *statement = prepare(sql, text, error);
    int count = statement && with ? sqlite3_bind_parameter_count(statement) : 0;
    for (int i = 0; i < count; i++) {
        if (bind_value(statement, i + 1, with[i]) != SQLITE_OK) {
            explain(sql->connection, error);
            return NULL;
        }
    }
    return statement;
}

struct cursor sql_query(struct sql *sql, const char *text, const char *types,
                        const struct value *with, struct error *error)
{
    sqlite3_stmt *statement = start(sql, text, with, error);
    return (struct cursor){
        .statement = statement, .types = types, .error = error, .has_failed = !statement};
}

/* Returns false for want of memory, when SQLite gives text and bytes as NULL. */
static bool read_value(sqlite3_value *stored, struct value *value)
{
    *value = (struct value){.type = VALUE_NONE, .bytes = {0}};
    switch (sqlite3_value_type(stored)) {
    case SQLITE_INTEGER:
        value->type = VALUE_INTEGER;
        value->integer = sqlite3_value_int64(stored);
        return true;
    case SQLITE_FLOAT:
        value->type = VALUE_REAL;
        value->real = sqlite3_value_double(stored);
        return true;
    case SQLITE_TEXT:
        value->type = VALUE_TEXT;
        value->text = (const char *)sqlite3_value_text(stored);
        return value->text != NULL;
    case SQLITE_BLOB:
        value->type = VALUE_BYTES;
        value->bytes.data = sqlite3_value_blob(stored);
        value->bytes.size = (size_t)sqlite3_value_bytes(stored);
        return value->bytes.data || value->bytes.size == 0;
    default:
        return true;
    }
}

static bool has_type(const struct value *value, char letter)
{
    switch (value->type) {
    case VALUE_NONE:
        return letter == 'n';
    case VALUE_INTEGER:
        return letter == 'i';
    case VALUE_TEXT:
        return letter == 't' || letter == 'n';
    case VALUE_BYTES:
        return letter == 'b' || (letter == 'd' && value->bytes.size == sizeof(struct digest));
    default:
        return false;
    }
}

static bool read_columns(struct cursor *cursor)
{
    for (int i = 0; cursor->types[i]; i++) {
        struct value *value = &cursor->column[i];
        /* Only one thread at a time uses a connection, so its values need no protection. */
        if (!read_value(sqlite3_column_value(cursor->statement, i), value)) {
            return error_no_memory(cursor->error);
        }
        if (cursor->types[i] != '*' && !has_type(value, cursor->types[i])) {
            return sql_damaged(cursor->error, "a value has the wrong type");
        }
    }
    return true;
}

bool cursor_next(struct cursor *cursor)
{
    if (!cursor->statement || cursor->has_failed) {
        return false;
    }
    if (cursor->repeats) {
        cursor->repeats = false;
        return true;
    }
    errno = 0;
    int status = sqlite3_step(cursor->statement);
    if (status == SQLITE_ROW && read_columns(cursor)) {
        return true;
    }
    if (status != SQLITE_ROW && status != SQLITE_DONE) {
        explain(sqlite3_db_handle(cursor->statement), cursor->error);
    }
    cursor->has_failed = status != SQLITE_DONE;
    cursor_close(cursor);
    return false;
}

bool cursor_close(struct cursor *cursor)
{
    sqlite3_reset(cursor->statement);
    cursor->statement = NULL;
    return !cursor->has_failed;
}

bool sql_run(struct sql *sql, const char *text, const struct value *with, struct error *error)
{
    sqlite3_stmt *statement = start(sql, text, with, error);
    bool ok =
        statement && (sqlite3_step(statement) == SQLITE_DONE || explain(sql->connection, error));
    sqlite3_reset(statement);
    return ok;
}

bool sql_integer(struct sql *sql, const char *text, int64_t *result, struct error *error)
{
    struct cursor row = sql_query(sql, text, "i", NULL, error);
    *result = cursor_next(&row) ? row.column[0].integer : 0;
    return cursor_close(&row);
}

bool sql_script(struct sql *sql, const char *text, struct error *error)
{
    errno = 0;
    return sqlite3_exec(sql->connection, text, NULL, NULL, NULL) == SQLITE_OK ||
           explain(sql->connection, error);
}

bool sql_checkpoint(struct sql *sql, int mode, int *pages, int *copied, struct error *error)
{
    errno = 0;
    sqlite3_busy_timeout(sql->connection, CHECKPOINT_TIMEOUT_MS);
    int status = sqlite3_wal_checkpoint_v2(sql->connection, "main", mode, pages, copied);
    sqlite3_busy_timeout(sql->connection, BUSY_TIMEOUT_MS);
    return status == SQLITE_OK || explain(sql->connection, error);
}
