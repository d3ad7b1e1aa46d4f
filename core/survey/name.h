/* What all the sightings of a sign say it is, and which of them show it best. */
#ifndef CORE_SURVEY_NAME_H
#define CORE_SURVEY_NAME_H

#include <engram/survey.h>

/* Sets the candidates, score, name and views of a sign from its sightings. It may do so again. */
enum engram_status engram_name_sign(const struct engram_drive *drive, struct engram_sign *sign);

#endif
