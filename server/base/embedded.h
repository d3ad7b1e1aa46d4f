/* The files compiled into the binary: the migrations, the spec, the console and its examples. */
#ifndef SERVER_BASE_EMBEDDED_H
#define SERVER_BASE_EMBEDDED_H

#include "server/base/span.h"

struct embedded_file {
    const char *path;    /* from the top of the source tree */
    struct span content; /* followed by a NUL that its size does not count */
};

/* Sorted by path. The last entry has no path. */
extern const struct embedded_file embedded_files[];

/* Returns NULL if no file has this path. */
const struct embedded_file *embedded_find(const char *path);

#endif
