/* The derived weights of a model in the making: computing them, and caching them in the store. */
#ifndef SERVER_MODELS_DERIVE_H
#define SERVER_MODELS_DERIVE_H

#include "server/models/examples.h"
#include "server/models/model.h"
#include "server/store/store.h"

/*
 * Computes them from all the entries, and clears `stale`. If the kind does not keep its data,
 * `examples` holds that of the newest entries, and the rest is read from `snapshot`.
 */
bool derive_afresh(struct model *model, struct examples *examples, struct snapshot *snapshot,
                   const struct engram_work *work, struct error *error);

/* Takes them from the cache, if it has some that fit, and says in `*loaded` whether it had. */
bool derive_from_cache(struct model *model, struct snapshot *snapshot, bool *loaded,
                       struct error *error);

/* Writes them to the cache, within a transaction. */
bool derive_save(const struct model *model, struct store *store, struct error *error);

#endif
