#include "server/http/headers.h"

#include "server/base/text.h"
#include "server/http/limits.h"
#include "server/http/pairs.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static bool is_word(const char *text, const char *punctuation)
{
    for (const char *at = text; *at; at++) {
        if (!isalnum((unsigned char)*at) && !strchr(punctuation, *at)) {
            return false;
        }
    }
    return text[0] != '\0';
}

/*
 * libmicrohttpd 0.9 gives a header that is folded over two lines with the second line joined to its
 * name. These are the headers whose loss would do harm.
 */
static bool is_folded(const char *name)
{
    static const char *const vital[] = {"Content-Length", "Idempotency-Key", "If-Match",
                                        "If-None-Match", "Transfer-Encoding"};
    for (size_t i = 0; i < COUNT_OF(vital); i++) {
        size_t length = strlen(vital[i]);
        if (strncasecmp(name, vital[i], length) == 0 && name[length] && name[length] != '-') {
            return true;
        }
    }
    return false;
}

static bool check_names(const struct buffer *headers, struct error *error)
{
    static const char *const single[] = {"Authorization", "Content-Length", "Host", "Origin",
                                         "Transfer-Encoding"};
    bool seen[COUNT_OF(single)] = {false};
    for (struct pair header = {0}; pairs_next(headers, &header);) {
        if (!is_word(header.name, "!#$%&'*+-.^_`|~") || is_folded(header.name)) {
            return FAIL(
                error, ERROR_BAD_REQUEST,
                "a header is folded over two lines, or its name is empty, or has a space or "
                "another character that HTTP forbids there");
        }
        for (size_t i = 0; i < COUNT_OF(single); i++) {
            bool same = strcasecmp(header.name, single[i]) == 0;
            if (same && seen[i]) {
                return FAIL(error, ERROR_BAD_REQUEST, "the %s header is repeated; send it once",
                            single[i]);
            }
            seen[i] |= same;
        }
    }
    return true;
}

bool headers_read_length(const struct buffer *headers, uint64_t *length, struct error *error)
{
    if (headers->size > LIMIT_HEADER_BYTES) {
        return FAIL(error, ERROR_HEADERS_TOO_LARGE,
                    "the headers are longer than %d KiB; send fewer",
                    (int)(LIMIT_HEADER_BYTES / 1024));
    }
    if (!check_names(headers, error)) {
        return false;
    }
    const char *declared = pairs_find_any_case(headers, "Content-Length");
    const char *encoding = pairs_find_any_case(headers, "Transfer-Encoding");
    if (encoding && (declared || strcasecmp(encoding, "chunked") != 0)) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "send either Content-Length or 'Transfer-Encoding: chunked', and only that");
    }
    int64_t number = 0;
    if (declared && (!isdigit((unsigned char)declared[0]) || !text_to_integer(declared, &number))) {
        return FAIL(error, ERROR_BAD_REQUEST, "Content-Length must be a number of bytes");
    }
    *length = encoding ? HEADERS_UNKNOWN_LENGTH : (uint64_t)number;
    return true;
}

/* Where the list's item `token` ends and its parameters begin, or NULL if it has none such. */
static const char *find_item(const char *list, const char *token)
{
    while (*list) {
        list += strspn(list, ", \t");
        size_t length = strcspn(list, ",; \t");
        if (length == strlen(token) && strncasecmp(list, token, length) == 0) {
            return list + length;
        }
        list += strcspn(list, ",");
    }
    return NULL;
}

/* How much an Accept header wants one media type. */
struct preference {
    double quality;
    size_t rank;       /* of the range that names the type: 0 is the most exact */
    const char *place; /* of that range in the header */
};

static struct preference preference_for(const char *accept, const char *type)
{
    char family[32];
    snprintf(family, sizeof family, "%.*s/*", (int)strcspn(type, "/"), type);
    const char *const ranges[] = {type, family, "*/*"};
    for (size_t rank = 0; rank < COUNT_OF(ranges); rank++) {
        const char *place = find_item(accept, ranges[rank]);
        if (place) {
            const char *weight = strcasestr(place, "q=");
            bool is_own = weight && weight < place + strcspn(place, ",");
            return (struct preference){is_own ? strtod(weight + 2, NULL) : 1, rank, place};
        }
    }
    return (struct preference){0, COUNT_OF(ranges), accept};
}

static bool is_preferred(struct preference a, struct preference b)
{
    if (a.quality != b.quality || a.quality == 0) {
        return a.quality > b.quality;
    }
    return a.rank != b.rank ? a.rank < b.rank : a.place < b.place;
}

size_t headers_preferred_type(const struct buffer *headers, const char *const *types)
{
    const char *accept = pairs_find_any_case(headers, "Accept");
    size_t best = 0;
    for (size_t i = 1; accept && types[i]; i++) {
        if (is_preferred(preference_for(accept, types[i]), preference_for(accept, types[best]))) {
            best = i;
        }
    }
    return best;
}

bool headers_list_has(const struct buffer *headers, const char *name, const char *token)
{
    for (struct pair header = {0}; pairs_next(headers, &header);) {
        if (strcasecmp(header.name, name) == 0 && find_item(header.value, token)) {
            return true;
        }
    }
    return false;
}

const char *headers_bearer(const struct buffer *headers)
{
    static const char scheme[] = "Bearer ";
    const char *value = pairs_find_any_case(headers, "Authorization");
    if (!value || strncasecmp(value, scheme, strlen(scheme)) != 0) {
        return NULL;
    }
    value += strlen(scheme);
    return value + strspn(value, " ");
}

const char *headers_request_id(const struct buffer *headers, size_t longest)
{
    const char *id = pairs_find_any_case(headers, "X-Request-Id");
    return id && strlen(id) <= longest && is_word(id, "-_.:/+=") ? id : NULL;
}
