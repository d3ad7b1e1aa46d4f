/* /v1/jobs: the requests that were sent with `Prefer: respond-async`. */
#ifndef SERVER_API_JOBS_H
#define SERVER_API_JOBS_H

#include "server/http/message.h"

struct job_report;

/* All are for HTTP_ACCESS_READ. The read key may cancel only the jobs that it started. */
http_handler api_job_list;
http_handler api_job_show;
http_handler api_job_result;
http_handler api_job_cancel;

/* The `write_job` of an http_service. */
bool api_write_job(const struct job_report *report, struct http_response *response,
                   struct error *error);

#endif
