#include "server/store/wal.h"

#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* SQLite's file format: this byte of the header says whether the database has a log. */
    JOURNAL_MODE_OFFSET = 18,
    JOURNAL_MODE_ROLLBACK = 1,
};

static const char *wal_path(const struct sql *sql)
{
    return sqlite3_filename_wal(sqlite3_db_filename(sql->connection, "main"));
}

int64_t wal_size(const struct sql *sql)
{
    struct stat file;
    return stat(wal_path(sql), &file) == 0 ? file.st_size : -1;
}

bool wal_check_belongs(const struct sql *sql, int file, struct error *error)
{
    uint8_t mode = 0;
    if (pread(file, &mode, 1, JOURNAL_MODE_OFFSET) == 1 && mode == JOURNAL_MODE_ROLLBACK &&
        wal_size(sql) > 0) {
        return FAIL(error, ERROR_STORAGE,
                    "%s was left by another database of this name, and would damage this one; if "
                    "you have just restored a backup, move that file away",
                    wal_path(sql));
    }
    return true;
}

bool wal_mark(struct sql *sql, struct wal_mark *mark, struct error *error)
{
    mark->size = wal_size(sql);
    return sql_integer(sql, "PRAGMA data_version", &mark->data_version, error);
}

void wal_cut_back(struct sql *sql, const struct wal_mark *mark)
{
    struct wal_mark now;
    struct error ignored;
    if (mark->size >= 0 && wal_mark(sql, &now, &ignored) && now.size > mark->size &&
        now.data_version == mark->data_version) {
        int failed = truncate(wal_path(sql), mark->size);
        (void)failed; /* then the space is only used again, rather than freed */
    }
}

static int note_commit(void *state, sqlite3 *connection, const char *schema, int pages)
{
    (void)connection, (void)schema;
    *(struct wal_state *)state = (struct wal_state){pages, .has_uncopied_commit = true};
    return SQLITE_OK;
}

void wal_watch(struct sql *sql, struct wal_state *state)
{
    sqlite3_wal_hook(sql->connection, note_commit, state);
}

bool wal_checkpoint(struct sql *sql, struct wal_state *state, bool must_empty, struct error *error)
{
    if (!state->has_uncopied_commit) {
        return !must_empty || FAIL(error, ERROR_BUSY, "the log has no new commit");
    }
    int pages = 0;
    int copied = 0;
    int mode = must_empty ? SQLITE_CHECKPOINT_TRUNCATE : SQLITE_CHECKPOINT_PASSIVE;
    bool ok = sql_checkpoint(sql, mode, &pages, &copied, error);
    state->has_uncopied_commit = copied < pages;
    return ok;
}
