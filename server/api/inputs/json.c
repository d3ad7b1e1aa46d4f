#include "server/api/inputs/json.h"

#include "server/api/document.h"
#include "server/media/base64.h"

#include <math.h>
#include <unistr.h>

#define EXPECTED_FORM "JSON must have the form {\"inputs\": [{\"bits\": \"0110\"}, ...]}"

enum {
    TELLING_BYTES = 256, /* in which JSON is known even behind a comment, to say what is wrong */
    MOST_NUMBERS = 250000,
};

bool json_body_detect(struct span body)
{
    static const char ignored[] = " \t\r\n\xef\xbb\xbf\xff\xfe"; /* and its NUL */
    size_t start = 0;
    while (start < body.size && memchr(ignored, body.data[start], sizeof ignored)) {
        start++;
    }
    const char *key = "\"inputs\":";
    return (start < body.size && (body.data[start] == '{' || body.data[start] == '[')) ||
           memmem(body.data, body.size < TELLING_BYTES ? body.size : TELLING_BYTES, key,
                  strlen(key));
}

static bool split(struct document *document, struct span body, struct error *error)
{
    if (!document_parse_around(document, body, NAMES("inputs", "*"), error) ||
        !document_check_members(document->root, NAMES("inputs"), ERROR_INVALID_INPUT, error)) {
        struct error cause = *error;
        return cause.code == ERROR_INVALID_INPUT &&
               FAIL(error, ERROR_INVALID_INPUT, "%s; " EXPECTED_FORM, cause.message);
    }
    return json_is_array(json_object_get(document->root, "inputs")) ||
           FAIL(error, ERROR_INVALID_INPUT, EXPECTED_FORM);
}

bool json_read_body(struct span body, struct input_reader *reader, struct error *error)
{
    struct document document;
    bool ok = split(&document, body, error);
    const json_t *list = json_object_get(document.root, "inputs");
    reader->json = document_trim(body);
    reader->total = json_array_size(list);
    for (size_t i = 0; ok && i < reader->total; i++) {
        struct source source = {
            .content = {CONTENT_JSON, .bytes = document_part(&document, json_array_get(list, i))}};
        reader->done = i + 1;
        ok = input_reader_add(reader, &source, error);
    }
    document_free(&document);
    return ok;
}

static const char *const members[] = {"image", "bits",  "vector",  "label",   "negative",
                                      "id",    "boxes", "objects", "drawing", NULL};

static bool read_id(json_t *id, struct source *source, struct error *error)
{
    if (!id) {
        return true;
    }
    if (!json_is_string(id) && !json_is_number(id)) {
        return FAIL(error, ERROR_INVALID_INPUT, "\"id\" must be a string or a number");
    }
    source->id = json_incref(id);
    return json_is_string(id) ||
           json_dumpb(id, source->id_digits, sizeof source->id_digits - 1, JSON_ENCODE_ANY) > 0 ||
           error_no_memory(error);
}

static bool read_label(const json_t *label, const json_t *negative, struct source *source,
                       struct error *error)
{
    source->is_negative = json_is_true(negative);
    if (negative && !json_is_boolean(negative)) {
        return FAIL(error, ERROR_INVALID_INPUT, "\"negative\" must be true or false");
    }
    if (label && source->is_negative) {
        return FAIL(error, ERROR_INVALID_INPUT, "a negative example has no label");
    }
    const char *text = NULL;
    return !label || (document_label(label, &text, error) &&
                      source_set_label(source, span_of_text(text), error));
}

static bool read_drawing(const json_t *drawing, struct source *source, struct error *error)
{
    source->drawing = !drawing                ? DRAWING_UNSTATED
                      : json_is_true(drawing) ? DRAWING_YES
                                              : DRAWING_NO;
    return !drawing || json_is_boolean(drawing) ||
           FAIL(error, ERROR_INVALID_INPUT, "\"drawing\" must be true or false");
}

