/*
 * JSON from a client, parsed within bounds. A jansson tree can be 77 times the size of its text,
 * and jansson's parser does not survive a failed allocation. So a document takes its memory from an
 * arena, and when that runs out, the parse is abandoned whole.
 */
#ifndef SERVER_API_DOCUMENT_H
#define SERVER_API_DOCUMENT_H

#include "server/base/error.h"
#include "server/base/span.h"

#include <jansson.h>

/* A zeroed document is empty. */
struct document {
    json_t *root; /* only to be read: never changed, released, or put in another tree */
    struct document_block *blocks;
};

/* Drops a leading byte order mark. */
struct span document_trim(struct span text);

/* Parses an object. `whole`, of which `text` is a part, gives the place of a fault. */
bool document_parse_part(struct document *document, struct span whole, struct span text,
                         struct error *error);

/* Parses a request's body, which must be an object. An empty body reads as {}. */
bool document_parse(struct document *document, struct span body, struct error *error);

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
