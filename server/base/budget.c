#include "server/base/budget.h"

#include "server/base/clock.h"
#include "server/base/limits.h"
#include "server/base/pool.h"

#include <inttypes.h>
#include <pthread.h>
#include <sys/queue.h>

/* docs/limits.md states these for users. */
#define MOST_MEMORY (256 * MEBIBYTE)
#define MOST_DISK (8192 * MEBIBYTE)

#define NEGLIGIBLE_SHARE MEBIBYTE   /* less than a thread's stack */
#define LARGE_SHARE (32 * MEBIBYTE) /* more than a full HD frame and its scan */
#define CANCEL_CHECK_SECONDS 0.05

struct waiter {
    STAILQ_ENTRY(waiter) link;
};

enum sort {
    SORT_SMALL,
    SORT_LARGE,
    SORT_LASTING,
    SORT_COUNT
};

struct budget_line {
    STAILQ_HEAD(, waiter) waiters;
    size_t held;
};

static struct {
    uint64_t limit;
    uint64_t lasting_limit;
    uint64_t largest_share;
    _Atomic uint64_t charged; /* memory in charges, which may take half of the limit */
    _Atomic uint64_t disk[BUDGET_WRITER + 1];
    pthread_mutex_t lock; /* guards the lines; no other lock is taken under it */
    pthread_cond_t changed;
    struct budget_line lines[SORT_COUNT][2]; /* for recall, and for the background */
} budget = {
    .limit = MOST_MEMORY,
    .lasting_limit = MOST_MEMORY,
    .largest_share = UINT64_MAX,
    .lock = PTHREAD_MUTEX_INITIALIZER,
    .changed = PTHREAD_COND_INITIALIZER,
};

void budget_configure(uint64_t process_memory)
{
    budget.limit = process_memory / 4 < MOST_MEMORY ? process_memory / 4 : MOST_MEMORY;
    budget.lasting_limit = process_memory / 4;
    budget.largest_share = process_memory / 4 * 3;
}

static uint64_t held_by(enum sort sort)
{
    return budget.lines[sort][false].held + budget.lines[sort][true].held;
}

static bool fits(enum sort sort, size_t bytes)
{
    if (sort == SORT_LASTING) {
        return held_by(sort) + bytes <= budget.lasting_limit;
    }
    return held_by(SORT_SMALL) + held_by(SORT_LARGE) + budget.charged + bytes <= budget.limit;
}

/* With the lock. Returns false if the work was cancelled. */
static bool wait_in_line(struct budget_line *line, enum sort sort, size_t bytes,
                         const struct engram_work *work)
{
    struct waiter waiter;
    if (STAILQ_EMPTY(&line->waiters)) {
        STAILQ_INIT(&line->waiters);
    }
    STAILQ_INSERT_TAIL(&line->waiters, &waiter, link);
    bool goes_on = true;
    while (goes_on &&
           (STAILQ_FIRST(&line->waiters) != &waiter || (line->held > 0 && !fits(sort, bytes)))) {
        struct timespec deadline = clock_timespec(clock_now() + CANCEL_CHECK_SECONDS);
        pthread_cond_clockwait(&budget.changed, &budget.lock, CLOCK_MONOTONIC, &deadline);
        pthread_mutex_unlock(&budget.lock);
        goes_on = pool_may_wait(work);
        pthread_mutex_lock(&budget.lock);
    }
    STAILQ_REMOVE(&line->waiters, &waiter, waiter, link);
    pthread_cond_broadcast(&budget.changed);
    return goes_on;
}

static bool take(struct budget_share *share, enum sort sort, size_t bytes,
                 const struct engram_work *work, struct error *error)
{
    *share = (struct budget_share){0};
    if (bytes <= NEGLIGIBLE_SHARE) {
        return true;
    }
    if (bytes > budget.largest_share) {
        return FAIL(error, ERROR_PICTURE_TOO_LARGE,
                    "it needs %" PRIu64 " MiB, and the daemon can spare %" PRIu64
                    "; shrink it, or give the daemon more memory",
                    bytes / MEBIBYTE, budget.largest_share / MEBIBYTE);
    }
    struct budget_line *line = &budget.lines[sort][pool_is_background()];
    pthread_mutex_lock(&budget.lock);
    bool is_granted = wait_in_line(line, sort, bytes, work);
    if (is_granted) {
        *share = (struct budget_share){line, bytes};
        line->held += bytes;
    }
    pthread_mutex_unlock(&budget.lock);
    return is_granted || error_check(error, ENGRAM_CANCELLED);
}

bool budget_take(struct budget_share *share, size_t bytes, const struct engram_work *work,
                 struct error *error)
{
    return take(share, bytes > LARGE_SHARE ? SORT_LARGE : SORT_SMALL, bytes, work, error);
}

bool budget_take_for_long(struct budget_share *share, size_t bytes, const struct engram_work *work,
                          struct error *error)
{
    return take(share, SORT_LASTING, bytes, work, error);
}

void budget_release(struct budget_share *share)
{
    if (share->line) {
        pthread_mutex_lock(&budget.lock);
        share->line->held -= share->bytes;
        pthread_cond_broadcast(&budget.changed);
        pthread_mutex_unlock(&budget.lock);
    }
    *share = (struct budget_share){0};
}

/* Unsigned arithmetic wraps, so adding a difference also subtracts. */
static void set_part(uint64_t *part, _Atomic uint64_t *total, uint64_t bytes)
{
    if (bytes != *part) {
        *total += bytes - *part;
        *part = bytes;
    }
}

bool budget_charge_memory(struct budget_charge *charge, uint64_t bytes)
{
    if (charge->payer == BUDGET_NOBODY) {
        return true;
    }
    if (bytes > charge->memory && budget.charged - charge->memory + bytes > budget.limit / 2) {
        return false;
    }
    set_part(&charge->memory, &budget.charged, bytes);
    return true;
}

static void set_disk(struct budget_charge *charge, uint64_t bytes)
{
    if (charge->disk_of_request) {
        *charge->disk_of_request += bytes - charge->disk;
    }
    set_part(&charge->disk, &budget.disk[charge->payer], bytes);
}

bool budget_charge_disk(struct budget_charge *charge, uint64_t bytes, uint64_t free,
                        struct error *error)
{
    if (charge->payer == BUDGET_NOBODY) {
        return true;
    }
    uint64_t own = charge->disk_of_request ? *charge->disk_of_request : charge->disk;
    uint64_t others = budget.disk[charge->payer] - own;
    if (bytes > charge->disk && others > 0 && (others > MOST_DISK || others + bytes > free)) {
        return FAIL(error, ERROR_BUSY,
                    "too many large uploads and downloads are under way; try again shortly");
    }
    set_disk(charge, bytes);
    return true;
}

void budget_discharge(struct budget_charge *charge)
{
    set_part(&charge->memory, &budget.charged, 0);
    set_disk(charge, 0);
}

uint64_t budget_charged_bytes(void)
{
    return budget.charged + budget.disk[BUDGET_READER] + budget.disk[BUDGET_WRITER];
}
