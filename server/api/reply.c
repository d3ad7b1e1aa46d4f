#include "server/api/reply.h"

#include "server/api/api.h"
#include "server/base/limits.h"
#include "server/media/picture.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SHORT_DIGITS = 15, /* prints 0.1 as 0.1 */
    EXACT_DIGITS = 17,
};

static int collect(const char *piece, size_t size, void *text)
{
    return buffer_append(text, piece, size) ? 0 : -1;
}

/* Whether every real in the object, and in the objects within it, survives being printed short. */
static bool prints_short(json_t *object) // NOLINT(misc-no-recursion): as deep as our own settings
{
    if (json_is_real(object)) {
        char digits[32];
        snprintf(digits, sizeof digits, "%.*g", SHORT_DIGITS, json_real_value(object));
        return strtod(digits, NULL) == json_real_value(object);
    }
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        if (!prints_short(json_object_iter_value(at))) {
            return false;
        }
    }
    return true;
}

bool reply_dump(struct buffer *text, json_t *value, bool exact, struct error *error)
{
    size_t digits = exact && !prints_short(value) ? EXACT_DIGITS : SHORT_DIGITS;
    size_t flags = JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(digits);
    bool ok = value && json_dump_callback(value, collect, text, flags) == 0 && !text->failed;
    json_decref(value);
    return ok || error_no_memory(error);
}

bool reply_check_size(size_t size, struct error *error)
{
    return size <= LIMIT_REPLY_BYTES || FAIL(error, ERROR_REPLY_TOO_LARGE,
                                             "the reply would be larger than %" PRIu64
                                             " MiB; send fewer inputs, or include less",
                                             LIMIT_REPLY_BYTES / MEBIBYTE);
}

bool reply_append(struct http_response *response, struct span text, struct error *error)
{
    response->content_type = "application/json";
    return reply_check_size(response->body.size + text.size, error) &&
           spool_append(&response->body, text.data, text.size, error);
}

bool reply_append_text(struct http_response *response, const char *text, struct error *error)
{
    return reply_append(response, span_of_text(text), error);
}

bool reply_append_json(struct http_response *response, json_t *value, struct error *error)
{
    return reply_append_item(response, 0, value, error);
}

bool reply_append_item(struct http_response *response, size_t index, json_t *value,
                       struct error *error)
{
    struct buffer text = {0};
    buffer_append(&text, ",", index > 0);
    bool ok =
        reply_dump(&text, value, false, error) && reply_append(response, buffer_span(&text), error);
    buffer_free(&text);
    return ok;
}

bool reply_begin_list(struct http_response *response, json_t *first, const char *name,
                      struct error *error)
{
    struct buffer text = {0};
    bool ok = reply_dump(&text, reply_with(first, name, json_array()), false, error) &&
              reply_append(response, span_of(text.data, text.size - strlen("]}")), error);
    buffer_free(&text);
    return ok;
}

bool reply_end_list(struct http_response *response, json_t *rest, struct error *error)
{
    bool has_members = json_object_size(rest) > 0;
    struct buffer text = {0};
    bool ok = reply_dump(&text, rest, false, error) &&
              reply_append_text(response, has_members ? "]," : "]", error) &&
              reply_append(response, span_after(buffer_span(&text), strlen("{")), error) &&
              reply_append_text(response, "\n", error);
    buffer_free(&text);
    return ok;
}

bool reply_json(struct http_response *response, json_t *value, struct error *error)
{
    return reply_append_json(response, value, error) && reply_append_text(response, "\n", error);
}

bool reply_png(struct http_response *response, const struct engram_image *image,
               struct error *error)
{
    struct buffer png = {0};
    bool ok = picture_encode_png(image, &png, error) &&
              spool_append(&response->body, png.data, png.size, error);
    response->content_type = "image/png";
    buffer_free(&png);
    return ok;
}

json_t *reply_with(json_t *object, const char *name, json_t *value)
{
    if (json_object_set_new_nocheck(object, name, value) != 0) {
        json_decref(object);
        return NULL;
    }
    return object;
}

json_t *reply_with_item(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0) {
        json_decref(array);
        return NULL;
    }
    return array;
}

json_t *reply_text_or_null(const char *text)
{
    return text ? json_string(text) : json_null();
}

json_t *reply_count(size_t count)
{
    return json_integer((json_int_t)count);
}

json_t *reply_value(struct value value)
{
    switch (value.type) {
    case VALUE_INTEGER:
        return json_integer(value.integer);
    case VALUE_REAL:
        return json_real(value.real);
    case VALUE_TEXT:
        return json_string(value.text);
    default:
        return json_null();
    }
}

json_t *reply_with_error(json_t *object, const struct error *error)
{
    object = reply_with(object, "error", json_string(error->message));
    return reply_with(object, "code", json_string(error_name(error->code)));
}

void api_write_error(const struct error *error, struct http_response *response)
{
    struct error ignored; /* short of memory, the status alone must do */
    if (!reply_json(response, reply_with_error(json_object(), error), &ignored)) {
        http_response_reset(response);
    }
    response->status = error_http_status(error->code);
}
