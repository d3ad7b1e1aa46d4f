/* Copies of a database, taken while a daemon may be writing it. */
#ifndef SERVER_STORE_BACKUP_H
#define SERVER_STORE_BACKUP_H

#include "server/base/error.h"

/* Writes one consistent state to `target`, which must not exist. It appears whole or not at all. */
bool store_backup(const char *database, const char *target, struct error *error);

#endif
