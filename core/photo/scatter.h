/* How the features vary within labels, and what they average in each. */
#ifndef CORE_PHOTO_SCATTER_H
#define CORE_PHOTO_SCATTER_H

#include "core/photo/algebra.h"
#include "core/photo/training_set.h"

struct photo_scatter {
    struct algebra algebra;
    size_t views;
    int16_t *deviations;   /* of the last block of views from their groups' means */
    struct matrix squares; /* the products of the features, or of the views if they are fewer */
    struct matrix means;   /* of each group */
};

/* Encodes every view of the set. Whatever it returns, `scatter` must be released. */
enum engram_status engram_photo_scatter_measure(struct photo_scatter *scatter,
                                                const struct photo_training_set *set,
                                                const struct engram_work *work);

/*
 * Multiplies `rows` of features by the inverse of the scatter, with `ridge` added to the variance
 * of each feature, up to a constant factor. It can be called only once.
 */
enum engram_status engram_photo_scatter_divide(struct photo_scatter *scatter, struct matrix rows,
                                               float ridge);

void engram_photo_scatter_release(struct photo_scatter *scatter);

/* The most bytes that it holds at once, for up to this many views, and groups or rows. */
size_t engram_photo_scatter_memory(size_t views, size_t rows);

#endif
