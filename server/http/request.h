/*
 * A request from its first line to its reply. One thread has it at a time: the transport's, then a
 * lane's, then the transport's again. The order of calls is request_init, request_add_header,
 * request_admit, request_receive, service_dispatch, request_free.
 */
#ifndef SERVER_HTTP_REQUEST_H
#define SERVER_HTTP_REQUEST_H

#include "server/http/jobs.h"
#include "server/http/service.h"
#include "server/http/upload.h"
#include "server/http/work.h"

struct http_request {
    struct http_service *service;
    const struct http_service_options *options;
    void (*on_answer)(struct http_request *request); /* called on the lane's thread */
    struct request_summary summary;

    const struct http_route *route;
    struct buffer headers; /* these three hold pairs */
    struct buffer path_values;
    struct buffer query;
    bool may_write;
    uint64_t length; /* as headers_read_length gives it; unknown if the headers are bad */
    struct upload upload;
    struct span body;             /* this and the next, while the handler runs */
    struct buffer *error_members; /* the response's */

    struct write_turn turn;
    struct buffer second_name;
    bool has_turn;
    struct work work;

    struct http_response response;
    struct span reply;  /* the response's body, once it is whole */
    struct error error; /* what the response reports, if anything */
};

void request_init(struct http_request *request, struct http_service *service,
                  const struct http_service_options *options);

static inline struct http_request *request_of_task(struct pool_task *task)
{
    return CONTAINER_OF(task, struct http_request, work.task);
}

void request_add_header(struct http_request *request, const char *name, const char *value);

/* Each returns false if it refuses the request, which then has its response. */
bool request_admit(struct http_request *request, const char *method, const char *target);
bool request_receive(struct http_request *request, struct span bytes);

/*
 * Runs the handler, on a thread of its pool if it has one, and frees the body. Returns false, with
 * the request as it was, if the pool wants it to start again as a long one.
 */
bool request_run(struct http_request *request);

/* Makes the response report `request->error`. Always returns false. */
bool request_fail(struct http_request *request);

/* Moves what a handler needs to `copy`, and leaves enough to answer and log `request`. */
void request_hand_over(struct http_request *request, struct http_request *copy);

/* Logs the request, with one more field. */
void request_log(const struct http_request *request, const char *event, unsigned status,
                 const char *name, const char *value);

void request_free(struct http_request *request);

#endif