static double coordinate(const json_t *box, size_t index)
{
    const json_t *value = json_array_get(box, index);
    return json_array_size(box) == 4 && json_is_number(value) ? json_number_value(value) : NAN;
}

static struct box box_of(const json_t *corners)
{
    return (struct box){coordinate(corners, 0), coordinate(corners, 1), coordinate(corners, 2),
                        coordinate(corners, 3)};
}

static bool read_boxes(const json_t *boxes, struct source *source, struct error *error)
{
    if (!boxes) {
        return true;
    }
    if (!json_is_array(boxes) || json_is_number(json_array_get(boxes, 0))) {
        return FAIL(error, ERROR_INVALID_BOX,
                    "\"boxes\" must be a list of boxes: [[x1, y1, x2, y2], ...]");
    }
    source->marks.has_boxes = true;
    for (size_t i = 0; i < json_array_size(boxes); i++) {
        struct box box = box_of(json_array_get(boxes, i));
        buffer_append(&source->marks.boxes, &box, sizeof box);
    }
    return !source->marks.boxes.failed || error_no_memory(error);
}

static bool read_object(json_t *item, struct source *source, struct error *error)
{
    const json_t *label = json_object_get(item, "label");
    struct mark object = {.box = box_of(json_object_get(item, "box")),
                          .kind = json_is_null(label) ? MARK_CROWD : MARK_OBJECT};
    if (!document_check_members(item, NAMES("box", "label"), ERROR_INVALID_INPUT, error)) {
        return false;
    }
    if (!label) {
        return FAIL(error, ERROR_INVALID_INPUT,
                    "it must be {\"box\": [x1, y1, x2, y2], \"label\": NAME}, with the label null "
                    "for a region to ignore");
    }
    return document_label(label, &object.label, error) && source_add_object(source, object, error);
}

static bool read_objects(const json_t *objects, struct source *source, struct error *error)
{
    if (!objects) {
        return true;
    }
    if (!json_is_array(objects)) {
        return FAIL(
            error, ERROR_INVALID_INPUT,
            "\"objects\" must be a list: [{\"box\": [x1, y1, x2, y2], \"label\": NAME}, ...]");
    }
    if (source->marks.has_boxes || source->label[0] || source->is_negative) {
        return FAIL(error, ERROR_INVALID_INPUT,
                    "\"objects\" have their own boxes and labels; leave out \"boxes\", \"label\" "
                    "and \"negative\"");
    }
    source->marks.is_annotated = true;
    for (size_t i = 0; i < json_array_size(objects); i++) {
        if (!read_object(json_array_get(objects, i), source, error)) {
            error_prefix(error, "object %zu", i);
            return false;
        }
    }
    return true;
}

/* White space is passed over, so that a pattern can be typed in rows. */
static bool read_bits(const json_t *bits, struct buffer *kept, struct raw_input *raw,
                      struct error *error)
{
    const char *text = json_string_value(bits);
    if (!text) {
        return FAIL(error, ERROR_INVALID_INPUT,
                    "\"bits\" must be a string such as \"0110\"; a list is a \"vector\"");
    }
    buffer_extend(kept, 0);
    for (const char *at = text + strspn(text, " \t\r\n"); *at; at += strspn(at, " \t\r\n")) {
        size_t run = strspn(at, "01");
        if (run == 0) {
            return FAIL(error, ERROR_INVALID_INPUT,
                        "\"bits\" may hold only 0 and 1, and has \"%.*s\" at position %td",
                        u8_strmblen((const uint8_t *)at), at, at - text);
        }
        buffer_append(kept, at, run);
        at += run;
    }
    *raw = (struct raw_input){.bits = (const char *)kept->data, .length = kept->size};
    return !kept->failed || error_no_memory(error);
}

