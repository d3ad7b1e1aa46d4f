#include "server/media/tree.h"

#include "server/base/text.h"
#include "server/media/charset.h"
#include "server/media/json_events.h"

#include <expat.h>
#include <yaml.h>

#include <strings.h>

/* A node that has begun. */
struct level {
    size_t path, outer;
    size_t name_start, path_end; /* in the walk's `path` */
    size_t children;
    size_t place;             /* a line; in JSON, an offset */
    bool is_mapping, has_key; /* of YAML, where a key is a scalar like any other */
};

struct walk {
    struct tree_reader *reader;
    struct span source;
    struct level levels[TREE_MOST_DEPTH + 2];
    size_t depth;
    struct buffer path, key, text; /* `key` is that of the next node, if it has one */

    XML_Parser parser;
    struct error *error;
    bool has_failed;
};

static size_t find_path(const char *const *paths, const struct buffer *path)
{
    for (size_t i = 0; paths[i]; i++) {
        if (strcasecmp(paths[i], (const char *)path->data) == 0) {
            return i + 1;
        }
    }
    return 0;
}

static bool begin(struct walk *walk, size_t place, struct error *error)
{
    struct level *around = &walk->levels[walk->depth];
    struct level level = {around->path, around->path ? around->path : around->outer,
                          .place = place};
    walk->reader->line = place;
    if (walk->depth > TREE_MOST_DEPTH) {
        return FAIL(error, ERROR_INVALID_INPUT, "it may be nested %d deep", TREE_MOST_DEPTH);
    }
    buffer_truncate(&walk->path, around->path_end);
    buffer_append(&walk->path, "/", walk->path.size > 0 && walk->key.size > 0);
    level.name_start = walk->path.size;
    if (!buffer_append(&walk->path, walk->key.data, walk->key.size) || walk->key.failed) {
        return error_no_memory(error);
    }
    level.path = walk->key.size > 0 ? find_path(walk->reader->paths, &walk->path) : level.path;
    level.path_end = walk->path.size;
    walk->levels[++walk->depth] = level;
    buffer_truncate(&walk->key, 0);
    buffer_truncate(&walk->text, 0);
    return true;
}

static bool end(struct walk *walk, bool has_children, struct error *error)
{
    const struct level *level = &walk->levels[walk->depth];
    if (!buffer_append(&walk->text, "", 0)) {
        return error_no_memory(error);
    }
    buffer_truncate(&walk->text, has_children ? 0 : walk->text.size);
    struct tree_node node = {
        .path = level->path,
        .outer = level->outer,
        .depth = walk->depth,
        .name = span_of(walk->path.data + level->name_start, level->path_end - level->name_start),
        .index = walk->levels[walk->depth - 1].children++,
        .has_children = has_children,
        .text = buffer_span(&walk->text),
    };
    walk->reader->line = level->place;
    walk->depth--;
    return walk->reader->visit(walk->reader->context, &node, error);
}

static bool leaf(struct walk *walk, struct span text, size_t place, struct error *error)
{
    return begin(walk, place, error) &&
           (buffer_append(&walk->text, text.data, text.size) || error_no_memory(error)) &&
           end(walk, false, error);
}

static bool finish(struct walk *walk, bool ok)
{
    buffer_free(&walk->path);
    buffer_free(&walk->key);
    buffer_free(&walk->text);
    return ok;
}

static bool refuse(struct span text, const char *syntax, const char *problem, struct error *error)
{
    return charset_is_utf8(text)
               ? FAIL(error, ERROR_INVALID_INPUT, "it is not valid %s: %s", syntax,
                      text.size > 0 ? problem : "it is empty")
               : FAIL(error, ERROR_INVALID_INPUT, "it is not UTF-8; " CHARSET_ADVICE);
}

static bool on_json(void *context, const struct json_event *event, struct error *error)
{
    struct walk *walk = context;
    size_t path = walk->levels[walk->depth].path;
    if (path > 0 && path == walk->reader->skipped && event->depth >= walk->depth) {
        return true;
    }
    size_t offset = (size_t)(event->token.data - walk->source.data);
    switch (event->type) {
    case EVENT_OBJECT:
    case EVENT_LIST:
        return begin(walk, offset, error);
    case EVENT_END:
        return end(walk, true, error);
    case EVENT_KEY:
        return buffer_append(&walk->key, event->text.data, event->text.size) ||
               error_no_memory(error);
    case EVENT_NULL:
    case EVENT_NOT_FINITE:
        buffer_truncate(&walk->key, 0);
        return true;
    default:
        return leaf(walk, event->type == EVENT_STRING ? event->text : event->token, offset, error);
    }
}

bool tree_read_json(struct tree_reader *reader, struct span text, struct error *error)
{
    struct walk walk = {.reader = reader, .source = text};
    size_t offset = 0;
    bool ok = json_events_read(text, on_json, &walk, &offset, error);
    if (!ok && error->code == ERROR_INVALID_JSON) {
        error_prefix(error, "it is not valid JSON");
        reader->line = offset;
    }
    if (!ok && error_http_status(error->code) < 500) {
        error_prefix(error, "at byte %zu", reader->line); /* it is often all one line */
        reader->line = text_line_at(text, reader->line);
    }
    return finish(&walk, ok);
}

