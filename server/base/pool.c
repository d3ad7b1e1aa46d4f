#include "server/base/pool.h"

#include "server/base/clock.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LEAST_WAIT_SECONDS 0.002 /* of a brief task, before it gets an extra thread */
#define TURN_SECONDS 0.02        /* a turn ends with the first input after this */
/* A task that has run this long is long, and one whose turn has lasted this long has lost it. */
#define LONG_SECONDS 0.25
/* For an extra thread, a task ranks as if it had come this many times its seconds later. */
#define RANK_FACTOR 100
#define MOST_RANK_SECONDS 2

enum {
    STACK_BYTES = 2 << 20,    /* the usual 8 MiB would eat a capped address space */
    BACKGROUND_NICENESS = 10, /* a tenth of a busy CPU, so that training never starves */
    BACKGROUND_SLICE_NANOSECONDS = 100000,
};

/* Lives on the stack of pool_parallel_for, which waits until its last helper has left. */
struct loop {
    engram_task *task;
    void *argument;
    size_t count;
    atomic_size_t next; /* the first index that no thread has taken */
    size_t helpers;
    LIST_ENTRY(loop) link;
};

/* A task that has a thread. It lives on that thread's stack, since the task may free itself. */
struct pool_run {
    struct pool *pool;
    atomic_bool is_long;
    _Atomic double since; /* its start, or that of its turn */
    TAILQ_ENTRY(pool_run) link;
};

TAILQ_HEAD(run_list, pool_run);

/* The brief tasks, or the long ones. */
struct sort {
    TAILQ_HEAD(, pool_task) queue;
    atomic_size_t queued;      /* also read without the lock */
    size_t reserved;           /* places in the queue */
    struct run_list computing; /* the latest `since` first */
    size_t running;            /* those, and those that await their turn */
    size_t most_running;
};

struct pool {
    struct pool_options options;
    pthread_mutex_t lock; /* guards all below; no other lock is taken under it */
    pthread_cond_t work_came;
    pthread_cond_t turn_passed;
    pthread_cond_t helper_left;
    pthread_cond_t closed;
    struct sort briefs, longs;
    struct run_list awaiting_turn;
    LIST_HEAD(, loop) loops;
    size_t helping; /* threads in another's loop */
    bool timing;    /* a thread sleeps until a brief task may have an extra thread */
    bool closing;
    size_t started;
    pthread_t threads[];
};

static _Thread_local bool is_background;
static _Thread_local struct pool_run *own_run; /* NULL within a loop, where no turn ends */

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static struct sort *sort_of(struct pool *pool, bool is_long)
{
    return is_long ? &pool->longs : &pool->briefs;
}

static size_t running(const struct pool *pool)
{
    return pool->briefs.running + pool->longs.running;
}

static size_t vacancies(const struct sort *sort)
{
    return sort->most_running - sort->running;
}

/* When the `count`th latest of the tasks that compute began; long ago if there are fewer. */
static double latest_start(const struct sort *sort, size_t count)
{
    const struct pool_run *run = TAILQ_FIRST(&sort->computing);
    for (size_t i = 1; run && i < count; i++) {
        run = TAILQ_NEXT(run, link);
    }
    return run ? run->since : -HUGE_VAL;
}

static void wait_until(struct pool *pool, pthread_cond_t *condition, double time)
{
    struct timespec deadline = clock_timespec(time);
    pthread_cond_clockwait(condition, &pool->lock, CLOCK_MONOTONIC, &deadline);
}

static void *work(void *argument);

/* Returns 0, or an errno value. */
static int start_thread(struct pool *pool)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int failure = pthread_create(&pool->threads[pool->started], &attributes, work, pool);
    pthread_attr_destroy(&attributes);
    pool->started += failure == 0;
    return failure;
}

/*
 * Starts threads until `wanted` are idle, and returns how many to wake. If it cannot start them,
 * those that run do the work, later.
 */
static size_t provide_threads(struct pool *pool, size_t wanted)
{
    size_t taken = running(pool) + pool->helping + pool->timing;
    size_t needed = least(taken + wanted, pool->briefs.most_running + pool->longs.most_running);
    while (!pool->closing && pool->started < needed && start_thread(pool) == 0) {
    }
    return least(wanted, pool->started - taken);
}

/* One thread for each task that may start now, and one to time the wait of the others. */
static size_t provide_for_queue(struct pool *pool)
{
    size_t usual = pool->options.threads - least(pool->briefs.running, pool->options.threads);
    size_t briefs = least(usual + !pool->timing, vacancies(&pool->briefs));
    return provide_threads(pool, least(pool->briefs.queued, briefs) +
                                     least(pool->longs.queued, vacancies(&pool->longs)));
}

