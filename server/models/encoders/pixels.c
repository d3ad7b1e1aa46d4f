#include "server/models/encoder.h"

#include <engram/photo.h>

/* Followed by the samples, row by row. */
struct header {
    uint16_t width;
    uint16_t height;
    uint16_t channels;
};

struct engram_image encoder_pixels_image(const void *data)
{
    struct header header;
    memcpy(&header, data, sizeof header);
    return (struct engram_image){
        .pixels = (const uint8_t *)data + sizeof header,
        .width = header.width,
        .height = header.height,
        .channels = header.channels,
        .stride = (size_t)header.width * header.channels,
    };
}

static bool encode(const struct shape *shape, const struct raw_input *input, struct buffer *data,
                   struct error *error)
{
    (void)shape;
    if (!input->image) {
        return FAIL(error, ERROR_INVALID_INPUT, "this kind takes pictures, not bits or vectors");
    }
    uint8_t samples[ENGRAM_PHOTO_BYTES];
    struct engram_image kept;
    if (!error_check(error, engram_photo_reduce(input->image, samples, &kept))) {
        return false;
    }
    struct header header = {(uint16_t)kept.width, (uint16_t)kept.height, (uint16_t)kept.channels};
    buffer_append(data, &header, sizeof header);
    return buffer_append(data, kept.pixels, kept.stride * kept.height) || error_no_memory(error);
}

static bool is_drawing(struct span data)
{
    return encoder_pixels_image(data.data).channels == 4;
}

static bool is_valid(const struct shape *shape, struct span data)
{
    (void)shape;
    if (data.size <= sizeof(struct header)) {
        return false;
    }
    struct engram_image image = encoder_pixels_image(data.data);
    return (image.channels == 1 || image.channels == 3 || is_drawing(data)) &&
           image.width <= ENGRAM_PHOTO_SIDE && image.height <= ENGRAM_PHOTO_SIDE &&
           data.size == sizeof(struct header) + image.stride * image.height;
}

static bool draw(const struct shape *shape, struct span data, struct buffer *pixels,
                 struct engram_image *image)
{
    (void)shape;
    (void)pixels;
    *image = encoder_pixels_image(data.data);
    return true;
}

const struct encoder encoder_pixels = {
    .encode = encode, .is_valid = is_valid, .is_drawing = is_drawing, .draw = draw};
