#include "server/http/request.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/http/access.h"
#include "server/http/headers.h"
#include "server/http/pairs.h"
#include "server/http/router.h"
#include "server/http/url.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

void request_init(struct http_request *request, struct http_service *service,
                  const struct http_service_options *options)
{
    *request = (struct http_request){
        .service = service,
        .options = options,
        .summary.started_at = clock_now(),
        .length = HEADERS_UNKNOWN_LENGTH,
        .upload.spool.folder = options->spool_folder,
        .response = {.status = 200, .body.folder = options->spool_folder},
    };
}

void request_add_header(struct http_request *request, const char *name, const char *value)
{
    struct span trimmed = span_of_text(value);
    /* libmicrohttpd 0.9 would not read a body sent as "chunked ", so that must be refused. */
    bool is_exact = strcasecmp(name, "Transfer-Encoding") == 0;
    while (!is_exact && trimmed.size > 0 && isblank(trimmed.data[trimmed.size - 1])) {
        trimmed.size--;
    }
    pairs_add(&request->headers, name, trimmed);
}

bool request_fail(struct http_request *request)
{
    struct http_response *response = &request->response;
    spool_free(&request->upload.spool);
    struct buffer members = response->error_members;
    response->error_members = (struct buffer){0};
    http_response_reset(response);
    response->error_members = members;
    request->options->write_error(&request->error, response);
    if (response->status == 401) {
        http_add_header(response, "WWW-Authenticate", "Bearer realm=\"engram\"");
    } else if (response->status == 503) {
        http_add_header(response, "Retry-After", "1");
    }
    request->reply = buffer_span(&response->body.tail);
    return false;
}

static void copy_cut(char *target, size_t capacity, struct span text)
{
    size_t size = text.size < capacity ? text.size : capacity - 1;
    memcpy(target, text.data, size);
    target[size] = '\0';
}

static void summarise(struct http_request *request, const char *method, struct span path)
{
    struct request_summary *summary = &request->summary;
    const char *id = headers_request_id(&request->headers, LIMIT_REQUEST_ID_BYTES);
    if (id) {
        copy_cut(summary->id, sizeof summary->id, span_of_text(id));
    }
    copy_cut(summary->method, sizeof summary->method, span_of_text(method));
    copy_cut(summary->path, sizeof summary->path, path);
}

static bool refuse_unrouted(struct http_request *request, struct span path)
{
    const struct request_summary *summary = &request->summary;
    struct buffer methods = {0};
    router_list_methods(request->options->routes, path, &methods);
    const char *allowed = (const char *)methods.data;
    if (methods.failed) {
        error_no_memory(&request->error);
    } else if (allowed) {
        error_set(&request->error, ERROR_METHOD_NOT_ALLOWED, "%s does not take %s; use %s",
                  summary->path, summary->method, allowed);
    } else {
        error_set(&request->error, ERROR_NOT_FOUND,
                  "there is no route %s; /openapi.yaml lists them", summary->path);
    }
    request_fail(request);
    if (allowed && !methods.failed) {
        http_add_header(&request->response, "Allow", allowed);
    }
    buffer_free(&methods);
    return false;
}

static bool check_length(const char *target, struct error *error)
{
    return strlen(target) <= LIMIT_TARGET_BYTES ||
           FAIL(error, ERROR_URL_TOO_LONG,
                "the URL is longer than %d KiB; send this many boxes as \"boxes\" in JSON",
                (int)(LIMIT_TARGET_BYTES / 1024));
}

