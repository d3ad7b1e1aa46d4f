/* What a camera notes in a picture file. */
#ifndef SERVER_MEDIA_EXIF_H
#define SERVER_MEDIA_EXIF_H

#include "server/base/error.h"
#include "server/base/span.h"

#include <engram/survey.h>

/* Zeroed, it says nothing. */
struct exif {
    unsigned orientation; /* as EXIF numbers the turn that makes the picture upright */
    double focal_length;  /* in diagonals of the picture */
    bool has_time;        /* `fix.time`, in seconds since 1970 */
    bool has_place;       /* the rest of `fix` */
    struct engram_fix fix;
};

/*
 * `block` starts at its TIFF header. What is missing or damaged stays as it is in `exif`. A time
 * with no offset from UTC is taken as UTC.
 */
bool exif_read(struct span block, struct exif *exif, struct error *error);

#endif
