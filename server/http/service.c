#include "server/http/service.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/base/metrics.h"
#include "server/http/headers.h"
#include "server/http/lanes.h"
#include "server/http/stats.h"

#include <endian.h>
#include <errno.h>
#include <math.h>
#include <nettle/base16.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

struct http_service {
    struct http_service_options options;
    struct lanes lanes;
    struct stats *stats;
    _Atomic double halt_at;   /* infinite until it is stopped */
    _Atomic uint64_t next_id; /* starts at random, so that daemons differ */
    uint64_t id_at_last_tick; /* this and the next belong to service_tick */
    bool at_rest;
};

struct http_service *http_service_create(const struct http_service_options *options,
                                         struct error *error)
{
    uint64_t first_id;
    if (getentropy(&first_id, sizeof first_id) != 0) {
        error_set(error, ERROR_INTERNAL, "cannot draw random numbers: %s", strerror(errno));
        return NULL;
    }
    struct http_service *service = malloc(sizeof *service);
    if (!service) {
        error_no_memory(error);
        return NULL;
    }
    *service = (struct http_service){
        .options = *options,
        .stats = stats_create(options->routes, error),
        .halt_at = INFINITY,
        .next_id = first_id,
    };
    if (!service->stats || !lanes_open(&service->lanes, options, error)) {
        lanes_close(&service->lanes);
        free(service->stats);
        free(service);
        return NULL;
    }
    return service;
}

void http_service_destroy(struct http_service *service)
{
    if (service) {
        http_service_stop(service);
        lanes_close(&service->lanes);
        free(service->stats);
        free(service);
    }
}

void http_service_stop(struct http_service *service)
{
    service->halt_at = fmin(service->halt_at, clock_now() + LIMIT_STOP_WORK_SECONDS);
    if (service->options.jobs) {
        jobs_close(service->options.jobs);
    }
}

bool http_service_is_stopping(const struct http_service *service)
{
    return isfinite(service->halt_at);
}

void http_service_write_metrics(struct http_service *service, struct buffer *out)
{
    stats_write_metrics(service->stats, out);
    lanes_write_metrics(&service->lanes, out);
    metrics_write_gauge(out, "engram_http_held_bytes",
                        "Bytes of large bodies and replies in flight.",
                        (double)budget_charged_bytes());
    metrics_write_gauge(out, "engram_workers", "Threads that recall may use.",
                        (double)service->options.workers);
}

struct http_service *http_service_of(const struct http_request *request)
{
    return request->service;
}

void service_begin(struct http_service *service, struct http_request *request)
{
    request_init(request, service, &service->options);
    request->work.halt_at = &service->halt_at;
    uint64_t id = htobe64(service->next_id++);
    base16_encode_update(request->summary.id, sizeof id, (const uint8_t *)&id);
}

static bool wants_job(const struct http_request *request)
{
    /* A picture is quick to make, and is sent at once. */
    return request->route->async && request->options->jobs &&
           headers_list_has(&request->headers, "Prefer", "respond-async") &&
           !http_wants_png(request);
}

static void destroy_job_request(struct http_request *copy)
{
    if (copy->work.job) {
        job_release(copy->work.job);
    }
    request_free(copy);
    free(copy);
}

static void log_job_start(struct job *job)
{
    struct job_report report = job_report(job);
    const struct log_field fields[] = {
        {.name = "method", .text = report.request->method},
        {.name = "path", .text = report.request->path},
        {.name = "request_id", .text = report.request->id},
        {.name = "job", .text = report.id},
    };
    log_fields(LOG_INFO, "job started", fields, COUNT_OF(fields));
}

static void run_job(struct pool_task *task)
{
    struct http_request *copy = request_of_task(task);
    struct job *job = copy->work.job;
    if (job_start(job)) {
        log_job_start(job);
        request_run(copy); /* a job is long from its start, so it never starts again */
        if (copy->error.code == ERROR_NONE) {
            job_finish(job, &copy->response, copy->reply);
        } else {
            job_fail(job, &copy->error, &copy->response.error_members);
        }
    }
    lanes_leave(copy);
    struct job_report report = job_report(job);
    request_log(copy, "job", report.http_status, "job", report.id);
    destroy_job_request(copy);
}

