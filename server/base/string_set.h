/* Strings, each kept once and numbered from 1 in the order of their coming. */
#ifndef SERVER_BASE_STRING_SET_H
#define SERVER_BASE_STRING_SET_H

#include "server/base/buffer.h"
#include "server/base/error.h"

/* A zeroed set is empty. */
struct string_set {
    void *tree;
    struct buffer by_number;
};

/* Finds `text`, adding a copy if need be. It is another string under each `parent`. */
bool string_set_add_under(struct string_set *set, uint32_t parent, struct span text,
                          uint32_t *number, struct error *error);

static inline bool string_set_add(struct string_set *set, struct span text, uint32_t *number,
                                  struct error *error)
{
    return string_set_add_under(set, 0, text, number, error);
}

static inline size_t string_set_count(const struct string_set *set)
{
    return set->by_number.size / sizeof(char *);
}

/* It lasts as long as the set. */
const char *string_set_text(const struct string_set *set, uint32_t number);

void string_set_free(struct string_set *set);

#endif
