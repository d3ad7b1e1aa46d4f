/*
 * Whether the clips' clocks fit the GPX track. A video that is laid on the wrong part of a track
 * gives wrong places that look right, so a clock in doubt is an error, which names start_time.
 */
#ifndef SERVER_API_SURVEY_CLOCK_H
#define SERVER_API_SURVEY_CLOCK_H

#include "server/api/survey/footage.h"

/* Each takes footage whose clips have their `start`, the earliest first. */

/* Passes footage that has no GPX file. */
bool clock_check(const struct footage *footage, struct error *error);

/* Fills in `error` for footage of which nothing is on its track. Returns false. */
bool clock_refuse(const struct footage *footage, struct error *error);

#endif
