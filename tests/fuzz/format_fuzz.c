#include "server/media/format.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum format format = format_detect(span_of(data, size));
    REQUIRE((format == FORMAT_UNKNOWN) == (format_name(span_of(data, size)) == NULL));
    REQUIRE(size < FORMAT_PREFIX_BYTES ||
            format == format_detect(span_of(data, FORMAT_PREFIX_BYTES)));
    return 0;
}
