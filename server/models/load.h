/* From the database to memory. */
#ifndef SERVER_MODELS_LOAD_H
#define SERVER_MODELS_LOAD_H

#include "server/models/model.h"
#include "server/models/registry.h"
#include "server/store/snapshot.h"

/* Gives complete settings. */
bool load_settings(struct snapshot *snapshot, const struct model_record *record,
                   struct settings *settings, struct error *error);

/* Gives a finished model. `*rebuilt` says whether its cache was of no use. */
struct model *load_model(struct snapshot *snapshot, const struct model_record *record,
                         const struct registry_options *options, bool *rebuilt,
                         struct error *error);

/*
 * Replaces `data` with that of an entry, from memory or else from the database. ERROR_BUSY says
 * that a later revision has dropped the entry, and so the reader should start again on that
 * revision.
 */
bool load_entry_data(const struct registry_options *options, const struct model *model,
                     size_t index, struct buffer *data, struct error *error);

#endif
