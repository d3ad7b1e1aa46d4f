#include "server/http/send.h"

#include "server/base/clock.h"
#include "server/http/pairs.h"

#include <stdlib.h>

enum {
    BLOCK_BYTES = 64 * 1024 /* a longer reply is handed over in blocks, to see its progress */
};

static bool add(struct MHD_Response *response, const char *name, const char *value)
{
    return MHD_add_response_header(response, name, value) == MHD_YES;
}

static bool add_headers(struct MHD_Response *out, const struct http_request *request, bool last)
{
    static const struct pair defaults[] = {
        {"Cache-Control", "no-store"},
        {"Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'"},
        {"X-Content-Type-Options", "nosniff"},
    };
    const struct http_response *response = &request->response;
    bool added = (!response->content_type || add(out, "Content-Type", response->content_type)) &&
                 (!last || add(out, "Connection", "close")) &&
                 add(out, "X-Request-Id", request->summary.id);
    for (struct pair header = {0}; added && pairs_next(&response->headers, &header);) {
        added = add(out, header.name, header.value);
    }
    for (size_t i = 0; added && i < COUNT_OF(defaults); i++) {
        added = http_response_header(response, defaults[i].name) ||
                add(out, defaults[i].name, defaults[i].value);
    }
    return added;
}

struct sending {
    struct span reply;
    const struct spool *spool; /* that it is a view of */
    struct client *client;
};

static ssize_t read_block(void *context, uint64_t position, char *block, size_t capacity)
{
    const struct sending *sending = context;
    struct span rest = span_after(sending->reply, position);
    size_t size = rest.size < capacity ? rest.size : capacity;
    memcpy(block, rest.data, size);
    if ((position + size) / SPOOL_MEMORY_BYTES > position / SPOOL_MEMORY_BYTES) {
        spool_release_view(sending->spool);
    }
    client_credit(sending->client, size, clock_now());
    return (ssize_t)size;
}

static struct MHD_Response *create_response(const struct http_request *request,
                                            struct client *client)
{
    struct span reply = request->reply;
    if (reply.size <= BLOCK_BYTES) {
        return MHD_create_response_from_buffer(reply.size, (void *)reply.data,
                                               MHD_RESPMEM_PERSISTENT);
    }
    struct sending *sending = malloc(sizeof *sending);
    if (!sending) {
        return NULL;
    }
    *sending = (struct sending){reply, &request->response.body, client};
    struct MHD_Response *response =
        MHD_create_response_from_callback(reply.size, BLOCK_BYTES, read_block, sending, free);
    if (!response) {
        free(sending);
    }
    return response;
}

bool send_response(struct MHD_Connection *connection, const struct http_request *request,
                   struct client *client, bool last)
{
    struct MHD_Response *response = create_response(request, client);
    if (!response) {
        return false;
    }
    bool queued = add_headers(response, request, last) &&
                  MHD_queue_response(connection, request->response.status, response) == MHD_YES;
    MHD_destroy_response(response);
    return queued;
}
