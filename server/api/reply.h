/* Writing replies. Whatever takes a `json_t *` here releases it, and reads NULL as "no memory". */
#ifndef SERVER_API_REPLY_H
#define SERVER_API_REPLY_H

#include "server/base/buffer.h"
#include "server/base/value.h"
#include "server/http/message.h"

#include <engram/image.h>

#include <jansson.h>

/* Makes `value` the whole body, and sets the content type. */
bool reply_json(struct http_response *response, json_t *value, struct error *error);

bool reply_png(struct http_response *response, const struct engram_image *image,
               struct error *error);

/* Refuses a reply of this many bytes if it is past the limit. */
bool reply_check_size(size_t size, struct error *error);

/* A long JSON body is written piece by piece, so that no large tree is ever built. */
bool reply_append(struct http_response *response, struct span text, struct error *error);
bool reply_append_text(struct http_response *response, const char *text, struct error *error);
bool reply_append_json(struct http_response *response, json_t *value, struct error *error);

/* Appends the next item of an array, with a comma unless `index` is 0. */
bool reply_append_item(struct http_response *response, size_t index, json_t *value,
                       struct error *error);

/* Writes the members of `first`, which has some, and then opens an array as the member `name`. */
bool reply_begin_list(struct http_response *response, json_t *first, const char *name,
                      struct error *error);

/* Ends an open array and the object around it, to which the members of `rest` are added. */
bool reply_end_list(struct http_response *response, json_t *rest, struct error *error);

/* Appends `value` to `text`. Reals get 15 digits, or with `exact` as many as they need. */
bool reply_dump(struct buffer *text, json_t *value, bool exact, struct error *error);

/* Returns `object` with `value` added to it, or else releases both and returns NULL. */
json_t *reply_with(json_t *object, const char *name, json_t *value);

/* The same for the end of an array. */
json_t *reply_with_item(json_t *array, json_t *value);

/* A string, or null for NULL. */
json_t *reply_text_or_null(const char *text);

json_t *reply_count(size_t count);
json_t *reply_value(struct value value);

/* Adds "error" and "code". */
json_t *reply_with_error(json_t *object, const struct error *error);

#endif
