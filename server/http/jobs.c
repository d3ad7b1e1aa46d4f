#include "server/http/jobs.h"

#include "server/base/clock.h"

#include <errno.h>
#include <nettle/base16.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/random.h>

enum {
    ID_BYTES = 16
};

struct job {
    struct jobs *jobs;
    char id[BASE16_ENCODE_LENGTH(ID_BYTES) + 1];
    struct request_summary request;
    struct pool_task *task;
    job_withdrawer *withdraw;
    /* The table's lock guards all below. */
    TAILQ_ENTRY(job) link;
    size_t holders; /* the table is one */
    struct job_report report;
    bool committing;
    double ended_at;
    struct http_response response;
    struct error error;
};

TAILQ_HEAD(job_list, job);

struct jobs {
    pthread_mutex_t lock;
    struct job_list live;
    struct job_list ended; /* in the order in which they ended */
    size_t ended_count;
    uint64_t ended_bytes;
    bool closed;
};

const char *job_status_name(enum job_status status)
{
    static const char *const names[] = {"queued", "running", "done", "failed", "cancelled"};
    return names[status];
}

static bool has_ended(const struct job *job)
{
    return job->report.status >= JOB_DONE;
}

static size_t bytes_of(const struct job *job)
{
    return job->response.body.size + job->response.error_members.size;
}

static void let_go(struct job *job)
{
    if (--job->holders == 0) {
        http_response_reset(&job->response);
        free(job);
    }
}

static void forget(struct jobs *jobs, struct job *job)
{
    if (has_ended(job)) {
        TAILQ_REMOVE(&jobs->ended, job, link);
        jobs->ended_count--;
        jobs->ended_bytes -= bytes_of(job);
    } else {
        TAILQ_REMOVE(&jobs->live, job, link);
    }
    let_go(job);
}

static void forget_excess(struct jobs *jobs, double now)
{
    struct job *next;
    for (struct job *job = TAILQ_FIRST(&jobs->ended); job; job = next) {
        next = TAILQ_NEXT(job, link);
        if (jobs->ended_count <= LIMIT_JOBS_KEPT &&
            (jobs->ended_bytes <= LIMIT_JOBS_KEPT_BYTES || !next) &&
            now - job->ended_at <= LIMIT_JOBS_KEPT_SECONDS) {
            break;
        }
        forget(jobs, job);
    }
}

static void end(struct job *job, enum job_status status, unsigned http_status)
{
    struct jobs *jobs = job->jobs;
    job->report.status = status;
    job->report.http_status = http_status;
    job->ended_at = clock_now();
    TAILQ_REMOVE(&jobs->live, job, link);
    TAILQ_INSERT_TAIL(&jobs->ended, job, link);
    jobs->ended_count++;
    jobs->ended_bytes += bytes_of(job);
    forget_excess(jobs, job->ended_at);
}

static void end_with_error(struct job *job, enum job_status status, const struct error *error)
{
    job->error = *error;
    job->report.error = &job->error;
    end(job, status, error_http_status(error->code));
}

static void cancel(struct job *job)
{
    if (!has_ended(job) && !job->committing) {
        struct error error;
        error_set_status(&error, ENGRAM_CANCELLED);
        end_with_error(job, JOB_CANCELLED, &error);
    }
}

struct jobs *jobs_create(struct error *error)
{
    struct jobs *jobs = calloc(1, sizeof *jobs);
    if (!jobs) {
        error_no_memory(error);
        return NULL;
    }
    pthread_mutex_init(&jobs->lock, NULL);
    TAILQ_INIT(&jobs->live);
    TAILQ_INIT(&jobs->ended);
    return jobs;
}

void jobs_destroy(struct jobs *jobs)
{
    if (jobs) {
        jobs_close(jobs);
        jobs_expire(jobs, clock_now() + 2 * LIMIT_JOBS_KEPT_SECONDS);
        pthread_mutex_destroy(&jobs->lock);
        free(jobs);
    }
}

static bool enter(struct jobs *jobs, struct job *job, struct error *error)
{
    uint8_t random[ID_BYTES];
    if (getentropy(random, sizeof random) != 0) {
        return FAIL(error, ERROR_INTERNAL, "cannot draw a job's id: %s", strerror(errno));
    }
    base16_encode_update(job->id, sizeof random, random);

    pthread_mutex_lock(&jobs->lock);
    bool open = !jobs->closed;
    if (open) {
        TAILQ_INSERT_TAIL(&jobs->live, job, link);
    }
    pthread_mutex_unlock(&jobs->lock);
    return open || FAIL(error, ERROR_STOPPING, "the daemon is stopping, and starts no more jobs");
}

struct job *jobs_add(struct jobs *jobs, const struct request_summary *request, bool by_write_key,
                     struct pool_task *task, job_withdrawer *withdraw, struct error *error)
{
    struct job *job = malloc(sizeof *job);
    if (!job) {
        error_no_memory(error);
        return NULL;
    }
    *job = (struct job){
        .jobs = jobs, .request = *request, .task = task, .withdraw = withdraw, .holders = 2};
    job->report = (struct job_report){
        .id = job->id, .request = &job->request, .by_write_key = by_write_key, .stage = "queued"};
    if (!enter(jobs, job, error)) {
        free(job);
        return NULL;
    }
    return job;
}

