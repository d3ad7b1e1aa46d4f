#include "server/http/work.h"

#include "server/base/clock.h"
#include "server/http/jobs.h"

#include <pthread.h>
#include <string.h>

#define UNMETERED_SECONDS 0.1
#define METERING_SECONDS 0.005
/* With less CPU time than this, a request is slow only because the machine is busy. */
#define HEAVY_SECONDS 0.05

static void run_in_parallel(void *context, size_t count, engram_task *task, void *argument)
{
    const struct work *work = context;
    pool_parallel_for(work->pool, count, task, argument);
}

/* The CPU clock costs a system call, so it is read seldom, and never for a quick handler. */
static double metered_seconds(struct work *work, double now)
{
    double due = work->meter_at;
    if (now >= due &&
        atomic_compare_exchange_strong(&work->meter_at, &due, now + METERING_SECONDS)) {
        double cpu = clock_seconds(work->cpu_clock);
        double first = 0;
        work->seconds =
            atomic_compare_exchange_strong(&work->first_cpu, &first, cpu) ? 0 : cpu - first;
    }
    return work->seconds;
}

static enum halt find_halt(struct work *work, const char *stage, size_t done, size_t total)
{
    double now = clock_now();
    if (work->job && !job_proceed(work->job, stage, done, total)) {
        return HALT_JOB_CANCELLED;
    }
    if (work->client_left) {
        return HALT_CLIENT_LEFT;
    }
    if (work->pool && now > *work->halt_at) {
        return HALT_DAEMON_STOPPING;
    }
    double seconds = metered_seconds(work, now);
    if (work->pool && !pool_lets_continue(work->pool, &work->task, now) &&
        (seconds > HEAVY_SECONDS || (stage && strcmp(stage, POOL_WAITING_STAGE) == 0))) {
        return HALT_TOO_LONG;
    }
    return seconds > work->limit ? HALT_OVER_LIMIT : HALT_NONE;
}

static bool proceed(void *context, const char *stage, size_t done, size_t total)
{
    struct work *work = context;
    enum halt halt = work->halt == HALT_NONE ? find_halt(work, stage, done, total) : work->halt;
    if (halt != HALT_NONE) {
        work->halt = halt;
    }
    return halt == HALT_NONE;
}

bool work_begin(struct work *work, double limit, struct error *error)
{
    work->lent = (struct engram_work){
        .context = work,
        .parallel_for = work->pool ? run_in_parallel : NULL,
        .proceed = proceed,
    };
    work->halt = HALT_NONE;
    work->limit = limit;
    work->first_cpu = 0;
    work->seconds = 0;
    work->meter_at = clock_now() + UNMETERED_SECONDS;
    pthread_getcpuclockid(pthread_self(), &work->cpu_clock);
    return proceed(work, "running", 0, 0) || work_check(work, error);
}

void work_allow(struct work *work, double seconds)
{
    work->limit = work->limit + seconds;
}

bool work_check(const struct work *work, struct error *error)
{
    switch (atomic_load(&work->halt)) {
    case HALT_NONE:
        return true;
    case HALT_CLIENT_LEFT:
        return FAIL(error, ERROR_CANCELLED,
                    "the client closed its side of the connection, so nothing was done; to leave "
                    "work running, send 'Prefer: respond-async'");
    case HALT_DAEMON_STOPPING:
        return FAIL(error, ERROR_STOPPING,
                    "the daemon is stopping; nothing was changed, so send the request again");
    case HALT_OVER_LIMIT:
        return FAIL(error, ERROR_TOO_MANY_INPUTS,
                    "the request needs more than %.0f s of computing; split it, or start the "
                    "daemon with a larger --work-limit",
                    atomic_load(&work->limit));
    default:
        return error_check(error, ENGRAM_CANCELLED);
    }
}
