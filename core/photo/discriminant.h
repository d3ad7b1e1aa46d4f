/* Fisher's linear discriminant, with a ridge. */
#ifndef CORE_PHOTO_DISCRIMINANT_H
#define CORE_PHOTO_DISCRIMINANT_H

#include "core/photo/projection.h"
#include "core/photo/syllabus.h"

/* Finds the axes along which the syllabus's groups lie farthest apart, for their own spread. */
enum engram_status engram_photo_discriminate(struct photo_projection *projection,
                                             const struct photo_syllabus *syllabus,
                                             const struct photo_encoder *encoder,
                                             const struct engram_work *work);

#endif
