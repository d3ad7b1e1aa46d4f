/* Counts requests and their latency, by route and so with a bounded set of labels. Thread-safe. */
#ifndef SERVER_HTTP_STATS_H
#define SERVER_HTTP_STATS_H

#include "server/http/message.h"

struct stats;

/* Free it with free(). */
struct stats *stats_create(const struct http_route *routes, struct error *error);

/* `route` is one of the routes, or NULL for a request that matched none. */
void stats_count(struct stats *stats, const struct http_route *route, unsigned status,
                 double seconds);

void stats_write_metrics(const struct stats *stats, struct buffer *out);

#endif
