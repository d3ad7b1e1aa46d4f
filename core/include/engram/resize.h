/* Resizing by area. */
#ifndef ENGRAM_RESIZE_H
#define ENGRAM_RESIZE_H

#include <engram/image.h>
#include <engram/status.h>

enum {
    ENGRAM_RESIZE_LONGEST_SIDE = 1 << 20
};

/*
 * Fills `target` with `height` packed rows of `width` pixels, with the channels of `source`. Each
 * sample is the exact mean of the area that it covers, halves rounded up. Either side may shrink
 * or grow; one that is 0 or beyond ENGRAM_RESIZE_LONGEST_SIDE is ENGRAM_INVALID.
 */
enum engram_status engram_resize(const struct engram_image *source, uint8_t *target, size_t width,
                                 size_t height);

#endif
