#include "server/api/inputs/source.h"

#include "server/models/labels.h"

#include <stdlib.h>

bool source_set_label(struct source *source, struct span label, struct error *error)
{
    if (!label_clean(&label, error)) {
        return false;
    }
    memcpy(source->label, label.data, label.size);
    source->label[label.size] = '\0';
    return true;
}

static bool own_label(struct source *source, const char **label, struct error *error)
{
    struct span text = span_of_text(*label);
    if (!label_clean(&text, error)) {
        return false;
    }
    char *copy = strndup((const char *)text.data, text.size);
    if (!copy || !buffer_append(&source->marks.labels, (const void *)&copy, sizeof copy)) {
        free(copy);
        return error_no_memory(error);
    }
    *label = copy;
    return true;
}

bool source_add_object(struct source *source, struct mark object, struct error *error)
{
    source->marks.is_annotated = true;
    if (source_object_count(source) == LIMIT_BATCH_INPUTS) {
        return FAIL(error, ERROR_TOO_MANY_INPUTS, "a picture has at most %d objects",
                    LIMIT_BATCH_INPUTS);
    }
    return (!object.label || own_label(source, &object.label, error)) &&
           (buffer_append(&source->marks.objects, &object, sizeof object) ||
            error_no_memory(error));
}

const char *source_id_text(const struct source *source)
{
    return json_is_number(source->id) ? source->id_digits : json_string_value(source->id);
}

void source_free(struct source *source)
{
    char **labels = (char **)(void *)source->marks.labels.data;
    for (size_t i = 0; i < source->marks.labels.size / sizeof *labels; i++) {
        free(labels[i]);
    }
    buffer_free(&source->marks.labels);
    buffer_free(&source->marks.objects);
    buffer_free(&source->marks.boxes);
    buffer_free(&source->content.owned);
    json_decref(source->id);
}

bool source_blame(const struct source *source, struct error *error)
{
    if (!error_is_of_input(error)) {
        return false;
    }
    if (source->content.form == CONTENT_ROW) {
        error_prefix(error, "%s %zu", source->content.row.origin->unit, source->content.row.line);
    } else if (json_is_string(source->id)) {
        error_prefix(error, "input %zu (\"%.400s\")", source->index, json_string_value(source->id));
    } else {
        error_prefix(error, "input %zu", source->index);
    }
    return false;
}

bool input_blame(const struct input *input, struct error *error)
{
    if (input->has_box && error_is_of_input(error)) {
        error_prefix(error, "%s %zu", input->source->marks.is_annotated ? "object" : "box",
                     input->box_index);
    }
    return source_blame(input->source, error);
}
