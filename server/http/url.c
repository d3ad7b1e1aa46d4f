#include "server/http/url.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

/* Returns what comes before the first `separator`, and leaves in `rest` what comes after it. */
static struct span take_until(struct span *rest, char separator)
{
    const uint8_t *found = memchr(rest->data, separator, rest->size);
    struct span taken = span_of(rest->data, found ? (size_t)(found - rest->data) : rest->size);
    *rest = span_after(*rest, taken.size + (found != NULL));
    return taken;
}

struct url url_split(const char *target)
{
    if (strncasecmp(target, "http://", 7) == 0 || strncasecmp(target, "https://", 8) == 0) {
        target = strchr(target, '/') + 2;
        target += strcspn(target, "/?");
    }
    struct url url = {.query = span_of_text(target)};
    url.path = take_until(&url.query, '?');
    if (url.path.size == 0) {
        url.path = span_of_text("/");
    }
    return url;
}

/* Adds `text`, decoded, and a NUL. A plus sign stands for `plus`. */
static bool decode(struct span text, uint8_t plus, struct buffer *out, struct error *error)
{
    uint8_t *at = buffer_extend(out, text.size + 1);
    if (!at) {
        return error_no_memory(error);
    }
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] != '%') {
            *at++ = text.data[i] == '+' ? plus : text.data[i];
            continue;
        }
        if (i + 2 >= text.size || !isxdigit(text.data[i + 1]) || !isxdigit(text.data[i + 2])) {
            return FAIL(error, ERROR_BAD_REQUEST,
                        "'%.*s' in the URL has a %% without two hex digits; write a percent sign "
                        "as %%25",
                        (int)text.size, text.data);
        }
        char digits[] = {(char)text.data[i + 1], (char)text.data[i + 2], '\0'};
        *at = (uint8_t)strtoul(digits, NULL, 16);
        if (*at++ == 0) {
            return FAIL(error, ERROR_BAD_REQUEST,
                        "'%.*s' in the URL holds %%00, which no name or value may", (int)text.size,
                        text.data);
        }
        i += 2;
    }
    *at++ = '\0';
    buffer_truncate(out, (size_t)(at - out->data));
    return true;
}

/* A pattern and a path, both less what has been matched so far. */
struct match {
    struct span pattern;
    struct span path;
    struct span name; /* of the last placeholder that was passed */
    struct span value;
};

/* Moves past the next placeholder. Returns false at the pattern's end, or where the two differ. */
static bool next_placeholder(struct match *match)
{
    while (match->pattern.size > 0 && match->pattern.data[0] != '{') {
        if (match->path.size == 0 || match->path.data[0] != match->pattern.data[0]) {
            return false;
        }
        match->pattern = span_after(match->pattern, 1);
        match->path = span_after(match->path, 1);
    }
    if (match->pattern.size == 0 || match->path.size == 0 || match->path.data[0] == '/') {
        return false;
    }
    match->pattern = span_after(match->pattern, 1);
    struct span placeholder = take_until(&match->pattern, '}');
    struct span path = match->path;
    match->name = take_until(&placeholder, '.');
    match->value = placeholder.size > 0 ? path : take_until(&path, '/');
    match->path = span_after(match->path, match->value.size);
    return true;
}

bool url_matches(struct span path, const char *pattern)
{
    struct match match = {.pattern = span_of_text(pattern), .path = path};
    while (next_placeholder(&match)) {
    }
    return match.pattern.size == 0 && match.path.size == 0;
}

static bool decode_pair(struct span name, struct span value, uint8_t plus, struct buffer *pairs,
                        struct error *error)
{
    if (decode(name, plus, pairs, error) && decode(value, plus, pairs, error)) {
        return true;
    }
    buffer_free(pairs);
    return false;
}

bool url_read_path(struct span path, const char *pattern, struct buffer *values,
                   struct error *error)
{
    struct match match = {.pattern = span_of_text(pattern), .path = path};
    while (next_placeholder(&match)) {
        if (!decode_pair(match.name, match.value, '+', values, error)) {
            return false;
        }
    }
    return true;
}

bool url_read_query(struct span query, struct buffer *parameters, struct error *error)
{
    while (query.size > 0) {
        struct span value = take_until(&query, '&');
        if (value.size == 0) {
            continue;
        }
        struct span name = take_until(&value, '=');
        if (!decode_pair(name, value, ' ', parameters, error)) {
            return false;
        }
    }
    return true;
}
