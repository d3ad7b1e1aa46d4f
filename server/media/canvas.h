/*
 * From the samples of any format to opaque pixels of 8 bits. A decoder paints its rows as they
 * arrive, so a picture never takes more than three bytes a pixel.
 *
 * The first painting is on white, and takes samples to span their type's range. It also notes what
 * it sees. If white left a blank, or the samples span only a narrow range, the picture is decoded
 * once more: on black, or with that range spread over the 8 bits. So is one whose alpha shows, if
 * its use is to keep that.
 */
#ifndef SERVER_MEDIA_CANVAS_H
#define SERVER_MEDIA_CANVAS_H

#include "server/media/picture.h"

enum sample_type {
    SAMPLE_UINT8,
    SAMPLE_UINT16,
    SAMPLE_INT16,
    SAMPLE_UINT32,
    SAMPLE_INT32,
    SAMPLE_FLOAT,
};

/* What a decoder is about to paint. */
struct canvas_plan {
    size_t width;
    size_t height;
    size_t colours;        /* 1 or 3 */
    bool has_alpha;        /* after the colours */
    bool is_premultiplied; /* the colours, by the alpha */
    bool is_inverted;      /* 0 is white; only for samples of more than 8 bits */
    enum sample_type type; /* in the machine's byte order */
    double stated_white;   /* if the file gives the sample of full brightness; else 0 */
    size_t scratch_bytes;  /* that the decoder needs besides the picture */
};

/* Pixels along one row. A step that is 0 is that of adjacent pixels with interleaved samples. */
struct canvas_run {
    size_t x;
    size_t y;
    size_t count;
    size_t x_step;          /* in the picture */
    size_t pixel_step;      /* in samples */
    ptrdiff_t channel_step; /* in samples */
};

/* Fill in `picture`, which is empty, and `use`, and zero the rest. */
struct canvas {
    struct picture *picture;
    struct picture_use use;
    struct canvas_plan plan;
    struct exif exif; /* for the decoder to set, if it can before it opens the canvas */

    bool is_on_black;
    bool keeps_alpha;
    double black, white; /* the samples that become 0 and 255 */

    struct canvas_survey {
        unsigned darkest; /* of the pixels painted, if they have alpha */
        unsigned least_alpha, most_alpha;
        double least, most;  /* of the visible samples of more than 8 bits */
        bool has_fine_steps; /* they are not just 8-bit samples, widened */
    } seen;
};

/*
 * Gives the picture its pixels, if its size is within the limits. If the plan has no alpha, a
 * decoder may fill in 8-bit ones itself. They may hold an earlier picture, so all must be written.
 */
bool canvas_open(struct canvas *canvas, struct canvas_plan plan, struct error *error);

void canvas_paint(struct canvas *canvas, struct canvas_run run, const void *samples);

/* Paints it all transparent, for a frame that covers only a part. */
void canvas_clear(struct canvas *canvas);

/* Whether the picture should be painted again. If so, frees it, and sets how. */
bool canvas_adjust(struct canvas *canvas);

/* Once it is painted: gives an opaque picture the alpha that its use insists on. */
void canvas_add_alpha(struct canvas *canvas);

static inline uint8_t *canvas_pixel(const struct canvas *canvas, size_t x, size_t y)
{
    const struct engram_image *image = &canvas->picture->image;
    return canvas->picture->pixels + y * image->stride + x * image->channels;
}

/* Takes bytes of its own format, opens the canvas and paints all of it. */
typedef bool picture_decoder(struct span bytes, struct canvas *canvas, struct error *error);

picture_decoder picture_decode_png, picture_decode_jpeg, picture_decode_pnm, picture_decode_webp,
    picture_decode_bmp, picture_decode_tiff, picture_decode_gif;

/* Appends a PNG of an SVG to `png`, and adds to the picture's `cost`. */
bool svg_render(struct picture_use use, struct span svg, struct buffer *png, uint64_t *cost,
                struct error *error);

/* By its EXIF orientation. Any that EXIF does not define leaves the picture as it is. */
bool picture_turn_upright(struct picture *picture, struct error *error);

#define PICTURE_TRUNCATED "truncated: the file ends early"

/* Always returns false. */
static inline bool picture_damaged(struct error *error, const char *format, const char *cause)
{
    return FAIL(error, ERROR_INVALID_PICTURE, "the %s is damaged (%s)", format, cause);
}

#endif
