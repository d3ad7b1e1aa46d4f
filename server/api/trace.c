/* include=trace: the steps that led to a result. */
#include "server/api/data_json.h"
#include "server/api/query.h"
#include "server/api/reply.h"
#include "server/api/results.h"

static json_t *maxnet_json(const struct outcome *outcome)
{
    const struct trace *trace = &outcome->trace;
    const double *activations = (const void *)trace->activations.data;
    json_t *steps = json_array();
    for (size_t at = 0; at < trace->activations.size / sizeof *activations;) {
        json_t *step = json_array();
        for (size_t node = 0; node < outcome->candidate_count; node++) {
            step = reply_with_item(step, json_real(activations[at++]));
        }
        steps = reply_with_item(steps, step);
    }
    return reply_with(reply_with(json_object(), "epsilon", json_real(trace->epsilon)), "steps",
                      steps);
}

static json_t *sweeps_json(const struct question *question, const struct outcome *outcome)
{
    const struct settings *settings = &question->model->settings;
    const struct trace_sweep *sweeps = (const void *)outcome->trace.sweeps.data;
    unsigned picture = data_forms(settings) & INCLUDE_IMAGE;
    unsigned forms = picture ? picture | (question->include & INCLUDE_BITS) : INCLUDE_BITS;
    json_t *array = json_array();
    for (size_t i = 0; array && i < outcome->trace.sweeps.size / sizeof *sweeps; i++) {
        json_t *item = reply_with(json_object(), "sweep", reply_count(i + 1));
        item = reply_with(item, "flips", reply_count(sweeps[i].flips));
        item = reply_with(item, "overlap", json_real(sweeps[i].overlap));
        item = reply_with(item, "energy",
                          sweeps[i].has_energy ? json_real(sweeps[i].energy) : json_null());
        struct span state =
            span_of(outcome->trace.states.data + i * outcome->state.size, outcome->state.size);
        array = reply_with_item(array, data_with_forms(item, settings, state, forms));
    }
    return array;
}

static json_t *bids_json(const struct model *model, const struct trace *trace)
{
    static const char *const outcomes[] = {
        [ENGRAM_ART_RESET] = "reset",
        [ENGRAM_ART_RESONANCE] = "resonance",
        [ENGRAM_ART_COMMIT] = "created",
    };
    const struct engram_art_step *bids = (const void *)trace->bids.data;
    json_t *array = json_array();
    for (size_t i = 0; i < trace->bids.size / sizeof *bids; i++) {
        bool is_unused = bids[i].index == ENGRAM_ART_UNUSED;
        json_t *item = reply_with(json_object(), "cluster",
                                  is_unused ? json_null()
                                            : json_integer(model_entry(model, bids[i].index)->id));
        item = reply_with(item, "bid", json_real(bids[i].bid));
        item = reply_with(item, "match", json_real(bids[i].match));
        array = reply_with_item(
            array, reply_with(item, "outcome", json_string(outcomes[bids[i].outcome])));
    }
    return array;
}

json_t *trace_json(const struct question *question, const struct outcome *outcome)
{
    const struct kind *kind = question->model->settings.kind;
    if (kind_clusters(kind)) {
        json_t *object =
            reply_with(json_object(), "bids", bids_json(question->model, &outcome->trace));
        return reply_with(object, "omitted_resets", reply_count(outcome->trace.omitted_resets));
    }
    json_t *object = reply_with(json_object(), "maxnet", maxnet_json(outcome));
    return kind->restores ? reply_with(object, "sweeps", sweeps_json(question, outcome)) : object;
}
