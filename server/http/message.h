/* What a handler sees of HTTP: its route, the request, and the response that it fills in. */
#ifndef SERVER_HTTP_MESSAGE_H
#define SERVER_HTTP_MESSAGE_H

#include "server/base/spool.h"

#include <engram/work.h>

/*
 * All that a request gives is valid until its handler returns. Path and query values are
 * percent-decoded and hold no NUL, but may hold any other bytes.
 */
struct http_request;

/* The part of the path that stands at `{name}` in the route's pattern, or NULL if it has none. */
const char *http_path_value(const struct http_request *request, const char *name);

/* NULL if the parameter is absent, and "" if it has no value. */
const char *http_query(const struct http_request *request, const char *name);

/* The value that a repeated parameter has the `index`th time, or NULL after the last. */
const char *http_query_at(const struct http_request *request, const char *name, size_t index);

/* The first header of this name, in any case, or NULL. */
const char *http_header(const struct http_request *request, const char *name);

/* The index of the media type that the client would rather have; 0 by default. NULL ends `types`.
 */
size_t http_preferred_type(const struct http_request *request, const char *const *types);

/* Whether the client would rather have a PNG than JSON. */
bool http_wants_png(const struct http_request *request);

/* No NUL need follow it. */
struct span http_body(const struct http_request *request);

/* The spool of which the body is a view. */
const struct spool *http_body_spool(const struct http_request *request);

/* Whether the sender's key would also open the routes that write. */
bool http_may_write(const struct http_request *request);

/*
 * Lends the request's lane, and records the progress of a job. Its `proceed` turns false when the
 * client has gone, the job is cancelled, the daemon stops, or a read has used up its time. The
 * handler should then fail with ERROR_CANCELLED, and the reply will give the reason.
 */
const struct engram_work *http_work(const struct http_request *request);

/* Adds to the CPU time that a read may use. Only the handler's own thread may call it. */
void http_allow_work(const struct http_request *request, double seconds);

/*
 * To be called just before a change is committed. Fails with ERROR_CANCELLED if the request is a
 * job that was cancelled. Once it has succeeded, the job can no longer be cancelled.
 */
bool http_pass_point_of_no_return(const struct http_request *request, struct error *error);

/* Adds JSON such as `"damaged":[...]` to the error reply, in case the handler fails. */
bool http_add_error_members(const struct http_request *request, struct span json,
                            struct error *error);

/* An empty one for the handler to use and free. The budget bounds it as it does the body. */
struct spool http_new_spool(const struct http_request *request);

#define HTTP_JSON "application/json"

struct http_response {
    unsigned status;          /* starts as 200 */
    const char *content_type; /* static; NULL if there is no body */
    struct spool body;
    struct buffer headers;       /* names and values in turn, each with its NUL */
    struct buffer error_members; /* from http_add_error_members, each after a comma */
};

/* Copies both. A failed allocation turns the whole response into an error later. */
void http_add_header(struct http_response *response, const char *name, const char *value);

/* The value that http_add_header gave this name, or NULL. */
const char *http_response_header(const struct http_response *response, const char *name);

/* Frees what the response holds, and leaves it as a handler first gets it. */
void http_response_reset(struct http_response *response);

/*
 * If it fails, what it put in `response` is dropped, and the error is sent instead. It must then
 * have changed nothing, since under load one that was told to give up may be called again.
 */
typedef bool http_handler(void *context, const struct http_request *request,
                          struct http_response *response, struct error *error);

/*
 * Appends to `name` the second model that a small body names, if it names one. It runs on the
 * network thread, and if it fails, the error is the reply.
 */
typedef bool http_name_reader(struct span body, struct buffer *name, struct error *error);

enum http_access {
    /* Needs the write key, and a read-only daemon refuses it. The handler runs within a turn of the
     * write queue, for the path's {name}. */
    HTTP_ACCESS_WRITE,
    HTTP_ACCESS_READ, /* needs either key */
    HTTP_ACCESS_OPEN,
};

enum http_lane {
    HTTP_LANE_BACKGROUND, /* brief unless its body is large: edits, lists, training */
    HTTP_LANE_LONG,       /* may be long even with a small body: evaluate, export, rebuild */
    HTTP_LANE_RECALL,     /* what must answer fast */
    HTTP_LANE_STATUS,     /* what an operator needs while all else is busy: metrics, jobs */
    HTTP_LANE_INLINE,     /* the network thread: must neither compute nor wait */
};

enum http_body_class {
    HTTP_BODY_NONE,
    HTTP_BODY_SMALL,  /* up to 64 KiB */
    HTTP_BODY_INPUTS, /* up to LIMIT_BODY_BYTES, or LIMIT_ARCHIVE_BYTES for an archive */
    HTTP_BODY_EXPORT, /* up to LIMIT_EXPORT_BYTES */
};

/* A table of routes ends with a zeroed one. The first that matches is taken. */
struct http_route {
    const char *method; /* "GET" serves HEAD too */
    /* As "/v1/models/{name}/patterns/{id}". A last "{name...}" takes all the rest of the path. */
    const char *pattern;
    enum http_access access;
    enum http_lane lane;
    enum http_body_class body;
    /* The query parameters that it takes, as "label top_k box*", where a star lets one repeat. NULL
     * takes none, and "*" any. */
    const char *parameters;
    bool async; /* whether `Prefer: respond-async` makes it a job */
    http_handler *handler;
    http_name_reader *read_second_name; /* NULL, unless it changes two models */
};

#endif
