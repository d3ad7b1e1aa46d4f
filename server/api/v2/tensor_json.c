#include "server/api/v2/tensor_json.h"

#include "server/base/limits.h"
#include "server/media/base64.h"

#include <inttypes.h>

struct filling {
    struct tensor *tensor;
    size_t count;                       /* of the elements so far */
    bool is_nested;                     /* known from the second event on */
    size_t items[TENSOR_MOST_RANK + 1]; /* so far, at each depth */
};

static bool refuse_layout(const struct tensor *tensor, struct error *error)
{
    return FAIL(error, ERROR_WRONG_LENGTH,
                "its shape calls for %zu %s in \"data\", in one flat list or nested exactly as %s",
                tensor->count, tensor->form->datatype == DATATYPE_BYTES ? "strings" : "elements",
                tensor->form->shape_in_words);
}

static bool refuse_element(const struct filling *filling, struct span token, struct error *error)
{
    enum datatype datatype = filling->tensor->form->datatype;
    return FAIL(error, ERROR_INVALID_INPUT, "element %zu is %.*s, and must be %s", filling->count,
                token.size < 40 ? (int)token.size : 40, (const char *)token.data,
                datatype == DATATYPE_BYTES   ? "a string: a picture file in base64"
                : datatype == DATATYPE_UINT8 ? "a whole number from 0 to 255"
                                             : "a number");
}

/*
 * Text that is not base64 stands as it is, so that later it fails alone, as no picture.
 * Inlined, its buffer would cost every number a check of the stack.
 */
__attribute__((noinline)) static bool append_decoded(struct buffer *bytes, struct span text,
                                                     struct error *error)
{
    struct buffer decoded = {0};
    bool is_base64 = base64_decode(text, &decoded, error);
    bool ok = (is_base64 || error->code != ERROR_NO_MEMORY) &&
              tensor_append_element(bytes, is_base64 ? buffer_span(&decoded) : text);
    buffer_free(&decoded);
    return ok || error_no_memory(error);
}

static bool add_element(struct filling *filling, const struct json_event *event,
                        struct error *error)
{
    struct tensor *tensor = filling->tensor;
    enum datatype datatype = tensor->form->datatype;
    double value = event->type == EVENT_NUMBER ? json_event_number(event) : NAN;
    if (datatype == DATATYPE_UINT8 && value >= 0 && value <= UINT8_MAX && value == (uint8_t)value) {
        tensor->owned.data[filling->count++] = (uint8_t)value;
        return true;
    }
    if (datatype == DATATYPE_FP32 && isfinite(value)) {
        ((float *)(void *)tensor->owned.data)[filling->count++] = (float)value;
        return true;
    }
    if (datatype == DATATYPE_BYTES && event->type == EVENT_STRING) {
        filling->count++;
        return append_decoded(&tensor->owned, event->text, error);
    }
    return refuse_element(filling, event->token, error);
}

static bool fill(void *context, const struct json_event *event, struct error *error)
{
    struct filling *filling = context;
    const struct tensor *tensor = filling->tensor;
    size_t depth = event->depth;
    if (depth == 0 && event->type != EVENT_LIST && event->type != EVENT_END) {
        return FAIL(error, ERROR_INVALID_INPUT, "\"data\" must be a list");
    }
    filling->is_nested |= event->type == EVENT_LIST && depth == 1 && filling->count == 0;
    size_t rank = filling->is_nested ? tensor->form->rank : 1;
    if (event->type == EVENT_END) {
        size_t size = filling->is_nested ? tensor->shape[depth] : tensor->count;
        return filling->items[depth + 1] == size || refuse_layout(tensor, error);
    }
    if (event->type == EVENT_LIST ? depth == rank
                                  : depth != rank || filling->count == tensor->count) {
        return refuse_layout(tensor, error);
    }
    filling->items[depth]++;
    if (event->type == EVENT_LIST) {
        filling->items[depth + 1] = 0;
        return true;
    }
    return add_element(filling, event, error);
}

static bool read_data(struct tensor *tensor, struct span whole, struct span text,
                      struct error *error)
{
    if (tensor->count > text.size) {
        return refuse_layout(tensor, error);
    }
    size_t size = tensor->count * datatype_size(tensor->form->datatype);
    bool ok = (buffer_extend(&tensor->owned, size) || error_no_memory(error)) &&
              document_read_events(whole, text, fill, &(struct filling){.tensor = tensor}, error);
    tensor->bytes = buffer_span(&tensor->owned);
    return ok;
}

