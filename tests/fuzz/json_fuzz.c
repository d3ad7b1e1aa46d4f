/* A document holds what jansson's own parser makes of the text. */
#include "server/api/document.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span text = span_of(data, size);
    struct document document;
    struct error error = {0};
    json_t *expected = json_loadb((const char *)data, size, JSON_REJECT_DUPLICATES, NULL);
    if (document_parse_part(&document, text, text, NULL, &error)) {
        REQUIRE(json_equal(document.root, expected));
    } else {
        require_refusal(&error);
        /* jansson passes over a NUL after a number, and takes numbers of any length. */
        REQUIRE(!json_is_object(expected) || memchr(data, 0, size) || strstr(error.message, "too"));
    }
    document_free(&document);
    json_decref(expected);
    return 0;
}
