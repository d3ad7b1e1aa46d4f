#include "server/http/headers.h"

#include "server/base/text.h"
#include "server/http/pairs.h"

#include <ctype.h>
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

static bool check_names(const struct buffer *headers, struct error *error)
{
    static const char *const single[] = {"Authorization", "Content-Length", "Host", "Origin",
                                         "Transfer-Encoding"};
    bool seen[COUNT_OF(single)] = {false};
    for (struct pair header = {0}; pairs_next(headers, &header);) {
        if (!is_word(header.name, "!#$%&'*+-.^_`|~")) {
            return FAIL(error, ERROR_BAD_REQUEST,
                        "a header's name is empty, or has a space or another character that HTTP "
                        "forbids there");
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

static bool value_has(const char *value, const char *token)
{
    while (*value) {
        value += strspn(value, ", \t");
        size_t length = strcspn(value, ",; \t");
        if (length == strlen(token) && strncasecmp(value, token, length) == 0) {
            return true;
        }
        value += strcspn(value, ",");
    }
    return false;
}

bool headers_list_has(const struct buffer *headers, const char *name, const char *token)
{
    for (struct pair header = {0}; pairs_next(headers, &header);) {
        if (strcasecmp(header.name, name) == 0 && value_has(header.value, token)) {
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
