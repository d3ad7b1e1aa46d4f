/* Finds a request's route, and checks its query against that route. */
#ifndef SERVER_HTTP_ROUTER_H
#define SERVER_HTTP_ROUTER_H

#include "server/http/message.h"

/* Returns NULL if no route has both the method and the path. */
const struct http_route *router_find(const struct http_route *routes, const char *method,
                                     struct span path);

/* Writes the methods that `path` takes as an Allow header has them, or nothing if it has none. */
void router_list_methods(const struct http_route *routes, struct span path, struct buffer *out);

/* Refuses a parameter that the route does not take, or takes only once. `query` holds pairs. */
bool router_check_query(const struct http_route *route, const struct buffer *query,
                        struct error *error);

#endif
