/*
 * JSON (RFC 8259) as a stream of events: the one grammar for all that clients send. jansson's own
 * parser can only build a whole tree, of up to 77 times the size of the text.
 */
#ifndef SERVER_MEDIA_JSON_EVENTS_H
#define SERVER_MEDIA_JSON_EVENTS_H

#include "server/base/error.h"
#include "server/base/span.h"

#include <math.h>

enum {
    JSON_MOST_DEPTH = 2048
};

enum json_event_type {
    EVENT_OBJECT,
    EVENT_LIST,
    EVENT_END, /* of either */
    EVENT_KEY,
    EVENT_STRING,
    EVENT_NUMBER,
    EVENT_TRUE,
    EVENT_FALSE,
    EVENT_NULL,
    EVENT_NOT_FINITE, /* NaN, Infinity or -Infinity: no JSON, but Python writes them */
};

struct json_event {
    enum json_event_type type;
    size_t depth;      /* the objects and lists around it; a bracket is outside its own */
    struct span token; /* as it is written */
    struct span text;  /* of a key or string, unescaped; it may be invalid UTF-8, or hold a NUL */
    /* The listener of an opening bracket may set it to go straight to the end, with no checks. */
    bool *skips;
    double quick_number; /* for json_event_number: NAN unless the number is short */
};

/* The event's `text` lasts until it returns. */
typedef bool json_listener(void *context, const struct json_event *event, struct error *error);

/* Fails as the listener does, or with INVALID_JSON. `*offset` is then at the faulty token. */
bool json_events_read(struct span text, json_listener *listen, void *context, size_t *offset,
                      struct error *error);

/* For json_event_number. */
double json_long_number(struct span token);

/* The value of an EVENT_NUMBER. It is infinite if too large for a double, or absurdly long. */
static inline double json_event_number(const struct json_event *event)
{
    return isnan(event->quick_number) ? json_long_number(event->token) : event->quick_number;
}

#endif
