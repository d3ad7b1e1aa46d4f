/* Borrowed bytes: a pointer and a length. */
#ifndef SERVER_BASE_SPAN_H
#define SERVER_BASE_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The `type` of which `pointer` is the `member`. */
#define CONTAINER_OF(pointer, type, member)                                                        \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* A list of strings that ends with NULL, as in NAMES("to", "replace"). */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

struct span {
    const uint8_t *data;
    size_t size;
};

static inline struct span span_of(const void *data, size_t size)
{
    return (struct span){data, size};
}

static inline struct span span_of_text(const char *text)
{
    return span_of(text, strlen(text));
}

/* What follows the first `count` bytes, which must exist. */
static inline struct span span_after(struct span span, size_t count)
{
    return span_of(span.data + count, span.size - count);
}

static inline bool span_starts_with(struct span span, struct span prefix)
{
    return span.size >= prefix.size &&
           (prefix.size == 0 || memcmp(span.data, prefix.data, prefix.size) == 0);
}

static inline bool span_equals(struct span a, struct span b)
{
    return a.size == b.size && span_starts_with(a, b);
}

#endif