static struct job *find_in(const struct job_list *list, const char *id)
{
    struct job *job = TAILQ_FIRST(list);
    while (job && strcmp(job->id, id) != 0) {
        job = TAILQ_NEXT(job, link);
    }
    return job;
}

struct job *jobs_find(struct jobs *jobs, const char *id, struct error *error)
{
    pthread_mutex_lock(&jobs->lock);
    struct job *job = find_in(&jobs->live, id);
    job = job ? job : find_in(&jobs->ended, id);
    if (job) {
        job->holders++;
    } else {
        error_set(error, ERROR_NOT_FOUND,
                  "there is no job '%.100s'; a job is forgotten at a restart, or within %d minutes "
                  "of its end",
                  id, LIMIT_JOBS_KEPT_SECONDS / 60);
    }
    pthread_mutex_unlock(&jobs->lock);
    return job;
}

static struct job_report report_of(const struct job *job)
{
    struct job_report report = job->report;
    report.seconds = (has_ended(job) ? job->ended_at : clock_now()) - job->request.started_at;
    return report;
}

void jobs_visit(struct jobs *jobs, job_visitor *visit, void *context)
{
    pthread_mutex_lock(&jobs->lock);
    for (struct job *job = TAILQ_FIRST(&jobs->live); job; job = TAILQ_NEXT(job, link)) {
        struct job_report report = report_of(job);
        visit(context, &report);
    }
    for (struct job *job = TAILQ_LAST(&jobs->ended, job_list); job;
         job = TAILQ_PREV(job, job_list, link)) {
        struct job_report report = report_of(job);
        visit(context, &report);
    }
    pthread_mutex_unlock(&jobs->lock);
}

void jobs_close(struct jobs *jobs)
{
    pthread_mutex_lock(&jobs->lock);
    jobs->closed = true;
    struct job *next;
    for (struct job *job = TAILQ_FIRST(&jobs->live); job; job = next) {
        next = TAILQ_NEXT(job, link);
        cancel(job);
    }
    pthread_mutex_unlock(&jobs->lock);
}

void jobs_expire(struct jobs *jobs, double now)
{
    pthread_mutex_lock(&jobs->lock);
    forget_excess(jobs, now);
    pthread_mutex_unlock(&jobs->lock);
}

void job_release(struct job *job)
{
    struct jobs *jobs = job->jobs;
    pthread_mutex_lock(&jobs->lock);
    let_go(job);
    pthread_mutex_unlock(&jobs->lock);
}

void job_discard(struct job *job)
{
    struct jobs *jobs = job->jobs;
    pthread_mutex_lock(&jobs->lock);
    if (!has_ended(job)) {
        forget(jobs, job);
    }
    pthread_mutex_unlock(&jobs->lock);
}

struct job_report job_report(struct job *job)
{
    pthread_mutex_lock(&job->jobs->lock);
    struct job_report report = report_of(job);
    pthread_mutex_unlock(&job->jobs->lock);
    return report;
}

void job_cancel(struct job *job)
{
    struct jobs *jobs = job->jobs;
    struct pool_task *task = job->task;
    pthread_mutex_lock(&jobs->lock);
    bool withdrawn = job->report.status == JOB_QUEUED && job->withdraw(task);
    cancel(job);
    pthread_mutex_unlock(&jobs->lock);
    if (withdrawn) {
        task->run(task);
    }
}

bool job_start(struct job *job)
{
    return job_proceed(job, "running", 0, 0);
}

bool job_proceed(struct job *job, const char *stage, size_t done, size_t total)
{
    struct job_report *report = &job->report;
    pthread_mutex_lock(&job->jobs->lock);
    bool live = !has_ended(job);
    /* Threads that share a stage may report out of order. */
    bool is_news = stage && (strcmp(stage, report->stage) != 0 || total != report->total ||
                             done >= report->done);
    if (live && is_news) {
        report->status = JOB_RUNNING;
        report->stage = stage;
        report->done = done;
        report->total = total;
    }
    pthread_mutex_unlock(&job->jobs->lock);
    return live;
}

bool job_pass_point_of_no_return(struct job *job)
{
    pthread_mutex_lock(&job->jobs->lock);
    bool live = !has_ended(job);
    job->committing = live;
    pthread_mutex_unlock(&job->jobs->lock);
    return live;
}

void job_finish(struct job *job, struct http_response *response, struct span body)
{
    struct jobs *jobs = job->jobs;
    pthread_mutex_lock(&jobs->lock);
    if (!has_ended(job)) {
        job->response = *response;
        *response = (struct http_response){0};
        job->report.response = &job->response;
        job->report.result = body;
        job->report.total = job->report.total ? job->report.total : job->report.done;
        job->report.done = job->report.total;
        end(job, JOB_DONE, job->response.status);
    }
    pthread_mutex_unlock(&jobs->lock);
}

void job_fail(struct job *job, const struct error *error, struct buffer *members)
{
    struct jobs *jobs = job->jobs;
    pthread_mutex_lock(&jobs->lock);
    if (!has_ended(job)) {
        job->response.error_members = *members;
        job->report.error_members = members->failed ? span_of_text("") : buffer_span(members);
        *members = (struct buffer){0};
        end_with_error(job, JOB_FAILED, error);
    }
    pthread_mutex_unlock(&jobs->lock);
}
