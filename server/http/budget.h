/* Bounds the memory and the disk that bodies and replies in flight take together. Thread-safe. */
#ifndef SERVER_HTTP_BUDGET_H
#define SERVER_HTTP_BUDGET_H

#include "server/base/spool.h"

struct budget {
    uint64_t memory_limit;
    uint64_t limit;
    _Atomic uint64_t memory;
    _Atomic uint64_t bytes; /* in memory or on disk */
};

/* What one spool is charged. It starts with only `budget` set. */
struct charge {
    struct budget *budget;
    uint64_t memory;
    uint64_t bytes;
};

/*
 * Brings the charge up to what `spool` now holds, and moves the spool to disk if memory is short.
 * Fails with ERROR_BUSY if the spool is large and the others have used the budget up: so a lone
 * body may exceed the budget, and small ones are never shut out.
 */
bool charge_update(struct charge *charge, struct spool *spool, struct error *error);

void charge_release(struct charge *charge);

#endif
