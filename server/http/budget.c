#include "server/http/budget.h"

enum {
    NEGLIGIBLE_BYTES = 16 * 1024 /* less than a connection itself takes */
};

/* Unsigned arithmetic wraps, so adding a difference also subtracts. */
static void set_charge(struct charge *charge, uint64_t memory, uint64_t bytes)
{
    if (memory != charge->memory || bytes != charge->bytes) {
        charge->budget->memory += memory - charge->memory;
        charge->budget->bytes += bytes - charge->bytes;
        charge->memory = memory;
        charge->bytes = bytes;
    }
}

bool charge_update(struct charge *charge, struct spool *spool, struct error *error)
{
    if (spool->size <= NEGLIGIBLE_BYTES) {
        return true;
    }
    struct budget *budget = charge->budget;
    set_charge(charge, spool->tail.capacity, spool->size);
    if (spool->size > SPOOL_MEMORY_BYTES && budget->bytes - charge->bytes > budget->limit) {
        return FAIL(error, ERROR_BUSY,
                    "too many large uploads and downloads are under way; try again shortly");
    }
    if (budget->memory > budget->memory_limit && !spool_flush(spool, error)) {
        return false;
    }
    set_charge(charge, spool->tail.capacity, spool->size);
    return true;
}

void charge_release(struct charge *charge)
{
    set_charge(charge, 0, 0);
}
