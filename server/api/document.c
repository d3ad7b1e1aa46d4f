#include "server/api/document.h"

#include "server/base/limits.h"
#include "server/base/text.h"
#include "server/models/labels.h"

#include <unistr.h>

enum {
    MOST_WEIGHT = 250000, /* a scalar weighs 1 */
    CONTAINER_WEIGHT = 3,
};

struct building {
    struct document *document;
    const char *const *path;
    struct buffer open; /* of json_t *: the containers that have not ended */
    struct buffer key;  /* of the value that comes next */
    size_t weight;

    size_t steps_taken;        /* along the path, by the containers that are open */
    const uint8_t *part_start; /* while a value is passed over */
};

static size_t depth_of(const struct building *building)
{
    return building->open.size / sizeof(json_t *);
}

static json_t *innermost(const struct building *building)
{
    return ((json_t **)(void *)building->open.data)[depth_of(building) - 1];
}

static bool check_text(struct span text, struct error *error)
{
    if (u8_check(text.data, text.size)) {
        return FAIL(error, ERROR_INVALID_JSON, "the text is not UTF-8; save it as UTF-8");
    }
    return !memchr(text.data, 0, text.size) ||
           FAIL(error, ERROR_INVALID_JSON, "no string may hold the control character \\u0000");
}

static bool take_key(struct building *building, struct span key, struct error *error)
{
    buffer_truncate(&building->key, 0);
    return check_text(key, error) &&
           (buffer_append(&building->key, key.data, key.size) || error_no_memory(error)) &&
           (!json_object_get(innermost(building), (const char *)building->key.data) ||
            FAIL(error, ERROR_INVALID_JSON, "the key \"%.100s\" is a duplicate",
                 building->key.data));
}

/* Takes over `value`, for which NULL means that there was no memory. */
static bool attach(struct building *building, json_t *value, struct error *error)
{
    if (depth_of(building) == 0) {
        building->document->root = value;
        return value || error_no_memory(error);
    }
    json_t *parent = innermost(building);
    building->weight += json_is_object(value) || json_is_array(value) ? CONTAINER_WEIGHT : 1;
    int status = json_is_array(parent)
                     ? json_array_append_new(parent, value)
                     : json_object_set_new_nocheck(parent, (const char *)building->key.data, value);
    return (status == 0 || error_no_memory(error)) &&
           (building->weight <= MOST_WEIGHT ||
            FAIL(error, ERROR_BODY_TOO_LARGE,
                 "one JSON value has too many elements; the limit is about %d", MOST_WEIGHT));
}

static bool attach_number(struct building *building, const struct json_event *event,
                          struct error *error)
{
    struct span token = event->token;
    char digits[sizeof "-9223372036854775808"] = {0};
    int64_t integer = 0;
    double real = json_event_number(event);
    bool is_whole = true;
    for (size_t i = 0; i < token.size; i++) {
        is_whole &= token.data[i] == '-' || (token.data[i] >= '0' && token.data[i] <= '9');
    }
    if (is_whole && token.size < sizeof digits) {
        memcpy(digits, token.data, token.size);
    }
    if (is_whole ? !text_to_integer(digits, &integer) : isinf(real)) {
        return FAIL(error, ERROR_INVALID_JSON, "the number is too large");
    }
    return attach(building, is_whole ? json_integer(integer) : json_real(real), error);
}

static bool open_container(struct building *building, json_t *container, struct error *error)
{
    return attach(building, container, error) &&
           (buffer_append(&building->open, (const void *)&container, sizeof(json_t *)) ||
            error_no_memory(error));
}

static bool add_value(struct building *building, const struct json_event *event,
                      struct error *error)
{
    switch (event->type) {
    case EVENT_OBJECT:
        return open_container(building, json_object(), error);
    case EVENT_LIST:
        return open_container(building, json_array(), error);
    case EVENT_STRING:
        return check_text(event->text, error) &&
               attach(building,
                      json_stringn_nocheck((const char *)event->text.data, event->text.size),
                      error);
    case EVENT_NUMBER:
        return attach_number(building, event, error);
    case EVENT_NULL:
        return attach(building, json_null(), error);
    default:
        return attach(building, json_boolean(event->type == EVENT_TRUE), error);
    }
}

/* Once the value has ended, the tree gets the index of its text. */
static bool pass_over(struct building *building, const struct json_event *event,
                      struct error *error)
{
    if (event->type == EVENT_OBJECT || event->type == EVENT_LIST) {
        *event->skips = true;
        return true;
    }
    struct buffer *parts = &building->document->parts;
    size_t index = parts->size / sizeof(struct span);
    struct span part =
        span_of(building->part_start,
                (size_t)(event->token.data - building->part_start) + event->token.size);
    building->part_start = NULL;
    return (index < LIMIT_BATCH_INPUTS ||
            FAIL(error, ERROR_TOO_MANY_INPUTS, "a JSON batch has at most %d inputs; split it",
                 LIMIT_BATCH_INPUTS)) &&
           (buffer_append(parts, &part, sizeof part) || error_no_memory(error)) &&
           attach(building, json_integer((json_int_t)index), error);
}

