/* POST /v2/models/{name}/infer: recall or detection, with tensors for its inputs and results. */
#include "server/api/detecting.h"
#include "server/api/recalling.h"
#include "server/api/v2/frames.h"
#include "server/api/v2/outputs.h"
#include "server/api/v2/v2.h"

#include <stdlib.h>

struct inferring {
    const struct model *model;
    struct recall_options recall;
    struct detect_options detect;
    struct rows rows;
    size_t first_row; /* of the inputs that are being recalled */
    size_t inputs;
    struct error first_failure;
};

static struct row *row_at(const struct inferring *inferring, size_t index)
{
    return &BUFFER_ITEMS(&inferring->rows.items, struct row)[index];
}

static bool add_row(struct inferring *inferring, const struct input *input, struct row row,
                    struct error *error)
{
    row.frame = input->source->index;
    if (input->failure) {
        row.failure = strdup(input->failure->message);
        if (inferring->rows.failures++ == 0) {
            inferring->first_failure = *input->failure;
        }
    }
    if ((input->failure && !row.failure) ||
        !buffer_append(&inferring->rows.items, &row, sizeof row)) {
        free(row.failure);
        return error_no_memory(error);
    }
    return true;
}

static bool fill_row(void *context, size_t index, const struct result *result, struct error *error)
{
    (void)error;
    const struct inferring *inferring = context;
    struct row *row = row_at(inferring, inferring->first_row + index);
    if (result) {
        row->label = result_label(inferring->model, result);
        row->score = result->score;
        row->cluster = result->is_known ? model_entry(inferring->model, result->best)->id : -1;
        result_count(result);
    }
    return true;
}

static bool add_results(void *context, const struct input *inputs, size_t count,
                        struct error *error)
{
    struct inferring *inferring = context;
    inferring->first_row = inferring->inputs;
    inferring->inputs += count;
    for (const struct input *input = inputs; input < inputs + count; input++) {
        struct row row = {.cluster = -1, .box = input->failure ? (struct box){0} : input->box};
        if (!add_row(inferring, input, row, error)) {
            return false;
        }
    }
    struct recalling recalling = {inferring->model, &inferring->recall, inputs, count, NULL,
                                  fill_row,         inferring};
    return recall_inputs(&recalling, error);
}

/* A frame's pixels last only for this call, so its data is its detections. */
static bool detect_in_frame(void *context, const struct input *input, const struct raw_input *raw,
                            struct buffer *data, struct error *error)
{
    (void)input;
    const struct inferring *inferring = context;
    return detect_in_input(inferring->model, &inferring->detect, raw, NULL, data, error);
}

static bool add_detections(void *context, const struct input *inputs, size_t count,
                           struct error *error)
{
    struct inferring *inferring = context;
    inferring->inputs += count;
    bool ok = true;
    for (const struct input *input = inputs; ok && input < inputs + count; input++) {
        ok = !input->failure || add_row(inferring, input, (struct row){0}, error);
        for (size_t i = 0; ok && i < BUFFER_COUNT(&input->data, struct detection); i++) {
            struct detection found = BUFFER_ITEMS(&input->data, struct detection)[i];
            const char *label = found.is_known ? model_label(inferring->model, found.best) : NULL;
            ok = add_row(inferring, input, (struct row){label, found.score, .box = found.box},
                         error);
        }
    }
    return ok;
}

static bool prepare_detection(struct inferring *inferring, const struct inference *inference,
                              struct input_options *options, struct error *error)
{
    struct detect_options *detect = &inferring->detect;
    *detect = detect_defaults(options->work);
    detect->min_score = inference->has_min_score ? inference->min_score : detect->min_score;
    detect->min_size = inference->min_size;
    detect->max_size = inference->max_size;
    options->annotations = ANNOTATIONS_IGNORED;
    options->use = detect_use(inferring->model);
    options->encode = detect_in_frame;
    options->consume = add_detections;
    return detect_check_model(inferring->model, error) && detect_check_sizes(detect, error);
}

static bool find_rows(struct inferring *inferring, const struct inference *inference,
                      struct error *error)
{
    struct input_reader reader = {
        .options =
            model_input_options(inferring->model, inferring->recall.work, add_results, inferring)};
    reader.options.is_tolerant = true;
    bool ok =
        (!inference->detects || prepare_detection(inferring, inference, &reader.options, error)) &&
        frames_read(inference, &reader, error);
    input_reader_free(&reader);
    if (ok && inferring->inputs > 0 && inferring->rows.failures == inferring->inputs) {
        *error = inferring->first_failure;
        return false;
    }
    return ok;
}

static bool reply_with_rows(struct api_call *call, const struct inference *inference,
                            struct error *error)
{
    struct inferring inferring = {
        .model = call->model,
        .recall = {http_work(call->request), 1, inference->has_min_score, inference->min_score, 0},
    };
    bool ok = find_rows(&inferring, inference, error) &&
              outputs_reply(call, inference, &inferring.rows, error);
    for (size_t i = 0; i < BUFFER_COUNT(&inferring.rows.items, struct row); i++) {
        free(row_at(&inferring, i)->failure);
    }
    buffer_free(&inferring.rows.items);
    return ok;
}

static bool infer(struct api_call *call, struct error *error)
{
    const struct http_request *request = call->request;
    if (!v2_check_version(request, error) || !model_check_taught(call->model, error)) {
        return false;
    }
    struct inference inference;
    bool ok =
        inference_read(&inference, http_body(request), http_header(request, TENSOR_LENGTH_HEADER),
                       call->model->settings.kind, error) &&
        (!inference.detects || call_await_fits(call, error)) &&
        reply_with_rows(call, &inference, error);
    inference_free(&inference);
    return ok;
}

API_HANDLER(api_v2_infer, call_read, infer)