static void wake_threads(struct pool *pool, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        pthread_cond_signal(&pool->work_came);
    }
}

static void begin_computing(struct pool *pool, struct pool_run *run, double now)
{
    run->since = now;
    TAILQ_INSERT_HEAD(&sort_of(pool, run->is_long)->computing, run, link);
}

static void stop_computing(struct pool *pool, struct pool_run *run)
{
    TAILQ_REMOVE(&sort_of(pool, run->is_long)->computing, run, link);
    if (run->is_long) {
        pthread_cond_broadcast(&pool->turn_passed);
    }
}

/* Turns lapse, so a task that blocks or has one huge input keeps nobody waiting for long. */
static void await_turn(struct pool *pool, struct pool_run *run)
{
    TAILQ_INSERT_TAIL(&pool->awaiting_turn, run, link);
    for (;;) {
        double lapse = latest_start(&pool->longs, pool->options.workers) + LONG_SECONDS;
        if (TAILQ_FIRST(&pool->awaiting_turn) != run) {
            pthread_cond_wait(&pool->turn_passed, &pool->lock);
        } else if (lapse > clock_now()) {
            wait_until(pool, &pool->turn_passed, lapse);
        } else {
            break;
        }
    }
    TAILQ_REMOVE(&pool->awaiting_turn, run, link);
    begin_computing(pool, run, clock_now());
    pthread_cond_broadcast(&pool->turn_passed);
}

static void pass_turn_if_due(struct pool_run *run)
{
    if (run && run->is_long && clock_now() - run->since > TURN_SECONDS) {
        pthread_mutex_lock(&run->pool->lock);
        stop_computing(run->pool, run);
        await_turn(run->pool, run);
        pthread_mutex_unlock(&run->pool->lock);
    }
}

bool pool_lets_continue(struct pool *pool, struct pool_task *task, double now)
{
    struct pool_run *run = task->running;
    if (run->is_long || now - run->since < LONG_SECONDS) {
        return true;
    }
    pthread_mutex_lock(&pool->lock);
    if (!run->is_long && vacancies(&pool->longs) > 0) {
        stop_computing(pool, run);
        pool->briefs.running--;
        run->is_long = true;
        pool->longs.running++;
        begin_computing(pool, run, now);
        wake_threads(pool, provide_for_queue(pool));
    }
    pthread_mutex_unlock(&pool->lock);
    return run->is_long;
}

static void unlink_task(struct pool *pool, struct pool_task *task)
{
    struct sort *sort = sort_of(pool, task->is_long);
    TAILQ_REMOVE(&sort->queue, task, link);
    sort->queued--;
}

static void run_task(struct pool *pool, struct pool_task *task, double now)
{
    struct pool_run run = {.pool = pool, .is_long = task->is_long};
    unlink_task(pool, task);
    task->running = &run;
    sort_of(pool, run.is_long)->running++;
    wake_threads(pool, provide_for_queue(pool) > 0);
    if (run.is_long) {
        await_turn(pool, &run);
    } else {
        begin_computing(pool, &run, now);
    }
    pthread_mutex_unlock(&pool->lock);
    own_run = &run;
    task->run(task);
    own_run = NULL;
    pthread_mutex_lock(&pool->lock);
    stop_computing(pool, &run);
    sort_of(pool, run.is_long)->running--;
}

/*
 * Linux sees that a time slice is spent only at its next tick, milliseconds later, or when it is
 * asked for the thread's CPU time. sched_yield would also throw away a slice that is not spent.
 */
static void give_way_if_due(void)
{
    clock_seconds(CLOCK_THREAD_CPUTIME_ID);
}

/* Returns false if no index was left. */
static bool run_next_index(struct loop *loop)
{
    size_t index = atomic_fetch_add(&loop->next, 1);
    if (index >= loop->count) {
        return false;
    }
    loop->task(loop->argument, index);
    if (is_background) {
        give_way_if_due();
    }
    return true;
}

/* `workers` threads less those that are busy. It is negative if helpers should leave. */
static ptrdiff_t spare_workers(const struct pool *pool)
{
    return (ptrdiff_t)pool->options.workers -
           (ptrdiff_t)(running(pool) + pool->helping + pool->briefs.queued + pool->longs.queued);
}

static struct loop *find_open_loop(struct pool *pool)
{
    struct loop *loop = spare_workers(pool) > 0 ? LIST_FIRST(&pool->loops) : NULL;
    while (loop && (loop->next >= loop->count || loop->helpers + 1 >= pool->options.workers)) {
        loop = LIST_NEXT(loop, link);
    }
    return loop;
}