/* Whether the value that comes next is one step further along the path. */
static bool takes_step(const struct building *building)
{
    size_t depth = depth_of(building);
    if (!building->path || depth != building->steps_taken + 1) {
        return false;
    }
    const char *step = building->path[depth - 1];
    return json_is_array(innermost(building))
               ? strcmp(step, "*") == 0
               : strcmp(step, "*") != 0 && strcmp(step, (const char *)building->key.data) == 0;
}

static bool build(void *context, const struct json_event *event, struct error *error)
{
    struct building *building = context;
    if (event->type == EVENT_NOT_FINITE) {
        return FAIL(error, ERROR_INVALID_JSON, "JSON has no number %.*s", (int)event->token.size,
                    (const char *)event->token.data);
    }
    if (building->part_start) {
        return pass_over(building, event, error);
    }
    if (event->type == EVENT_KEY) {
        return take_key(building, event->text, error);
    }
    if (event->type == EVENT_END) {
        building->steps_taken -= event->depth > 0 && building->steps_taken == event->depth;
        buffer_truncate(&building->open, event->depth * sizeof(json_t *));
        return true;
    }
    bool is_on_path = takes_step(building);
    if (is_on_path && !building->path[event->depth]) {
        building->part_start = event->token.data;
        return pass_over(building, event, error);
    }
    building->steps_taken +=
        is_on_path && (event->type == EVENT_OBJECT || event->type == EVENT_LIST);
    return add_value(building, event, error);
}

static bool ignore(void *context, const struct json_event *event, struct error *error)
{
    (void)context, (void)event, (void)error;
    return true;
}

bool document_read_events(struct span whole, struct span text, json_listener *listen, void *context,
                          struct error *error)
{
    size_t offset = 0;
    if (json_events_read(text, listen, context, &offset, error)) {
        return true;
    }
    if (error->code != ERROR_INVALID_JSON) {
        return false;
    }
    /* A fault within what was skipped shows only further on. */
    struct error earlier;
    size_t earlier_offset = 0;
    if (!json_events_read(text, ignore, NULL, &earlier_offset, &earlier) &&
        earlier_offset < offset) {
        *error = earlier;
        offset = earlier_offset;
    }
    size_t line = 1;
    size_t column = 1;
    for (const uint8_t *at = whole.data; at < text.data + offset; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + 1;
    }
    error_prefix(error, "the JSON is malformed at line %zu, column %zu", line, column);
    return false;
}

bool document_parse_part(struct document *document, struct span whole, struct span text,
                         const char *const *path, struct error *error)
{
    *document = (struct document){.whole = whole};
    struct building building = {document, .path = path};
    bool ok = document_read_events(whole, text, build, &building, error) &&
              (json_is_object(document->root) ||
               FAIL(error, ERROR_INVALID_INPUT, "a JSON object, in { }, was expected"));
    buffer_free(&building.open);
    buffer_free(&building.key);
    return ok;
}

struct span document_trim(struct span text)
{
    struct span mark = span_of_text("\xef\xbb\xbf");
    return span_starts_with(text, mark) ? span_after(text, mark.size) : text;
}

bool document_parse_around(struct document *document, struct span body, const char *const *path,
                           struct error *error)
{
    struct span text = body.size > 0 ? document_trim(body) : span_of_text("{}");
    if (text.size >= 2 && (text.data[0] >= 0xfe || text.data[0] == 0 || text.data[1] == 0)) {
        *document = (struct document){0};
        return FAIL(error, ERROR_INVALID_JSON,
                    "the body is not UTF-8 text; if it is JSON in UTF-16, save it as UTF-8");
    }
    return document_parse_part(document, text, text, path, error);
}

bool document_parse(struct document *document, struct span body, struct error *error)
{
    return document_parse_around(document, body, NULL, error);
}

struct span document_part(const struct document *document, const json_t *value)
{
    const struct span *parts = (const void *)document->parts.data;
    struct span part = value ? parts[json_integer_value(value)] : (struct span){0};
    return span_equals(part, span_of_text("null")) ? (struct span){0} : part;
}

bool document_check_members(json_t *object, const char *const *known, enum error_code code,
                            struct error *error)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *name = json_object_iter_key(at);
        size_t i = 0;
        while (known[i] && strcmp(known[i], name) != 0) {
            i++;
        }
        if (!known[i]) {
            struct buffer list = {0};
            for (i = 0; known[i]; i++) {
                buffer_printf(&list, "%s\"%s\"", i ? ", " : "", known[i]);
            }
            error_set(error, code, "unknown member \"%.100s\"; the members here are %s", name,
                      list.data ? (const char *)list.data : "");
            buffer_free(&list);
            return false;
        }
    }
    return true;
}

json_t *document_member(const json_t *object, const char *name)
{
    json_t *value = json_object_get(object, name);
    return json_is_null(value) ? NULL : value;
}

bool document_label(const json_t *value, const char **label, struct error *error)
{
    *label = json_string_value(value);
    if (*label) {
        return label_check(span_of_text(*label), error);
    }
    return json_is_null(value) || FAIL(error, ERROR_INVALID_LABEL,
                                       "\"label\" must be a string, such as \"stop\" or \"7\"");
}

void document_free(struct document *document)
{
    json_decref(document->root);
    buffer_free(&document->parts);
    document->root = NULL;
}
