/*
 * Threads that take tasks from a bounded queue, such that heavy tasks never hold up light ones.
 *
 * A task is brief until it has run for a quarter of a second, and long from then on. Brief tasks
 * start in order; but one that has waited about as long as it would itself take starts beside them,
 * on an extra thread. Long tasks have threads of their own, and take turns at the CPUs, an input at
 * a time. A thread starts when it is first needed.
 */
#ifndef SERVER_BASE_POOL_H
#define SERVER_BASE_POOL_H

#include "server/base/error.h"

#include <engram/work.h>

#include <sys/queue.h>

struct pool;

struct pool_options {
    const char *name;     /* of the threads, as `top` shows it: static, and up to 15 bytes */
    size_t threads;       /* the brief tasks that run at once, as a rule; at least 1 */
    size_t workers;       /* the long tasks that compute at once, and the threads of a loop */
    size_t extra_threads; /* for either sort, beyond those */
    size_t queue_limit;   /* the most tasks of either sort that the pool holds beyond `threads` */
    bool background;      /* whether the threads give way to all others */
};

/* Belongs to its submitter, and must stay in place until `run` is called with it. */
struct pool_task {
    void (*run)(struct pool_task *task);
    bool is_long;   /* whether that is known beforehand */
    double seconds; /* a guess at what it takes, if it is brief */

    /* The pool's own. */
    double rank;
    struct pool_run *running;
    TAILQ_ENTRY(pool_task) link;
};

struct pool *pool_create(const struct pool_options *options, struct error *error);

/* Runs what is queued or reserved, and then ends the threads. Accepts NULL. */
void pool_destroy(struct pool *pool);

/* Queues `task`. Returns false at once if the queue is full. */
bool pool_submit(struct pool *pool, struct pool_task *task);

/* pool_submit in two steps, so that a burst of tasks costs one wake-up instead of one each. */
bool pool_enqueue(struct pool *pool, struct pool_task *task);
void pool_wake(struct pool *pool);

/* Keeps a place in the queue for a task that comes later. Returns false if the queue is full. */
bool pool_reserve(struct pool *pool, const struct pool_task *task);

/* One of these must follow pool_reserve. */
void pool_submit_reserved(struct pool *pool, struct pool_task *task);
void pool_unreserve(struct pool *pool, const struct pool_task *task);

/* Takes `task` out of the queue. Returns false if it is not there, as when it has started. */
bool pool_withdraw(struct pool *pool, struct pool_task *task);

/*
 * For a running task to ask often, from any thread. Returns false if it has turned out long, and
 * long tasks have all their threads. It may then give up, and be submitted again as a long one.
 */
bool pool_lets_continue(struct pool *pool, struct pool_task *task, double now);

/*
 * The `parallel_for` of an engram_work whose context is a pool. The caller takes part, and is
 * helped only by threads that have nothing else to do, so any thread may call it, even from within
 * a loop. Between two indices of its outermost loop, a long task lets the others have their turns.
 */
void pool_parallel_for(void *pool, size_t count, engram_task *task, void *argument);

/* Whether the calling thread belongs to a pool that was made with `background`. */
bool pool_is_background(void);

#define POOL_WAITING_STAGE "waiting"

/* engram_work_proceed, for a task that holds its thread while it waits for something else. */
static inline bool pool_may_wait(const struct engram_work *work)
{
    return engram_work_proceed(work, POOL_WAITING_STAGE, 0, 1);
}

struct pool_load {
    size_t queued; /* with the reserved places */
    size_t running;
};

struct pool_load pool_load(struct pool *pool);

#endif
