/* The reply to evaluate. */
#ifndef SERVER_API_SCORECARD_H
#define SERVER_API_SCORECARD_H

#include "server/api/answers.h"
#include "server/models/tally.h"

/*
 * Writes the reply up to the end of its last list, which the caller closes. `precision` is the
 * share of right names for which to suggest a min_score.
 */
bool scorecard_begin(struct http_response *response, const struct question *question,
                     struct tally *tally, double precision, struct error *error);

#endif
