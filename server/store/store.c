#include "server/store/store.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/store/schema.h"
#include "server/store/script.h"
#include "server/store/wal.h"
#include "server/store/wiping.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define QUIET_SECONDS 1.0     /* tidying waits for a pause this long */
#define PATIENCE_SECONDS 30.0 /* but for no longer than this */

enum {
    LONG_LOG_PAGES = 1000,     /* past this, the log is copied into the file in the background */
    OVERLONG_LOG_PAGES = 8000, /* and past this, before the next change */
    AUTO_VACUUM_INCREMENTAL = 2,
    PAGE_BYTES = 4096,
    LOG_OVERHEAD_DIVISOR = 32, /* the log adds a header to each page, and has an index */
    SPARE_BYTES = 256 * 1024,  /* for what a deletion adds */
};

struct store {
    /* Holds the flock that keeps other daemons out. Closing any descriptor of the file would drop
     * SQLite's own locks, so this one is closed last. */
    int file;
    unsigned heartbeat;

    pthread_mutex_t lock; /* guards the rest, and is held for a whole transaction */
    struct sql sql;
    struct wal_state wal;
    struct wal_mark mark; /* these two are from the start of the transaction */
    int64_t pages;

    bool can_shrink;
    bool has_unwiped_pages; /* free pages are not being zeroed, and may hold a deleted model */
    double untidy_since;    /* these two are by clock_now, and infinite while all is tidy */
    double tidy_at;
    bool tidying_has_failed; /* at the last try */
    struct error tidying_failure;
};

/* Transactions, for a caller that has the lock. */

static void roll_back(struct store *store)
{
    struct error ignored; /* the next transaction tries again */
    if (!sqlite3_get_autocommit(store->sql.connection)) {
        sql_run(&store->sql, "ROLLBACK", NULL, &ignored);
    }
}

