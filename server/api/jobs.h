/* /v1/jobs/{id}: the requests that were sent with `Prefer: respond-async`. */
#ifndef SERVER_API_JOBS_H
#define SERVER_API_JOBS_H

#include "server/http/message.h"

struct job_report;

/* Both are for HTTP_ACCESS_READ: the key that may start a job may cancel it. */
http_handler api_job_show;
http_handler api_job_cancel;

/* The `write_job` of an http_service. */
bool api_write_job(const struct job_report *report, struct http_response *response,
                   struct error *error);

#endif
