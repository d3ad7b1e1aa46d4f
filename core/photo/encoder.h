/*
 * The fixed encoder: describes a picture by where small arrangements of edges occur in it, and by
 * its colours. It learns nothing, and gives the same bytes on every CPU.
 */
#ifndef CORE_PHOTO_ENCODER_H
#define CORE_PHOTO_ENCODER_H

#include <engram/photo.h>

#include "core/kernels/vision.h"

enum {
    PHOTO_PROBES = 384,
    PHOTO_SHAPE_FEATURES = PHOTO_PROBES * VISION_REGIONS * VISION_REGIONS,
    PHOTO_COLOUR_CELLS = 8, /* along each side */
    PHOTO_COLOURS = 3 * PHOTO_COLOUR_CELLS * PHOTO_COLOUR_CELLS,
    PHOTO_FEATURES = PHOTO_SHAPE_FEATURES + PHOTO_COLOURS,
};

struct photo_encoder {
    const struct engram_vision_kernels *vision;
    struct vision_probe probes[PHOTO_PROBES];
};

/* A picture that is ready to be looked at. */
struct photo_picture {
    struct engram_image image;
    struct engram_box extent; /* of the subject, as in engram_photo_examine() */
    uint16_t grey[(ENGRAM_PHOTO_SIDE + 2) * (ENGRAM_PHOTO_SIDE + 1)];
    uint8_t cleaned[ENGRAM_PHOTO_BYTES]; /* holds `image`, if it had specks */
};

/* A way to look at a picture. All zeros is the plain one. */
struct photo_look {
    float shift[2]; /* x and y, as shares of the subject's width and height */
    float widen;    /* how much more of each is seen, likewise */
    float turn;     /* the tangent of the angle */
    unsigned blur;  /* rounds of smoothing */
    bool is_field;  /* it skips the odd rows, which interlaced video takes at another moment */
};

void engram_photo_encoder_init(struct photo_encoder *encoder, const struct engram_kernels *kernels);

/*
 * `image` is no drawing, and no side of it is 0 or above ENGRAM_PHOTO_SIDE. It is not copied. The
 * subject is taken to fill it.
 */
void engram_photo_picture_init(struct photo_picture *picture, const struct engram_image *image);

/* Writes PHOTO_FEATURES bytes. */
void engram_photo_look(const struct photo_encoder *encoder, const struct photo_picture *picture,
                       const struct photo_look *look, uint8_t *features);

/* The same for any image in its stored form: a plain look, or the mean of a drawing's views. */
void engram_photo_encode(const struct photo_encoder *encoder, const struct engram_image *image,
                         uint8_t *features);

#endif
