/* POST /v1/models/{name}/recall. */
#include "server/api/handlers.h"
#include "server/api/inputs/body.h"
#include "server/api/model_fields.h"
#include "server/api/recalling.h"
#include "server/api/reply.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

struct recall {
    const struct model *model;
    struct api_call *call;
    struct recall_options options;
    struct json_writer *writers; /* of the current window */
    pthread_mutex_t lookup_lock;
    atomic_size_t text_bytes;
    size_t results;
    size_t failures;
    struct error first_failure;
};

static bool end_result(void *context, size_t index, const struct result *result,
                       struct error *error)
{
    struct recall *recall = context;
    if (!result) {
        return true;
    }
    result_count(result);
    /* A model that keeps its data can be read by all threads at once, but a snapshot cannot. */
    struct lookup own = {.model = recall->model};
    bool shares = (recall->options.include & INCLUDE_DATA) && !model_keeps_data(recall->model);
    if (shares) {
        pthread_mutex_lock(&recall->lookup_lock);
    }
    bool ok =
        result_end(result, shares ? recall->call->lookup : &own, recall->options.include, error);
    if (shares) {
        pthread_mutex_unlock(&recall->lookup_lock);
    }
    lookup_free(&own);
    return ok &&
           reply_check_size(atomic_fetch_add(&recall->text_bytes, recall->writers[index].text.size),
                            error);
}

static bool recall_as_json(void *context, const struct input *inputs, size_t count,
                           struct error *error)
{
    struct recall *recall = context;
    struct json_writer *writers = recall->writers = calloc(count, sizeof *writers);
    if (!writers) {
        return error_no_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        writers[i] = json_writer_start();
        result_begin(&inputs[i], &writers[i].fields);
        if (inputs[i].failure && recall->failures++ == 0) {
            recall->first_failure = *inputs[i].failure;
        }
    }
    bool ok = recall_inputs(&(struct recalling){recall->model, &recall->options, inputs, count,
                                                writers, end_result, recall},
                            error);
    for (size_t i = 0; i < count; i++) {
        json_writer_splice(&recall->call->writer, NULL, &writers[i]);
        buffer_free(&writers[i].text);
        ok = ok && (recall->call->writer.text.size < MEBIBYTE || call_flush(recall->call, error));
    }
    free(writers);
    recall->results += count;
    return ok;
}

/* A header cannot hold every label as it is, so it is percent-encoded. */
static void add_result_headers(struct http_response *response, const char *label, double score)
{
    char text[3 * LIMIT_LABEL_BYTES + 1];
    snprintf(text, sizeof text, "%.6f", score);
    http_add_header(response, "Engram-Score", text);
    if (!label) {
        return;
    }
    int length = 0;
    for (const unsigned char *at = (const unsigned char *)label; *at; at++) {
        bool is_plain = isalnum(*at) || strchr("-._~", *at);
        length += snprintf(text + length, sizeof "%FF", is_plain ? "%c" : "%%%02X", *at);
    }
    http_add_header(response, "Engram-Label", text);
}

static bool write_picture(void *context, size_t index, const struct result *result,
                          struct error *error)
{
    (void)index;
    struct api_call *call = ((struct recall *)context)->call;
    result_count(result);
    add_result_headers(call->response, result_label(call->model, result), result->score);
    struct span data;
    return result_data(result, call->lookup, &data, error) &&
           (data.size > 0 ||
            FAIL(error, ERROR_NOT_FOUND,
                 "nothing in the model matches the input, so there is no picture")) &&
           data_reply_png(call, data, error);
}

static bool refuse_picture(struct error *error)
{
    return FAIL(error, ERROR_NOT_ACCEPTABLE,
                "a PNG reply holds exactly one result; send one input, or ask for JSON with "
                "?include=image");
}

static bool recall_as_png(void *context, const struct input *inputs, size_t count,
                          struct error *error)
{
    struct recall *recall = context;
    recall->results += count;
    return recall->results == 1
               ? recall_inputs(&(struct recalling){recall->model, &recall->options, inputs, 1, NULL,
                                                   write_picture, recall},
                               error)
               : refuse_picture(error);
}

static bool reply_with_results(struct recall *recall, struct input_reader *reader,
                               struct error *error)
{
    struct api_call *call = recall->call;
    fields_open_list(call_reply(call), "results");
    if (!inputs_read(call->request, reader, error)) {
        return false;
    }
    if (recall->failures > 0 && recall->failures == recall->results) {
        *error = recall->first_failure;
        return false;
    }
    fields_close(call_reply(call));
    call_report(call, &reader->report);
    return true;
}

static bool recall_body(struct api_call *call, struct error *error)
{
    bool wants_png = http_wants_png(call->request);
    if ((wants_png || http_query(call->request, "include")) && !model_keeps_data(call->model) &&
        !call_align_with_database(call, error)) {
        return false;
    }
    struct recall recall = {call->model, call, .lookup_lock = PTHREAD_MUTEX_INITIALIZER};
    if (!model_check_task(call->model, TASK_RECALL, error) ||
        !recall_options_read(&recall.options, call, recall_includes(call->model), error) ||
        !model_check_taught(call->model, error)) {
        return false;
    }
    struct input_reader reader = {
        .options = model_input_options(recall.model, recall.options.work,
                                       wants_png ? recall_as_png : recall_as_json, &recall)};
    reader.options.is_tolerant = !wants_png;
    bool ok = wants_png ? inputs_read(call->request, &reader, error) &&
                              (recall.results == 1 || refuse_picture(error))
                        : reply_with_results(&recall, &reader, error);
    input_reader_free(&reader);
    return ok;
}

API_HANDLER(api_recall, call_read, recall_body)
