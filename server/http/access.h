/* Who may do what: the two keys, and the guard that keeps web pages from a daemon with no key. */
#ifndef SERVER_HTTP_ACCESS_H
#define SERVER_HTTP_ACCESS_H

#include "server/http/service.h"

/*
 * Checks a request with these headers against what its route needs. On success `may_write` says
 * whether its sender could also use the routes that write.
 */
bool access_check(const struct http_service_options *options, const struct buffer *headers,
                  enum http_access needed, bool *may_write, struct error *error);

#endif
