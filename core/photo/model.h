/* What a photo memory is made of. */
#ifndef CORE_PHOTO_MODEL_H
#define CORE_PHOTO_MODEL_H

#include <engram/photo.h>
#include <engram/rows.h>

#include "core/photo/projection.h"

struct engram_photo {
    struct photo_encoder encoder;
    struct engram_rows projection; /* one struct photo_projection: a table, so copies share it */
    struct engram_rows codes;      /* a struct vision_code for each example */
    double min_score;
};

/* Makes a model of no examples, and lends its projection to be filled. NULL if out of memory. */
struct engram_photo *engram_photo_create(const struct engram_kernels *kernels,
                                         struct photo_projection **projection);

/* Whether the encoder accepts `image` as it is. */
bool engram_photo_is_reduced(const struct engram_image *image);

/* Gives the code of a view of a reduced image, with label 0. */
struct vision_code engram_photo_code(const struct engram_photo *photo,
                                     const struct engram_image *image,
                                     const struct photo_view *view);

#endif
