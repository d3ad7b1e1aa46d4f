#include "server/api/data_json.h"

#include "server/api/query.h"
#include "server/api/reply.h"
#include "server/media/base64.h"
#include "server/media/picture.h"
#include "server/models/kind.h"

#include <engram/bits.h>

unsigned data_forms(const struct settings *settings)
{
    const struct encoding *encoding = settings->kind->encoding;
    bool is_plain_vector = settings->shape.length > 0 && settings->shape.width == 0;
    return (encoding == &encoding_bits ? INCLUDE_BITS : 0U) |
           (encoding == &encoding_reals ? INCLUDE_VECTOR : 0U) |
           (is_plain_vector ? 0U : INCLUDE_IMAGE);
}

/* Frees `text`. */
static json_t *string_from(struct buffer *text, bool is_whole)
{
    json_t *string = is_whole ? json_stringn_nocheck((const char *)text->data, text->size) : NULL;
    buffer_free(text);
    return string;
}

static json_t *as_bits(const struct settings *settings, struct span data)
{
    struct buffer text = {0};
    char *digits = buffer_extend(&text, settings->shape.length);
    for (size_t i = 0; digits && i < settings->shape.length; i++) {
        digits[i] = engram_bits_get((const void *)data.data, i) ? '1' : '0';
    }
    return string_from(&text, digits != NULL);
}

static json_t *as_vector(const struct settings *settings, struct span data)
{
    const double *reals = (const void *)data.data;
    json_t *array = json_array();
    for (size_t i = 0; array && i < settings->shape.length; i++) {
        array = reply_with_item(array, json_real(reals[i]));
    }
    return array;
}

static json_t *as_image(const struct settings *settings, struct span data)
{
    struct buffer pixels = {0};
    struct buffer png = {0};
    struct buffer text = {0};
    struct engram_image image;
    struct error no_memory;
    bool ok = settings->kind->encoding->draw(&settings->shape, data, &pixels, &image) &&
              picture_encode_png(&image, &png, &no_memory) &&
              base64_encode(buffer_span(&png), &text, &no_memory);
    buffer_free(&pixels);
    buffer_free(&png);
    return string_from(&text, ok);
}

json_t *data_with_forms(json_t *object, const struct settings *settings, struct span data,
                        unsigned include)
{
    static const struct {
        enum include flag;
        const char *name;
        json_t *(*show)(const struct settings *settings, struct span data);
    } forms[] = {
        {INCLUDE_BITS, "bits", as_bits},
        {INCLUDE_VECTOR, "vector", as_vector},
        {INCLUDE_IMAGE, "image", as_image},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (include & forms[i].flag) {
            object = reply_with(object, forms[i].name,
                                data.size ? forms[i].show(settings, data) : json_null());
        }
    }
    return object;
}

bool data_reply_png(struct http_response *response, const struct settings *settings,
                    struct span data, struct error *error)
{
    if (!(data_forms(settings) & INCLUDE_IMAGE)) {
        return FAIL(error, ERROR_NOT_ACCEPTABLE,
                    "the model holds plain vectors, which have no picture; ask for JSON");
    }
    struct buffer pixels = {0};
    struct engram_image image;
    bool ok = (settings->kind->encoding->draw(&settings->shape, data, &pixels, &image) ||
               error_no_memory(error)) &&
              reply_png(response, &image, error);
    buffer_free(&pixels);
    return ok;
}
