/* The engram_work that a handler gets: it lends the lane's threads, and says when to give up. */
#ifndef SERVER_HTTP_WORK_H
#define SERVER_HTTP_WORK_H

#include "server/base/error.h"
#include "server/base/pool.h"

#include <stdatomic.h>
#include <time.h>

enum halt {
    HALT_NONE,
    HALT_CLIENT_LEFT,
    HALT_JOB_CANCELLED,
    HALT_DAEMON_STOPPING,
    HALT_OVER_LIMIT,
    HALT_TOO_LONG, /* for a thread of brief requests: it is to start again as a long one */
};

struct work {
    struct engram_work lent;
    struct pool_task task;
    struct pool *pool;             /* NULL on the network thread */
    struct job *job;               /* NULL unless the request is one */
    const _Atomic double *halt_at; /* the time after which the daemon does no more work */
    atomic_bool client_left;       /* the transport may set this at any time */

    _Atomic enum halt halt; /* why the handler was told to give up */
    _Atomic double limit;   /* in seconds of CPU time of the handler's own thread */
    clockid_t cpu_clock;
    _Atomic double first_cpu; /* the first reading of that clock, or 0 */
    _Atomic double seconds;   /* from that reading to the latest */
    _Atomic double meter_at;  /* when the next is due */
};

/* Call it on the handler's thread. `limit` may be INFINITY. Returns false as work_check does. */
bool work_begin(struct work *work, double limit, struct error *error);

/* Raises the limit. Only the handler's own thread may call it. */
void work_allow(struct work *work, double seconds);

/* Fails, with the reason, if the handler has been told to give up. */
bool work_check(const struct work *work, struct error *error);

#endif
