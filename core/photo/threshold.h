/* The score below which a model says "unknown". */
#ifndef CORE_PHOTO_THRESHOLD_H
#define CORE_PHOTO_THRESHOLD_H

#include "core/photo/model.h"

/* Sets `min_score`, from how the model scores decoys that it has not seen and its own examples. */
void engram_photo_calibrate(struct engram_photo *photo, const struct engram_work *work);

#endif
