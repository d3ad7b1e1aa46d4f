/*
 * The survey: from the boxes found in the frames of a drive to a list that has each physical sign
 * once, with its name and its place. Signs stand still, and the camera looks the way it moves.
 * docs/survey.md gives the method.
 */
#ifndef ENGRAM_SURVEY_H
#define ENGRAM_SURVEY_H

#include <engram/detector.h>
#include <engram/image.h>
#include <engram/match.h>
#include <engram/status.h>
#include <engram/work.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    ENGRAM_SURVEY_LOOK = 48, /* the numbers in a look */
    ENGRAM_SURVEY_VIEWS = 5, /* the best sightings of a sign that are singled out */
};

/* In degrees north and east, in WGS 84. */
struct engram_place {
    double latitude;
    double longitude;
};

/* Where a receiver said that the camera was. */
struct engram_fix {
    double time; /* in seconds, on the clock of the frames */
    struct engram_place place;
    double dilution; /* of its precision, as receivers state it; 0 if unknown */
};

/* A frame of a video, or a photograph. */
struct engram_shot {
    double time; /* in seconds; a photograph's may be NaN */
    float width; /* these three are in pixels */
    float height;
    float focal_length;
    bool is_focal_length_guessed;
    bool is_photograph;           /* so that its time says little about the way since the last */
    const struct engram_fix *fix; /* a photograph's own, whose time is not read; or NULL */
};

/* What a box holds, in few enough numbers to keep for every box of a drive. */
struct engram_look {
    int8_t colours[ENGRAM_SURVEY_LOOK]; /* coarse, so that near and far views are alike */
    float sharpness;                    /* from 0 to 1 */
};

/* The look of a picture of at least one pixel. */
struct engram_look engram_survey_look(const struct engram_image *crop);

/* A detection, in one of the shots. */
struct engram_sighting {
    size_t shot;
    struct engram_box box; /* at least a pixel wide and high */
    float subject;         /* the probability that a subject is there */
    float score;           /* and that it also has the first candidate's label */
    struct engram_look look;
    const struct engram_match *candidates; /* the best first */
    size_t candidate_count;
};

struct engram_drive {
    const struct engram_shot *shots; /* in the order of taking, also those that show nothing */
    size_t shot_count;
    const struct engram_sighting *sightings; /* by shot; ENGRAM_DETECTOR_MAX_FINDS at most in one */
    size_t sighting_count;
    const struct engram_fix *fixes; /* in the order of recording; they may skip and repeat */
    size_t fix_count;

    bool is_stills;   /* the shots show different places, so each sighting is a sign */
    double min_score; /* from which a sign is named */
    size_t top_k;     /* the most candidates for a sign: at least 1 */
};

struct engram_sign {
    size_t *sightings; /* their indices, ascending */
    size_t sighting_count;
    size_t views[ENGRAM_SURVEY_VIEWS]; /* of those, near and whole ones, the best first */
    size_t view_count;

    struct engram_match *candidates; /* from all its sightings, the best first */
    size_t candidate_count;
    double score;  /* from 0 to 1: that it is a subject, of the first candidate */
    bool is_named; /* if not, it is surely a subject, but `score` is below `min_score` */

    bool is_placed;
    struct engram_place place;
    double error;   /* the radius in metres that holds the truth nine times in ten */
    double bearing; /* of the camera's travel, in degrees clockwise from north; NaN if unknown */
};

struct engram_waypoint {
    struct engram_place place;
    bool is_start; /* no known way leads to it from the one before */
};

struct engram_survey {
    struct engram_sign *signs; /* in the order first seen */
    size_t sign_count;
    struct engram_waypoint *waypoints; /* the camera's way, a few metres apart */
    size_t waypoint_count;
    size_t unplaced_shots; /* those for which the camera's place is unknown */
};

/*
 * Surveys a drive, in memory that is proportional to it. Returns ENGRAM_INVALID for one that breaks
 * the rules above. On failure `survey` is empty.
 */
enum engram_status engram_survey(struct engram_survey *survey, const struct engram_drive *drive,
                                 const struct engram_work *work);

/* Leaves the survey empty. */
void engram_survey_free(struct engram_survey *survey);

#endif
