/*
 * Fitting and saving states in the background, while their models go on being used and changed.
 * Each model has a refit of its own, so a long or impossible one holds up no other. A refit is no
 * change of content, so the revision stays. Every function is thread-safe.
 */
#ifndef SERVER_MODELS_REFIT_H
#define SERVER_MODELS_REFIT_H

#include "server/base/pool.h"
#include "server/models/registry.h"

struct refits;

/* The fits run on `pool`. */
struct refits *refits_create(struct registry *registry, struct pool *pool, struct error *error);

/* Starts the refits that are due, and abandons those whose model has gone. Call it often. */
void refits_tend(struct refits *refits);

/* Starts the refit of `model` now, unless it runs. Fails as its last one did, if that just failed.
 */
bool refits_hurry(struct refits *refits, const struct model *model, struct error *error);

/* Abandons the fits under way and to come, which the next start takes up again. */
void refits_stop(struct refits *refits);

/* Saves the fits that are done. The pool must have ended. */
void refits_save_all(struct refits *refits);

/* Accepts NULL. */
void refits_destroy(struct refits *refits);

#endif
