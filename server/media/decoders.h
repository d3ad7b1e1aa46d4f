/*
 * What picture_decode is made of. Each decoder takes bytes of its own format and an empty picture,
 * which the caller frees on failure.
 */
#ifndef SERVER_MEDIA_DECODERS_H
#define SERVER_MEDIA_DECODERS_H

#include "server/media/picture.h"

bool picture_decode_png(struct span bytes, struct picture *picture, struct error *error);
bool picture_decode_jpeg(struct span bytes, struct picture *picture, struct error *error);
bool picture_decode_pnm(struct span bytes, struct picture *picture, struct error *error);

/* Gives an empty picture pixels to fill, if its size is within the limits. */
bool picture_allocate(struct picture *picture, size_t width, size_t height, size_t channels,
                      struct error *error);

/* Turns a picture as `exif` says, which starts at its TIFF header and may be empty or damaged. */
bool picture_turn_upright(struct picture *picture, struct span exif, struct error *error);

#endif
