/* From memory to the database: all of a model but its record. */
#ifndef SERVER_MODELS_SAVE_H
#define SERVER_MODELS_SAVE_H

#include "server/models/model.h"

struct sql;

/* The states to save, as state_save wrote them. A zeroed one saves none. */
struct saving {
    bool saves_state[KIND_MOST_STATES];
    struct buffer states[KIND_MOST_STATES];
};

/* Writes the settings, the fits and the model's own row. The model gains its checksum. */
bool save_model(struct model *model, const struct saving *saving, struct sql *transaction,
                struct error *error);

#endif
