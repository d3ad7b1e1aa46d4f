#include "tests/fuzz/picture.h"

#include <png.h>
#include <zlib.h>

enum {
    SIGNATURE = 8,
    FIELD = 4, /* a chunk's length, type or checksum */
    FRAMING = 3 * FIELD,
};

/* Otherwise nearly every mutation would be stopped by its chunk's checksum. */
static void mend_checksums(uint8_t *png, size_t size)
{
    for (size_t at = SIGNATURE; at + FRAMING <= size;) {
        size_t length = png_get_uint_32(png + at);
        if (length > size - at - FRAMING) {
            return;
        }
        uLong checksum = crc32_z(0, png + at + FIELD, FIELD + length);
        at += FRAMING + length;
        png_save_uint_32(png + at - FIELD, (png_uint_32)checksum);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer png = {0};
    REQUIRE(buffer_append(&png, data, size));
    mend_checksums(png.data, png.size);
    fuzz_picture(buffer_span(&png));
    buffer_free(&png);
    return 0;
}