/* SQLite would go on writing to a file that has lost its name, where no restart finds it. */
static bool check_in_place(struct store *store, struct error *error)
{
    int has_moved = 0;
    sqlite3_file_control(store->sql.connection, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    return !has_moved || FAIL(error, ERROR_STORAGE,
                              "the database file was moved, deleted or replaced, so nothing can be "
                              "saved; put it back, or restart engramd");
}

static bool begin(struct store *store, struct error *error)
{
    roll_back(store);
    bool ok = check_in_place(store, error) &&
              sql_run(&store->sql, "BEGIN IMMEDIATE", NULL, error) &&
              wal_mark(&store->sql, &store->mark, error);
    if (!ok) {
        roll_back(store);
    }
    return ok;
}

/* The time always moves on, as SQLite writes nothing for a row that stays the same. */
static bool stamp_and_commit(struct store *store, int64_t revision, struct error *error)
{
    return sql_run(&store->sql,
                   "UPDATE clock SET revision = max(revision, ?1), heartbeat = ?3,"
                   " written_at = ?2 + (written_at = ?2)",
                   SQL_WITH(value_integer(revision), value_integer(record_time_now()),
                            value_integer(store->heartbeat)),
                   error) &&
           sql_run(&store->sql, "COMMIT", NULL, error);
}

/*
 * What an abandoned transaction wrote stays in the log. There it may fill the disk or, if only its
 * fsync failed, lie whole for recovery from a crash to find. So we cut it off and commit over the
 * rest.
 */
static void clear_away(struct store *store, int64_t revision)
{
    struct wal_mark before = store->mark;
    struct error ignored; /* the first failure is the one to report */
    if (begin(store, &ignored)) {
        wal_cut_back(&store->sql, &before);
        stamp_and_commit(store, revision, &ignored);
    }
    roll_back(store);
}

static bool commit(struct store *store, int64_t revision, struct error *error)
{
    bool ok = stamp_and_commit(store, revision, error);
    if (!ok) {
        clear_away(store, revision);
    }
    return ok;
}

/* Tidying, for a caller that has the lock. */

static void shorten_log(struct store *store, int past_pages)
{
    struct error ignored; /* emptying the log reports a fault that lasts */
    if (store->wal.pages > past_pages) {
        wal_checkpoint(&store->sql, &store->wal, false, &ignored);
    }
}

/* In steps, so that it needs little free disk. A step stays in the cache, as most of the pages that
 * it touches are cut off before they need be written. */
static bool drop_free_pages(struct store *store, struct error *error)
{
    while (store->can_shrink) {
        int64_t free_pages;
        if (!sql_integer(&store->sql, "PRAGMA freelist_count", &free_pages, error)) {
            return false;
        }
        if (free_pages == 0) {
            break;
        }
        shorten_log(store, LONG_LOG_PAGES);
        if (!begin(store, error)) {
            return false;
        }
        if (!sql_script(&store->sql, "PRAGMA incremental_vacuum(2048)", error)) {
            clear_away(store, 0);
            return false;
        }
        if (!commit(store, 0, error)) {
            return false;
        }
    }
    return true;
}

/* A free page that is used again keeps its old bytes wherever the new ones do not reach. */
static bool resume_wiping(struct store *store, struct error *error)
{
    if (store->has_unwiped_pages) {
        struct error ignored; /* on a full disk, this transaction may be the deletion that helps */
        drop_free_pages(store, &ignored);
        store->has_unwiped_pages = !sql_script(&store->sql, "PRAGMA secure_delete = ON", error);
    }
    return !store->has_unwiped_pages;
}

static bool empty_log(struct store *store, struct error *error)
{
    return wal_size(&store->sql) == 0 ||
           ((store->wal.has_uncopied_commit || (begin(store, error) && commit(store, 0, error))) &&
            wal_checkpoint(&store->sql, &store->wal, true, error));
}

/* The log is emptied even if shrinking failed, as that may free the disk for the next try. */
static void tidy(struct store *store)
{
    struct error *failure = &store->tidying_failure;
    struct error second;
    bool has_shrunk = drop_free_pages(store, failure);
    bool is_tidy = empty_log(store, has_shrunk ? failure : &second) && has_shrunk;
    store->tidying_has_failed = !is_tidy && failure->code != ERROR_BUSY;
    store->tidy_at = is_tidy ? INFINITY : clock_now() + QUIET_SECONDS;
    store->untidy_since = INFINITY;
    sqlite3_db_release_memory(store->sql.connection);
}

/* A transaction that is no change, such as a heartbeat, does not put the tidying off. */
static void plan_tidying_and_unlock(struct store *store, bool was_change)
{
    double now = clock_now();
    store->untidy_since = fmin(store->untidy_since, now);
    store->tidy_at = fmin(now + QUIET_SECONDS,
                          was_change ? store->untidy_since + PATIENCE_SECONDS : store->tidy_at);
    pthread_mutex_unlock(&store->lock);
}

/*
 * A deletion may write every page of the database to the log, and every frame's picture, repainted,
 * to a temporary file. So that one always works, that much of the disk is kept free, and the log is
 * kept empty when that is nearly all.
 */

/* What would be left of the disk if the file had `bytes`, and that reserve lay beside it. */
static int64_t room_beyond_reserve(struct store *store, int64_t bytes)
{
    struct statvfs disk;
    struct stat file;
    if (fstatvfs(store->file, &disk) != 0 || disk.f_blocks == 0 || fstat(store->file, &file) != 0) {
        return INT32_MAX; /* it has no known size */
    }
    int64_t log = bytes + bytes / LOG_OVERHEAD_DIVISOR + SPARE_BYTES;
    int64_t room = (int64_t)(disk.f_bavail * disk.f_frsize) - (bytes - file.st_size) - log;
    int64_t pictures = 0; /* at most `bytes`, which spares a roomy disk the sum */
    bool is_summed = room < bytes &&
                     sql_integer(&store->sql, "SELECT coalesce(sum(length(data)), 0) FROM pictures",
                                 &pictures, &(struct error){0});
    return room - (is_summed ? pictures : bytes);
}

static void make_room(struct store *store)
{
    struct error ignored; /* the transaction may fit all the same */
    int64_t pages = 0;
    if (sql_integer(&store->sql, "PRAGMA page_count", &pages, &ignored) &&
        room_beyond_reserve(store, pages * PAGE_BYTES) < 0) {
        empty_log(store, &ignored);
    }
}

bool store_check_reserve(struct store *store, struct error *error)
{
    int64_t pages = 0;
    if (!sql_integer(&store->sql, "PRAGMA page_count", &pages, error)) {
        return false;
    }
    int64_t own_log = wal_size(&store->sql) - store->mark.size; /* which it will give back */
    return pages <= store->pages || room_beyond_reserve(store, pages * PAGE_BYTES) + own_log >= 0 ||
           FAIL(
               error, ERROR_DISK_FULL,
               "the disk is full, but for the room that is kept for deleting, which is the size of "
               "the database and its frames; nothing was changed; delete something or free some "
               "space, and retry");
}

struct sql *store_begin(struct store *store, struct error *error)
{
    pthread_mutex_lock(&store->lock);
    shorten_log(store, OVERLONG_LOG_PAGES);
    if (store->has_unwiped_pages) {
        make_room(store);
    }
    bool ok = resume_wiping(store, error);
    make_room(store);
    if (ok && begin(store, error) &&
        sql_integer(&store->sql, "PRAGMA page_count", &store->pages, error)) {
        return &store->sql;
    }
    roll_back(store);
    plan_tidying_and_unlock(store, false);
    return NULL;
}

bool store_commit(struct store *store, int64_t revision, struct error *error)
{
    bool ok = commit(store, revision, error);
    plan_tidying_and_unlock(store, true);
    return ok;
}

void store_roll_back(struct store *store)
{
    roll_back(store);
    if (wal_size(&store->sql) > store->mark.size) {
        clear_away(store, 0);
    }
    plan_tidying_and_unlock(store, false);
}

/* Zeroing all its pages would need as much free disk as the model takes. They are dropped later. */
bool store_delete_model(struct store *store, int64_t model, struct error *error)
{
    store->has_unwiped_pages = true;
    return sql_script(&store->sql, "PRAGMA secure_delete = FAST", error) &&
           sql_run(&store->sql, "DELETE FROM models WHERE id = ?", SQL_WITH(value_integer(model)),
                   error);
}

bool store_beat(struct store *store, struct error *error)
{
    if (!store_begin(store, error)) {
        return false;
    }
    bool ok = commit(store, 0, error);
    plan_tidying_and_unlock(store, false);
    return ok;
}

bool store_tidy(struct store *store, struct error *error)
{
    pthread_mutex_lock(&store->lock);
    if (store->tidy_at <= clock_now()) {
        tidy(store);
    } else {
        shorten_log(store, LONG_LOG_PAGES);
    }
    *error = store->tidying_failure;
    bool ok = !store->tidying_has_failed;
    pthread_mutex_unlock(&store->lock);
    return ok;
}

/* Opening and closing. */

/* SQLite gives these names a meaning of its own, and would not open the file that we lock. */
static bool check_path(const char *path, struct error *error)
{
    return (strcmp(path, ":memory:") != 0 && strncmp(path, "file:", strlen("file:")) != 0) ||
           FAIL(error, ERROR_STORAGE,
                "the database is always a file; name its path, or write ./%s for one of this name",
                path);
}

static bool lock_file(struct store *store, const char *path, struct error *error)
{
    store->file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (store->file >= 0 && flock(store->file, LOCK_EX | LOCK_NB) == 0) {
        return true;
    }
    if (errno == EWOULDBLOCK) {
        return FAIL(error, ERROR_STORAGE,
                    "another engramd is writing this database; stop it, choose another with --db, "
                    "or follow it with --read-only");
    }
    return FAIL(error, ERROR_STORAGE, "cannot open the database: %s", strerrordesc_np(errno));
}

/* Closing a connection folds a leftover log into the file: not while we may yet refuse it. */
static bool inspect(struct store *store, int64_t *version, struct error *error)
{
    struct sql *sql = &store->sql;
    sqlite3_db_config(sql->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, wal_size(sql) > 0, NULL);
    return wal_check_belongs(sql, store->file, error) && schema_version(sql, version, error) &&
           (*version == 0 || schema_check_intact(sql, error));
}

struct store *store_open(const char *path, unsigned heartbeat, struct error *error)
{
    struct store *store = calloc(1, sizeof *store);
    if (!store) {
        error_no_memory(error);
        return NULL;
    }
    store->file = -1;
    store->heartbeat = heartbeat;
    pthread_mutex_init(&store->lock, NULL);

    int64_t version = 0;
    if (!check_path(path, error) || !lock_file(store, path, error) ||
        !sql_open(&store->sql, path, true, error) || !inspect(store, &version, error) ||
        !sql_script(&store->sql,
                    WIPING_PRAGMAS SQL_LARGE_CACHE
                    "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
                    "PRAGMA secure_delete = ON;"
                    "PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 16777216;",
                    error) ||
        !schema_migrate(&store->sql, version, error)) {
        store_close(store);
        return NULL;
    }
    return store;
}

/* Rewrites a file that is new or of format 1, so that it can give space back from then on. */
static bool make_shrinkable(struct sql *sql, const char *spool_folder, struct error *error)
{
    int64_t mode = 0;
    if (!sql_integer(sql, "PRAGMA auto_vacuum", &mode, error) || mode == AUTO_VACUUM_INCREMENTAL) {
        return mode == AUTO_VACUUM_INCREMENTAL;
    }
    char *script = sqlite3_mprintf("PRAGMA temp_store = FILE; PRAGMA temp_store_directory = %Q;"
                                   "PRAGMA auto_vacuum = INCREMENTAL; VACUUM",
                                   spool_folder);
    bool ok = script ? sql_script(sql, script, error) : error_no_memory(error);
    sqlite3_free(script);
    return ok;
}

bool store_accept(struct store *store, const char *spool_folder, struct error *error)
{
    struct sql *sql = &store->sql;
    sqlite3_db_config(sql->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    wal_watch(sql, &store->wal);
    store->can_shrink = make_shrinkable(sql, spool_folder, error);
    if (!store->can_shrink) {
        log_warning("deleted models stay in the database until a start can rewrite it: %s",
                    error->message);
    }
    /* The last run may have crashed before it was tidy. */
    store->has_unwiped_pages = true;
    store->untidy_since = store->tidy_at = clock_now();

    /* The read makes this connection open the log, which then lasts until it is closed. */
    return sql_script(sql,
                      "PRAGMA temp_store = MEMORY; PRAGMA journal_mode = WAL; SELECT 1 FROM clock",
                      error) &&
           script_equip(sql, error);
}

void store_close(struct store *store)
{
    if (!store) {
        return;
    }
    struct error ignored; /* the next start tries again */
    drop_free_pages(store, &ignored);
    sql_close(&store->sql); /* which sees to the log */
    if (store->file >= 0) {
        close(store->file);
    }
    pthread_mutex_destroy(&store->lock);
    free(store);
}
