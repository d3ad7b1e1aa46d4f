/* Deriving the weights of a stale model again, while it goes on being recalled and changed. */
#ifndef SERVER_MODELS_REFIT_H
#define SERVER_MODELS_REFIT_H

#include "server/base/error.h"

#include <engram/work.h>

struct registry;

/*
 * Publishes the result as a new revision. Changes made meanwhile are carried into it, and leave it
 * stale again. Does nothing if the model is gone, or no longer stale.
 */
bool refit(struct registry *registry, const char *name, const struct engram_work *work,
           struct error *error);

#endif
