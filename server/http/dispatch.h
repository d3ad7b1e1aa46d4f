/* The side of the service that a transport uses. */
#ifndef SERVER_HTTP_DISPATCH_H
#define SERVER_HTTP_DISPATCH_H

#include "server/http/request.h"

/* Calls request_init, and gives the request an id. */
void service_begin(struct http_service *service, struct http_request *request);

/*
 * Serves an admitted request whose body is all there. Returns false if it has its response
 * already, and true if a lane has taken it and will call `on_answer`.
 */
bool service_dispatch(struct http_request *request);

/* Must follow service_dispatch, but once is enough for a burst of requests. */
void service_wake(struct http_service *service);

/* Counts a request that has ended in the metrics. */
void service_count(const struct http_request *request, unsigned status);

/* Forgets old jobs. Returns whether work has just come to rest since the last call. */
bool service_tick(struct http_service *service, double now);

#endif
