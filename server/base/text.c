#include "server/base/text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <unistr.h>

/* The length in bytes of the printable character that `text` starts with, or 0. */
static size_t printable_length(struct span text)
{
    ucs4_t character;
    int length = u8_mbtoucr(&character, text.data, text.size);
    if (length < 0 || character < 0x20 || (character >= 0x7f && character < 0xa0)) {
        return 0;
    }
    return (size_t)length;
}

bool text_is_printable(struct span text)
{
    while (text.size > 0) {
        size_t length = printable_length(text);
        if (length == 0) {
            return false;
        }
        text = span_after(text, length);
    }
    return true;
}

void text_make_printable(char *text)
{
    size_t size = strlen(text);
    for (size_t at = 0; at < size;) {
        size_t length = printable_length(span_of(text + at, size - at));
        if (length == 0) {
            text[at++] = '?';
        }
        at += length;
    }
}

static bool consists_of(const char *text, const char *characters)
{
    return text[0] != '\0' && text[strspn(text, characters)] == '\0';
}

bool text_to_integer(const char *text, int64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return consists_of(text, "+-0123456789") && *end == '\0' && errno == 0;
}

bool text_to_real(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return consists_of(text, "+-.eE0123456789") && *end == '\0' && isfinite(*value);
}
