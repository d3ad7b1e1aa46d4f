/* The replies of `cluster` that are kept for a retry with the same Idempotency-Key. */
#ifndef SERVER_API_RECEIPTS_H
#define SERVER_API_RECEIPTS_H

#include "server/models/draft.h"

/* Strikes from them what they say of a cluster: its label, its data, and the ids of its inputs. */
bool receipts_strike(struct draft *draft, int64_t cluster, struct error *error);

#endif
