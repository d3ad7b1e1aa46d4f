/* Fisher's linear discriminant, with a ridge. */
#ifndef CORE_PHOTO_DISCRIMINANT_H
#define CORE_PHOTO_DISCRIMINANT_H

#include "core/photo/projection.h"
#include "core/photo/training_set.h"

/* How many axes it takes to give each label its own, with some to spare. */
size_t engram_photo_axes_for(size_t labels);

/*
 * Gives `projection` the `count` axes along which the set's groups lie farthest apart, for the
 * variance in each. `kept` is the share of the labels' squared lengths that lies along them: 1,
 * unless the labels are more. If they are not, `biases` may be an empty table with rows of `count`
 * bytes, which gets one for each group.
 */
enum engram_status engram_photo_discriminate(struct photo_projection *projection, size_t count,
                                             struct engram_rows *biases, double *kept,
                                             const struct photo_training_set *set,
                                             const struct engram_work *work);

/* The most bytes that it holds at once, for a set of up to this many views and labels. */
size_t engram_photo_discriminate_memory(size_t views, size_t labels);

#endif
