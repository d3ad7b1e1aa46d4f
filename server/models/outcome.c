#include "server/models/outcome.h"

#include <stdlib.h>

bool inquiry_prepare(struct inquiry *inquiry)
{
    inquiry->outcomes = calloc(inquiry->count, sizeof *inquiry->outcomes);
    inquiry->matches = calloc(inquiry->count * inquiry->top_k, sizeof *inquiry->matches);
    if (!inquiry->outcomes || !inquiry->matches) {
        return false;
    }
    for (size_t i = 0; i < inquiry->count; i++) {
        inquiry->outcomes[i].candidates = &inquiry->matches[i * inquiry->top_k];
    }
    return true;
}

bool inquiry_is_whole(const struct inquiry *inquiry)
{
    for (size_t i = 0; i < inquiry->count; i++) {
        const struct trace *trace = &inquiry->outcomes[i].trace;
        if (inquiry->outcomes[i].state.failed || trace->activations.failed ||
            trace->sweeps.failed || trace->states.failed || trace->bids.failed) {
            return false;
        }
    }
    return true;
}

void inquiry_free(struct inquiry *inquiry)
{
    for (size_t i = 0; inquiry->outcomes && i < inquiry->count; i++) {
        struct trace *trace = &inquiry->outcomes[i].trace;
        buffer_free(&inquiry->outcomes[i].state);
        buffer_free(&trace->activations);
        buffer_free(&trace->sweeps);
        buffer_free(&trace->states);
        buffer_free(&trace->bids);
    }
    free(inquiry->outcomes);
    free(inquiry->matches);
}
