/* Names with values, in order, kept in a buffer as NAME NUL VALUE NUL ... */
#ifndef SERVER_HTTP_PAIRS_H
#define SERVER_HTTP_PAIRS_H

#include "server/base/buffer.h"

struct pair {
    const char *name;
    const char *value;
};

/* A failed allocation is left in `pairs->failed`, and such a list reads as empty. */
void pairs_add(struct buffer *pairs, const char *name, struct span value);

/* Moves `pair`, which starts zeroed, to the next one. Returns false after the last. */
bool pairs_next(const struct buffer *pairs, struct pair *pair);

/* The value that `name` has the `index`th time, or NULL. */
const char *pairs_find(const struct buffer *pairs, const char *name, size_t index);

/* The first value of `name`, in any case, or NULL. */
const char *pairs_find_any_case(const struct buffer *pairs, const char *name);

#endif
