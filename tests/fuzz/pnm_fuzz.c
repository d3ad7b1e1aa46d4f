#include "server/media/format.h"
#include "tests/fuzz/picture.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (format_detect(span_of(data, size)) == FORMAT_PNM) {
        fuzz_picture(span_of(data, size));
    }
    return 0;
}
