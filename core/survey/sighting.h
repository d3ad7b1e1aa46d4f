/* What the stages of a survey ask of a sighting. */
#ifndef CORE_SURVEY_SIGHTING_H
#define CORE_SURVEY_SIGHTING_H

#include <engram/survey.h>

/* A box as the camera saw it, in focal lengths. */
struct ray {
    double right; /* of the middle of the frame */
    double down;
    double height;
    double blur;         /* the standard error of `right` and `down` */
    double height_error; /* as a share of the height */
};

struct ray engram_sighting_ray(const struct engram_drive *drive, size_t sighting);

/* False if the frame's edge may have cut the subject. */
bool engram_sighting_is_whole(const struct engram_drive *drive, size_t sighting);

/* From -1 to 1. */
double engram_look_likeness(const struct engram_look *a, const struct engram_look *b);

static inline uint32_t sighting_label(const struct engram_sighting *sighting)
{
    return sighting->candidate_count > 0 ? sighting->candidates[0].label : ENGRAM_NO_LABEL;
}

#endif
