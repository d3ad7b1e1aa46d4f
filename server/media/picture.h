/* Picture files to pixels, and back. */
#ifndef SERVER_MEDIA_PICTURE_H
#define SERVER_MEDIA_PICTURE_H

#include "server/base/buffer.h"
#include "server/base/error.h"

#include <engram/image.h>

/* Owned pixels. A zeroed picture is empty. */
struct picture {
    struct engram_image image; /* a view of `pixels`, in packed rows */
    uint8_t *pixels;
    size_t room; /* what it has taken of the memory that large pictures share */
};

/*
 * Decodes a PNG, JPEG or PNM: on white, upright, and from its stored samples with no gamma. On
 * failure the picture is empty and the error is UNSUPPORTED_FORMAT (a picture in another format),
 * INVALID_PICTURE (damaged, empty or no picture at all), PICTURE_TOO_LARGE or NO_MEMORY.
 *
 * A large picture waits for others to be freed, so a thread must hold only one at a time.
 */
bool picture_decode(struct span bytes, struct picture *picture, struct error *error);

/* Leaves the picture empty. */
void picture_free(struct picture *picture);

/* Refuses a size that is empty or past the limits. For pixels that arrive already decoded. */
bool picture_check_size(uint64_t width, uint64_t height, struct error *error);

enum {
    PICTURE_OPAQUE = 255
};

/* What a sample with this alpha shows over a white ground. */
static inline uint8_t picture_on_white(unsigned sample, unsigned alpha)
{
    unsigned ink = UINT8_MAX - sample;
    return (uint8_t)(UINT8_MAX - (ink * alpha + PICTURE_OPAQUE / 2) / PICTURE_OPAQUE);
}

/* Appends `image` to `png`. */
bool picture_encode_png(const struct engram_image *image, struct buffer *png, struct error *error);

#endif
