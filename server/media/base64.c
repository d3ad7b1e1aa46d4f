#include "server/media/base64.h"

#include <nettle/base64.h>

#include <ctype.h>
#include <strings.h>

enum {
    BITS_PER_DIGIT = 6
};

static struct span without_data_uri_prefix(struct span text)
{
    while (text.size > 0 && isspace(text.data[0])) {
        text = span_after(text, 1);
    }
    struct span scheme = span_of_text("data:");
    if (text.size < scheme.size ||
        strncasecmp((const char *)text.data, "data:", scheme.size) != 0) {
        return text;
    }
    const uint8_t *comma = memchr(text.data, ',', text.size);
    return comma ? span_after(text, (size_t)(comma + 1 - text.data)) : text;
}

bool base64_decode(struct span text, struct buffer *bytes, struct error *error)
{
    text = without_data_uri_prefix(text);
    size_t start = bytes->size;
    size_t size = BASE64_DECODE_LENGTH(text.size);
    uint8_t *target = buffer_extend(bytes, size);
    if (!target) {
        return error_no_memory(error);
    }
    struct base64_decode_ctx decoder;
    if (text.size > 0 && (memchr(text.data, '-', text.size) || memchr(text.data, '_', text.size))) {
        base64url_decode_init(&decoder);
    } else {
        base64_decode_init(&decoder);
    }
    bool valid = base64_decode_update(&decoder, &size, target, text.size, (const char *)text.data);
    /* base64_decode_final would ask for padding. Only a digit left on its own is a fault. */
    bool whole = decoder.bits != BITS_PER_DIGIT;
    buffer_truncate(bytes, start + (valid && whole ? size : 0));
    if (!valid || !whole) {
        return FAIL(
            error, ERROR_INVALID_INPUT, "the text is not base64: %s",
            valid ? "it is cut short"
                  : "it may hold only letters, digits, + and / (or - and _), and = at its end");
    }
    return true;
}

bool base64_encode(struct span bytes, struct buffer *text, struct error *error)
{
    char *target = buffer_extend(text, BASE64_ENCODE_RAW_LENGTH(bytes.size));
    if (!target) {
        return error_no_memory(error);
    }
    base64_encode_raw(target, bytes.size, bytes.data);
    return true;
}
