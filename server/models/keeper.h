/* The registry's own thread: a writer's starts refits and heartbeats, and a replica's follows. */
#ifndef SERVER_MODELS_KEEPER_H
#define SERVER_MODELS_KEEPER_H

#include "server/base/error.h"

struct keeper;
struct registry;

struct keeper *keeper_start(struct registry *registry, struct error *error);

/* Abandons a refit in progress, which the next start takes up again. Accepts NULL. */
void keeper_stop(struct keeper *keeper);

#endif
