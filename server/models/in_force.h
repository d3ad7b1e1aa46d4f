/*
 * Reading into a model what its record puts in force. This is the only way in which its patterns,
 * frames and labels change, at a start and after a change alike.
 */
#ifndef SERVER_MODELS_IN_FORCE_H
#define SERVER_MODELS_IN_FORCE_H

#include "server/models/model.h"
#include "server/store/snapshot.h"

/* For a model in the making. Its states are not told: see state_catch_up. */
bool in_force_read(struct model *model, struct sql *snapshot, enum scope scope,
                   struct error *error);

/* How what is in force differs. NULL stands for an empty `before`. */
struct change in_force_compare(const struct model *before, const struct model *after);

#endif
