/* The Hamming net: names an input after the nearest stored pattern. */
#include "server/models/kinds/hamming.h"

#include "server/models/shape.h"

#include <engram/maxnet.h>

#include <math.h>

const struct setting setting_min_correlation = {
    .name = "min_score",
    .number = VALUE_REAL,
    .most = 1,
    .change = SETTING_APPLIES,
};

/*
 * Noise correlates with any pattern by about 1 / sqrt(length), and six times that is not reached
 * among a million patterns. Short patterns could never be named without the ceiling, and the floor
 * allows for pictures whose noise is coarser than the model's pixels.
 */
static double default_min_score(size_t length)
{
    return fmin(0.5, fmax(0.12, round(600 / sqrt((double)length)) / 100));
}

bool hamming_complete(struct settings *settings, struct error *error)
{
    if (!shape_complete(settings, error)) {
        return false;
    }
    settings_default(settings, &setting_min_correlation,
                     value_real(default_min_score(settings->shape.length)));
    return true;
}

static size_t capacity(const struct settings *settings)
{
    (void)settings;
    return ENGRAM_HAMMING_MAX_PATTERNS;
}

static enum engram_status init(void *memory, const struct settings *settings,
                               const struct engram_kernels *kernels)
{
    return engram_hamming_init(memory, kernels, settings->shape.length);
}

static enum engram_status share(void *copy, const void *source)
{
    return engram_hamming_share(copy, source);
}

static void release(void *memory)
{
    engram_hamming_release(memory);
}

static size_t bytes(const void *memory)
{
    const struct engram_hamming *net = memory;
    return net->patterns.count * (net->patterns.row_size + net->labels.row_size);
}

enum engram_status hamming_add(void *memory, const void *data, uint32_t label)
{
    return engram_hamming_add(memory, data, label);
}

enum engram_status hamming_remove(void *memory, const size_t *ascending, size_t count)
{
    return engram_hamming_remove(memory, ascending, count);
}

enum engram_status hamming_relabel(void *memory, size_t index, uint32_t label)
{
    return engram_hamming_relabel(memory, index, label);
}

const void *hamming_data(const void *memory, size_t index)
{
    return engram_hamming_pattern(memory, index);
}

double hamming_min_score(const void *memory, const struct settings *settings)
{
    (void)memory;
    return settings_get(settings, &setting_min_correlation).real;
}

static void record_step(void *trace, const double *activations, size_t count)
{
    buffer_append(&((struct trace *)trace)->activations, activations, count * sizeof *activations);
}

static enum engram_status trace_competition(const struct engram_hamming *net,
                                            struct outcome *outcome)
{
    struct engram_maxnet_observer observer = {&outcome->trace, record_step};
    struct engram_maxnet_result result = {0};
    enum engram_status status = engram_maxnet_compete(outcome->candidates, outcome->candidate_count,
                                                      net->length, &observer, &result);
    outcome->trace.epsilon = result.epsilon;
    return status;
}

static enum engram_status recall(const void *memory, struct inquiry *inquiry)
{
    const uint64_t *queries[INQUIRY_MOST_CUES];
    for (size_t i = 0; i < inquiry->count; i++) {
        queries[i] = inquiry->cues[i];
    }
    size_t found = engram_hamming_search_batch(memory, queries, inquiry->count, inquiry->top_k,
                                               inquiry->matches);
    enum engram_status status = ENGRAM_OK;
    for (size_t i = 0; i < inquiry->count && status == ENGRAM_OK; i++) {
        inquiry->outcomes[i].candidate_count = found;
        if (inquiry->wants_trace) {
            status = trace_competition(memory, &inquiry->outcomes[i]);
        }
    }
    return status;
}

const struct kind kind_hamming = {
    .name = "hamming",
    .settings = (const struct setting *const[]){&setting_width, &setting_height, &setting_length,
                                                &setting_threshold, &setting_min_correlation, NULL},
    .encoding = &encoding_bits,
    .one_label_per_data = true,
    .traces = true,
    .when_full = "forget some, or divide them among several models",
    .complete = hamming_complete,
    .capacity = capacity,
    .memory_size = sizeof(struct engram_hamming),
    .init = init,
    .share = share,
    .release = release,
    .bytes = bytes,
    .add = hamming_add,
    .remove = hamming_remove,
    .relabel = hamming_relabel,
    .data = hamming_data,
    .recall = recall,
    .min_score = hamming_min_score,
};