bool request_admit(struct http_request *request, const char *method, const char *target)
{
    struct error *error = &request->error;
    struct url url = url_split(target);
    const struct http_route *route = router_find(request->options->routes, method, url.path);
    request->route = route;
    summarise(request, method, url.path);

    bool allowed =
        (!request->headers.failed || error_no_memory(error)) &&
        headers_read_length(&request->headers, &request->length, error) &&
        check_length(target, error) &&
        access_check(request->options, &request->headers, route ? route->access : HTTP_ACCESS_READ,
                     &request->may_write, error);
    if (!allowed) {
        return request_fail(request);
    }
    if (!route) {
        return refuse_unrouted(request, url.path);
    }
    enum budget_payer payer = request->may_write ? BUDGET_WRITER : BUDGET_READER;
    request->upload.spool.charge.payer = request->response.body.charge.payer = payer;
    bool sound = url_read_path(url.path, route->pattern, &request->path_values, error) &&
                 url_read_query(url.query, &request->query, error) &&
                 router_check_query(route, &request->query, error) &&
                 upload_begin(&request->upload, route, request->length, &request->headers, error);
    return sound || request_fail(request);
}

bool request_receive(struct http_request *request, struct span bytes)
{
    return upload_append(&request->upload, bytes, &request->error) || request_fail(request);
}

/* Its body, its reply and its handler's spools are charged as one, so that none refuses another. */
static bool call_handler(struct http_request *request)
{
    struct budget_charge *reply = &request->response.body.charge;
    _Atomic uint64_t disk = request->upload.spool.charge.disk + reply->disk;
    reply->disk_of_request = &disk;
    bool ok = request->route->handler(request->options->context, request, &request->response,
                                      &request->error);
    reply->disk_of_request = NULL;
    return ok;
}

bool request_run(struct http_request *request)
{
    struct http_response *response = &request->response;
    struct error *error = &request->error;
    bool writes = request->route->access == HTTP_ACCESS_WRITE;
    double seconds = request->options->work_seconds;
    double limit = writes || seconds == 0
                       ? INFINITY
                       : seconds + (double)request->upload.spool.size / (double)MEBIBYTE;
    request->error_members = &response->error_members;
    bool handled = work_begin(&request->work, limit, error) &&
                   spool_view(&request->upload.spool, &request->body, error) &&
                   call_handler(request);
    /* A read that was told to give up may have left something out, but a change is whole. */
    if (!handled || !writes) {
        handled = work_check(&request->work, error) && handled;
    }
    if (!handled && request->work.halt == HALT_TOO_LONG) {
        http_response_reset(response);
        return false;
    }
    spool_free(&request->upload.spool);
    if (handled && (!response->headers.failed || error_no_memory(error)) &&
        spool_view(&response->body, &request->reply, error)) {
        error->code = ERROR_NONE;
    } else {
        request_fail(request);
    }
    return true;
}

void request_hand_over(struct http_request *request, struct http_request *copy)
{
    *copy = *request;
    request->headers = request->path_values = request->query = (struct buffer){0};
    request->upload = (struct upload){0};
}

void request_log(const struct http_request *request, const char *event, unsigned status,
                 const char *name, const char *value)
{
    const struct request_summary *summary = &request->summary;
    struct log_field fields[9] = {
        {.name = "method", .text = summary->method},
        {.name = "path", .text = summary->path},
        {.name = "status", .number = status},
        {.name = "duration_us", .number = (uint64_t)((clock_now() - summary->started_at) * 1e6)},
        {.name = "bytes", .number = request->reply.size},
        {.name = "request_id", .text = summary->id},
        {.name = name, .text = value},
    };
    size_t count = 7;
    enum error_code code = request->error.code;
    if (code != ERROR_NONE) {
        fields[count++] = (struct log_field){.name = "code", .text = error_name(code)};
    }
    /* The message of a 4xx quotes what the client sent, and is for the client alone. */
    if (code != ERROR_NONE && status >= 500) {
        fields[count++] = (struct log_field){.name = "error", .text = request->error.message};
    }
    bool passing = code == ERROR_BUSY || code == ERROR_STOPPING;
    log_fields(status < 500 ? LOG_INFO : passing ? LOG_WARNING : LOG_ERROR, event, fields, count);
}

void request_free(struct http_request *request)
{
    buffer_free(&request->headers);
    buffer_free(&request->path_values);
    buffer_free(&request->query);
    buffer_free(&request->second_name);
    spool_free(&request->upload.spool);
    http_response_reset(&request->response);
}
