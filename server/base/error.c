#include "server/base/error.h"

#include "server/base/text.h"

#include <stdarg.h>
#include <stdio.h>

static const struct {
    const char *name;
    unsigned http_status;
} catalogue[] = {
#define X(constant, name, status) [ERROR_##constant] = {name, status},
    ERROR_CATALOGUE(X)
#undef X
};

void error_set(struct error *error, enum error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    text_make_printable(error->message);
    error->code = code;
}

void error_prefix(struct error *error, const char *format, ...)
{
    char prefix[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);

    struct error cause = *error;
    error_set(error, cause.code, "%s: %s", prefix, cause.message);
}

void error_set_status(struct error *error, enum engram_status status)
{
    switch (status) {
    case ENGRAM_NO_MEMORY:
        error_set(error, ERROR_NO_MEMORY, "the daemon is out of memory; nothing was changed");
        break;
    case ENGRAM_CANCELLED:
        error_set(error, ERROR_CANCELLED, "the request was cancelled; nothing was changed");
        break;
    default:
        error_set(error, ERROR_INTERNAL, "the core failed: %s", engram_status_text(status));
    }
}

const char *error_name(enum error_code code)
{
    return catalogue[code].name;
}

unsigned error_http_status(enum error_code code)
{
    return catalogue[code].http_status;
}
