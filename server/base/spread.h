/* Tasks that can fail, spread over the threads of an engram_work. */
#ifndef SERVER_BASE_SPREAD_H
#define SERVER_BASE_SPREAD_H

#include "server/base/error.h"

#include <engram/work.h>

typedef bool spread_task(void *context, size_t index, struct error *error);

/* Runs the tasks below `count`, or fails as the first of them in order that fails. */
bool spread_all(const struct engram_work *work, size_t count, spread_task *task, void *context,
                struct error *error);

#endif
