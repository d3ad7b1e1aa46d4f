/* POST /v1/models/{name}/evaluate: scores a model on inputs whose true labels are known. */
#include "server/api/detecting.h"
#include "server/api/document.h"
#include "server/api/handlers.h"
#include "server/api/inputs/body.h"
#include "server/api/noise_test.h"
#include "server/api/query.h"
#include "server/api/recalling.h"
#include "server/api/reply.h"
#include "server/models/detection_card.h"
#include "server/models/maintenance.h"
#include "server/models/scorecard.h"

#include <stdlib.h>

#define DEFAULT_PRECISION 0.99

enum {
    LONGEST_NOISE_BODY = 1024
};

struct evaluation {
    const struct model *model;
    struct recall_options options;
    struct scorecard card;
    struct detect_options detect_options; /* these two are for annotated frames */
    struct detection_card detections;
    struct json_writer mistakes; /* the items of that list, if it is asked for */
    bool lacks_detector;         /* which is still to be fitted */
};

struct scoring {
    const struct model *model;
    const struct input *inputs;
    const size_t *originals;
    struct scored_result *scored;
};

/* The entry with the input's label that is most like it, or the count if none has that label. */
static size_t nearest_true_entry(const struct model *model, const struct input *input)
{
    size_t nearest = model_count(model);
    double highest = -INFINITY;
    for (size_t i = 0; input->label && i < model_count(model); i++) {
        if (label_is(model_label(model, i), input->label)) {
            double overlap =
                model->settings.kind->tasks.evaluate->overlap(model, i, buffer_span(&input->data));
            nearest = overlap > highest ? i : nearest;
            highest = fmax(highest, overlap);
        }
    }
    return nearest;
}

static bool score_result(void *context, size_t index, const struct result *result,
                         struct error *error)
{
    (void)error;
    const struct scoring *scoring = context;
    const struct model *model = scoring->model;
    const struct evaluate_task *task = model->settings.kind->tasks.evaluate;
    const struct input *input = &scoring->inputs[index];
    struct scored_result *scored = &scoring->scored[index];
    *scored = (struct scored_result){
        .truth = input->label,
        .best = result->has_best ? model_label(model, result->best) : NULL,
        .is_unknown = !result->is_known,
        .score = result->score,
        .entry = result->has_best ? result->best : model_count(model),
    };
    if (task->overlap) {
        bool is_right = input->label && label_is(scored->best, input->label);
        size_t truth = scoring->originals ? scoring->originals[index]
                       : is_right         ? result->best
                                          : nearest_true_entry(model, input);
        scored->has_overlap = truth < model_count(model);
        scored->overlap =
            scored->has_overlap ? task->overlap(model, truth, buffer_span(&result->restored)) : 0;
    }
    return true;
}

static void write_if_mistaken(const struct model *model, const struct input *input,
                              const struct scored_result *scored, struct fields *fields)
{
    const char *label = scored->is_unknown ? NULL : scored->best;
    if (scored->truth ? label_is(label, scored->truth) : scored->is_unknown) {
        return;
    }
    fields_open_object(fields, NULL);
    fields_count(fields, "input", input->source->index);
    fields_value(fields, "id", json_scalar(input->source->id));
    if (input->has_box) {
        fields_box(fields, "box", input->box);
    } else {
        fields_null(fields, "box");
    }
    fields_text(fields, "expected", scored->truth);
    fields_text(fields, "label", label);
    fields_real(fields, "score", scored->score);
    fields_value(fields, "pattern_id",
                 scored->entry < model_count(model)
                     ? value_integer(model_entry(model, scored->entry)->id)
                     : value_text(NULL));
    fields_close(fields);
}

