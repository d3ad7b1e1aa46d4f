/* Taking paths and names apart, and comparing them. Case does not matter, unless stated. */
#ifndef SERVER_BASE_PATH_H
#define SERVER_BASE_PATH_H

#include "server/base/buffer.h"

/* Splits `path` at its last '/' or '\': returns what follows, and leaves what went before. */
struct span path_take_last(struct span *path);

static inline struct span path_last(struct span path)
{
    return path_take_last(&path);
}

/* How many of their last names two paths share, in the same case. */
size_t path_shared_names(struct span a, struct span b);

/* Without its last extension. */
struct span name_stem(struct span name);

/* The place of `name` in `words`, which ends with NULL, counted from 1; or 0. */
size_t name_among(struct span name, const char *const *words);

bool name_has_extension(struct span name, const char *const *extensions);

/* Appends `text` in lower case and NFC, as a file system that ignores case compares it. */
void name_append_folded(struct buffer *key, struct span text);

#endif
