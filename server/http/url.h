/*
 * Reads a request's target. We do it ourselves since libmicrohttpd decodes a path before it is
 * split, which turns %2F into a separator, and ends it at %00.
 */
#ifndef SERVER_HTTP_URL_H
#define SERVER_HTTP_URL_H

#include "server/base/buffer.h"
#include "server/base/error.h"

/* Both parts are still encoded. */
struct url {
    struct span path;
    struct span query;
};

/* Splits "/path?query", or the "http://host/path?query" that is sent through a proxy. */
struct url url_split(const char *target);

/* Whether `path` fits a route's pattern. */
bool url_matches(struct span path, const char *pattern);

/* Each adds what it decodes to a list of pairs. The path must match the pattern. */
bool url_read_path(struct span path, const char *pattern, struct buffer *values,
                   struct error *error);
bool url_read_query(struct span query, struct buffer *parameters, struct error *error);

#endif
