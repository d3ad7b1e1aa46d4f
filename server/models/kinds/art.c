#include "server/models/kinds/art.h"

const struct setting setting_vigilance = {.name = "vigilance", .number = VALUE_REAL, .most = 1};
const struct setting setting_max_clusters = {
    .name = "max_clusters",
    .number = VALUE_INTEGER,
    .least = 1,
    .most = ENGRAM_ART_MAX_CLUSTERS,
};

size_t art_capacity(const struct settings *settings)
{
    return (size_t)settings_get(settings, &setting_max_clusters).integer;
}

static void record_bid(void *context, const struct engram_art_step *step)
{
    struct trace *trace = context;
    if (step->outcome == ENGRAM_ART_RESET && trace->bids.size / sizeof *step == TRACE_MOST_RESETS) {
        trace->omitted_resets++;
        return;
    }
    buffer_append(&trace->bids, step, sizeof *step);
}

const struct engram_art_observer *art_observer(struct inquiry *inquiry, size_t cue,
                                               struct engram_art_observer *room)
{
    *room = (struct engram_art_observer){&inquiry->outcomes[cue].trace, record_bid};
    return inquiry->wants_trace ? room : NULL;
}
