#include <engram/work.h>

#include <stdatomic.h>

void engram_parallel_for(const struct engram_work *work, size_t count, engram_task *task,
                         void *argument)
{
    if (work && work->parallel_for && count > 1) {
        work->parallel_for(work->context, count, task, argument);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        task(argument, i);
    }
}

bool engram_work_proceed(const struct engram_work *work, const char *stage, size_t done,
                         size_t total)
{
    return !work || !work->proceed || work->proceed(work->context, stage, done, total);
}

struct attempt {
    const struct engram_work *work;
    enum engram_status (*task)(void *argument, size_t index);
    void *argument;
    atomic_int status;
};

static void try_task(void *argument, size_t index)
{
    struct attempt *attempt = argument;
    int none = ENGRAM_OK;
    if (attempt->status == none) {
        enum engram_status status = engram_work_proceed(attempt->work, NULL, 0, 0)
                                        ? attempt->task(attempt->argument, index)
                                        : ENGRAM_CANCELLED;
        atomic_compare_exchange_strong(&attempt->status, &none, (int)status);
    }
}

enum engram_status engram_parallel_try(const struct engram_work *work, size_t count,
                                       enum engram_status (*task)(void *argument, size_t index),
                                       void *argument)
{
    struct attempt attempt = {work, task, argument, ENGRAM_OK};
    engram_parallel_for(work, count, try_task, &attempt);
    return (enum engram_status)attempt.status;
}