static bool check_datatype(const struct tensor_form *form, const json_t *datatype,
                           struct error *error)
{
    const char *expected = datatype_name(form->datatype);
    return (json_is_string(datatype) && strcmp(json_string_value(datatype), expected) == 0) ||
           FAIL(error, ERROR_INVALID_INPUT, "\"datatype\" must be \"%s\"", expected);
}

static bool has_shape(const struct tensor_form *form, const json_t *shape)
{
    bool fits = json_array_size(shape) == form->rank;
    for (size_t axis = 0; fits && axis < form->rank; axis++) {
        const json_t *size = json_array_get(shape, axis);
        fits =
            json_is_integer(size) && json_integer_value(size) >= 0 &&
            (form->shape[axis] == TENSOR_ANY_SIZE || form->shape[axis] == json_integer_value(size));
    }
    return fits;
}

/* Every factor and every product is held to the size of a body, so none can overflow. */
static bool read_shape(struct tensor *tensor, const json_t *shape, struct error *error)
{
    if (!has_shape(tensor->form, shape)) {
        return FAIL(error, ERROR_INVALID_INPUT, "\"shape\" must be %s",
                    tensor->form->shape_in_words);
    }
    tensor->count = 1;
    for (size_t axis = 0; axis < tensor->form->rank; axis++) {
        uint64_t size = (uint64_t)json_integer_value(json_array_get(shape, axis));
        if (size > LIMIT_BODY_BYTES || size * tensor->count > LIMIT_BODY_BYTES) {
            return FAIL(error, ERROR_BODY_TOO_LARGE,
                        "its shape is more than a body of %" PRIu64 " MiB can hold",
                        LIMIT_BODY_BYTES / MEBIBYTE);
        }
        tensor->shape[axis] = (size_t)size;
        tensor->count *= (size_t)size;
    }
    return tensor->shape[0] <= LIMIT_BATCH_INPUTS ||
           FAIL(error, ERROR_TOO_MANY_INPUTS, "a batch has at most %d rows; split it",
                LIMIT_BATCH_INPUTS);
}

static bool check_elements(const struct tensor *tensor, struct error *error)
{
    struct span rest = tensor->bytes;
    struct span element;
    size_t count = 0;
    while (tensor_take_element(&rest, &element)) {
        count++;
    }
    return (count == tensor->count && rest.size == 0) ||
           FAIL(error, ERROR_WRONG_LENGTH,
                "its shape calls for %zu elements, each a 4-byte little-endian length and that "
                "many bytes; the binary data holds %zu, and %zu bytes more",
                tensor->count, count, rest.size);
}

static bool take_binary(struct tensor *tensor, const json_t *declared, struct span *binary,
                        struct error *error)
{
    uint64_t size = (uint64_t)json_integer_value(declared);
    if (!json_is_integer(declared) || size > binary->size) {
        return FAIL(error, ERROR_WRONG_LENGTH,
                    "binary_data_size must be a whole number within the %zu bytes that are left "
                    "after the JSON, whose length goes in the header " TENSOR_LENGTH_HEADER,
                    binary->size);
    }
    tensor->bytes = span_of(binary->data, (size_t)size);
    *binary = span_after(*binary, (size_t)size);
    if (tensor->form->datatype == DATATYPE_BYTES) {
        return check_elements(tensor, error);
    }
    size_t expected = tensor->count * datatype_size(tensor->form->datatype);
    return size == expected ||
           FAIL(error, ERROR_WRONG_LENGTH,
                "its shape calls for %zu bytes, and binary_data_size is %" PRIu64, expected, size);
}

bool tensor_json_read(struct tensor *tensor, const json_t *object, const struct document *document,
                      struct span *binary, struct error *error)
{
    struct span data = document_part(document, json_object_get(object, "data"));
    bool has_data = data.size > 0;
    const json_t *size = document_member(document_member(object, "parameters"), "binary_data_size");
    if (!check_datatype(tensor->form, json_object_get(object, "datatype"), error) ||
        !read_shape(tensor, json_object_get(object, "shape"), error)) {
        return false;
    }
    if (has_data == (size != NULL)) {
        return FAIL(error, ERROR_INVALID_INPUT,
                    "it must have either \"data\" or the parameter binary_data_size");
    }
    return has_data ? read_data(tensor, document->whole, data, error)
                    : take_binary(tensor, size, binary, error);
}
