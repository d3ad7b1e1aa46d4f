/* The exact search for the labels whose examples lie nearest to a code. */
#ifndef CORE_PHOTO_SEARCH_H
#define CORE_PHOTO_SEARCH_H

#include "core/photo/model.h"

/*
 * Does the work of engram_photo_recall() for a code, as if example `skipped` were not stored (none,
 * if it is SIZE_MAX). Returns how many labels it found.
 */
size_t engram_photo_search(const struct engram_photo *photo, const struct vision_code *query,
                           size_t skipped, size_t top_k, struct engram_match *matches);

#endif
