/* Where a sign stands, from the sightings of one pass. */
#ifndef CORE_SURVEY_PLACE_H
#define CORE_SURVEY_PLACE_H

#include "core/survey/route.h"

struct site {
    double heading; /* of the camera that saw it, in radians; NaN if unknown */

    bool is_placed; /* if not, the rest is 0 */
    struct vector point;
    double error;  /* the radius in metres that holds the truth nine times in ten */
    double offset; /* metres to the right of the camera's way */
    double height; /* of the sign itself, in metres */
};

/* A sign is not placed if the camera moved too little, or if it did not behave as one that stands.
 */
struct site engram_place_sign(const struct engram_drive *drive, const struct pose *poses,
                              const size_t *sightings, size_t count);

#endif
