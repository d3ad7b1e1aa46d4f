#include "server/api/v2/tensor_json.h"

#include "server/api/v2/tensor_data.h"
#include "server/base/limits.h"

#include <inttypes.h>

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
    return has_data ? tensor_data_read(tensor, data, error)
                    : take_binary(tensor, size, binary, error);
}
