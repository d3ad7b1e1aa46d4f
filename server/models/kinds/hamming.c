/* The Hamming net: names an input after the nearest stored pattern. */
#include "server/models/kinds/hamming.h"

#include "server/models/result.h"
#include "server/models/scorecard.h"
#include "server/models/shape.h"

#include <engram/maxnet.h>
#include <engram/recognition.h>

#include <math.h>
#include <stdlib.h>

enum {
    ALIGN_AUTO,
    ALIGN_NEVER,
};

const struct setting setting_min_correlation = {
    .name = "min_score",
    .summary = "An input that correlates less is unknown; auto weighs chance and shape instead.",
    .number = VALUE_REAL,
    .most = 1,
    .words = {"auto"},
    .change = SETTING_APPLIES,
};
const struct setting setting_align = {
    .name = "align",
    .summary = "Whether a picture that fits badly is shifted and scaled to fit.",
    .words = {[ALIGN_AUTO] = "auto", [ALIGN_NEVER] = "never"},
    .change = SETTING_APPLIES,
};

bool hamming_complete(struct settings *settings, struct error *error)
{
    if (!shape_complete(settings, error)) {
        return false;
    }
    settings_default(settings, &setting_min_correlation,
                     value_text(setting_min_correlation.words[0]));
    if (settings->shape.width == 0) {
        return settings_get(settings, &setting_align).type == VALUE_NONE ||
               FAIL(error, ERROR_INVALID_SETTING,
                    "align is for pictures, and this model takes plain vectors; leave it out");
    }
    settings_default(settings, &setting_align, value_text(setting_align.words[ALIGN_AUTO]));
    return true;
}

static double least_score(const struct shape *shape)
{
    return engram_least_correlation((double)shape->length);
}

/* Format 1 stored its default as a number, so that number counts as not chosen. */
void hamming_upgrade(struct settings *settings)
{
    struct value stored = settings_get(settings, &setting_min_correlation);
    struct error reported_later;
    if (stored.type == VALUE_REAL && shape_complete(settings, &reported_later) &&
        stored.real == least_score(&settings->shape)) {
        settings_put(settings, &setting_min_correlation, value_text(NULL));
    }
}

static size_t capacity(const struct settings *settings)
{
    (void)settings;
    return ENGRAM_HAMMING_MAX_PATTERNS;
}

static enum engram_status create(void **content, const struct model *model)
{
    *content = calloc(1, sizeof(struct engram_hamming));
    return *content ? engram_hamming_init(*content, model->kernels, model->settings.shape.length)
                    : ENGRAM_NO_MEMORY;
}

static void free_net(void *net)
{
    engram_hamming_release(net);
    free(net);
}

static size_t bytes(const void *content)
{
    const struct engram_hamming *net = content;
    return net->patterns.count * (net->patterns.row_size + net->labels.row_size);
}

static enum engram_status copy(void **content, const void *net)
{
    *content = calloc(1, sizeof(struct engram_hamming));
    return *content ? engram_hamming_share(*content, net) : ENGRAM_NO_MEMORY;
}

static enum engram_status add(void *net, const void *data, uint32_t label)
{
    return engram_hamming_add(net, data, label);
}

static enum engram_status remove_patterns(void *net, const size_t *ascending, size_t count)
{
    return engram_hamming_remove(net, ascending, count);
}

static enum engram_status relabel(void *net, size_t index, uint32_t label)
{
    return engram_hamming_relabel(net, index, label);
}

static const void *pattern_at(const void *net, size_t index)
{
    return engram_hamming_pattern(net, index);
}

const struct state_type hamming_state = {
    .name = "patterns",
    .create = create,
    .free = free_net,
    .bytes = bytes,
    .copy = copy,
    .add = add,
    .remove = remove_patterns,
    .relabel = relabel,
    .data = pattern_at,
};

/* A number, or else "auto". */
static struct value min_score_of(const struct model *model, const struct recall_options *options)
{
    return options->has_min_score ? value_real(options->min_score)
                                  : settings_get(&model->settings, &setting_min_correlation);
}

static void write_step(void *fields, const double *activations, size_t count)
{
    fields_open_list(fields, NULL);
    for (size_t i = 0; i < count; i++) {
        fields_real(fields, NULL, activations[i]);
    }
    fields_close(fields);
}

static enum engram_status trace_competition(const struct engram_match *candidates, size_t count,
                                            size_t length, struct fields *trace)
{
    struct engram_maxnet_observer observer = {trace, write_step};
    struct engram_maxnet_result competition = {0};
    fields_open_object(trace, "maxnet");
    fields_open_list(trace, "steps");
    enum engram_status status =
        engram_maxnet_compete(candidates, count, length, &observer, &competition);
    fields_close(trace);
    fields_real(trace, "epsilon", competition.epsilon);
    fields_close(trace);
    return status;
}

#define TRY_PHOTO "; for camera pictures, use a model of the kind photo"

/* Why an input is unknown, by enum engram_doubt. */
static const struct {
    const char *of_vector;
    const char *of_picture;
} reasons[] = {
    [ENGRAM_NO_DOUBT] = {"its score is below min_score", "its score is below min_score" TRY_PHOTO},
    [ENGRAM_DOUBT_CHANCE] = {"noise could fit a pattern as well",
                             "noise could fit a pattern as well" TRY_PHOTO},
    [ENGRAM_DOUBT_SHAPE] = {NULL, "it differs from the nearest pattern in shape" TRY_PHOTO},
};