/* `originals` is NULL, or for each input the index of the entry that it is a noisy copy of. */
static bool score_inputs(void *context, const struct input *inputs, const size_t *originals,
                         size_t count, struct error *error)
{
    struct evaluation *evaluation = context;
    const struct model *model = evaluation->model;
    struct scoring scoring = {model, inputs, originals, calloc(count + 1, sizeof *scoring.scored)};
    struct recalling recalling = {model, &evaluation->options, inputs,  count,
                                  NULL,  score_result,         &scoring};
    bool ok = (scoring.scored || error_no_memory(error)) && recall_inputs(&recalling, error);
    for (size_t i = 0; ok && i < count; i++) {
        ok = scorecard_add(&evaluation->card, &scoring.scored[i]) || error_no_memory(error);
        if (evaluation->options.include & INCLUDE_MISTAKES) {
            write_if_mistaken(model, &inputs[i], &scoring.scored[i], &evaluation->mistakes.fields);
        }
    }
    free(scoring.scored);
    return ok && reply_check_size(evaluation->mistakes.text.size, error);
}

static bool encode(void *context, const struct input *input, const struct raw_input *raw,
                   struct buffer *data, struct error *error)
{
    const struct evaluation *evaluation = context;
    if (input->is_frame && evaluation->lacks_detector) {
        return error_check(error, ENGRAM_CANCELLED);
    }
    return input->is_frame ? detect_in_input(evaluation->model, &evaluation->detect_options, raw,
                                             NULL, data, error)
                           : kind_encode(&evaluation->model->settings, raw, data, error);
}

/* If the model can detect, has the reader give whole frames too, with all finds as their data. */
static bool take_frames(struct evaluation *evaluation, const struct http_request *request,
                        struct input_options *options, struct error *error)
{
    struct error ignored; /* the objects are still scored as crops */
    if (!evaluation->lacks_detector && !detect_check_model(evaluation->model, &ignored)) {
        return query_forbid(request, NAMES("min_size", "max_size"),
                            "is for a model that can detect", error);
    }
    options->annotations = ANNOTATIONS_FRAMES_AND_OBJECTS;
    options->encode = encode;
    options->use = evaluation->lacks_detector ? options->use : detect_use(evaluation->model);
    bool ok = detect_options_read(&evaluation->detect_options, request, error);
    evaluation->detections.min_score = evaluation->detect_options.min_score;
    evaluation->detect_options.min_score = 0; /* average precision needs every find */
    evaluation->detect_options.top_k = 1;
    return ok;
}

struct frame_mistakes {
    struct evaluation *evaluation;
    const struct source *source;
};

static void write_mistake(void *context, const struct detection_mistake *mistake)
{
    const struct frame_mistakes *frame = context;
    const struct model *model = frame->evaluation->model;
    const struct detection *detection = mistake->detection;
    struct fields *fields = &frame->evaluation->mistakes.fields;
    fields_open_object(fields, NULL);
    fields_count(fields, "input", frame->source->index);
    fields_value(fields, "id", json_scalar(frame->source->id));
    fields_box(fields, "box", mistake->box);
    fields_text(fields, "expected", mistake->expected);
    fields_text(fields, "label", detection ? model_label(model, detection->best) : NULL);
    fields_real(fields, "score", detection ? detection->score : 0);
    fields_value(fields, "pattern_id",
                 detection ? value_integer(model_entry(model, detection->best)->id)
                           : value_text(NULL));
    fields_text(fields, "task", "detect");
    fields_close(fields);
}

static bool score_frame(struct evaluation *evaluation, const struct input *frame,
                        struct error *error)
{
    struct scored_frame scored = {
        .model = evaluation->model,
        .rules = frame->source->marks.drawn_on.rules,
        .objects = source_objects(frame->source),
        .object_count = source_object_count(frame->source),
        .detections = (const void *)frame->data.data,
        .detection_count = frame->data.size / sizeof(struct detection),
    };
    bool lists_mistakes = evaluation->options.include & INCLUDE_MISTAKES;
    return (detection_card_add(&evaluation->detections, &scored,
                               lists_mistakes ? write_mistake : NULL,
                               &(struct frame_mistakes){evaluation, frame->source}) ||
            error_no_memory(error)) &&
           reply_check_size(evaluation->mistakes.text.size, error);
}

