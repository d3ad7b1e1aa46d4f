#include "server/http/lanes.h"

#include "server/base/metrics.h"
#include "server/http/limits.h"

enum {
    FEWEST_LONG_THREADS = 2
};

static const char *const names[] = {
    [HTTP_LANE_BACKGROUND] = "background",
    [HTTP_LANE_LONG] = "long",
    [HTTP_LANE_RECALL] = "recall",
};

bool lanes_open(struct lanes *lanes, size_t workers, struct error *error)
{
    /* The background lane has threads to spare, since most of them only wait for a model's lock. */
    struct pool_options options[] = {
        [HTTP_LANE_BACKGROUND] = {.threads = LIMIT_BACKGROUND_THREADS,
                                  .queue_limit = LIMIT_BACKGROUND_QUEUE,
                                  .background = true},
        [HTTP_LANE_LONG] = {.threads =
                                workers > FEWEST_LONG_THREADS ? workers : FEWEST_LONG_THREADS,
                            .queue_limit = LIMIT_LONG_QUEUE,
                            .background = true},
        [HTTP_LANE_RECALL] = {.threads = workers, .queue_limit = LIMIT_RECALL_QUEUE},
    };
    *lanes = (struct lanes){0};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        options[i].name = names[i];
        options[i].width = workers;
        lanes->pools[i] = pool_create(&options[i], error);
        if (!lanes->pools[i]) {
            return false;
        }
    }
    return true;
}

void lanes_close(struct lanes *lanes)
{
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        pool_destroy(lanes->pools[i]);
    }
}

struct pool *lanes_choose(const struct lanes *lanes, const struct http_route *route,
                          size_t body_size)
{
    if (route->lane == HTTP_LANE_INLINE) {
        return NULL;
    }
    bool too_large = route->lane == HTTP_LANE_BACKGROUND && body_size > LIMIT_BACKGROUND_BODY_BYTES;
    return lanes->pools[too_large ? HTTP_LANE_LONG : route->lane];
}

void lanes_wake(const struct lanes *lanes)
{
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        pool_wake(lanes->pools[i]);
    }
}

bool lanes_are_idle(const struct lanes *lanes)
{
    for (size_t i = 0; i < COUNT_OF(names); i++) {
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
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        metrics_write_sample(out, queued, METRICS_LABELS("lane", names[i]),
                             (double)pool_load(lanes->pools[i]).queued);
    }
    metrics_write_family(out, running, "gauge", "Requests and jobs that have a thread.");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        metrics_write_sample(out, running, METRICS_LABELS("lane", names[i]),
                             (double)pool_load(lanes->pools[i]).running);
    }
}
