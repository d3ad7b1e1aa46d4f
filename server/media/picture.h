/* Picture files to pixels, and back. */
#ifndef SERVER_MEDIA_PICTURE_H
#define SERVER_MEDIA_PICTURE_H

#include "server/base/budget.h"
#include "server/base/buffer.h"
#include "server/media/exif.h"

#include <engram/image.h>

/* For messages. */
#define PICTURE_FORMATS "PNG, JPEG, WebP, BMP, TIFF, GIF, PNM or SVG"

/* Owned pixels. A zeroed picture is empty. */
struct picture {
    struct engram_image image; /* a view of `pixels`, in packed rows */
    uint8_t *pixels;
    struct budget_share share;
    struct exif exif; /* its orientation is the turn that was made */
    uint64_t cost;    /* the pixels that decoding went over; set even if it failed */
};

/* What a picture is decoded for. All of it is optional. */
struct picture_use {
    const struct engram_work *work; /* that may cancel the wait for memory */
    /* The memory that its use takes beside its pixels, which is waited for along with them. */
    size_t (*bytes)(const void *context, size_t width, size_t height);
    const void *context;
    /* When the picture gets a fourth channel, of straight alpha, in place of being made opaque. */
    enum {
        ALPHA_NEVER,
        ALPHA_IF_IT_SHOWS,
        ALPHA_ALWAYS
    } alpha;
    size_t svg_side; /* the longer one, in pixels; 0 for 512 */
};

static inline size_t picture_use_bytes(const struct picture_use *use, size_t width, size_t height)
{
    return use->bytes ? use->bytes(use->context, width, height) : 0;
}

/*
 * Decodes one of PICTURE_FORMATS: its first frame, upright, with no gamma, and made opaque and 8
 * bits deep as canvas.h says. On failure the picture has no pixels and the error is
 * UNSUPPORTED_FORMAT (a picture in another format), INVALID_PICTURE (damaged, empty or no picture
 * at all), PICTURE_TOO_LARGE, NO_MEMORY or CANCELLED.
 *
 * A large picture waits for others to be freed, so a thread must hold only one at a time.
 */
bool picture_decode_for(struct picture_use use, struct span bytes, struct picture *picture,
                        struct error *error);

static inline bool picture_decode(struct span bytes, struct picture *picture, struct error *error)
{
    return picture_decode_for((struct picture_use){0}, bytes, picture, error);
}

/* The same for packed pixels of 3 or 4 bytes: red, green and blue, or the reverse, and alpha. */
bool picture_convert(struct picture_use use, const struct engram_image *pixels, bool is_bgr,
                     struct picture *picture, struct error *error);

/* Leaves the picture without pixels. */
void picture_free(struct picture *picture);

/* Refuses a size that is empty or past the limits. */
bool picture_check_size(uint64_t width, uint64_t height, struct error *error);

/* Whether it is all one colour, to within rounding. */
bool picture_is_blank(const struct engram_image *image);

/* Appends `image` to `png`. */
bool picture_encode_png(const struct engram_image *image, struct buffer *png, struct error *error);

/* Appends `image` to `jpeg`, with little loss. */
bool picture_encode_jpeg(const struct engram_image *image, struct buffer *jpeg,
                         struct error *error);

#endif
