/* A model that no fit made, for tests of what comes after the projection. */
#ifndef TESTS_UNIT_CORE_PHOTO_BLANK_H
#define TESTS_UNIT_CORE_PHOTO_BLANK_H

#include "core/photo/model.h"

/* Its axes and centres are all zeros, and it has no examples. NULL if out of memory. */
static inline struct engram_photo *blank_photo(size_t axes, size_t cells)
{
    struct engram_photo *photo = engram_photo_create(engram_kernels_best());
    bool ok = photo != NULL;
    while (ok && photo->projection.axes.count < axes) {
        ok = engram_rows_append(&photo->projection.axes) != NULL;
    }
    if (ok) {
        engram_photo_start(photo);
        engram_rows_init(&photo->biases, axes);
        ok = engram_rows_append(&photo->biases) != NULL;
    }
    while (ok && photo->centres.count < cells) {
        ok = engram_rows_append(&photo->centres) != NULL;
    }
    if (!ok || engram_photo_prepare(photo, NULL, 0) != ENGRAM_OK) {
        engram_photo_free(photo);
        return NULL;
    }
    return photo;
}

#endif
