/* What a table called the elements of a model's vectors. They never change, so models share them.
 */
#ifndef SERVER_MODELS_HEADINGS_H
#define SERVER_MODELS_HEADINGS_H

#include "server/base/error.h"
#include "server/base/span.h"

#include <stdatomic.h>

struct headings {
    atomic_size_t owners;
    int64_t first_entry; /* they last while the model has an entry with this id, or a higher one */
    size_t size;
    char text[]; /* a printable line for each element, ended by a line feed */
};

/* Refuses text that is not `count` such lines. */
struct headings *headings_create(const char *text, size_t count, int64_t first_entry,
                                 struct error *error);

/* Each accepts NULL. */
struct headings *headings_retain(struct headings *headings);
void headings_release(struct headings *headings);

/* Takes the first heading from such text, which is not empty. */
static inline struct span headings_take(const char **text)
{
    struct span heading = span_of(*text, strcspn(*text, "\n"));
    *text += heading.size + 1;
    return heading;
}

#endif
