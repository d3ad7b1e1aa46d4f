#include "server/api/reply.h"

#include "server/api/api.h"
#include "server/base/limits.h"
#include "server/media/picture.h"

#include <float.h>
#include <inttypes.h>

static int collect(const char *piece, size_t size, void *text)
{
    return buffer_append(text, piece, size) ? 0 : -1;
}

bool reply_dump(struct buffer *text, json_t *value, struct error *error)
{
    size_t flags = JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(DBL_DIG);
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
    response->content_type = HTTP_JSON;
    return reply_check_size(response->body.size + text.size, error) &&
           spool_append(&response->body, text.data, text.size, error);
}

bool reply_json(struct http_response *response, json_t *value, struct error *error)
{
    struct buffer text = {0};
    bool ok = reply_dump(&text, value, error) &&
              (buffer_append(&text, "\n", 1) || error_no_memory(error)) &&
              reply_append(response, buffer_span(&text), error);
    buffer_free(&text);
    return ok;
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

json_t *reply_count(size_t count)
{
    return json_integer((json_int_t)count);
}

json_t *reply_with_error(json_t *object, const struct error *error)
{
    object = reply_with(object, "error", json_string(error->message));
    return reply_with(object, "code", json_string(error_name(error->code)));
}

void api_write_error(const struct error *error, struct http_response *response)
{
    struct error ignored; /* short of memory, the status alone must do */
    struct buffer text = {0};
    if (!reply_dump(&text, reply_with_error(json_object(), error), &ignored) ||
        !reply_append(response, span_of(text.data, text.size - strlen("}")), &ignored) ||
        !reply_append(response, buffer_span(&response->error_members), &ignored) ||
        !reply_append(response, span_of_text("}\n"), &ignored)) {
        http_response_reset(response);
    }
    buffer_free(&text);
    response->status = error_http_status(error->code);
}
