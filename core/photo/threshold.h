/* Where "unknown" begins, as a fit measures it. */
#ifndef CORE_PHOTO_THRESHOLD_H
#define CORE_PHOTO_THRESHOLD_H

#include "core/photo/model.h"
#include "core/photo/training_set.h"

/* Tries a model that has its examples on views which its fit has not seen. */
struct photo_thresholds engram_photo_calibrate(const struct engram_photo *photo,
                                               const struct photo_training_set *set,
                                               const struct engram_work *work);

#endif
