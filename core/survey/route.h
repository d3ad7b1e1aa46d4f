/* Where the camera was for each shot, and which way it went, from fixes that scatter and skip. */
#ifndef CORE_SURVEY_ROUTE_H
#define CORE_SURVEY_ROUTE_H

#include "core/survey/earth.h"

/* The errors are standard ones, along each axis. */
struct pose {
    struct vector point;
    float error;         /* in metres, that it does not share with poses some seconds away */
    float drift;         /* and that it does share: the receiver's own */
    float heading;       /* in radians clockwise from north */
    float heading_error; /* large for a camera that stands */
    float missed; /* photographs that would, at usual steps, have come just before this one */
    bool is_known;
};

/*
 * Fills in a zeroed pose for each shot: from the photographs' own fixes, or else from the drive's.
 * A shot outside the fixes, or in a long gap between them, stays unknown.
 */
enum engram_status engram_route_poses(const struct engram_drive *drive, struct pose *poses);

#endif