static bool write_acceptance(struct http_request *request, struct job *job)
{
    struct http_response *response = &request->response;
    struct job_report report = job_report(job);
    char location[64];
    snprintf(location, sizeof location, "/v1/jobs/%s", report.id);
    response->status = 202;
    http_add_header(response, "Location", location);
    http_add_header(response, "Preference-Applied", "respond-async");
    return (!response->headers.failed || error_no_memory(&request->error)) &&
           request->options->write_job(&report, response, &request->error) &&
           spool_view(&response->body, &request->reply, &request->error);
}

/* The reply is written first, so that no job runs whose id the client is not told. */
static bool queue_job(struct http_request *request, struct http_request *copy)
{
    struct job *job = jobs_add(request->options->jobs, &request->summary, request->may_write,
                               &copy->work.task, lanes_withdraw, &request->error);
    if (!job) {
        return false;
    }
    copy->work.job = job;
    bool queued = write_acceptance(request, job) &&
                  lanes_enter(&request->service->lanes, copy, &request->error);
    if (!queued) {
        job_discard(job);
    }
    return queued;
}

/* Gives the request its 202, or else its error. */
static void start_job(struct http_request *request)
{
    struct http_request *copy = malloc(sizeof *copy);
    if (!copy) {
        error_no_memory(&request->error);
        request_fail(request);
        return;
    }
    request_hand_over(request, copy);
    copy->work.task.run = run_job;
    if (queue_job(request, copy)) {
        service_wake(request->service);
    } else {
        destroy_job_request(copy);
        request_fail(request);
    }
}

static void run_in_lane(struct pool_task *task)
{
    struct http_request *request = request_of_task(task);
    if (!request_run(request)) {
        if (lanes_enter_again(request, &request->error)) {
            return;
        }
        request_fail(request);
    }
    lanes_leave(request);
    request->on_answer(request);
}

bool service_dispatch(struct http_request *request)
{
    if (!upload_end(&request->upload, &request->error)) {
        return request_fail(request);
    }
    if (wants_job(request)) {
        start_job(request);
        return false;
    }
    if (request->route->lane == HTTP_LANE_INLINE) {
        request_run(request);
        return false;
    }
    request->work.task.run = run_in_lane;
    return lanes_enter(&request->service->lanes, request, &request->error) || request_fail(request);
}

void service_wake(struct http_service *service)
{
    lanes_wake(&service->lanes);
}

void service_count(const struct http_request *request, unsigned status)
{
    stats_count(request->service->stats, request->route, status,
                clock_now() - request->summary.started_at);
}

bool service_tick(struct http_service *service, double now)
{
    if (service->options.jobs) {
        jobs_expire(service->options.jobs, now);
    }
    uint64_t next_id = service->next_id;
    bool was_at_rest = service->at_rest;
    service->at_rest = next_id == service->id_at_last_tick && lanes_are_idle(&service->lanes);
    service->id_at_last_tick = next_id;
    return service->at_rest && !was_at_rest;
}

struct awaited_request {
    struct http_request request;
    sem_t answered;
};

static void wake_caller(struct http_request *request)
{
    sem_post(&CONTAINER_OF(request, struct awaited_request, request)->answered);
}

void http_service_call(struct http_service *service, const struct http_call *call,
                       struct http_response *response)
{
    struct awaited_request awaited;
    struct http_request *request = &awaited.request;
    service_begin(service, request);
    request->on_answer = wake_caller;
    for (size_t i = 0; call->headers && call->headers[i]; i += 2) {
        request_add_header(request, call->headers[i], call->headers[i + 1]);
    }
    sem_init(&awaited.answered, 0, 0);
    if (request_admit(request, call->method, call->target) &&
        request_receive(request, call->body) && service_dispatch(request)) {
        service_wake(service);
        while (sem_wait(&awaited.answered) != 0) {
        }
    }
    sem_destroy(&awaited.answered);
    service_count(request, request->response.status);
    *response = request->response;
    request->response = (struct http_response){0};
    request_free(request);
}
