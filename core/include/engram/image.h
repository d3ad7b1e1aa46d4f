/* A view of decoded pixels. */
#ifndef ENGRAM_IMAGE_H
#define ENGRAM_IMAGE_H

#include <stddef.h>
#include <stdint.h>

/* Upright, opaque, and 8 bits a sample. The view does not own its pixels. */
struct engram_image {
    const uint8_t *pixels;
    size_t width;
    size_t height;
    size_t channels; /* 1 for grey, 3 for red, green, blue */
    size_t stride;   /* bytes from one row to the next */
};

/* The part of `image` with this corner and size, which must lie inside it. */
static inline struct engram_image engram_image_crop(struct engram_image image, size_t x, size_t y,
                                                    size_t width, size_t height)
{
    image.pixels += y * image.stride + x * image.channels;
    image.width = width;
    image.height = height;
    return image;
}

#endif
