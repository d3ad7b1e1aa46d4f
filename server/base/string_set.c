#include "server/base/string_set.h"

#include <search.h>
#include <stdlib.h>

struct member {
    struct span text; /* follows the member in its allocation, with a NUL */
    uint32_t parent, number;
};

static int compare_members(const void *a, const void *b)
{
    const struct member *x = a;
    const struct member *y = b;
    if (x->parent != y->parent) {
        return x->parent < y->parent ? -1 : 1;
    }
    if (x->text.size != y->text.size) {
        return x->text.size < y->text.size ? -1 : 1;
    }
    return x->text.size == 0 ? 0 : memcmp(x->text.data, y->text.data, x->text.size);
}

bool string_set_add_under(struct string_set *set, uint32_t parent, struct span text,
                          uint32_t *number, struct error *error)
{
    struct member *const *found =
        tfind(&(struct member){text, parent, 0}, &set->tree, compare_members);
    if (found) {
        *number = (*found)->number;
        return true;
    }
    struct member *member = calloc(1, sizeof *member + text.size + 1);
    if (!member) {
        return error_no_memory(error);
    }
    char *copy = (char *)(member + 1);
    if (text.size > 0) {
        memcpy(copy, text.data, text.size);
    }
    *number = (uint32_t)string_set_count(set) + 1;
    *member = (struct member){span_of(copy, text.size), parent, *number};
    if (!buffer_append(&set->by_number, (const void *)&copy, sizeof copy) ||
        !tsearch(member, &set->tree, compare_members)) {
        free(member);
        return error_no_memory(error);
    }
    return true;
}

const char *string_set_text(const struct string_set *set, uint32_t number)
{
    return ((const char *const *)(const void *)set->by_number.data)[number - 1];
}

void string_set_free(struct string_set *set)
{
    tdestroy(set->tree, free);
    buffer_free(&set->by_number);
    set->tree = NULL;
}
