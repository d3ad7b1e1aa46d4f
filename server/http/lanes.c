#include "server/http/lanes.h"

#include "server/base/metrics.h"

/* What a request's window of inputs and its pictures may come to, as a rule. */
#define BYTES_PER_EXTRA_THREAD (64 * MEBIBYTE)
#define SECONDS_PER_BODY_BYTE 2e-7 /* more than a photograph takes to decode and scan */

enum {
    WORKERS = 0 /* as many threads as --workers */
};

/* docs/limits.md states these for users. Writers have many threads, since they wait for the disk.
 */
// clang-format off
static const struct pool_options table[LANE_COUNT] = {
    [LANE_RECALL] = {"recall", .threads = WORKERS, .extra_threads = 16, .queue_limit = 1024},
    [LANE_STATUS] = {"status", .threads = 1,       .extra_threads = 3,  .queue_limit = 256},
    [LANE_READ]   = {"read",   .threads = 4,       .extra_threads = 8,  .queue_limit = 256, .background = true},
    [LANE_EXPORT] = {"export", .threads = 1,       .extra_threads = 2,  .queue_limit = 256, .background = true},
    [LANE_WRITE]  = {"write",  .threads = 16,      .extra_threads = 8,  .queue_limit = 256, .background = true},
};
// clang-format on

bool lanes_open(struct lanes *lanes, const struct http_service_options *options,
                struct error *error)
{
    uint64_t affordable = options->memory ? 2 + options->memory / BYTES_PER_EXTRA_THREAD : SIZE_MAX;
    *lanes = (struct lanes){0};
    for (size_t i = 0; i < LANE_COUNT; i++) {
        struct pool_options pool = table[i];
        pool.workers = options->workers;
        pool.threads = pool.threads == WORKERS ? options->workers : pool.threads;
        pool.extra_threads = pool.extra_threads < affordable ? pool.extra_threads : affordable;
        lanes->pools[i] = pool_create(&pool, error);
        if (!lanes->pools[i]) {
            return false;
        }
    }
    return true;
}

void lanes_close(struct lanes *lanes)
{
    for (size_t i = 0; i < LANE_COUNT; i++) {
        pool_destroy(lanes->pools[i]);
    }
}

/* Litestream locks a replica's database while it applies a change. */
static bool may_wait_for_lock(const struct http_request *request)
{
    return request->options->read_only &&
           (http_query(request, "include") || http_wants_png(request));
}

static enum lane lane_of(const struct http_request *request)
{
    const struct http_route *route = request->route;
    if (route->access == HTTP_ACCESS_WRITE) {
        return LANE_WRITE;
    }
    if (route->lane == HTTP_LANE_RECALL && !request->work.job && !may_wait_for_lock(request)) {
        return LANE_RECALL;
    }
    if (route->lane == HTTP_LANE_LONG && strcmp(route->method, "GET") == 0) {
        return LANE_EXPORT;
    }
    return route->lane == HTTP_LANE_STATUS ? LANE_STATUS : LANE_READ;
}

static bool refuse_busy(struct error *error)
{
    return FAIL(error, ERROR_BUSY, "too many requests and jobs wait; try again shortly");
}

static void begin_turn(struct write_turn *turn)
{
    struct http_request *request = CONTAINER_OF(turn, struct http_request, turn);
    request->has_turn = true;
    pool_submit_reserved(request->work.pool, &request->work.task);
}

static bool enter_write_queue(struct http_request *request, const char *name, struct error *error)
{
    http_name_reader *read_second_name = request->route->read_second_name;
    struct span body;
    if (read_second_name && !(spool_view(&request->upload.spool, &body, error) &&
                              read_second_name(body, &request->second_name, error))) {
        return false;
    }
    if (!pool_reserve(request->work.pool, &request->work.task)) {
        return refuse_busy(error);
    }
    request->turn = (struct write_turn){.names = {name, (const char *)request->second_name.data},
                                        .begin = begin_turn};
    write_queue_enter(request->options->write_queue, &request->turn);
    return true;
}

bool lanes_enter(const struct lanes *lanes, struct http_request *request, struct error *error)
{
    struct work *work = &request->work;
    size_t bytes = request->upload.spool.size;
    enum lane lane = lane_of(request);
    work->pool = lanes->pools[lane];
    work->task.seconds = (double)bytes * SECONDS_PER_BODY_BYTE;
    work->task.is_long =
        work->job || request->route->lane == HTTP_LANE_LONG || bytes > LIMIT_BRIEF_BODY_BYTES;
    const char *name = lane == LANE_WRITE ? http_path_value(request, "name") : NULL;
    return name ? enter_write_queue(request, name, error)
                : pool_enqueue(work->pool, &work->task) || refuse_busy(error);
}

bool lanes_enter_again(struct http_request *request, struct error *error)
{
    request->work.task.is_long = true;
    return pool_submit(request->work.pool, &request->work.task) || refuse_busy(error);
}

bool lanes_withdraw(struct pool_task *task)
{
    struct http_request *request = request_of_task(task);
    if (write_queue_withdraw(request->options->write_queue, &request->turn)) {
        pool_unreserve(request->work.pool, task);
        return true;
    }
    return pool_withdraw(request->work.pool, task);
}

void lanes_leave(struct http_request *request)
{
    if (request->has_turn) {
        write_queue_leave(request->options->write_queue, &request->turn);
    }
}

void lanes_wake(const struct lanes *lanes)
{
    for (size_t i = 0; i < LANE_COUNT; i++) {
        pool_wake(lanes->pools[i]);
    }
}

bool lanes_are_idle(const struct lanes *lanes)
{
    for (size_t i = 0; i < LANE_COUNT; i++) {
        struct pool_load load = pool_load(lanes->pools[i]);
        if (load.queued + load.running > 0) {
            return false;
        }
    }
    return true;
}

void lanes_write_metrics(const struct lanes *lanes, struct buffer *out)
{
    static const char queued[] = "engram_queue_depth";
    static const char running[] = "engram_requests_running";
    metrics_write_family(out, queued, "gauge", "Requests and jobs that wait for a thread.");
    for (size_t i = 0; i < LANE_COUNT; i++) {
        metrics_write_sample(out, queued, METRICS_LABELS("lane", table[i].name),
                             (double)pool_load(lanes->pools[i]).queued);
    }
    metrics_write_family(out, running, "gauge", "Requests and jobs that have a thread.");
    for (size_t i = 0; i < LANE_COUNT; i++) {
        metrics_write_sample(out, running, METRICS_LABELS("lane", table[i].name),
                             (double)pool_load(lanes->pools[i]).running);
    }
}
