/* The fitted map from a picture's features to its code, and the distances between codes. */
#ifndef CORE_PHOTO_PROJECTION_H
#define CORE_PHOTO_PROJECTION_H

#include <engram/rows.h>

#include "core/photo/encoder.h"

enum {
    PHOTO_MOST_AXES = 1024 + VISION_LANES,
    PHOTO_RADIUS = 112, /* the length of a code: as long as the kernels' 16 bits allow */
    PHOTO_RIGHT_ANGLE = 2 * PHOTO_RADIUS * PHOTO_RADIUS, /* the squared distance at a right angle */
    PHOTO_FAR = 1 << 20,                                 /* beyond any squared distance */
    PHOTO_BATCH = 128,                                   /* codes that are measured at a time */
};

/* A code's part on this axis is in proportion to scale * (weights . features - origin). */
struct photo_axis {
    _Alignas(VISION_LANES) int8_t weights[PHOTO_FEATURES];
    float scale;
    float origin;
};

struct photo_projection {
    struct photo_encoder encoder;
    struct engram_rows axes; /* a multiple of VISION_LANES */
};

/*
 * A picture as a direction, with a part for each axis. Tables keep only the first
 * photo_code_size() bytes of each, so a code in a table is copied by that size, never assigned.
 */
struct photo_code {
    int32_t square; /* the sum of the parts' squares */
    int32_t sum;    /* of the parts */
    uint32_t label;
    uint32_t serial; /* rises in the order in which examples were stored */
    int8_t parts[PHOTO_MOST_AXES];
};

static inline size_t photo_code_size(const struct photo_projection *projection)
{
    return offsetof(struct photo_code, parts) + projection->axes.count;
}

/* The cosine between two codes at this squared distance, or 0 if that is negative. */
static inline double photo_cosine(double distance)
{
    return distance < PHOTO_RIGHT_ANGLE ? 1 - distance / PHOTO_RIGHT_ANGLE : 0;
}

/* Makes one of no axes. It is released by releasing `axes`. */
void engram_photo_projection_init(struct photo_projection *projection,
                                  const struct engram_kernels *kernels);

/* Rounds PHOTO_FEATURES `weights`, which apply to features less `origin`, to whole numbers. */
void engram_photo_axis_set(struct photo_axis *axis, const float *weights, const float *origin);

/* Whether the numbers, which may come from anywhere, are safe to compute with. */
bool engram_photo_axis_is_sound(const struct photo_axis *axis);

/* Each of these three sets the parts of `code`, its square and its sum, and nothing else. */
void engram_photo_round(const struct photo_projection *projection, const float *direction,
                        struct photo_code *code);
void engram_photo_project(const struct photo_projection *projection, const uint8_t *features,
                          struct photo_code *code);
void engram_photo_code(const struct photo_projection *projection, const struct engram_image *stored,
                       struct photo_code *code);

/* Sets the square and the sum from the parts. Returns false if they are too large for a code. */
bool engram_photo_code_complete(const struct photo_projection *projection, struct photo_code *code);

/* The squared distance between two codes. */
int32_t engram_photo_distance(const struct photo_projection *projection, const struct photo_code *a,
                              const struct photo_code *b);

/*
 * Writes the squared distances from `code` to the codes of a table, from row `first` on. Returns
 * how many it wrote: at least one, and at most PHOTO_BATCH.
 */
size_t engram_photo_measure(const struct photo_projection *projection,
                            const struct photo_code *code, const struct engram_rows *table,
                            size_t first, int32_t *distances);

/*
 * Of `count` codes that lie back to back, the index of the nearest, and the first of any that tie;
 * or 0 if there are none.
 */
size_t engram_photo_nearest(const struct photo_projection *projection,
                            const struct photo_code *code, const void *codes, size_t count);

#endif
