#include "server/base/spread.h"

#include <pthread.h>
#include <stdatomic.h>

struct spreading {
    spread_task *task;
    void *context;
    pthread_mutex_t lock; /* for changing the next two */
    atomic_size_t first_failure;
    struct error *error;
};

static void run(void *argument, size_t index)
{
    struct spreading *spreading = argument;
    struct error error;
    if (index > spreading->first_failure || spreading->task(spreading->context, index, &error)) {
        return;
    }
    pthread_mutex_lock(&spreading->lock);
    if (index < spreading->first_failure) {
        spreading->first_failure = index;
        *spreading->error = error;
    }
    pthread_mutex_unlock(&spreading->lock);
}

bool spread_all(const struct engram_work *work, size_t count, spread_task *task, void *context,
                struct error *error)
{
    struct spreading spreading = {task, context, PTHREAD_MUTEX_INITIALIZER, count, error};
    engram_work_spread(work, count, run, &spreading);
    pthread_mutex_destroy(&spreading.lock);
    return spreading.first_failure == count;
}
