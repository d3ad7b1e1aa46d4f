/* Footage as one drive: its clips in the order of taking, on the clock of the GPX files. */
#ifndef SERVER_API_SURVEY_TIMELINE_H
#define SERVER_API_SURVEY_TIMELINE_H

#include "server/api/survey/footage.h"

/* Where one of the drive's sightings came from. */
struct whereabouts {
    const struct clip *clip;
    const struct clip_frame *frame;
    const struct find *find;
};

/* A zeroed timeline is empty. It points into its footage. */
struct timeline {
    struct engram_drive drive; /* less its options */
    struct engram_shot *shots;
    struct engram_sighting *sightings;
    struct whereabouts *whereabouts; /* of each sighting */
};

/* Sorts the footage's clips, gives each its `start`, and reports what was assumed. */
bool timeline_build(struct timeline *timeline, struct footage *footage, struct error *error);

/* In pixels: as stated, or by EXIF, or else guessed. */
double clip_focal_length(const struct clip *clip, struct camera camera);

void timeline_free(struct timeline *timeline);

#endif
