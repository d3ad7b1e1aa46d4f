/* The HTTP API: its routes, and what their handlers share. */
#ifndef SERVER_API_API_H
#define SERVER_API_API_H

#include "server/http/message.h"

/* The context of every handler. */
struct api {
    struct registry *registry;
    struct maintenance *maintenance;
    struct jobs *jobs;
};

/* Ends with a zeroed entry. */
extern const struct http_route api_routes[];

/* Makes `response`, which must be empty, the reply that reports `error`. */
void api_write_error(const struct error *error, struct http_response *response);

#endif
