#include "server/models/frame.h"

#include "server/media/picture.h"

#include <stdlib.h>

enum {
    ERASED_SHADE = 128,
    JPEG_ERROR = 3,   /* in a flat region */
    SAMPLED_ROWS = 8, /* part of the storage format */
};

struct digest frame_digest(const struct engram_image *image)
{
    int64_t width = (int64_t)image->width;
    struct span parts[] = {span_of(&width, sizeof width),
                           span_of(image->pixels, image->stride * image->height)};
    return digest_of_parts(parts, COUNT_OF(parts));
}

int64_t frame_sample(const struct engram_image *image)
{
    struct span rows[SAMPLED_ROWS];
    for (size_t i = 0; i < SAMPLED_ROWS; i++) {
        rows[i] = span_of(image->pixels + i * image->height / SAMPLED_ROWS * image->stride,
                          image->stride);
    }
    return 1 + (int64_t)(digest_number(digest_of_parts(rows, SAMPLED_ROWS)) & UINT32_MAX);
}

bool frame_encode(const struct engram_image *image, struct span file, struct buffer *data,
                  struct error *error)
{
    struct frame_header header = {
        .width = (int64_t)image->width,
        .height = (int64_t)image->height,
        .pixels = frame_digest(image),
        .sample = frame_sample(image),
        .file = digest_of(file),
    };
    buffer_append(data, &header, sizeof header);
    if (!picture_encode_jpeg(image, data, error)) {
        return false;
    }
    header.picture = digest_of(span_after(buffer_span(data), sizeof header));
    memcpy(data->data, &header, sizeof header);
    return true;
}

bool frame_erase(struct span picture, const struct engram_image *mask, struct buffer *erased,
                 struct error *error)
{
    struct picture decoded;
    if (!picture_decode(picture, &decoded, error)) {
        return false;
    }
    const struct engram_image *image = &decoded.image;
    bool ok = (image->width == mask->width && image->height == mask->height) ||
              FAIL(error, ERROR_STORAGE, "the database is damaged (a frame has the wrong size)");
    for (size_t y = 0; ok && y < image->height; y++) {
        for (size_t x = 0; x < image->width; x++) {
            if (mask->pixels[y * mask->stride + x]) {
                memset(decoded.pixels + y * image->stride + x * image->channels, ERASED_SHADE,
                       image->channels);
            }
        }
    }
    ok = ok && picture_encode_jpeg(image, erased, error);
    picture_free(&decoded);
    return ok;
}

bool frame_looks_erased(const struct engram_image *part)
{
    size_t row_size = part->width * part->channels;
    size_t grey = 0;
    for (size_t y = 0; y < part->height; y++) {
        for (size_t i = 0; i < row_size; i++) {
            grey += abs(part->pixels[y * part->stride + i] - ERASED_SHADE) <= JPEG_ERROR;
        }
    }
    return 2 * grey > row_size * part->height;
}
