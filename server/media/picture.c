#include "server/media/picture.h"

#include "server/base/limits.h"
#include "server/base/pages.h"
#include "server/media/canvas.h"
#include "server/media/format.h"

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

static picture_decoder *const decoders[] = {
    [FORMAT_PNG] = picture_decode_png, [FORMAT_JPEG] = picture_decode_jpeg,
    [FORMAT_PNM] = picture_decode_pnm, [FORMAT_WEBP] = picture_decode_webp,
    [FORMAT_BMP] = picture_decode_bmp, [FORMAT_TIFF] = picture_decode_tiff,
    [FORMAT_GIF] = picture_decode_gif,
};

static bool refuse_format(struct span bytes, struct error *error)
{
    if (format_is_picture(format_detect(bytes))) {
        return FAIL(error, ERROR_UNSUPPORTED_FORMAT,
                    "%s pictures are not supported; convert it to " PICTURE_FORMATS,
                    format_name(bytes));
    }
    return FAIL(error, ERROR_INVALID_PICTURE, "the file is %s; send a " PICTURE_FORMATS,
                bytes.size == 0 ? "empty" : "not a picture, or its first bytes are damaged");
}

static bool paint_file(struct span bytes, struct canvas *canvas, struct error *error)
{
    enum format format = format_detect(bytes);
    picture_decoder *decode = format < COUNT_OF(decoders) ? decoders[format] : NULL;
    if (!decode) {
        return refuse_format(bytes, error);
    }
    if (!decode(bytes, canvas, error) || (canvas_adjust(canvas) && !decode(bytes, canvas, error))) {
        return false;
    }
    canvas_add_alpha(canvas);
    canvas->picture->exif = canvas->exif;
    return picture_turn_upright(canvas->picture, error);
}

bool picture_decode_for(struct picture_use use, struct span bytes, struct picture *picture,
                        struct error *error)
{
    *picture = (struct picture){0};
    struct canvas canvas = {.picture = picture, .use = use};
    struct buffer png = {0};
    bool ok = format_is_svg(bytes) ? svg_render(use, bytes, &png, &picture->cost, error) &&
                                         paint_file(buffer_span(&png), &canvas, error)
                                   : paint_file(bytes, &canvas, error);
    buffer_free(&png);
    if (!ok) {
        picture_free(picture);
    }
    return ok;
}

static bool paint_pixels(const struct engram_image *pixels, struct canvas *canvas,
                         struct error *error)
{
    struct canvas_plan plan = {pixels->width, pixels->height, .colours = 3,
                               .has_alpha = pixels->channels > 3};
    if (!canvas_open(canvas, plan, error)) {
        return false;
    }
    for (size_t y = 0; y < plan.height; y++) {
        canvas_paint(canvas, (struct canvas_run){.y = y, .count = plan.width},
                     pixels->pixels + y * pixels->stride);
    }
    return true;
}

bool picture_convert(struct picture_use use, const struct engram_image *pixels, bool is_bgr,
                     struct picture *picture, struct error *error)
{
    *picture = (struct picture){0};
    struct canvas canvas = {.picture = picture, .use = use};
    if (!paint_pixels(pixels, &canvas, error) ||
        (canvas_adjust(&canvas) && !paint_pixels(pixels, &canvas, error))) {
        picture_free(picture);
        return false;
    }
    uint8_t *end = picture->pixels + picture->image.height * picture->image.stride;
    for (uint8_t *pixel = picture->pixels; is_bgr && pixel < end;
         pixel += picture->image.channels) {
        uint8_t blue = pixel[0];
        pixel[0] = pixel[2];
        pixel[2] = blue;
    }
    return true;
}

void picture_free(struct picture *picture)
{
    pages_free(picture->pixels);
    budget_release(&picture->share);
    *picture = (struct picture){.cost = picture->cost};
}

bool picture_is_blank(const struct engram_image *image)
{
    for (size_t y = 0; y < image->height; y++) {
        const uint8_t *row = image->pixels + y * image->stride;
        for (size_t i = 0; i < image->width * image->channels; i++) {
            if (abs(row[i] - image->pixels[i % image->channels]) > 1) {
                return false;
            }
        }
    }
    return true;
}