static void stop_unless(struct walk *walk, bool ok)
{
    if (!ok) {
        walk->has_failed = true;
        XML_StopParser(walk->parser, XML_FALSE);
    }
}

static void on_xml_start(void *context, const char *name, const char **attributes)
{
    (void)attributes;
    struct walk *walk = context;
    buffer_append(&walk->key, name, strlen(name));
    stop_unless(walk, walk->has_failed ||
                          begin(walk, XML_GetCurrentLineNumber(walk->parser), walk->error));
}

static void on_xml_end(void *context, const char *name)
{
    (void)name;
    struct walk *walk = context;
    walk->levels[walk->depth].place = XML_GetCurrentLineNumber(walk->parser);
    stop_unless(walk,
                walk->has_failed || end(walk, walk->levels[walk->depth].children > 0, walk->error));
}

static void on_xml_text(void *context, const char *text, int size)
{
    struct walk *walk = context;
    buffer_append(&walk->text, text, (size_t)size);
}

/* Entities can be declared only there, or in a file that it names. */
static void on_doctype(void *context, const char *name, const char *system, const char *public,
                       int has_declarations)
{
    (void)name, (void)public;
    struct walk *walk = context;
    walk->reader->line = XML_GetCurrentLineNumber(walk->parser);
    stop_unless(walk, !(has_declarations || system) ||
                          FAIL(walk->error, ERROR_INVALID_INPUT,
                               "XML entities and DTDs are not read; leave out the <!DOCTYPE>"));
}

bool tree_read_xml(struct tree_reader *reader, struct span text, struct error *error)
{
    struct span trimmed = text_trim(text); /* expat allows nothing before a declaration */
    struct walk walk = {.reader = reader, .parser = XML_ParserCreate("UTF-8"), .error = error};
    if (!walk.parser) {
        return error_no_memory(error);
    }
    XML_SetUserData(walk.parser, &walk);
    XML_SetElementHandler(walk.parser, on_xml_start, on_xml_end);
    XML_SetCharacterDataHandler(walk.parser, on_xml_text);
    XML_SetStartDoctypeDeclHandler(walk.parser, on_doctype);
    bool ok = XML_Parse(walk.parser, (const char *)trimmed.data, (int)trimmed.size, XML_TRUE) ==
              XML_STATUS_OK;
    enum XML_Error code = XML_GetErrorCode(walk.parser);
    if (code == XML_ERROR_NO_MEMORY) {
        error_no_memory(error);
    } else if (!ok && !walk.has_failed) {
        reader->line = XML_GetCurrentLineNumber(walk.parser);
        refuse(trimmed, "XML",
               code == XML_ERROR_INVALID_TOKEN ? "in text, write & as &amp; and < as &lt;"
                                               : XML_ErrorString(code),
               error);
    }
    reader->line += text_line_at(text, (size_t)(trimmed.data - text.data)) - 1;
    XML_ParserFree(walk.parser);
    return finish(&walk, ok);
}

static bool on_yaml(struct walk *walk, const yaml_event_t *event, struct error *error)
{
    struct level *around = &walk->levels[walk->depth];
    size_t line = event->start_mark.line + 1;
    bool is_key = around->is_mapping && !around->has_key;
    switch (event->type) {
    case YAML_ALIAS_EVENT:
        walk->reader->line = line;
        return FAIL(error, ERROR_INVALID_INPUT,
                    "YAML aliases are not read; write the value out in place of *%.50s",
                    (const char *)event->data.alias.anchor);
    case YAML_MAPPING_START_EVENT:
    case YAML_SEQUENCE_START_EVENT:
        around->has_key = is_key;
        if (!begin(walk, line, error)) {
            return false;
        }
        walk->levels[walk->depth].is_mapping = event->type == YAML_MAPPING_START_EVENT;
        return true;
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        return end(walk, true, error);
    case YAML_SCALAR_EVENT:
        around->has_key = is_key;
        struct span text = span_of(event->data.scalar.value, event->data.scalar.length);
        return is_key ? buffer_append(&walk->key, text.data, text.size) || error_no_memory(error)
                      : leaf(walk, text, line, error);
    default:
        return true;
    }
}

bool tree_read_yaml(struct tree_reader *reader, struct span text, struct error *error)
{
    struct walk walk = {.reader = reader};
    yaml_parser_t parser;
    yaml_event_t event;
    if (!yaml_parser_initialize(&parser)) {
        return error_no_memory(error);
    }
    yaml_parser_set_input_string(&parser, text.data, text.size);
    bool ok = true;
    bool has_ended = false;
    while (ok && !has_ended && yaml_parser_parse(&parser, &event)) {
        has_ended = event.type == YAML_DOCUMENT_END_EVENT || event.type == YAML_STREAM_END_EVENT;
        ok = on_yaml(&walk, &event, error);
        yaml_event_delete(&event);
    }
    if (ok && !has_ended) {
        reader->line = parser.error == YAML_READER_ERROR ? text_line_at(text, parser.problem_offset)
                                                         : parser.problem_mark.line + 1;
        ok = parser.problem ? refuse(text, "YAML", parser.problem, error) : error_no_memory(error);
    }
    yaml_parser_delete(&parser);
    return finish(&walk, ok);
}
