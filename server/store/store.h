/*
 * The writing side of the database: one connection, which makes every change and every checkpoint.
 * It keeps the log short and, once changes pause, the file whole by itself, with no free pages and
 * no trace of what was deleted. snapshot.h is the reading side.
 */
#ifndef SERVER_STORE_STORE_H
#define SERVER_STORE_STORE_H

#include "server/base/error.h"

#include <stdint.h>

struct sql;
struct store;

/*
 * Creates or migrates the database. One that is damaged, newer, not ours, or held by another
 * daemon is refused and left as it is. `heartbeat` is recorded for replicas to read.
 */
struct store *store_open(const char *path, unsigned heartbeat, struct error *error);

/*
 * To be called with no snapshot open, before the first transaction. Until then the caller may still
 * refuse what it has read, and closing leaves the files as they were found, but for a migration.
 */
bool store_accept(struct store *store, const char *spool_folder, struct error *error);

/* Every snapshot must be closed first. Accepts NULL. */
void store_close(struct store *store);

/*
 * Waits for any other transaction, and begins one; or returns NULL. It is for script.h and
 * writes.h, and can be read as a snapshot. The same thread must end it with one of the next two.
 */
struct sql *store_begin(struct store *store, struct error *error);

/* Raises the clock to `revision`. Returns true once all is on disk; otherwise none of it is. */
bool store_commit(struct store *store, int64_t revision, struct error *error);
void store_roll_back(struct store *store);

/* Before a commit: refuses a transaction that grows the database into the room kept for deleting.
 */
bool store_check_reserve(struct store *store, struct error *error);

/* Within a transaction. */
bool store_delete_model(struct store *store, int64_t model, struct error *error);

/* Stamps the clock, in a transaction of its own. Thread-safe. */
bool store_beat(struct store *store, struct error *error);

/*
 * To be called several times a second. After a failure it fails until a try succeeds; a reader that
 * is in the way only delays it. Thread-safe.
 */
bool store_tidy(struct store *store, struct error *error);

#endif
