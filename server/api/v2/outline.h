/*
 * The JSON of an inference request. A frame's pixels are millions of numbers, too many for a tree,
 * so each "data" list of numbers is left as text, and the tree holds only a reference to it.
 */
#ifndef SERVER_API_V2_OUTLINE_H
#define SERVER_API_V2_OUTLINE_H

#include "server/api/document.h"
#include "server/base/buffer.h"

struct outline {
    struct document document;
    struct buffer lists; /* a span of the text for each list that was left out */
};

/* `text` must outlive the outline. Call outline_free whether or not this succeeded. */
bool outline_parse(struct outline *outline, struct span text, struct error *error);

/* The text that a "data" member refers to, in its brackets; empty if it is no list of numbers. */
struct span outline_numbers(const struct outline *outline, const json_t *data);

void outline_free(struct outline *outline);

#endif
