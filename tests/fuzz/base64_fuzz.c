#include "server/media/base64.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span input = span_of(data, size);
    struct buffer text = {0};
    struct buffer bytes = {0};
    struct error error = {0};
    if (!base64_decode(input, &bytes, &error)) {
        require_refusal(&error);
        REQUIRE(bytes.size == 0);
    }
    buffer_truncate(&bytes, 0);
    REQUIRE(base64_encode(input, &text, &error));
    REQUIRE(base64_decode(buffer_span(&text), &bytes, &error));
    REQUIRE(span_equals(buffer_span(&bytes), input));
    buffer_free(&text);
    buffer_free(&bytes);
    return 0;
}
