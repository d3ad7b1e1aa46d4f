#include "server/store/backup.h"

#include "server/store/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* VACUUM INTO reads one state; a stepped backup would start again after each write. */
static bool copy_into(const char *database, const char *empty_file, struct error *error)
{
    struct sql sql;
    int64_t version = 0;
    bool ok = sql_open(&sql, database, false, error) && schema_version(&sql, &version, error) &&
              (version > 0 || FAIL(error, ERROR_STORAGE, "the database is empty")) &&
              sql_run(&sql, "VACUUM INTO ?", SQL_WITH(value_text(empty_file)), error);
    sql_close(&sql);
    return ok;
}

/* VACUUM copies damaged values as they are, and a bad backup must not displace the good ones. */
static bool check_copy(const char *copy, struct error *error)
{
    struct sql sql;
    bool ok = sql_open(&sql, copy, false, error) && schema_check_intact(&sql, error);
    sql_close(&sql);
    return ok;
}

/* Makes the names in the folder of `path` durable. It cuts `path` short. */
static bool sync_folder_of(char *path)
{
    int folder = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        return false;
    }
    bool ok = fsync(folder) == 0;
    close(folder);
    return ok;
}

static bool cannot_write(const char *target, struct error *error)
{
    return FAIL(error, ERROR_STORAGE, "cannot write %s: %s", target, strerrordesc_np(errno));
}

bool store_backup(const char *database, const char *target, struct error *error)
{
    if (access(target, F_OK) == 0) {
        return FAIL(error, ERROR_STORAGE, "%s exists, and a backup never replaces a file", target);
    }
    char partial[PATH_MAX];
    snprintf(partial, sizeof partial, "%s.partial-XXXXXX", target);
    int file = mkostemp(partial, O_CLOEXEC);
    if (file < 0) {
        return cannot_write(target, error);
    }
    bool ok = copy_into(database, partial, error) && check_copy(partial, error);
    if (!ok) {
        error_prefix(error, "cannot copy %s to %s", database, target);
    }
    ok = ok && ((fsync(file) == 0 && rename(partial, target) == 0) || cannot_write(target, error));
    close(file);
    if (!ok) {
        unlink(partial);
        return false;
    }
    return sync_folder_of(partial) || cannot_write(target, error);
}
