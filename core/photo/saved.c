/*
 * The saved state is a header, the axes, the biases, the centres, and a record for each example, in
 * this CPU's byte order. It is a cache: the examples are the truth, and whatever does not load is
 * fitted again.
 */
#include "core/photo/model.h"

#include <string.h>

struct header {
    uint32_t version;
    uint32_t groups;
    uint64_t count;
    uint32_t axes;
    uint32_t cells;
    struct photo_thresholds thresholds;
};

/* Followed by the parts of the example's code. */
struct record {
    uint16_t cell;
    uint16_t weight;
    uint16_t group;
};

static size_t size_for(struct header header)
{
    return sizeof header +
           header.axes * (sizeof(struct photo_axis) + header.groups + header.cells) +
           header.count * (sizeof(struct record) + header.axes);
}

static struct header header_of(const struct engram_photo *photo)
{
    return (struct header){ENGRAM_PHOTO_VERSION,
                           (uint32_t)photo->biases.count,
                           photo->count,
                           (uint32_t)photo->projection.axes.count,
                           (uint32_t)photo->centres.count,
                           photo->thresholds};
}

size_t engram_photo_saved_size(const struct engram_photo *photo)
{
    return size_for(header_of(photo));
}

void engram_photo_save(const struct engram_photo *photo, void *bytes)
{
    struct header header = header_of(photo);
    void *next = mempcpy(bytes, &header, sizeof header);
    for (size_t i = 0; i < header.axes; i++) {
        next = mempcpy(next, engram_rows_at(&photo->projection.axes, i), sizeof(struct photo_axis));
    }
    for (size_t i = 0; i < header.groups; i++) {
        next = mempcpy(next, engram_rows_at(&photo->biases, i), header.axes);
    }
    for (size_t i = 0; i < header.cells; i++) {
        const struct photo_code *centre = engram_rows_at(&photo->centres, i);
        next = mempcpy(next, centre->parts, header.axes);
    }
    for (size_t i = 0; i < photo->count; i++) {
        const struct photo_place *place = engram_rows_at(&photo->places, i);
        next = mempcpy(next, &(struct record){place->cell, place->weight, place->group},
                       sizeof(struct record));
        next = mempcpy(next, engram_photo_stored(photo, i)->parts, header.axes);
    }
}

static void take(void *target, size_t size, const uint8_t **next)
{
    memcpy(target, *next, size);
    *next += size;
}

/* The numbers may come from anywhere, so each is checked to be safe to compute with. */
static enum engram_status load_fitted(struct engram_photo *photo, struct header header,
                                      const uint8_t **next)
{
    for (size_t i = 0; i < header.axes; i++) {
        struct photo_axis *axis = engram_rows_append(&photo->projection.axes);
        if (!axis) {
            return ENGRAM_NO_MEMORY;
        }
        take(axis, sizeof *axis, next);
        if (!engram_photo_axis_is_sound(axis)) {
            return ENGRAM_INVALID;
        }
    }
    engram_rows_init(&photo->biases, header.axes);
    for (size_t i = 0; i < header.groups; i++) {
        int8_t *bias = engram_rows_append(&photo->biases);
        if (!bias) {
            return ENGRAM_NO_MEMORY;
        }
        take(bias, header.axes, next);
    }
    engram_photo_start(photo);
    for (size_t i = 0; i < header.cells; i++) {
        struct photo_code *centre = engram_rows_append(&photo->centres);
        if (!centre) {
            return ENGRAM_NO_MEMORY;
        }
        take(centre->parts, header.axes, next);
        if (!engram_photo_code_complete(&photo->projection, centre)) {
            return ENGRAM_INVALID;
        }
    }
    photo->thresholds = header.thresholds;
    return ENGRAM_OK;
}

static enum engram_status load_examples(struct engram_photo *photo, const uint8_t *next,
                                        const uint32_t *labels, size_t count)
{
    enum engram_status status = engram_photo_prepare(photo, labels, count);
    struct photo_code code = {0};
    for (size_t i = 0; status == ENGRAM_OK && i < count; i++) {
        struct record record;
        take(&record, sizeof record, &next);
        take(code.parts, photo->projection.axes.count, &next);
        code.label = labels[i];
        bool sound = engram_photo_code_complete(&photo->projection, &code) &&
                     record.cell < photo->centres.count && record.group < photo->biases.count &&
                     record.weight >= 1 && record.weight <= ENGRAM_PHOTO_DRAWING_WEIGHT;
        struct photo_place place = {
            .cell = record.cell, .weight = record.weight, .group = record.group};
        status = sound ? engram_photo_store(photo, &code, place) : ENGRAM_INVALID;
    }
    return status;
}

static bool is_sound(struct header header, size_t size, size_t count)
{
    return header.version == ENGRAM_PHOTO_VERSION && header.count == count && count <= size &&
           header.axes > 0 && header.axes <= PHOTO_MOST_AXES && header.axes % VISION_LANES == 0 &&
           header.groups > 0 && header.groups <= header.axes && header.cells > 0 &&
           header.cells <= PHOTO_MOST_CELLS && header.thresholds.min_score <= 1000 &&
           size == size_for(header);
}

enum engram_status engram_photo_load(struct engram_photo **out,
                                     const struct engram_kernels *kernels, const void *bytes,
                                     size_t size, const uint32_t *labels, size_t count)
{
    *out = NULL;
    struct header header = {0};
    const uint8_t *next = bytes;
    if (size >= sizeof header) {
        take(&header, sizeof header, &next);
    }
    if (!is_sound(header, size, count)) {
        return ENGRAM_INVALID;
    }
    struct engram_photo *photo = engram_photo_create(kernels);
    enum engram_status status = photo ? load_fitted(photo, header, &next) : ENGRAM_NO_MEMORY;
    if (status == ENGRAM_OK) {
        status = load_examples(photo, next, labels, count);
    }
    if (status != ENGRAM_OK) {
        engram_photo_free(photo);
        return status;
    }
    *out = photo;
    return ENGRAM_OK;
}
