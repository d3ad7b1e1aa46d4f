/*
 * The work that no request asks for. A writer refits models, erases what was forgotten and stamps
 * its heartbeat; a replica follows its copy of the database.
 */
#ifndef SERVER_MODELS_MAINTENANCE_H
#define SERVER_MODELS_MAINTENANCE_H

#include "server/models/registry.h"

struct maintenance;

/* Loads the models into the registry, and then starts a thread. */
struct maintenance *maintenance_start(struct registry *registry, struct error *error);

/*
 * Waits for the fits without which `*model` would answer wrongly, as when it has no detector yet,
 * and puts the model that has them in its place. Fails as those fits do.
 */
bool maintenance_await_fits(struct maintenance *maintenance, struct model **model,
                            const struct engram_work *work, struct error *error);

/* Whether there are such fits. */
bool maintenance_would_wait(const struct model *model);

/*
 * No request may be changing a model. Abandons a refit, which the next start takes up again, but
 * saves the fits that are done. Accepts NULL.
 */
void maintenance_stop(struct maintenance *maintenance);

#endif
