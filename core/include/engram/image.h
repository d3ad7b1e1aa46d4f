/* Decoded pixels, and boxes in them. */
#ifndef ENGRAM_IMAGE_H
#define ENGRAM_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Upright, and 8 bits a sample. It does not own its pixels. */
struct engram_image {
    const uint8_t *pixels;
    size_t width;
    size_t height;
    size_t channels; /* 1 for grey, 3 for red, green, blue; 4 for a drawing */
    size_t stride;   /* bytes from one row to the next */
};

/* In pixels, from the image's top left corner. A box's size is the square root of its area. */
struct engram_box {
    float left, top, right, bottom;
};

/* A drawing has red, green, blue and a straight alpha, and is cut to the bounds of its outline. */
static inline bool engram_image_is_drawing(const struct engram_image *image)
{
    return image->channels == 4;
}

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
