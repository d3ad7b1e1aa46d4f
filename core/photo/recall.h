/* Naming a picture: one look, and a few more if the first leaves doubt. */
#ifndef CORE_PHOTO_RECALL_H
#define CORE_PHOTO_RECALL_H

#include "core/photo/model.h"

/* Does the work of engram_photo_recall() for a reduced image. Returns how many labels it found. */
size_t engram_photo_recognise(const struct engram_photo *photo, const struct engram_image *image,
                              size_t top_k, struct engram_match *matches);

#endif
