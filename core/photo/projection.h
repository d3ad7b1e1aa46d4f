/* The fitted map from a picture's features to its code: a direction, in VISION_CODE bytes. */
#ifndef CORE_PHOTO_PROJECTION_H
#define CORE_PHOTO_PROJECTION_H

#include "core/photo/encoder.h"

#include <stdbool.h>

enum {
    PHOTO_RADIUS = 127 /* the length of a code, before its parts are rounded */
};

/* Part i of a code is in proportion to scales[i] * (weights[i] . features - origins[i]). */
struct photo_projection {
    int16_t weights[VISION_CODE][PHOTO_FEATURES];
    float scales[VISION_CODE];
    float origins[VISION_CODE];
};

/* Rounds VISION_CODE rows of `axes`, to be applied to features less `origin`, to whole weights. */
void engram_photo_projection_set(struct photo_projection *projection, const float *axes,
                                 const float *origin);

/* Whether the numbers, which may come from anywhere, are safe to compute with. */
bool engram_photo_projection_is_sound(const struct photo_projection *projection);

/* Gives the code of PHOTO_FEATURES `features`, with label 0. */
struct vision_code engram_photo_project(const struct photo_projection *projection,
                                        const struct engram_vision_kernels *vision,
                                        const uint8_t *features);

#endif
