/* From the tensors of an inference request to the arrivals of an intake. */
#ifndef SERVER_API_V2_FRAMES_H
#define SERVER_API_V2_FRAMES_H

#include "server/api/inputs/intake.h"
#include "server/api/v2/inference.h"

/* Takes every picture, of which there may be none, through `intake` to its consumer. */
bool frames_read(const struct inference *inference, struct intake *intake, struct error *error);

#endif
