#include "server/api/recalling.h"

#include "server/api/query.h"
#include "server/base/parallel.h"

enum {
    DEFAULT_TOP_K = 3,
    LEAST_GROUPS = 8, /* so that a small batch is still shared among the workers */
};

unsigned recall_includes(const struct model *model)
{
    return kind_data_forms(&model->settings) | model->settings.kind->tasks.recall->include;
}

bool recall_options_read(struct recall_options *options, const struct api_call *call,
                         unsigned offered, struct error *error)
{
    const struct http_request *request = call->request;
    int64_t top_k = DEFAULT_TOP_K;
    *options = (struct recall_options){
        .work = http_work(request),
        .has_min_score = http_query(request, "min_score") != NULL,
    };
    bool ok = (call->model->settings.kind->tasks.recall->ranks_labels ||
               query_forbid(request, NAMES("top_k", "min_score", "precision"),
                            "is for the kinds that train; here vigilance decides", error)) &&
              query_integer(request, "top_k", 1, RECALL_MOST_CANDIDATES, &top_k, error) &&
              query_share(request, "min_score", &options->min_score, error) &&
              query_include(request, offered, &options->include, error);
    options->top_k = (size_t)top_k;
    return ok;
}

struct grouping {
    const struct recalling *recalling;
    size_t size;
};

static bool recall_group(void *context, size_t group, struct error *error)
{
    const struct grouping *grouping = context;
    const struct recalling *recalling = grouping->recalling;
    const struct model *model = recalling->model;
    size_t first = group * grouping->size;
    size_t end =
        first + grouping->size < recalling->count ? first + grouping->size : recalling->count;

    struct encoded_input inputs[RECALL_MOST_INPUTS];
    struct result results[RECALL_MOST_INPUTS];
    size_t count = 0;
    for (size_t i = first; i < end; i++) {
        if (!recalling->inputs[i].failure) {
            inputs[count] = input_encoded(&recalling->inputs[i]);
            results[count++] = (struct result){
                .fields = recalling->writers ? &recalling->writers[i].fields : NULL};
        }
    }
    bool ok = count == 0 ||
              error_check(error, model->settings.kind->tasks.recall->run(model, recalling->options,
                                                                         inputs, results, count));
    for (size_t i = first, visited = 0; ok && i < end; i++) {
        ok = recalling->visit(recalling->context, i,
                              recalling->inputs[i].failure ? NULL : &results[visited++], error);
    }
    for (size_t i = 0; i < count; i++) {
        buffer_free(&results[i].restored);
    }
    return ok;
}

bool recall_inputs(const struct recalling *recalling, struct error *error)
{
    /* A trace can be large, so each is weighed before the next is made. */
    size_t count = recalling->count;
    size_t size = recalling->options->include & INCLUDE_TRACE ? 1 : 1 + count / LEAST_GROUPS;
    size = size < RECALL_MOST_INPUTS ? size : RECALL_MOST_INPUTS;
    return parallel_for(recalling->options->work, (count + size - 1) / size, recall_group,
                        &(struct grouping){recalling, size}, error);
}

void result_count(const struct result *result)
{
    metrics_add(METRIC_INPUTS_RECALLED, 1);
    if (!result->is_known) {
        metrics_add(METRIC_UNKNOWNS, 1);
    }
}

void result_begin(const struct input *input, struct fields *fields)
{
    fields_open_object(fields, NULL);
    fields_count(fields, "input", input->source->index);
    if (input->has_box) {
        fields_count(fields, "box", input->box_index);
    }
    if (input->source->id) {
        fields_value(fields, "id", json_scalar(input->source->id));
    }
    if (input->source->video) {
        fields_count(fields, "frame", input->source->frame);
        fields_real(fields, "time", input->source->time);
    }
    if (input->failure) {
        fields_text(fields, "error", input->failure->message);
        fields_text(fields, "code", error_name(input->failure->code));
    }
}

bool result_data(const struct result *result, struct lookup *lookup, struct span *data,
                 struct error *error)
{
    *data = buffer_span(&result->restored);
    if (data->size > 0 || !result->has_best) {
        return true;
    }
    bool ok = lookup_data(lookup, result->best, error);
    *data = buffer_span(&lookup->data);
    return ok;
}

bool result_end(const struct result *result, struct lookup *lookup, unsigned include,
                struct error *error)
{
    const struct settings *settings = &lookup->model->settings;
    struct span data = {0};
    if ((include & INCLUDE_DATA) && !result_data(result, lookup, &data, error)) {
        return false;
    }
    encoder_write(settings->kind->encoder, &settings->shape, data, include, result->fields);
    fields_close(result->fields);
    return true;
}
