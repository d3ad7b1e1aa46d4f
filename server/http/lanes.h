/*
 * The pools that requests run on. Recall has the workers to itself. The other pools run beside them
 * at a lower priority, and apart, so that brief work never queues behind long work, nor a read
 * behind writes that wait for a model's lock.
 */
#ifndef SERVER_HTTP_LANES_H
#define SERVER_HTTP_LANES_H

#include "server/base/pool.h"
#include "server/http/message.h"

enum lane {
    LANE_RECALL,
    LANE_READ, /* this and the next make up HTTP_LANE_BACKGROUND */
    LANE_WRITE,
    LANE_LONG,
    LANE_COUNT,
};

struct lanes {
    struct pool *pools[LANE_COUNT];
};

/* After a failure too, call lanes_close. */
bool lanes_open(struct lanes *lanes, size_t workers, struct error *error);

/* Waits for all that is queued or running. */
void lanes_close(struct lanes *lanes);

/* The pool for a request to `route` that is not a job, or NULL if it runs inline. */
struct pool *lanes_choose(const struct lanes *lanes, const struct http_route *route,
                          size_t body_size);

/* Calls pool_wake on each. */
void lanes_wake(const struct lanes *lanes);

bool lanes_are_idle(const struct lanes *lanes);

void lanes_write_metrics(const struct lanes *lanes, struct buffer *out);

#endif
