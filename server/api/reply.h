/* Writing replies. Whatever takes a `json_t *` here releases it, and reads NULL as "no memory". */
#ifndef SERVER_API_REPLY_H
#define SERVER_API_REPLY_H

#include "server/base/buffer.h"
#include "server/http/message.h"

#include <jansson.h>

/* Makes `value` the whole body, and sets the content type. */
bool reply_json(struct http_response *response, json_t *value, struct error *error);

#endif
