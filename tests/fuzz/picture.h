/* The check that the picture targets share. */
#ifndef TESTS_FUZZ_PICTURE_H
#define TESTS_FUZZ_PICTURE_H

#include "server/media/picture.h"
#include "tests/fuzz/fuzz.h"

#include <engram/ink.h>

enum {
    SIDE = 8,
    MOST_PIXELS_USED = 1 << 16, /* more would only slow the search */
};

/* The bytes are refused, or give a picture that a model can take. */
static inline void fuzz_picture(struct span bytes)
{
    struct picture picture;
    struct error error = {0};
    if (!picture_decode(bytes, &picture, &error)) {
        require_refusal(&error);
        REQUIRE(!picture.pixels);
        return;
    }
    const struct engram_image *image = &picture.image;
    REQUIRE(picture_check_size(image->width, image->height, &error));
    REQUIRE(image->channels == 1 || image->channels == 3);
    if (image->width * image->height <= MOST_PIXELS_USED) {
        uint64_t bits;
        REQUIRE(engram_ink_bits(image, SIDE, SIDE, ENGRAM_INK_OTSU, &bits) == ENGRAM_OK);
    }
    picture_free(&picture);
}

#endif
