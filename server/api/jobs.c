#include "server/api/jobs.h"

#include "server/api/api.h"
#include "server/api/reply.h"
#include "server/http/jobs.h"

#include <stdlib.h>

static json_t *describe(const struct job_report *report)
{
    const struct error *failure = report->error;
    return json_pack("{s:s, s:s, s:{s:s, s:I, s:I}, s:s*, s:s*}", "id", report->id, "status",
                     job_status_name(report->status), "progress", "stage", report->stage, "done",
                     (json_int_t)report->done, "total", (json_int_t)report->total, "error",
                     failure ? failure->message : NULL, "code",
                     failure ? error_name(failure->code) : NULL);
}

static bool append(struct http_response *response, struct span text, struct error *error)
{
    return spool_append(&response->body, text.data, text.size, error);
}

/* The result is JSON already, and may be long, so it is spliced in as text. */
static bool reply_with_result(struct http_response *response, json_t *description,
                              struct span result, struct error *error)
{
    char *members = json_dumps(description, JSON_COMPACT | JSON_EMBED);
    json_decref(description);
    if (!members) {
        return error_no_memory(error);
    }
    response->content_type = "application/json";
    bool written = append(response, span_of_text("{"), error) &&
                   append(response, span_of_text(members), error) &&
                   append(response, span_of_text(",\"result\":"), error) &&
                   append(response, result.size > 0 ? result : span_of_text("null"), error) &&
                   append(response, span_of_text("}\n"), error);
    free(members);
    return written;
}

bool api_write_job(const struct job_report *report, struct http_response *response,
                   struct error *error)
{
    json_t *description = describe(report);
    if (report->status >= JOB_DONE &&
        json_object_set_new(description, "http_status", json_integer(report->http_status)) != 0) {
        json_decref(description);
        return error_no_memory(error);
    }
    return report->status == JOB_DONE
               ? reply_with_result(response, description, report->result, error)
               : reply_json(response, description, error);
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

bool api_job_cancel(void *context, const struct http_request *request,
                    struct http_response *response, struct error *error)
{
    const struct api *api = context;
    struct job *job = jobs_find(api->jobs, http_path_value(request, "id"), error);
    if (!job) {
        return false;
    }
    if (job_report(job).writes && !http_may_write(request)) {
        job_release(job);
        return FAIL(error, ERROR_FORBIDDEN,
                    "the read key cannot cancel a job that changes a model; send the key of "
                    "ENGRAM_API_KEY");
    }
    job_cancel(job);
    return report_and_release(job, response, error);
}
