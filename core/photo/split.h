/* Telling whether a cluster of codes is really two. */
#ifndef CORE_PHOTO_SPLIT_H
#define CORE_PHOTO_SPLIT_H

#include "core/photo/projection.h"

enum {
    PHOTO_SPLIT_AXES = VISION_LANES /* of the codes */
};

struct photo_member {
    size_t cluster;
    const struct photo_code *code;
};

/*
 * If the members form two parts that lie farther apart than each is wide, moves one part to the
 * front and returns its size. Otherwise returns `count`. Either way their order may change.
 */
size_t engram_photo_split(struct photo_member *members, size_t count);

#endif
