/* All that happens to a request but its transport: routing, access, the lanes and the jobs. */
#ifndef SERVER_HTTP_SERVICE_H
#define SERVER_HTTP_SERVICE_H

#include "server/base/write_queue.h"
#include "server/http/message.h"

struct http_service;
struct jobs;
struct job_report;

/* The service copies this, and borrows what it points to. */
struct http_service_options {
    const struct http_route *routes;
    void *context; /* for the handlers */
    /* Each fills in an empty response: the first its status too, the second only its body. */
    void (*write_error)(const struct error *error, struct http_response *response);
    bool (*write_job)(const struct job_report *report, struct http_response *response,
                      struct error *error);
    struct write_queue *write_queue;
    struct jobs *jobs;   /* if NULL, no request becomes a job */
    size_t workers;      /* of the recall lane; at least 1 */
    double work_seconds; /* of CPU time for one read, plus one for each MiB; 0 for no limit */
    uint64_t memory; /* the limit on the process, to which budgets are scaled; 0 if it has none */
    const char *spool_folder; /* if NULL, bodies stay in memory */
    const char *write_key;    /* with neither key, every route is open */
    const char *read_key;
    bool local_only; /* it listens on loopback, so with no key any other Host is refused */
    bool read_only;
    const char *writer_url; /* where a read-only daemon says that writes should go, or NULL */
};

struct http_service *http_service_create(const struct http_service_options *options,
                                         struct error *error);

/* Cancels the jobs, and waits for all that runs. Accepts NULL. */
void http_service_destroy(struct http_service *service);

/* Cancels the jobs and refuses new ones. Other work has LIMIT_STOP_WORK_SECONDS to end. */
void http_service_stop(struct http_service *service);

bool http_service_is_stopping(const struct http_service *service);

/* Appends the counts of requests, their latency and the lanes' load, as Prometheus text. */
void http_service_write_metrics(struct http_service *service, struct buffer *out);

struct http_service *http_service_of(const struct http_request *request);

/* These five are for a transport. */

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

struct http_call {
    const char *method;
    const char *target;         /* as on the wire: "/v1/models/signs/train?label=no%20entry" */
    const char *const *headers; /* NULL, or names and values in turn and then a NULL */
    struct span body;
};

/*
 * Serves a request that comes by no socket, through the same checks and lanes, and waits for it.
 * Any thread may call it. Overwrites `response`, which the caller frees with http_response_reset.
 */
void http_service_call(struct http_service *service, const struct http_call *call,
                       struct http_response *response);

#endif
