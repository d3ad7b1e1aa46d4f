/*
 * What a caller lends to a long computation: threads, and a way to watch and stop it. The core
 * starts no thread of its own, and no result depends on how many it is lent.
 */
#ifndef ENGRAM_WORK_H
#define ENGRAM_WORK_H

#include <engram/status.h>

#include <stdbool.h>
#include <stddef.h>

typedef void engram_task(void *argument, size_t index);

/* Either callback may be NULL, and so may a pointer to the whole. */
struct engram_work {
    void *context;
    /* Runs task(argument, i) for each i below `count`, on any threads, and waits for them all. */
    void (*parallel_for)(void *context, size_t count, engram_task *task, void *argument);
    /*
     * Hears of progress, from any thread; `stage` is a static word. Returns false to cancel. With a
     * NULL stage it is only asked whether to go on, which happens often and must be quick.
     */
    bool (*proceed)(void *context, const char *stage, size_t done, size_t total);
};

void engram_parallel_for(const struct engram_work *work, size_t count, engram_task *task,
                         void *argument);
bool engram_work_proceed(const struct engram_work *work, const char *stage, size_t done,
                         size_t total);

/*
 * The same as engram_parallel_for(), for tasks that can fail. Once one has, or the caller has
 * cancelled, no more are begun, and that is the status returned.
 */
enum engram_status engram_parallel_try(const struct engram_work *work, size_t count,
                                       enum engram_status (*task)(void *argument, size_t index),
                                       void *argument);

/* The same work without its threads, for use inside a task. */
static inline struct engram_work engram_work_alone(const struct engram_work *work)
{
    return work ? (struct engram_work){.context = work->context, .proceed = work->proceed}
                : (struct engram_work){0};
}

#endif
