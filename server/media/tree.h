/*
 * JSON, XML and YAML as one stream of nodes, so that a reader need hold no more than it wants. No
 * entity or alias is expanded.
 */
#ifndef SERVER_MEDIA_TREE_H
#define SERVER_MEDIA_TREE_H

#include "server/base/error.h"
#include "server/base/span.h"

enum {
    TREE_MOST_DEPTH = 32
};

/* A member, an item of a list or an element that has just ended. JSON's null is none. */
struct tree_node {
    size_t path;      /* its place, from 1, among the reader's `paths`; or 0 */
    size_t outer;     /* the same for the innermost node around it that has one */
    size_t depth;     /* the root has 1 */
    struct span name; /* its key or tag; empty in a list */
    size_t index;     /* how many nodes came before it in the one around it */
    bool has_children;
    struct span text; /* of one without children; a NUL follows it */
};

/* The node lasts until it returns. */
typedef bool tree_visitor(void *context, const struct tree_node *node, struct error *error);

struct tree_reader {
    /* As in "images/width", in any case; NULL ends them. An item has the path of its list. */
    const char *const *paths;
    tree_visitor *visit;
    void *context;
    size_t skipped; /* in JSON, a path whose children are passed over quickly; or 0 */
    size_t line;    /* is set to that of the node being visited, or of the fault */
};

/* Each reads UTF-8, and fails as the visitor does, or with INVALID_INPUT. */
bool tree_read_json(struct tree_reader *reader, struct span text, struct error *error);
bool tree_read_xml(struct tree_reader *reader, struct span text, struct error *error);
bool tree_read_yaml(struct tree_reader *reader, struct span text, struct error *error);

#endif
