/* What makes a SQLite file one of ours. Its version is the number of migrations that it has had. */
#ifndef SERVER_STORE_SCHEMA_H
#define SERVER_STORE_SCHEMA_H

#include "server/store/sql.h"

/* The version that this release writes. */
int64_t schema_latest(void);

/* Gives 0 for an empty database. Refuses another program's, and one from a newer release. */
bool schema_version(struct sql *sql, int64_t *version, struct error *error);

/* Reads the whole file, which must not be empty. Fails if its structure or content is damaged. */
bool schema_check_intact(struct sql *sql, struct error *error);

/* Fails if the `data` of an entry or frame does not have the `digest` that is stored beside it. */
bool schema_check_data(struct span digest, struct span data, struct error *error);

/* The statements that turn the tables named old_... into teachings, and then drop them. */
const char *schema_conversion_of_format_2(void);

/* Applies the migrations after `version`. After a failure, closing the connection undoes them. */
bool schema_migrate(struct sql *sql, int64_t version, struct error *error);

#endif
