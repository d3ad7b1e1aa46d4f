/*
 * The saved state is a header, the projection, and the parts of each code, in this CPU's byte
 * order. It is a cache: the examples are the truth, and whatever does not load is fitted again.
 */
#include "core/photo/model.h"

#include <string.h>

struct header {
    uint64_t version;
    uint64_t count;
    double min_score;
};

static size_t size_for(size_t count)
{
    return sizeof(struct header) + sizeof(struct photo_projection) + count * VISION_CODE;
}

size_t engram_photo_saved_size(const struct engram_photo *photo)
{
    return size_for(photo->codes.count);
}

void engram_photo_save(const struct engram_photo *photo, void *bytes)
{
    struct header header = {ENGRAM_PHOTO_VERSION, photo->codes.count, photo->min_score};
    void *next = mempcpy(bytes, &header, sizeof header);
    next = mempcpy(next, engram_rows_at(&photo->projection, 0), photo->projection.row_size);
    for (size_t i = 0; i < photo->codes.count; i++) {
        const struct vision_code *code = engram_rows_at(&photo->codes, i);
        next = mempcpy(next, code->parts, VISION_CODE);
    }
}

static enum engram_status load_codes(struct engram_rows *codes, const uint8_t *parts,
                                     const uint32_t *labels, size_t count)
{
    for (size_t i = 0; i < count; i++, parts += VISION_CODE) {
        struct vision_code *code = engram_rows_append(codes);
        if (!code) {
            return ENGRAM_NO_MEMORY;
        }
        memcpy(code->parts, parts, VISION_CODE);
        code->square = vision_product(code, code);
        code->label = labels[i];
        if (code->square > VISION_MAX_SQUARE || memchr(parts, (uint8_t)INT8_MIN, VISION_CODE)) {
            return ENGRAM_INVALID;
        }
    }
    return ENGRAM_OK;
}

enum engram_status engram_photo_load(struct engram_photo **out,
                                     const struct engram_kernels *kernels, const void *bytes,
                                     size_t size, const uint32_t *labels, size_t count)
{
    *out = NULL;
    if (count > size / VISION_CODE || size != size_for(count)) {
        return ENGRAM_INVALID;
    }
    struct header header;
    memcpy(&header, bytes, sizeof header);
    if (header.version != ENGRAM_PHOTO_VERSION || header.count != count ||
        !(header.min_score >= 0 && header.min_score <= 1)) {
        return ENGRAM_INVALID;
    }
    struct photo_projection *projection = NULL;
    struct engram_photo *photo = engram_photo_create(kernels, &projection);
    if (!photo) {
        return ENGRAM_NO_MEMORY;
    }
    const uint8_t *body = (const uint8_t *)bytes + sizeof header;
    memcpy(projection, body, sizeof *projection);
    photo->min_score = header.min_score;
    enum engram_status status =
        engram_photo_projection_is_sound(projection)
            ? load_codes(&photo->codes, body + sizeof *projection, labels, count)
            : ENGRAM_INVALID;
    if (status != ENGRAM_OK) {
        engram_photo_free(photo);
        return status;
    }
    *out = photo;
    return ENGRAM_OK;
}
