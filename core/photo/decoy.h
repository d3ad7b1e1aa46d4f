/*
 * Decoys: made-up pictures of nothing in particular. They show a fit what lies outside its labels,
 * so that a model can say "unknown" without being taught any negative example.
 */
#ifndef CORE_PHOTO_DECOY_H
#define CORE_PHOTO_DECOY_H

#include <engram/image.h>

enum {
    PHOTO_DECOY_SIDE = 40
};

struct photo_decoy {
    uint8_t pixels[PHOTO_DECOY_SIDE][PHOTO_DECOY_SIDE][3];
};

/* Paints the decoy of this number, the same on every CPU, and returns a view of it. */
struct engram_image engram_photo_decoy(struct photo_decoy *decoy, uint64_t number);

#endif
