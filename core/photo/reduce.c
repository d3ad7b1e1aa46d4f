/* The form in which an example is stored. */
#include "core/photo/model.h"

#include <engram/resize.h>

#include "core/photo/speckle.h"

#include <stdlib.h>
#include <string.h>

static bool is_picture(const struct engram_image *image)
{
    return image->width > 0 && image->height > 0 &&
           (image->channels == 1 || image->channels == 3 || engram_image_is_drawing(image));
}

bool engram_photo_is_reduced(const struct engram_image *image)
{
    return is_picture(image) && image->width <= ENGRAM_PHOTO_SIDE &&
           image->height <= ENGRAM_PHOTO_SIDE;
}

bool engram_photo_is_valid_source(const struct engram_photo_source *source)
{
    for (size_t i = 0; i < source->count; i++) {
        struct engram_image image = source->example(source->context, i);
        if (!engram_photo_is_reduced(&image)) {
            return false;
        }
    }
    return true;
}

static size_t reduce_side(size_t side, size_t longest)
{
    if (longest <= ENGRAM_PHOTO_SIDE) {
        return side;
    }
    size_t reduced = (side * ENGRAM_PHOTO_SIDE + longest / 2) / longest;
    return reduced > 0 ? reduced : 1;
}

/* Copies a drawing to `buffer`, with each colour multiplied by its opacity. */
static struct engram_image premultiply(const struct engram_image *drawing, uint8_t *buffer)
{
    uint8_t *next = buffer;
    for (size_t y = 0; y < drawing->height; y++) {
        const uint8_t *pixel = drawing->pixels + y * drawing->stride;
        for (size_t x = 0; x < drawing->width; x++, pixel += 4) {
            for (size_t c = 0; c < 3; c++) {
                *next++ = (uint8_t)((pixel[c] * pixel[3] + UINT8_MAX / 2) / UINT8_MAX);
            }
            *next++ = pixel[3];
        }
    }
    return (struct engram_image){buffer, drawing->width, drawing->height, 4, 4 * drawing->width};
}

static void unmultiply(uint8_t *pixel, size_t count)
{
    for (; count > 0; count--, pixel += 4) {
        for (size_t c = 0; pixel[3] > 0 && c < 3; c++) {
            pixel[c] = (uint8_t)(pixel[c] * UINT8_MAX / pixel[3]);
        }
    }
}

/* Neither specks nor the colours of clear pixels may be averaged in, so they are removed first. */
static enum engram_status shrink(const struct engram_image *image, uint8_t *buffer, size_t width,
                                 size_t height)
{
    bool is_drawing = engram_image_is_drawing(image);
    if (!is_drawing && !engram_photo_is_speckled(image)) {
        return engram_resize(image, buffer, width, height);
    }
    uint8_t *pixels = malloc(image->width * image->height * image->channels);
    if (!pixels) {
        return ENGRAM_NO_MEMORY;
    }
    struct engram_image cleaned =
        is_drawing ? premultiply(image, pixels) : engram_photo_despeckle(image, pixels);
    enum engram_status status = engram_resize(&cleaned, buffer, width, height);
    if (status == ENGRAM_OK && is_drawing) {
        unmultiply(buffer, width * height);
    }
    free(pixels);
    return status;
}

enum engram_status engram_photo_reduce(const struct engram_image *image, uint8_t *buffer,
                                       struct engram_image *stored)
{
    if (!is_picture(image)) {
        return ENGRAM_INVALID;
    }
    size_t longest = image->width > image->height ? image->width : image->height;
    size_t width = reduce_side(image->width, longest);
    size_t height = reduce_side(image->height, longest);
    struct engram_image source = *image; /* `stored` may be `image` */
    *stored =
        (struct engram_image){buffer, width, height, source.channels, width * source.channels};
    if (longest > ENGRAM_PHOTO_SIDE) {
        return shrink(&source, buffer, width, height);
    }
    for (size_t y = 0; y < height; y++) {
        memmove(buffer + y * stored->stride, source.pixels + y * source.stride, stored->stride);
    }
    return ENGRAM_OK;
}
