#include "server/http/lanes.h"

#include "server/base/metrics.h"
#include "server/http/limits.h"

enum {
    FEWEST_LONG_THREADS = 2
};

static const char *const names[LANE_COUNT] = {"recall", "read", "write", "long"};

bool lanes_open(struct lanes *lanes, size_t workers, struct error *error)
{
    size_t long_threads = workers > FEWEST_LONG_THREADS ? workers : FEWEST_LONG_THREADS;
    struct pool_options options[] = {
        [LANE_RECALL] = {.threads = workers, .queue_limit = LIMIT_RECALL_QUEUE},
        [LANE_READ] = {.threads = LIMIT_READ_THREADS, .queue_limit = LIMIT_READ_QUEUE},
        [LANE_WRITE] = {.threads = LIMIT_WRITE_THREADS, .queue_limit = LIMIT_WRITE_QUEUE},
        [LANE_LONG] = {.threads = long_threads, .queue_limit = LIMIT_LONG_QUEUE},
    };
    *lanes = (struct lanes){0};
    for (size_t i = 0; i < LANE_COUNT; i++) {
        options[i].name = names[i];
        options[i].width = workers;
        options[i].background = i != LANE_RECALL;
        lanes->pools[i] = pool_create(&options[i], error);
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

struct pool *lanes_choose(const struct lanes *lanes, const struct http_route *route,
                          size_t body_size)
{
    if (route->lane == HTTP_LANE_INLINE) {
        return NULL;
    }
    if (route->lane == HTTP_LANE_RECALL) {
        return lanes->pools[LANE_RECALL];
    }
    if (route->lane == HTTP_LANE_LONG || body_size > LIMIT_BACKGROUND_BODY_BYTES) {
        return lanes->pools[LANE_LONG];
    }
    return lanes->pools[route->access == HTTP_ACCESS_WRITE ? LANE_WRITE : LANE_READ];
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
        metrics_write_sample(out, queued, METRICS_LABELS("lane", names[i]),
                             (double)pool_load(lanes->pools[i]).queued);
    }
    metrics_write_family(out, running, "gauge", "Requests and jobs that have a thread.");
    for (size_t i = 0; i < LANE_COUNT; i++) {
        metrics_write_sample(out, running, METRICS_LABELS("lane", names[i]),
                             (double)pool_load(lanes->pools[i]).running);
    }
}
