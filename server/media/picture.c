#include "server/media/picture.h"

#include "server/base/limits.h"
#include "server/media/decoders.h"
#include "server/media/format.h"
#include "server/media/room.h"

#include <engram/resize.h>

#include <inttypes.h>
#include <stdlib.h>

bool picture_check_size(uint64_t width, uint64_t height, struct error *error)
{
    if (width == 0 || height == 0) {
        return FAIL(error, ERROR_INVALID_PICTURE,
                    "the picture is %" PRIu64 "x%" PRIu64 " and so has no pixels", width, height);
    }
    if (width > ENGRAM_RESIZE_LONGEST_SIDE || height > ENGRAM_RESIZE_LONGEST_SIDE ||
        width * height > LIMIT_PICTURE_PIXELS) {
        return FAIL(error, ERROR_PICTURE_TOO_LARGE,
                    "the picture is %" PRIu64 "x%" PRIu64 ", and the limit is %" PRIu64
                    " megapixels and %d pixels a side; scale it down",
                    width, height, LIMIT_PICTURE_PIXELS / MEBIBYTE, ENGRAM_RESIZE_LONGEST_SIDE);
    }
    return true;
}

bool picture_allocate(struct picture *picture, size_t width, size_t height, size_t channels,
                      struct error *error)
{
    if (!picture_check_size(width, height, error)) {
        return false;
    }
    picture->room = picture->room ? picture->room : room_take(width * height * channels);
    picture->pixels = malloc(width * height * channels);
    if (!picture->pixels) {
        return error_no_memory(error);
    }
    picture->image =
        (struct engram_image){picture->pixels, width, height, channels, width * channels};
    return true;
}

static bool decode(struct span bytes, struct picture *picture, struct error *error)
{
    switch (format_detect(bytes)) {
    case FORMAT_PNG:
        return picture_decode_png(bytes, picture, error);
    case FORMAT_JPEG:
        return picture_decode_jpeg(bytes, picture, error);
    case FORMAT_PNM:
        return picture_decode_pnm(bytes, picture, error);
    case FORMAT_OTHER_PICTURE:
        return FAIL(error, ERROR_UNSUPPORTED_FORMAT,
                    "%s pictures are not supported; convert it to PNG, JPEG or PNM",
                    format_name(bytes));
    default:
        return FAIL(error, ERROR_INVALID_PICTURE, "the file is %s; send a PNG, JPEG or PNM",
                    bytes.size == 0 ? "empty" : "not a picture, or its first bytes are damaged");
    }
}

bool picture_decode(struct span bytes, struct picture *picture, struct error *error)
{
    *picture = (struct picture){0};
    if (!decode(bytes, picture, error)) {
        picture_free(picture);
        return false;
    }
    return true;
}

void picture_free(struct picture *picture)
{
    free(picture->pixels);
    room_give_back(picture->room);
    *picture = (struct picture){0};
}