static void help(struct pool *pool, struct loop *loop)
{
    loop->helpers++;
    pool->helping++;
    for (bool has_more = true; has_more && spare_workers(pool) >= 0;) {
        double until = clock_now() + LEAST_WAIT_SECONDS;
        pthread_mutex_unlock(&pool->lock);
        while ((has_more = run_next_index(loop)) && clock_now() < until) {
        }
        pthread_mutex_lock(&pool->lock);
    }
    pool->helping--;
    loop->helpers--;
    pthread_cond_broadcast(&pool->helper_left);
}

/*
 * However nice a thread is, Linux lets it finish its time slice, for which a recall would wait some
 * milliseconds. So it also asks for the shortest slice, which kernels before 6.12 ignore.
 */
static void give_way_to_other_threads(void)
{
    struct { /* the kernel's sched_attr, which glibc does not declare */
        uint32_t size, policy;
        uint64_t flags;
        int32_t niceness;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes = {
        .size = sizeof attributes,
        .policy = SCHED_BATCH,
        .niceness = getpriority(PRIO_PROCESS, (id_t)getpid()) + BACKGROUND_NICENESS,
        .runtime = BACKGROUND_SLICE_NANOSECONDS,
    };
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

/* The brief task to start next, and when: the oldest at once, or a light one on an extra thread. */
static struct pool_task *next_brief(const struct pool *pool, double *start_at)
{
    const struct sort *briefs = &pool->briefs;
    struct pool_task *next = vacancies(briefs) > 0 ? TAILQ_FIRST(&briefs->queue) : NULL;
    *start_at = -HUGE_VAL;
    if (next && briefs->running >= pool->options.threads) {
        for (struct pool_task *task = next; task; task = TAILQ_NEXT(task, link)) {
            next = task->rank < next->rank ? task : next;
        }
        *start_at =
            latest_start(briefs, pool->options.threads) + LEAST_WAIT_SECONDS + next->seconds;
    }
    return next;
}

static void take_step(struct pool *pool)
{
    double now = clock_now();
    double start_at;
    struct pool_task *brief = next_brief(pool, &start_at);
    struct loop *loop = find_open_loop(pool);
    if (pool->longs.queued > 0 && vacancies(&pool->longs) > 0) {
        run_task(pool, TAILQ_FIRST(&pool->longs.queue), now);
    } else if (brief && start_at <= now) {
        run_task(pool, brief, now);
    } else if (brief && !pool->timing) {
        pool->timing = true; /* not for long, since a lighter task may come */
        wait_until(pool, &pool->closed, fmin(start_at, now + LEAST_WAIT_SECONDS));
        pool->timing = false;
    } else if (loop) {
        help(pool, loop);
    } else {
        pthread_cond_wait(&pool->work_came, &pool->lock);
    }
}

static size_t waiting(const struct sort *sort)
{
    return sort->queued + sort->reserved;
}

static void *work(void *argument)
{
    struct pool *pool = argument;
    is_background = pool->options.background;
    pthread_setname_np(pthread_self(), pool->options.name);
    if (is_background) {
        give_way_to_other_threads();
    }
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing || waiting(&pool->briefs) + waiting(&pool->longs) > 0) {
        take_step(pool);
    }
    pthread_cond_broadcast(&pool->work_came); /* for any that were kept from the last tasks */
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void init_sort(struct sort *sort, size_t most_running)
{
    TAILQ_INIT(&sort->queue);
    TAILQ_INIT(&sort->computing);
    sort->most_running = most_running;
}

struct pool *pool_create(const struct pool_options *options, struct error *error)
{
    size_t most_threads = options->threads + options->workers + 2 * options->extra_threads;
    struct pool *pool = calloc(1, sizeof *pool + most_threads * sizeof(pthread_t));
    if (!pool) {
        error_no_memory(error);
        return NULL;
    }
    pool->options = *options;
    init_sort(&pool->briefs, options->threads + options->extra_threads);
    init_sort(&pool->longs, options->workers + options->extra_threads);
    TAILQ_INIT(&pool->awaiting_turn);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_came, NULL);
    pthread_cond_init(&pool->turn_passed, NULL);
    pthread_cond_init(&pool->helper_left, NULL);
    pthread_cond_init(&pool->closed, NULL);

    int failure = start_thread(pool);
    if (failure) {
        error_set(error, ERROR_NO_MEMORY, "cannot start a thread: %s", strerror(failure));
        pool_destroy(pool);
        return NULL;
    }
    return pool;
}

void pool_destroy(struct pool *pool)
{
    if (!pool) {
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->work_came);
    pthread_cond_signal(&pool->closed);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->started; i++) {
        pthread_join(pool->threads[i], NULL);
    }
    pthread_cond_destroy(&pool->closed);
    pthread_cond_destroy(&pool->helper_left);
    pthread_cond_destroy(&pool->turn_passed);
    pthread_cond_destroy(&pool->work_came);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

static bool has_room(struct pool *pool, const struct pool_task *task)
{
    const struct sort *sort = sort_of(pool, task->is_long);
    return waiting(sort) + sort->running < pool->options.threads + pool->options.queue_limit;
}

static void link_task(struct pool *pool, struct pool_task *task)
{
    struct sort *sort = sort_of(pool, task->is_long);
    task->rank = clock_now() + fmin(RANK_FACTOR * task->seconds, MOST_RANK_SECONDS);
    TAILQ_INSERT_TAIL(&sort->queue, task, link);
    sort->queued++;
}

bool pool_enqueue(struct pool *pool, struct pool_task *task)
{
    pthread_mutex_lock(&pool->lock);
    bool fits = has_room(pool, task);
    if (fits) {
        link_task(pool, task);
    }
    pthread_mutex_unlock(&pool->lock);
    return fits;
}

void pool_wake(struct pool *pool)
{
    if (pool->briefs.queued + pool->longs.queued > 0) {
        pthread_mutex_lock(&pool->lock);
        size_t count = provide_for_queue(pool);
        pthread_mutex_unlock(&pool->lock);
        wake_threads(pool, count);
    }
}

bool pool_submit(struct pool *pool, struct pool_task *task)
{
    bool queued = pool_enqueue(pool, task);
    pool_wake(pool);
    return queued;
}

bool pool_reserve(struct pool *pool, const struct pool_task *task)
{
    pthread_mutex_lock(&pool->lock);
    bool fits = has_room(pool, task);
    sort_of(pool, task->is_long)->reserved += fits;
    pthread_mutex_unlock(&pool->lock);
    return fits;
}

/* It wakes under the lock, since a pool that is closing may be freed as soon as that is let go. */
static void end_reservation(struct pool *pool, bool is_long, struct pool_task *task)
{
    pthread_mutex_lock(&pool->lock);
    sort_of(pool, is_long)->reserved--;
    if (task) {
        link_task(pool, task);
    }
    wake_threads(pool, pool->closing ? 1 : provide_for_queue(pool));
    pthread_mutex_unlock(&pool->lock);
}

void pool_submit_reserved(struct pool *pool, struct pool_task *task)
{
    end_reservation(pool, task->is_long, task);
}

void pool_unreserve(struct pool *pool, const struct pool_task *task)
{
    end_reservation(pool, task->is_long, NULL);
}

bool pool_withdraw(struct pool *pool, struct pool_task *task)
{
    pthread_mutex_lock(&pool->lock);
    struct pool_task *found = TAILQ_FIRST(&sort_of(pool, task->is_long)->queue);
    while (found && found != task) {
        found = TAILQ_NEXT(found, link);
    }
    if (found) {
        unlink_task(pool, found);
    }
    pthread_mutex_unlock(&pool->lock);
    return found != NULL;
}

static void open_loop(struct pool *pool, struct loop *loop)
{
    pthread_mutex_lock(&pool->lock);
    LIST_INSERT_HEAD(&pool->loops, loop, link);
    ptrdiff_t spare = spare_workers(pool);
    size_t count = spare > 0 ? provide_threads(pool, least(loop->count - 1, (size_t)spare)) : 0;
    pthread_mutex_unlock(&pool->lock);
    wake_threads(pool, count);
}

static void close_loop(struct pool *pool, struct loop *loop)
{
    pthread_mutex_lock(&pool->lock);
    LIST_REMOVE(loop, link);
    while (loop->helpers > 0) {
        pthread_cond_wait(&pool->helper_left, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}

void pool_parallel_for(void *pool, size_t count, engram_task *task, void *argument)
{
    struct loop loop = {.task = task, .argument = argument, .count = count};
    bool is_shared = count > 1 && ((struct pool *)pool)->options.workers > 1;
    struct pool_run *run = own_run;
    own_run = NULL;
    if (is_shared) {
        open_loop(pool, &loop);
    }
    while (run_next_index(&loop)) {
        pass_turn_if_due(run);
    }
    if (is_shared) {
        close_loop(pool, &loop);
    }
    own_run = run;
}

bool pool_is_background(void)
{
    return is_background;
}

struct pool_load pool_load(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    struct pool_load load = {waiting(&pool->briefs) + waiting(&pool->longs), running(pool)};
    pthread_mutex_unlock(&pool->lock);
    return load;
}
