#include "server/media/header.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

struct span header_trim(struct span text)
{
    while (text.size > 0 && isspace(text.data[0])) {
        text = span_after(text, 1);
    }
    while (text.size > 0 && isspace(text.data[text.size - 1])) {
        text.size--;
    }
    return text;
}

bool header_is(struct span text, const char *word)
{
    text = header_trim(text);
    return text.size == strlen(word) && strncasecmp((const char *)text.data, word, text.size) == 0;
}

/* Takes what comes before the first of `stops`, or everything. */
static struct span take_until(struct span *rest, const char *stops)
{
    size_t size = 0;
    while (size < rest->size && (rest->data[size] == 0 || !strchr(stops, rest->data[size]))) {
        size++;
    }
    struct span taken = span_of(rest->data, size);
    *rest = span_after(*rest, size);
    return taken;
}

/* Browsers escape no backslash, so one before any other byte stands for itself. */
static bool starts_with_escape(struct span text)
{
    return text.size >= 2 && text.data[0] == '\\' && (text.data[1] == '"' || text.data[1] == '\\');
}

/* `rest` starts at the opening quote. */
static bool take_quoted(struct span *rest, struct span *value)
{
    for (size_t at = 1; at < rest->size; at++) {
        if (rest->data[at] == '"') {
            *value = span_of(rest->data + 1, at - 1);
            *rest = span_after(*rest, at + 1);
            return true;
        }
        /* The very last byte closes the value, whatever is before it. */
        at += at + 2 < rest->size && starts_with_escape(span_after(*rest, at));
    }
    return false;
}

/* Returns false at the end, and at a quote that is never closed, where it leaves `rest`. */
static bool take_parameter(struct span *rest, struct header_parameter *parameter)
{
    take_until(rest, ";");
    if (rest->size == 0) {
        return false;
    }
    *rest = span_after(*rest, 1);
    parameter->name = header_trim(take_until(rest, "=;"));
    if (span_starts_with(*rest, span_of_text("="))) {
        *rest = header_trim(span_after(*rest, 1));
    }
    parameter->quoted = span_starts_with(*rest, span_of_text("\""));
    if (parameter->quoted) {
        return take_quoted(rest, &parameter->value);
    }
    parameter->value = header_trim(take_until(rest, ";"));
    return true;
}

bool header_quotes_are_closed(struct span value)
{
    struct header_parameter parameter;
    while (take_parameter(&value, &parameter)) {
    }
    return value.size == 0;
}

bool header_find(struct span value, const char *name, struct header_parameter *parameter)
{
    while (take_parameter(&value, parameter)) {
        if (header_is(parameter->name, name)) {
            return true;
        }
    }
    return false;
}

static uint8_t take_byte(struct span *rest, bool quoted, bool extended)
{
    const uint8_t *at = rest->data;
    if (rest->size >= 3 && at[0] == '%' && isxdigit(at[1]) && isxdigit(at[2])) {
        uint8_t byte = (uint8_t)strtoul((char[]){(char)at[1], (char)at[2], 0}, NULL, 16);
        if (extended || byte == '"' || byte == '\r' || byte == '\n') {
            *rest = span_after(*rest, 3);
            return byte;
        }
    }
    size_t size = quoted && starts_with_escape(*rest) ? 2 : 1;
    *rest = span_after(*rest, size);
    return at[size - 1];
}

/* Takes the CHARSET'LANGUAGE' of an extended value, if it is there. Returns the charset. */
static struct span take_charset(struct span *value)
{
    struct span rest = *value;
    struct span charset = take_until(&rest, "'");
    if (rest.size > 0) {
        rest = span_after(rest, 1);
        take_until(&rest, "'");
    }
    if (rest.size > 0) {
        *value = span_after(rest, 1);
    }
    return charset;
}

bool header_unescape(const struct header_parameter *parameter, char *text, size_t capacity)
{
    struct span rest = parameter->value;
    bool extended = parameter->name.data[parameter->name.size - 1] == '*';
    bool latin1 = extended && header_is(take_charset(&rest), "ISO-8859-1");
    size_t length = 0;
    while (rest.size > 0) {
        uint8_t byte = take_byte(&rest, parameter->quoted, extended);
        bool needs_two = latin1 && byte >= 0x80;
        if (byte == 0 || length + needs_two + 1 >= capacity) {
            return false;
        }
        if (needs_two) {
            text[length++] = (char)(0xC0 | byte >> 6);
            byte &= 0xBF;
        }
        text[length++] = (char)byte;
    }
    text[length] = 0;
    return true;
}
