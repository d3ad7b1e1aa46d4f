/* From one arrival to its cues. Several arrivals of one intake may be decoded at once. */
#ifndef SERVER_API_INPUTS_DECODE_H
#define SERVER_API_INPUTS_DECODE_H

#include "server/api/inputs/intake.h"

/* Fills in arrival->cues. Fails only if the whole request must. */
bool decode_arrival(struct intake *intake, struct arrival *arrival, struct error *error);

#endif
