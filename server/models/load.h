/* From the database to memory: at start-up, and again and again on a replica. */
#ifndef SERVER_MODELS_LOAD_H
#define SERVER_MODELS_LOAD_H

#include "server/models/registry.h"
#include "server/store/snapshot.h"

/* Loads every model. Only then does a writer begin to write. */
bool load_all(struct registry *registry, const struct engram_work *work, struct error *error);

/* Loads only the models that changed, and publishes them together. A failure changes nothing. */
bool load_changes(struct registry *registry, const struct engram_work *work, struct error *error);

/* Gives complete settings, and adds to `*sum` the checksums of those that are stored. */
bool load_settings(struct sql *snapshot, const struct model_record *record,
                   struct settings *settings, uint64_t *sum, struct error *error);

#endif
