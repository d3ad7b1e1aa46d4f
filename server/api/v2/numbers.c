#include "server/api/v2/numbers.h"

#include "server/api/scan.h"
#include "server/base/text.h"

#include <math.h>

struct reader {
    struct span text;
    size_t at;
    const size_t *shape; /* that the brackets must follow */
    size_t rank;
    size_t position[TENSOR_MOST_RANK]; /* of the next element */
};

/* Passes over `mark`, so many `times`. */
static bool take(struct reader *reader, char mark, size_t times)
{
    for (size_t i = 0; i < times; i++) {
        reader->at = scan_skip_space(reader->text, reader->at);
        if (reader->at == reader->text.size || reader->text.data[reader->at] != (uint8_t)mark) {
            return false;
        }
        reader->at++;
    }
    return true;
}

/* Passes over what must follow an element: the end of each full list, and the next start. */
static bool take_separator(struct reader *reader)
{
    size_t axis = reader->rank;
    while (axis > 0 && ++reader->position[axis - 1] == reader->shape[axis - 1]) {
        reader->position[--axis] = 0;
    }
    size_t ended = reader->rank - axis;
    return take(reader, ']', ended) &&
           (axis == 0 || (take(reader, ',', 1) && take(reader, '[', ended)));
}

/* Passes over everything up to the next white space, comma or bracket. */
static struct span take_word(struct reader *reader)
{
    const uint8_t *text = reader->text.data;
    size_t start = scan_skip_space(reader->text, reader->at);
    size_t end = start;
    while (end < reader->text.size && text[end] > ' ' && text[end] != ',' && text[end] != '[' &&
           text[end] != ']') {
        end++;
    }
    reader->at = end;
    return span_of(text + start, end - start);
}

static bool parse_real(struct span word, double *value)
{
    char text[64];
    if (word.size >= sizeof text) {
        return false;
    }
    memcpy(text, word.data, word.size);
    text[word.size] = '\0';
    return text_to_real(text, value);
}

/* Plain digits, which nearly all samples are, do without strtod. */
static bool parse_sample(struct span word, uint8_t *sample)
{
    unsigned whole = 0;
    size_t digits = 0;
    while (digits < word.size && whole <= UINT8_MAX && word.data[digits] >= '0' &&
           word.data[digits] <= '9') {
        whole = 10 * whole + word.data[digits++] - '0';
    }
    double value = whole;
    if (digits < word.size && (!parse_real(word, &value) || value != floor(value))) {
        return false;
    }
    if (value < 0 || value > UINT8_MAX) {
        return false;
    }
    *sample = (uint8_t)value;
    return true;
}

static bool parse_element(enum datatype datatype, struct span word, void *elements, size_t index)
{
    if (datatype == DATATYPE_UINT8) {
        return parse_sample(word, (uint8_t *)elements + index);
    }
    double value = 0;
    bool ok = parse_real(word, &value);
    ((float *)elements)[index] = (float)value;
    return ok;
}

static bool refuse_layout(const struct tensor *tensor, struct error *error)
{
    return FAIL(error, ERROR_WRONG_LENGTH,
                "its shape calls for %zu elements in \"data\", in one flat list or nested exactly "
                "as %s",
                tensor->count, tensor->form->shape_in_words);
}

static bool refuse_element(enum datatype datatype, struct span word, size_t index,
                           struct error *error)
{
    return FAIL(error, ERROR_INVALID_INPUT, "element %zu is %.*s, and must be %s", index,
                word.size < 40 ? (int)word.size : 40, (const char *)word.data,
                datatype == DATATYPE_UINT8 ? "a whole number from 0 to 255" : "a number");
}

bool numbers_read(struct tensor *tensor, struct span list, struct error *error)
{
    struct reader reader = {.text = list, .shape = tensor->shape, .rank = tensor->form->rank};
    if (tensor->count == 0) {
        return (take(&reader, '[', 1) && take(&reader, ']', 1)) || refuse_layout(tensor, error);
    }
    if (!take(&reader, '[', reader.rank)) {
        reader = (struct reader){.text = list, .shape = &tensor->count, .rank = 1};
    }
    reader.at = 0;
    if (tensor->count > list.size || !take(&reader, '[', reader.rank)) {
        return refuse_layout(tensor, error);
    }

    enum datatype datatype = tensor->form->datatype;
    void *elements = buffer_extend(&tensor->owned, tensor->count * datatype_size(datatype));
    if (!elements) {
        return error_no_memory(error);
    }
    for (size_t i = 0; i < tensor->count; i++) {
        struct span word = take_word(&reader);
        if (word.size > 0 && !parse_element(datatype, word, elements, i)) {
            return refuse_element(datatype, word, i, error);
        }
        if (word.size == 0 || !take_separator(&reader)) {
            return refuse_layout(tensor, error);
        }
    }
    return true;
}
