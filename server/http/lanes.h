/*
 * Takes a request to a thread. Each lane is a pool, and there are only as many as the promises
 * need: recall waits for no training and no database, nothing that the read key may ask holds up a
 * change, no computing holds up a backup, and an operator can see and cancel work at any time.
 */
#ifndef SERVER_HTTP_LANES_H
#define SERVER_HTTP_LANES_H

#include "server/base/pool.h"
#include "server/http/request.h"

enum lane {
    LANE_RECALL,
    LANE_STATUS,
    LANE_READ, /* from here on, they run at a low priority */
    LANE_EXPORT,
    LANE_WRITE,
    LANE_COUNT,
};

struct lanes {
    struct pool *pools[LANE_COUNT];
};

/* After a failure too, call lanes_close. */
bool lanes_open(struct lanes *lanes, const struct http_service_options *options,
                struct error *error);

/* Waits for all that is queued or running. */
void lanes_close(struct lanes *lanes);

/*
 * Has `request->task` run, once lanes_wake has been called. A change first waits in the write
 * queue, where it holds no thread but counts against its lane's limit. The task must call
 * lanes_leave, whether or not it does its work.
 */
bool lanes_enter(const struct lanes *lanes, struct http_request *request, struct error *error);
void lanes_wake(const struct lanes *lanes);

/* Queues a request again, as a long one, after its pool told it to give up. It keeps its turn. */
bool lanes_enter_again(struct http_request *request, struct error *error);

/* Takes back the task of a request. Returns false if it has a thread, or is about to. */
bool lanes_withdraw(struct pool_task *task);

/* Lets the model's next writer begin. */
void lanes_leave(struct http_request *request);

bool lanes_are_idle(const struct lanes *lanes);

void lanes_write_metrics(const struct lanes *lanes, struct buffer *out);

#endif
