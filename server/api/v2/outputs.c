#include "server/api/v2/outputs.h"

#include "server/api/reply.h"

#include <stdio.h>

static const char *text_of(const struct row *row, enum output_name name)
{
    const char *text = name == OUTPUT_LABEL ? row->label : row->failure;
    return text ? text : "";
}

static json_t *element_json(const struct row *row, enum output_name name)
{
    switch (name) {
    case OUTPUT_SCORE:
        return json_real(row->score);
    case OUTPUT_CLUSTER:
        return json_integer(row->cluster);
    default:
        return json_string(text_of(row, name));
    }
}

static bool append_element(struct buffer *binary, const struct row *row, enum output_name name)
{
    switch (name) {
    case OUTPUT_SCORE:
        return buffer_append(binary, &row->score, sizeof row->score);
    case OUTPUT_CLUSTER:
        return buffer_append(binary, &row->cluster, sizeof row->cluster);
    default:
        return tensor_append_element(binary, span_of_text(text_of(row, name)));
    }
}

static json_t *with_data(json_t *object, const struct rows *rows, enum output_name name)
{
    json_t *data = json_array();
    for (size_t i = 0; i < rows->count; i++) {
        data = reply_with_item(data, element_json(&rows->items[i], name));
    }
    return reply_with(object, "data", data);
}

static json_t *with_count_parameter(json_t *object, const char *name, size_t count)
{
    return reply_with(object, "parameters", reply_with(json_object(), name, reply_count(count)));
}

static json_t *output_json(struct wanted_output wanted, const struct rows *rows,
                           struct buffer *binary)
{
    const struct tensor_form *form = &signature_outputs[wanted.name];
    json_t *object = reply_with(json_object(), "name", json_string(form->name));
    object = reply_with(object, "datatype", json_string(datatype_name(form->datatype)));
    object = reply_with(object, "shape", reply_with_item(json_array(), reply_count(rows->count)));
    if (!wanted.is_binary) {
        return with_data(object, rows, wanted.name);
    }
    size_t start = binary->size;
    for (size_t i = 0; i < rows->count; i++) {
        append_element(binary, &rows->items[i], wanted.name);
    }
    return with_count_parameter(object, "binary_data_size", binary->size - start);
}

/* Follows the JSON, which the response holds. */
static bool append_binary(struct http_response *response, const struct buffer *binary,
                          struct error *error)
{
    char length[24];
    snprintf(length, sizeof length, "%zu", response->body.size);
    http_add_header(response, TENSOR_LENGTH_HEADER, length);
    response->content_type = "application/octet-stream";
    return binary->failed ? error_no_memory(error)
                          : spool_append(&response->body, binary->data, binary->size, error);
}

bool outputs_reply(struct http_response *response, const char *model_name,
                   const struct inference *inference, const struct rows *rows, struct error *error)
{
    json_t *object = reply_with(json_object(), "model_name", json_string(model_name));
    object = reply_with(object, "model_version", json_string(SIGNATURE_VERSION));
    if (inference->id) {
        object = reply_with(object, "id", json_string(inference->id));
    }
    if (rows->failures > 0) {
        object = with_count_parameter(object, "failure_count", rows->failures);
    }

    struct buffer binary = {0};
    bool has_binary = false;
    json_t *outputs = json_array();
    for (size_t i = 0; i < inference->output_count; i++) {
        struct wanted_output wanted = inference->outputs[i];
        if (wanted.name != OUTPUT_ERROR || inference->names_outputs || rows->failures > 0) {
            outputs = reply_with_item(outputs, output_json(wanted, rows, &binary));
            has_binary |= wanted.is_binary;
        }
    }
    bool ok = reply_json(response, reply_with(object, "outputs", outputs), error) &&
              (!has_binary || append_binary(response, &binary, error));
    buffer_free(&binary);
    return ok;
}