static void write_alignment(const struct engram_recognition *recognition, struct fields *fields)
{
    if (!recognition->is_aligned) {
        fields_null(fields, "alignment");
        return;
    }
    fields_open_object(fields, "alignment");
    fields_open_list(fields, "shift");
    fields_real(fields, NULL, recognition->alignment.shift_x);
    fields_real(fields, NULL, recognition->alignment.shift_y);
    fields_close(fields);
    fields_open_list(fields, "scale");
    fields_real(fields, NULL, recognition->alignment.scale_x);
    fields_real(fields, NULL, recognition->alignment.scale_y);
    fields_close(fields);
    fields_close(fields);
}

/* Names an input by its `found` matches. If it aligns `bits`, the input's, the matches follow. */
static enum engram_status name(const struct model *model, const struct recall_options *options,
                               const struct encoded_input *input, uint64_t *bits,
                               struct engram_match *matches, size_t found, struct result *result)
{
    const struct shape *shape = &model->settings.shape;
    struct value min_score = min_score_of(model, options);
    bool is_auto = min_score.type != VALUE_REAL;
    struct engram_layout layout = {
        shape->width, input->width, input->height,
        shape->width > 0 && settings_get_choice(&model->settings, &setting_align) == ALIGN_AUTO};
    struct engram_recognition recognition = {0};
    enum engram_status status = is_auto || layout.may_align
                                    ? engram_recognize(model_state(model, 0), &layout, bits,
                                                       matches, found, options->work, &recognition)
                                    : ENGRAM_OK;
    enum engram_doubt doubt = is_auto ? recognition.doubt : ENGRAM_NO_DOUBT;
    result_take_best(result, matches, found, is_auto ? 0 : min_score.real);
    result->is_known = result->is_known && doubt == ENGRAM_NO_DOUBT;
    result_write_name(model, result, "pattern_id");
    if (!result->is_known) {
        fields_text(result->fields, "reason",
                    shape->width > 0 ? reasons[doubt].of_picture : reasons[doubt].of_vector);
    }
    if (shape->width > 0) {
        write_alignment(&recognition, result->fields);
    }
    return status;
}

enum engram_status hamming_recall(const struct model *model, const struct recall_options *options,
                                  const struct encoded_input *inputs, struct result *results,
                                  size_t count, hamming_sequel *sequel, void *context)
{
    const struct engram_hamming *net = model_state(model, 0);
    size_t size = net->patterns.row_size;
    size_t top_k =
        options->top_k > ENGRAM_RECOGNITION_TOP_K ? options->top_k : ENGRAM_RECOGNITION_TOP_K;
    const uint64_t *queries[RECALL_MOST_INPUTS];
    for (size_t i = 0; i < count; i++) {
        queries[i] = (const void *)inputs[i].data.data;
    }
    struct engram_match *matches = calloc(count * top_k + 1, sizeof *matches);
    uint64_t *aligned = malloc(size);
    size_t found = 0;
    enum engram_status status = matches && aligned
                                    ? engram_hamming_search_batch(net, queries, count, top_k,
                                                                  options->work, matches, &found)
                                    : ENGRAM_NO_MEMORY;
    size_t shown = found < options->top_k ? found : options->top_k;
    for (size_t i = 0; i < count && status == ENGRAM_OK; i++) {
        struct engram_match *candidates = &matches[i * top_k];
        struct result *result = &results[i];
        memcpy(aligned, queries[i], size);
        status = name(model, options, &inputs[i], aligned, candidates, found, result);
        result_write_candidates(model, candidates, shown, true, result->fields);

        struct fields *trace = options->include & INCLUDE_TRACE ? result->fields : NULL;
        fields_open_object(trace, "trace");
        if (trace && status == ENGRAM_OK) {
            status = trace_competition(candidates, shown, net->length, trace);
        }
        if (sequel && status == ENGRAM_OK) {
            status = sequel(context, inputs[i].data, span_of(aligned, size), result, trace);
        } else {
            fields_close(trace);
        }
    }
    free(aligned);
    free(matches);
    return status;
}

static enum engram_status recall(const struct model *model, const struct recall_options *options,
                                 const struct encoded_input *inputs, struct result *results,
                                 size_t count)
{
    return hamming_recall(model, options, inputs, results, count, NULL, NULL);
}

void hamming_write_scores(const struct model *model, const struct recall_options *options,
                          struct scorecard *card, double precision, struct fields *fields)
{
    struct value chosen = min_score_of(model, options);
    double min_score =
        chosen.type == VALUE_REAL ? chosen.real : least_score(&model->settings.shape);
    scorecard_write_naming(card, precision, min_score, fields);
}

static void flip_bits(const struct model *model, void *data, double share,
                      struct engram_random *random)
{
    size_t length = model->settings.shape.length;
    engram_random_flip(random, data, length, (size_t)round(share * (double)length));
}

const struct train_task hamming_train = {0};
const struct noise_test_task hamming_noise_test = {flip_bits};

const struct kind kind_hamming = {
    .name = "hamming",
    .summary = "Names a noisy drawing or bit vector after the nearest of up to a million patterns.",
    .entries = &entries_patterns,
    .settings = (const struct setting *const[]){&setting_width, &setting_height, &setting_length,
                                                &setting_threshold, &setting_min_correlation,
                                                &setting_align, NULL},
    .complete = hamming_complete,
    .upgrade = hamming_upgrade,
    .encoder = &encoder_bits,
    .capacity = capacity,
    .when_full = "forget some, or divide them among several models",
    .states = {&hamming_state},
    .tasks.train = &hamming_train,
    .tasks.recall = &(const struct recall_task){true, INCLUDE_TRACE, recall},
    .tasks.evaluate = &(const struct evaluate_task){.write_scores = hamming_write_scores},
    .tasks.noise_test = &hamming_noise_test,
};