static bool asks_for_noise_test(struct span body)
{
    struct document document = {0};
    struct error ignored; /* the readers find it again */
    bool asks =
        body.size <= LONGEST_NOISE_BODY && document_parse(&document, body, &ignored) &&
        (document_member(document.root, "noise") || document_member(document.root, "trials") ||
         document_member(document.root, "seed"));
    document_free(&document);
    return asks;
}

static bool score_window(void *evaluation, const struct input *inputs, size_t count,
                         struct error *error)
{
    bool ok = true;
    for (size_t first = 0, end = 0; ok && first < count; first = end + 1) {
        for (end = first; end < count && !inputs[end].is_frame;) {
            end++;
        }
        ok = score_inputs(evaluation, inputs + first, NULL, end - first, error) &&
             (end == count || score_frame(evaluation, &inputs[end], error));
    }
    return ok;
}

static bool score_body(const struct http_request *request, struct input_reader *reader,
                       struct error *error)
{
    if (asks_for_noise_test(http_body(request))) {
        return FAIL(error, ERROR_INVALID_INPUT,
                    "the noise test takes no body; put its parameters in the URL, as in "
                    "?noise=0.3&trials=20&seed=1");
    }
    return query_forbid(request, NAMES("noise", "trials", "seed"),
                        "is for the noise test, which takes no body", error) &&
           inputs_read(request, reader, error);
}

static void write_scores(struct api_call *call, struct evaluation *evaluation, double precision)
{
    struct fields *reply = call_reply(call);
    scorecard_write_totals(&evaluation->card, reply);
    call->model->settings.kind->tasks.evaluate->write_scores(call->model, &evaluation->options,
                                                             &evaluation->card, precision, reply);
    if (evaluation->detections.frames > 0) {
        fields_open_object(reply, "detection");
        detection_card_write(&evaluation->detections, reply);
        fields_close(reply);
    }
    scorecard_write_lists(&evaluation->card, reply);
    if (evaluation->options.include & INCLUDE_MISTAKES) {
        fields_open_list(reply, "mistakes");
        json_writer_splice(&call->writer, NULL, &evaluation->mistakes);
        fields_close(reply);
    }
}

/* If the model lacks its detector, the first frame cancels the scoring. */
static bool score(struct api_call *call, bool lacks_detector, struct error *error)
{
    struct evaluation evaluation = {
        .model = call->model, .mistakes = json_writer_start(), .lacks_detector = lacks_detector};
    double precision = DEFAULT_PRECISION;
    if (!model_check_task(call->model, TASK_EVALUATE, error) ||
        !recall_options_read(&evaluation.options, call, INCLUDE_MISTAKES, error) ||
        !query_share(call->request, "precision", &precision, error) ||
        !model_check_taught(call->model, error)) {
        return false;
    }
    evaluation.options.top_k = 1;
    struct input_reader reader = {.options =
                                      model_input_options(evaluation.model, evaluation.options.work,
                                                          score_window, &evaluation)};
    reader.options.purpose = PURPOSE_EVALUATE;
    bool ok = http_body(call->request).size > 0
                  ? take_frames(&evaluation, call->request, &reader.options, error) &&
                        score_body(call->request, &reader, error)
                  : noise_test_run(call->model, call->request, score_inputs, &evaluation, error);
    if (ok) {
        write_scores(call, &evaluation, precision);
        call_report(call, &reader.report);
    }
    input_reader_free(&reader);
    scorecard_free(&evaluation.card);
    detection_card_free(&evaluation.detections);
    buffer_free(&evaluation.mistakes.text);
    return ok;
}

/* Crops need no detector, and only reading the body tells whether it has frames. */
static bool evaluate(struct api_call *call, struct error *error)
{
    bool lacks_detector = maintenance_would_wait(call->model);
    return score(call, lacks_detector, error) ||
           (lacks_detector && error->code == ERROR_CANCELLED && call_await_fits(call, error) &&
            score(call, false, error));
}

API_HANDLER(api_evaluate, call_read, evaluate)
