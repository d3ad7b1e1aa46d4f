/*
 * The checksum of a model, as migrations/ describes it. It is a sum over rows, so a change updates
 * it in the time of the change. It is part of the storage format.
 */
#ifndef SERVER_MODELS_CHECKSUM_H
#define SERVER_MODELS_CHECKSUM_H

#include "server/models/model.h"

/* Takes the rows_checksum of `after` on from that of `before`, which may be NULL. */
void checksum_update(const struct model *before, struct model *after);

uint64_t checksum_of_setting(const char *name, struct value value);
uint64_t checksum_of_fit(const struct fit_record *fit);

/* `sum` is of its settings and its fits. */
int64_t checksum_of_model(const struct model *model, uint64_t sum);

/* A model that an earlier format left has none. */
static inline bool checksum_is_present(const struct model_record *record)
{
    return record->checksum % 2 == 1;
}

#endif
