/* What the transport itself reads in a request's headers, which are a list of pairs. */
#ifndef SERVER_HTTP_HEADERS_H
#define SERVER_HTTP_HEADERS_H

#include "server/base/buffer.h"
#include "server/base/error.h"

#define HEADERS_UNKNOWN_LENGTH UINT64_MAX

/*
 * Gives the length of the body, or HEADERS_UNKNOWN_LENGTH if it comes in chunks. Refuses headers
 * that a proxy might read otherwise than we do, which libmicrohttpd lets through.
 */
bool headers_read_length(const struct buffer *headers, uint64_t *length, struct error *error);

/* Whether any header called `name` has `token` among its comma-separated items. */
bool headers_list_has(const struct buffer *headers, const char *name, const char *token);

/* As http_preferred_type: by weight, then by the more exact range, then by order in the header. */
size_t headers_preferred_type(const struct buffer *headers, const char *const *types);

/* The credential of `Authorization: Bearer ...`, or NULL. */
const char *headers_bearer(const struct buffer *headers);

/* The client's X-Request-Id, if it is safe to log and to send back, or else NULL. */
const char *headers_request_id(const struct buffer *headers, size_t longest);

#endif
