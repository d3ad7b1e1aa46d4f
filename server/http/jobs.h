/*
 * The table of jobs: requests that run on after their 202. Every function is thread-safe. The
 * table's lock is taken before the write queue's or a pool's, and never held while a task runs.
 */
#ifndef SERVER_HTTP_JOBS_H
#define SERVER_HTTP_JOBS_H

#include "server/base/pool.h"
#include "server/http/limits.h"
#include "server/http/message.h"

struct job;
struct jobs;

/* All that the log and the list of jobs say of a request. Longer text is cut. */
struct request_summary {
    char id[LIMIT_REQUEST_ID_BYTES + 1];
    char method[16];
    char path[200]; /* without the query, in which people put secrets */
    double started_at;
};

enum job_status {
    JOB_QUEUED,
    JOB_RUNNING,
    JOB_DONE, /* from here on, a job has ended and does not change */
    JOB_FAILED,
    JOB_CANCELLED,
};

/* Valid while its job is held. */
struct job_report {
    const char *id;
    const struct request_summary *request;
    bool by_write_key; /* whether that key started it */
    double seconds;    /* from the request's first line until now, or until the job ended */
    enum job_status status;
    const char *stage;
    size_t done;
    size_t total;
    unsigned http_status;                 /* once it has ended */
    const struct http_response *response; /* if it is done */
    struct span result;                   /* that response's body */
    const struct error *error;            /* if it failed or was cancelled */
    struct span error_members;            /* as the response had them */
};

const char *job_status_name(enum job_status status);

struct jobs *jobs_create(struct error *error);

/* No job may be held. Accepts NULL. */
void jobs_destroy(struct jobs *jobs);

/* Takes a task back, unless it has a thread. */
typedef bool job_withdrawer(struct pool_task *task);

/* Each returns a job that the caller holds until job_release. `task` is what will run it. */
struct job *jobs_add(struct jobs *jobs, const struct request_summary *request, bool by_write_key,
                     struct pool_task *task, job_withdrawer *withdraw, struct error *error);
struct job *jobs_find(struct jobs *jobs, const char *id, struct error *error);

/* Gets a report that lasts for the call. It runs under the table's lock. */
typedef void job_visitor(void *context, const struct job_report *report);

/* Visits the jobs that have not ended, the oldest first, and then the rest, the newest first. */
void jobs_visit(struct jobs *jobs, job_visitor *visit, void *context);

/* Cancels every job that can be, and makes jobs_add fail from now on. */
void jobs_close(struct jobs *jobs);

/* Forgets the jobs that ended too long before `now`, a time from clock_now. */
void jobs_expire(struct jobs *jobs, double now);

void job_release(struct job *job);

/* Takes a job that could not be queued back out of the table. The caller still holds it. */
void job_discard(struct job *job);

struct job_report job_report(struct job *job);

/*
 * Ends the job as cancelled, unless it has ended or passed its point of no return. A task that is
 * still queued is run here and now, to find that out and free what it holds.
 */
void job_cancel(struct job *job);

/* For the job's task. Each returns false if the job was cancelled. `stage` may be NULL. */
bool job_start(struct job *job);
bool job_proceed(struct job *job, const char *stage, size_t done, size_t total);
bool job_pass_point_of_no_return(struct job *job);

/* Each ends the job, unless it was cancelled, and may take what `response` or `members` holds. */
void job_finish(struct job *job, struct http_response *response, struct span body);
void job_fail(struct job *job, const struct error *error, struct buffer *members);

#endif
