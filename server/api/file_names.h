/* Users' labels and sources as names of files, which are safe to unpack and differ from each other.
 */
#ifndef SERVER_API_FILE_NAMES_H
#define SERVER_API_FILE_NAMES_H

#include "server/base/string_set.h"

/*
 * Appends `name`, in UTF-8, as one name that is neither empty, hidden nor too long. If
 * `is_portable` it also suits Windows; else it stays as near as it can to the name of a file that
 * the user has.
 */
void file_name_append(struct buffer *path, struct span name, bool is_portable);

/* Adds "~2" or the like to `path` if it is among the `taken`, in any case, and then takes it. */
bool file_name_take(struct string_set *taken, struct buffer *path, struct error *error);

#endif
