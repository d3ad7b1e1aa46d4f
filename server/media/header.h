/* Header values of the form `type; name=value; name="value"`, as in Content-Disposition. */
#ifndef SERVER_MEDIA_HEADER_H
#define SERVER_MEDIA_HEADER_H

#include "server/base/span.h"

struct header_parameter {
    struct span name;
    struct span value; /* without its quotes, and still escaped */
    bool quoted;
};

/* Without white space at either end. */
struct span header_trim(struct span text);

/* Whether `text`, trimmed, is `word` in any case. */
bool header_is(struct span text, const char *word);

/* Whether every parameter that starts with a quote also ends with one. */
bool header_quotes_are_closed(struct span value);

/* Finds the first parameter called `name`, in any case. */
bool header_find(struct span value, const char *name, struct header_parameter *parameter);

/*
 * Writes a value out as a string. Undoes \" and \\, the %22, %0D and %0A of browsers, and for a
 * name that ends in '*' the encoding of RFC 8187. Returns false if it holds a NUL or does not fit.
 */
bool header_unescape(const struct header_parameter *parameter, char *text, size_t capacity);

#endif
