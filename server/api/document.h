/*
 * JSON from a client, as a tree of bounded size. A jansson tree can be 77 times as large as its
 * text, so the bulk of a large body is left as text, to be read later in parts.
 */
#ifndef SERVER_API_DOCUMENT_H
#define SERVER_API_DOCUMENT_H

#include "server/base/buffer.h"
#include "server/media/json_events.h"

#include <jansson.h>

/* A zeroed document is empty. */
struct document {
    json_t *root;
    struct span whole;   /* in which a fault is placed */
    struct buffer parts; /* of struct span: the values that were left as text */
};

/* Drops a leading byte order mark. */
struct span document_trim(struct span text);

/* Parses a request's body, which must be an object. An empty body reads as {}. */
bool document_parse(struct document *document, struct span body, struct error *error);

/*
 * The same, but the values at `path` are left as text, unchecked. The path's steps are keys,
 * or "*" for each element of a list, and end with NULL. The body must outlive the document.
 */
bool document_parse_around(struct document *document, struct span body, const char *const *path,
                           struct error *error);

/* The same for a part of a body. `whole` gives the place of a fault, and `path` may be NULL. */
bool document_parse_part(struct document *document, struct span whole, struct span text,
                         const char *const *path, struct error *error);

/* The text for which `value`, which is at that path, stands. Empty if it is NULL or null. */
struct span document_part(const struct document *document, const json_t *value);

/* Reads such a text as json_events_read does, and places a fault in `whole`. */
bool document_read_events(struct span whole, struct span text, json_listener *listen, void *context,
                          struct error *error);

/* Refuses a member that `known`, which ends with NULL, does not list. */
bool document_check_members(json_t *object, const char *const *known, enum error_code code,
                            struct error *error);

/* Returns NULL for a member that is absent, or null, as many serialisers write one that is. */
json_t *document_member(const json_t *object, const char *name);

/* Reads a label from a JSON string, or NULL from null. */
bool document_label(const json_t *value, const char **label, struct error *error);

/* Call it whether or not parsing succeeded. */
void document_free(struct document *document);

#endif
