/* Drawings: a subject alone, in RGB and straight alpha, cut to the bounds of its outline. */
#ifndef SERVER_MEDIA_DRAWING_H
#define SERVER_MEDIA_DRAWING_H

#include "server/media/picture.h"

/*
 * Decodes a picture as picture_decode_for does, unless it is a drawing: an SVG, a picture with a
 * transparent surround, or any picture if it `is_stated` to be one. Then picture->image has four
 * channels, and its rows may be padded. An opaque drawing ends where its plain background begins.
 * An empty one is INVALID_PICTURE.
 */
bool drawing_decode(struct picture_use use, struct span bytes, bool is_stated,
                    struct picture *picture, struct error *error);

/* The same for pixels, as picture_convert takes them. Only a transparent surround makes a drawing.
 */
bool drawing_convert(struct picture_use use, const struct engram_image *pixels, bool is_bgr,
                     struct picture *picture, struct error *error);

#endif
