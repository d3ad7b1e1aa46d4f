#include "server/http/message.h"

#include "server/http/headers.h"
#include "server/http/jobs.h"
#include "server/http/pairs.h"
#include "server/http/request.h"

const char *http_path_value(const struct http_request *request, const char *name)
{
    return pairs_find(&request->path_values, name, 0);
}

const char *http_query(const struct http_request *request, const char *name)
{
    return pairs_find(&request->query, name, 0);
}

const char *http_query_at(const struct http_request *request, const char *name, size_t index)
{
    return pairs_find(&request->query, name, index);
}

const char *http_header(const struct http_request *request, const char *name)
{
    return pairs_find_any_case(&request->headers, name);
}

size_t http_preferred_type(const struct http_request *request, const char *const *types)
{
    return headers_preferred_type(&request->headers, types);
}

bool http_wants_png(const struct http_request *request)
{
    static const char *const types[] = {HTTP_JSON, "image/png", NULL};
    return http_preferred_type(request, types) == 1;
}

struct span http_body(const struct http_request *request)
{
    return request->body;
}

const struct spool *http_body_spool(const struct http_request *request)
{
    return &request->upload.spool;
}

bool http_may_write(const struct http_request *request)
{
    return request->may_write;
}

const struct engram_work *http_work(const struct http_request *request)
{
    return &request->work.lent;
}

void http_allow_work(const struct http_request *request, double seconds)
{
    work_allow(request->work.lent.context, seconds);
}

bool http_pass_point_of_no_return(const struct http_request *request, struct error *error)
{
    return !request->work.job || job_pass_point_of_no_return(request->work.job) ||
           error_check(error, ENGRAM_CANCELLED);
}

bool http_add_error_members(const struct http_request *request, struct span json,
                            struct error *error)
{
    buffer_append(request->error_members, ",", 1);
    return buffer_append(request->error_members, json.data, json.size) || error_no_memory(error);
}

struct spool http_new_spool(const struct http_request *request)
{
    const struct spool *reply = &request->response.body;
    return (struct spool){
        .folder = http_body_spool(request)->folder,
        .charge = {reply->charge.payer, .disk_of_request = reply->charge.disk_of_request}};
}

void http_add_header(struct http_response *response, const char *name, const char *value)
{
    pairs_add(&response->headers, name, span_of_text(value));
}

const char *http_response_header(const struct http_response *response, const char *name)
{
    return pairs_find_any_case(&response->headers, name);
}

void http_response_reset(struct http_response *response)
{
    spool_free(&response->body);
    buffer_free(&response->headers);
    buffer_free(&response->error_members);
    response->status = 200;
    response->content_type = NULL;
}
