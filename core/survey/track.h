/* Which sightings, in shots that follow each other, show the same sign. It needs no fixes. */
#ifndef CORE_SURVEY_TRACK_H
#define CORE_SURVEY_TRACK_H

#include "core/survey/route.h"

/* Gives each sighting the number of its track. Tracks are numbered from 0. */
enum engram_status engram_track(const struct engram_drive *drive, const struct pose *poses,
                                const struct engram_work *work, size_t *track_of,
                                size_t *track_count);

#endif
