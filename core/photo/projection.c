#include "core/photo/projection.h"

#include <math.h>
#include <stdlib.h>

void engram_photo_projection_set(struct photo_projection *projection, const float *axes,
                                 const float *origin)
{
    for (size_t part = 0; part < VISION_CODE; part++, axes += PHOTO_FEATURES) {
        float largest = 0;
        for (size_t i = 0; i < PHOTO_FEATURES; i++) {
            largest = fmaxf(largest, fabsf(axes[i]));
        }
        double sum = 0;
        for (size_t i = 0; i < PHOTO_FEATURES; i++) {
            long weight = largest > 0 ? lrintf(axes[i] / largest * VISION_MAX_WEIGHT) : 0;
            projection->weights[part][i] = (int16_t)weight;
            sum += (double)weight * origin[i];
        }
        projection->scales[part] = largest / VISION_MAX_WEIGHT;
        projection->origins[part] = (float)sum;
    }
}

bool engram_photo_projection_is_sound(const struct photo_projection *projection)
{
    bool sound = true;
    for (size_t part = 0; part < VISION_CODE; part++) {
        sound &= isfinite(projection->scales[part]) && isfinite(projection->origins[part]);
        for (size_t i = 0; i < PHOTO_FEATURES; i++) {
            sound &= abs(projection->weights[part][i]) <= VISION_MAX_WEIGHT;
        }
    }
    return sound;
}

struct vision_code engram_photo_project(const struct photo_projection *projection,
                                        const struct engram_vision_kernels *vision,
                                        const uint8_t *features)
{
    int32_t sums[VISION_CODE];
    vision->project(features, projection->weights[0], PHOTO_FEATURES, sums);

    double parts[VISION_CODE];
    double square = 0;
    for (size_t i = 0; i < VISION_CODE; i++) {
        parts[i] = projection->scales[i] * ((double)sums[i] - projection->origins[i]);
        square += parts[i] * parts[i];
    }
    struct vision_code code = {0};
    double gain = square > 0 ? PHOTO_RADIUS / sqrt(square) : 0;
    for (size_t i = 0; i < VISION_CODE; i++) {
        code.parts[i] = (int8_t)lrint(gain * parts[i]);
    }
    code.square = vision_product(&code, &code);
    return code;
}
