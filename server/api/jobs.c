#include "server/api/jobs.h"

#include "server/api/api.h"
#include "server/base/text.h"
#include "server/http/jobs.h"
#include "server/http/pairs.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

/* The members of a job but for its result, or NULL if memory is short. The caller frees them. */
static char *describe(const struct job_report *report)
{
    const struct error *failure = report->error;
    struct request_summary request = *report->request;
    text_make_printable(request.path);
    json_t *object = json_pack(
        "{s:s, s:s, s:s, s:s, s:s, s:f, s:{s:s, s:I, s:I}, s:s*, s:s*, s:i}", "id", report->id,
        "status", job_status_name(report->status), "method", request.method, "path", request.path,
        "request_id", request.id, "duration_seconds", round(report->seconds * 1000) / 1000,
        "progress", "stage", report->stage, "done", (json_int_t)report->done, "total",
        (json_int_t)report->total, "error", failure ? failure->message : NULL, "code",
        failure ? error_name(failure->code) : NULL, "http_status", (int)report->http_status);
    if (report->status < JOB_DONE) {
        json_object_del(object, "http_status");
    }
    char *members = json_dumps(object, JSON_COMPACT | JSON_EMBED | JSON_REAL_PRECISION(15));
    json_decref(object);
    return members;
}

static bool append(struct http_response *response, struct span text, struct error *error)
{
    response->content_type = HTTP_JSON;
    return spool_append(&response->body, text.data, text.size, error);
}

/* A result that is JSON may be long, so it is copied in as text. Any other has its own route. */
static bool append_result(struct http_response *response, const struct job_report *report,
                          struct error *error)
{
    const char *type = report->response->content_type;
    return (type && strcmp(type, HTTP_JSON) != 0) ||
           (append(response, span_of_text(",\"result\":"), error) &&
            append(response, type ? report->result : span_of_text("null"), error));
}

bool api_write_job(const struct job_report *report, struct http_response *response,
                   struct error *error)
{
    char *members = describe(report);
    if (!members) {
        return error_no_memory(error);
    }
    bool written = append(response, span_of_text("{"), error) &&
                   append(response, span_of_text(members), error) &&
                   append(response, report->error_members, error) &&
                   (report->status != JOB_DONE || append_result(response, report, error)) &&
                   append(response, span_of_text("}\n"), error);
    free(members);
    return written;
}

static void list_job(void *context, const struct job_report *report)
{
    struct buffer *list = context;
    char *members = describe(report);
    list->failed |= !members || !buffer_printf(list, "%s{%s}", list->size > 0 ? "," : "", members);
    free(members);
}

bool api_job_list(void *context, const struct http_request *request, struct http_response *response,
                  struct error *error)
{
    (void)request;
    const struct api *api = context;
    struct buffer list = {0};
    jobs_visit(api->jobs, list_job, &list);
    bool written = (!list.failed || error_no_memory(error)) &&
                   append(response, span_of_text("{\"jobs\":["), error) &&
                   append(response, buffer_span(&list), error) &&
                   append(response, span_of_text("]}\n"), error);
    buffer_free(&list);
    return written;
}

static bool report_and_release(struct job *job, struct http_response *response, struct error *error)
{
    struct job_report report = job_report(job);
    bool written = api_write_job(&report, response, error);
    job_release(job);
    return written;
}

bool api_job_show(void *context, const struct http_request *request, struct http_response *response,
                  struct error *error)
{
    const struct api *api = context;
    struct job *job = jobs_find(api->jobs, http_path_value(request, "id"), error);
    return job && report_and_release(job, response, error);
}

static bool replay(const struct job_report *report, const struct http_request *request,
                   struct http_response *response, struct error *error)
{
    if (report->status < JOB_DONE) {
        return FAIL(error, ERROR_JOB_UNFINISHED,
                    "the job is still %s; ask again once /v1/jobs/%s says that it is done",
                    job_status_name(report->status), report->id);
    }
    if (report->error) {
        if (report->error_members.size == 0 ||
            http_add_error_members(request, span_after(report->error_members, strlen(",")),
                                   error)) {
            *error = *report->error;
        }
        return false;
    }
    response->status = report->http_status;
    response->content_type = report->response->content_type;
    for (struct pair header = {0}; pairs_next(&report->response->headers, &header);) {
        http_add_header(response, header.name, header.value);
    }
    return spool_append(&response->body, report->result.data, report->result.size, error);
}

bool api_job_result(void *context, const struct http_request *request,
                    struct http_response *response, struct error *error)
{
    const struct api *api = context;
    struct job *job = jobs_find(api->jobs, http_path_value(request, "id"), error);
    if (!job) {
        return false;
    }
    struct job_report report = job_report(job);
    bool ok = replay(&report, request, response, error);
    job_release(job);
    return ok;
}

bool api_job_cancel(void *context, const struct http_request *request,
                    struct http_response *response, struct error *error)
{
    const struct api *api = context;
    struct job *job = jobs_find(api->jobs, http_path_value(request, "id"), error);
    if (!job) {
        return false;
    }
    if (job_report(job).by_write_key && !http_may_write(request)) {
        job_release(job);
        return FAIL(error, ERROR_FORBIDDEN,
                    "the read key cannot cancel a job that the key of ENGRAM_API_KEY started; send "
                    "that key");
    }
    job_cancel(job);
    return report_and_release(job, response, error);
}
