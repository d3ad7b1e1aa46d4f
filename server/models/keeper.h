/* The registry's own thread: on a writer it starts refits and beats the heart, on a replica it
 * follows. */
#ifndef SERVER_MODELS_KEEPER_H
#define SERVER_MODELS_KEEPER_H

#include "server/base/error.h"

struct keeper;
struct registry;

struct keeper *keeper_start(struct registry *registry, struct error *error);

/* Abandons a refit in progress, which the next start takes up again. Accepts NULL. */
void keeper_stop(struct keeper *keeper);

#endif
