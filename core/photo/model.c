#include "core/photo/model.h"

#include <engram/resize.h>

#include <stdlib.h>
#include <string.h>

static bool is_picture(const struct engram_image *image)
{
    return image->width > 0 && image->height > 0 && (image->channels == 1 || image->channels == 3);
}

bool engram_photo_is_reduced(const struct engram_image *image)
{
    return is_picture(image) && image->width <= ENGRAM_PHOTO_SIDE &&
           image->height <= ENGRAM_PHOTO_SIDE;
}

static size_t reduce_side(size_t side, size_t longest)
{
    if (longest <= ENGRAM_PHOTO_SIDE) {
        return side;
    }
    size_t reduced = (side * ENGRAM_PHOTO_SIDE + longest / 2) / longest;
    return reduced > 0 ? reduced : 1;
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
        return engram_resize(&source, buffer, width, height);
    }
    for (size_t y = 0; y < height; y++) {
        memmove(buffer + y * stored->stride, source.pixels + y * source.stride, stored->stride);
    }
    return ENGRAM_OK;
}

struct vision_code engram_photo_code(const struct engram_photo *photo,
                                     const struct engram_image *image,
                                     const struct photo_view *view)
{
    _Alignas(64) uint8_t features[PHOTO_FEATURES];
    engram_photo_encode(&photo->encoder, image, view, features);
    return engram_photo_project(engram_rows_at(&photo->projection, 0), photo->encoder.vision,
                                features);
}

struct engram_photo *engram_photo_create(const struct engram_kernels *kernels,
                                         struct photo_projection **projection)
{
    struct engram_photo *photo = calloc(1, sizeof *photo);
    if (!photo) {
        return NULL;
    }
    engram_photo_encoder_init(&photo->encoder, kernels);
    engram_rows_init(&photo->projection, sizeof **projection);
    engram_rows_init(&photo->codes, sizeof(struct vision_code));
    *projection = engram_rows_append(&photo->projection);
    if (!*projection) {
        engram_photo_free(photo);
        return NULL;
    }
    return photo;
}

enum engram_status engram_photo_copy(struct engram_photo **out, const struct engram_photo *photo)
{
    *out = NULL;
    struct engram_photo *copy = calloc(1, sizeof *copy);
    if (!copy || engram_rows_share(&copy->projection, &photo->projection) != ENGRAM_OK ||
        engram_rows_share(&copy->codes, &photo->codes) != ENGRAM_OK) {
        engram_photo_free(copy);
        return ENGRAM_NO_MEMORY;
    }
    copy->encoder = photo->encoder;
    copy->min_score = photo->min_score;
    *out = copy;
    return ENGRAM_OK;
}

void engram_photo_free(struct engram_photo *photo)
{
    if (photo) {
        engram_rows_release(&photo->projection);
        engram_rows_release(&photo->codes);
        free(photo);
    }
}

enum engram_status engram_photo_add(struct engram_photo *photo, const struct engram_image *image,
                                    uint32_t label)
{
    uint8_t buffer[ENGRAM_PHOTO_BYTES];
    struct engram_image reduced;
    enum engram_status status = engram_photo_reduce(image, buffer, &reduced);
    if (status != ENGRAM_OK) {
        return status;
    }
    struct vision_code *row = engram_rows_append(&photo->codes);
    if (!row) {
        return ENGRAM_NO_MEMORY;
    }
    *row = engram_photo_code(photo, &reduced, &PHOTO_PLAIN_VIEW);
    row->label = label;
    return ENGRAM_OK;
}

enum engram_status engram_photo_remove(struct engram_photo *photo, const size_t *ascending_indices,
                                       size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t bound = i + 1 < count ? ascending_indices[i + 1] : photo->codes.count;
        if (ascending_indices[i] >= bound) {
            return ENGRAM_INVALID;
        }
    }
    return engram_rows_remove(&photo->codes, ascending_indices, count);
}

enum engram_status engram_photo_relabel(struct engram_photo *photo, size_t index, uint32_t label)
{
    if (index >= photo->codes.count) {
        return ENGRAM_INVALID;
    }
    struct vision_code *code = engram_rows_edit(&photo->codes, index);
    if (!code) {
        return ENGRAM_NO_MEMORY;
    }
    code->label = label;
    return ENGRAM_OK;
}

size_t engram_photo_count(const struct engram_photo *photo)
{
    return photo->codes.count;
}

size_t engram_photo_memory(const struct engram_photo *photo)
{
    return sizeof *photo + photo->projection.row_size + photo->codes.count * photo->codes.row_size;
}

double engram_photo_min_score(const struct engram_photo *photo)
{
    return photo->min_score;
}
