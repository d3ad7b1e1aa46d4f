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

/* Whether `part` occurs in `text`, in the same case. */
static inline bool span_has(struct span text, const char *part)
{
    return text.size > 0 && memmem(text.data, text.size, part, strlen(part));
}

/* Takes what comes before the first of the `ends` from `text`, and drops that end. */
static inline struct span span_take_until(struct span *text, const char *ends)
{
    size_t size = 0;
    while (size < text->size && !(text->data[size] && strchr(ends, text->data[size]))) {
        size++;
    }
    struct span taken = span_of(text->data, size);
    *text = span_after(*text, size + (size < text->size));
    return taken;
}

/* The arguments of "%.*s" for a span in a message. */
#define QUOTED(span) (int)((span).size < 100 ? (span).size : 100), (const char *)(span).data

#endif
