#include "server/models/headings.h"

#include "server/base/text.h"

#include <stdlib.h>

struct headings *headings_create(const char *text, size_t count, int64_t first_entry,
                                 struct error *error)
{
    const char *rest = text;
    size_t lines = 0;
    while (strchr(rest, '\n') && text_is_printable(span_of(rest, strcspn(rest, "\n")))) {
        headings_take(&rest);
        lines++;
    }
    if (rest[0] || lines == 0 || lines != count) {
        error_set(error, ERROR_INVALID_TABLE,
                  "the headings must be a printable line for each of the model's %zu columns",
                  count);
        return NULL;
    }
    size_t size = strlen(text);
    struct headings *headings = malloc(sizeof *headings + size + 1);
    if (!headings) {
        error_no_memory(error);
        return NULL;
    }
    atomic_init(&headings->owners, 1);
    headings->first_entry = first_entry;
    headings->size = size;
    memcpy(headings->text, text, size + 1);
    return headings;
}

struct headings *headings_retain(struct headings *headings)
{
    if (headings) {
        atomic_fetch_add(&headings->owners, 1);
    }
    return headings;
}

void headings_release(struct headings *headings)
{
    if (headings && atomic_fetch_sub(&headings->owners, 1) == 1) {
        free(headings);
    }
}
