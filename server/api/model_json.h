/* Models and their settings as JSON. */
#ifndef SERVER_API_MODEL_JSON_H
#define SERVER_API_MODEL_JSON_H

#include "server/http/message.h"
#include "server/models/model.h"

#include <jansson.h>

/* Reads the complete settings of a new model. */
bool settings_from_json(json_t *object, struct settings *settings, struct error *error);

/* Changes the settings that `object` names, where null restores the default. */
bool settings_patch_from_json(json_t *object, struct settings *settings, struct error *error);

json_t *settings_to_json(const struct settings *settings);

/* Adds what a change can alter: the count, what the kind reports of itself, and the revision. */
json_t *model_with_state(json_t *object, const struct model *model);

/* Appends the model, with every setting exact, to the body. */
bool model_append_json(struct http_response *response, const struct model *model,
                       struct error *error);

/* Makes it the whole body. */
bool model_reply(struct http_response *response, const struct model *model, struct error *error);

/* The same with 201 and a Location. */
bool model_reply_created(struct http_response *response, const struct model *model,
                         struct error *error);

#endif
