/* Bringing the registry level with the database: at start-up, and again and again on a replica. */
#ifndef SERVER_MODELS_FOLLOW_H
#define SERVER_MODELS_FOLLOW_H

#include "server/base/error.h"

struct registry;

bool follow_start(struct registry *registry, struct error *error);

/* Loads only the models that changed, and publishes them together. A failure changes nothing. */
bool follow_changes(struct registry *registry, struct error *error);

#endif