/* The numbers go straight from the text to their place, as a tree of them would be slow. */
static bool add_number(void *context, const struct json_event *event, struct error *error)
{
    struct buffer *values = context;
    if (event->depth != 1 || event->type == EVENT_END) {
        return true;
    }
    /* NAN marks what is no number. */
    double value = event->type == EVENT_NUMBER ? json_event_number(event) : NAN;
    if (event->type == EVENT_NOT_FINITE || isinf(value)) {
        return FAIL(error, ERROR_INVALID_JSON, "a number is NaN, infinite or too large");
    }
    return (BUFFER_COUNT(values, double) < MOST_NUMBERS ||
            FAIL(error, ERROR_BODY_TOO_LARGE, "a vector has too many elements; the limit is %d",
                 MOST_NUMBERS)) &&
           (buffer_append(values, &value, sizeof value) || error_no_memory(error));
}

static bool read_vector(struct span body, struct span text, struct buffer *kept,
                        struct raw_input *raw, struct error *error)
{
    if (text.data[0] != '[') {
        return FAIL(error, ERROR_INVALID_INPUT, "\"vector\" must be a list of numbers");
    }
    if (!(buffer_extend(kept, 0) || error_no_memory(error)) ||
        !document_read_events(body, text, add_number, kept, error)) {
        return false;
    }
    *raw = (struct raw_input){.vector = BUFFER_ITEMS(kept, double),
                              .length = BUFFER_COUNT(kept, double)};
    for (size_t i = 0; i < raw->length; i++) {
        if (isnan(raw->vector[i])) {
            return FAIL(error, ERROR_INVALID_INPUT,
                        "vector[%zu] is not a number; a vector is one flat list of numbers", i);
        }
    }
    return true;
}

static bool read_image(const json_t *image, struct buffer *kept, struct span *file,
                       struct error *error)
{
    if (!json_is_string(image)) {
        return FAIL(error, ERROR_INVALID_INPUT,
                    "\"image\" must be a string: a picture file in base64");
    }
    bool ok =
        base64_decode(span_of(json_string_value(image), json_string_length(image)), kept, error);
    *file = buffer_span(kept);
    return ok;
}

static bool read_members(const struct document *document, struct source *source,
                         struct raw_input *raw, struct span *file, struct error *error)
{
    json_t *object = document->root;
    struct buffer *kept = &source->content.owned;
    const json_t *image = document_member(object, "image");
    const json_t *bits = document_member(object, "bits");
    struct span vector = document_part(document, json_object_get(object, "vector"));
    if (!read_id(document_member(object, "id"), source, error) ||
        !document_check_members(object, members, ERROR_INVALID_INPUT, error) ||
        !read_drawing(document_member(object, "drawing"), source, error) ||
        !read_label(document_member(object, "label"), document_member(object, "negative"), source,
                    error)) {
        return false;
    }
    if ((image != NULL) + (bits != NULL) + (vector.size > 0) != 1) {
        return FAIL(error, ERROR_INVALID_INPUT,
                    "it must have exactly one of \"image\", \"bits\" and \"vector\"");
    }
    if (image) {
        return read_boxes(document_member(object, "boxes"), source, error) &&
               read_objects(document_member(object, "objects"), source, error) &&
               read_image(image, kept, file, error);
    }
    if (document_member(object, "boxes") || document_member(object, "objects")) {
        return FAIL(error, ERROR_INVALID_BOX, "only an \"image\" can have boxes or objects");
    }
    return bits ? read_bits(bits, kept, raw, error)
                : read_vector(document->whole, vector, kept, raw, error);
}

bool json_read_element(struct span body, struct source *source, struct raw_input *raw,
                       struct span *file, struct error *error)
{
    struct span text = source->content.bytes;
    if (!span_starts_with(text, span_of_text("{"))) {
        return FAIL(error, ERROR_INVALID_INPUT,
                    "it must be an object: {\"image\": BASE64}, {\"bits\": \"0110\"} or "
                    "{\"vector\": [0, 1, 1, 0]}");
    }
    struct document document;
    bool ok = document_parse_part(&document, body, text, NAMES("vector"), error) &&
              read_members(&document, source, raw, file, error);
    document_free(&document);
    return ok;
}
