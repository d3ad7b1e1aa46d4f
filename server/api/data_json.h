/* The data of a pattern, a prototype or a settled state, as replies show it. */
#ifndef SERVER_API_DATA_JSON_H
#define SERVER_API_DATA_JSON_H

#include "server/http/message.h"
#include "server/models/settings.h"

#include <jansson.h>

/* The flags of enum include that can show the data of a model with these settings. */
unsigned data_forms(const struct settings *settings);

/* Adds "bits", "vector" and "image", as `include` asks. Empty data gives nulls. */
json_t *data_with_forms(json_t *object, const struct settings *settings, struct span data,
                        unsigned include);

/* Makes the picture of `data` the whole body. */
bool data_reply_png(struct http_response *response, const struct settings *settings,
                    struct span data, struct error *error);

#endif
