#include "server/media/gpx.h"

#include "server/base/limits.h"
#include "server/base/text.h"
#include "server/media/charset.h"
#include "server/media/timestamp.h"

#include <expat.h>

#include <limits.h>
#include <math.h>
#include <stdio.h>

enum {
    LONGEST_VALUE = 63
};

struct gpx_reader {
    XML_Parser parser;
    struct buffer *fixes;
    struct error *error;
    size_t failed_line; /* 0 until a handler fails */
    size_t point_count;

    size_t depth;
    size_t point_depth; /* 0 outside a <trkpt> */
    struct engram_fix fix;
    bool has_no_fix;    /* the receiver said so */
    struct buffer text; /* of the point's open child */
};

static void stop_unless_ok(struct gpx_reader *reader, bool ok)
{
    if (!ok && !reader->failed_line) {
        reader->failed_line = XML_GetCurrentLineNumber(reader->parser);
        XML_StopParser(reader->parser, XML_FALSE);
    }
}

/* Whatever prefix its namespace has. */
static bool is_named(const char *name, const char *wanted)
{
    const char *colon = strrchr(name, ':');
    return strcmp(colon ? colon + 1 : name, wanted) == 0;
}

struct value_text {
    char text[LONGEST_VALUE + 1];
};

static struct value_text trimmed(struct span text)
{
    struct value_text value;
    text = text_trim(text);
    snprintf(value.text, sizeof value.text, "%.*s", (int)text.size,
             text.size ? (const char *)text.data : "");
    return value;
}

static bool read_degrees(const char **attributes, const char *name, double most, double *degrees,
                         struct error *error)
{
    while (*attributes && !is_named(*attributes, name)) {
        attributes += 2;
    }
    struct value_text value = trimmed(span_of_text(*attributes ? attributes[1] : ""));
    return (text_to_real(value.text, degrees) && fabs(*degrees) <= most) ||
           FAIL(error, ERROR_INVALID_INPUT,
                "a point's %s must be degrees from -%g to %g, such as 48.25, not \"%s\"", name,
                most, most, value.text);
}

static void on_start(void *context, const char *name, const char **attributes)
{
    struct gpx_reader *reader = context;
    struct engram_place *place = &reader->fix.place;
    reader->depth++;
    buffer_truncate(&reader->text, 0);
    if (!reader->failed_line && is_named(name, "trkpt")) {
        reader->point_count++;
        reader->point_depth = reader->depth;
        reader->fix = (struct engram_fix){.time = NAN};
        reader->has_no_fix = false;
        stop_unless_ok(reader,
                       read_degrees(attributes, "lat", 90, &place->latitude, reader->error) &&
                           read_degrees(attributes, "lon", 180, &place->longitude, reader->error));
    }
}

static void on_text(void *context, const char *text, int size)
{
    struct gpx_reader *reader = context;
    if (reader->point_depth > 0 && reader->depth == reader->point_depth + 1) {
        buffer_append(&reader->text, text, (size_t)size);
    }
}

static bool end_child(struct gpx_reader *reader, const char *name, struct error *error)
{
    struct value_text value = trimmed(buffer_span(&reader->text));
    double dilution;
    if (is_named(name, "hdop") && text_to_real(value.text, &dilution)) {
        reader->fix.dilution = dilution;
    }
    reader->has_no_fix |= is_named(name, "fix") && strcmp(value.text, "none") == 0;
    if (reader->text.failed) {
        return error_no_memory(error);
    }
    return !is_named(name, "time") || !value.text[0] ||
           timestamp_parse(value.text, &reader->fix.time) ||
           FAIL(error, ERROR_INVALID_INPUT,
                "a <time> must be in ISO 8601, such as 2024-05-17T09:30:00Z, not \"%s\"",
                value.text);
}

/* Until a receiver has found the sky, many write 0, 0. */
static bool end_point(struct gpx_reader *reader, struct error *error)
{
    const struct engram_fix *fix = &reader->fix;
    reader->point_depth = 0;
    if (reader->has_no_fix || isnan(fix->time) ||
        (fix->place.latitude == 0 && fix->place.longitude == 0)) {
        return true;
    }
    if (BUFFER_COUNT(reader->fixes, struct engram_fix) >= LIMIT_SURVEY_FIXES) {
        return FAIL(error, ERROR_TOO_MANY_INPUTS, "a survey takes at most %d track points",
                    LIMIT_SURVEY_FIXES);
    }
    return buffer_append(reader->fixes, fix, sizeof *fix) || error_no_memory(error);
}

static void on_end(void *context, const char *name)
{
    struct gpx_reader *reader = context;
    if (!reader->failed_line && reader->point_depth > 0) {
        stop_unless_ok(reader, reader->depth == reader->point_depth
                                   ? end_point(reader, reader->error)
                                   : reader->depth > reader->point_depth + 1 ||
                                         end_child(reader, name, reader->error));
    }
    reader->depth--;
}

static bool parse(struct gpx_reader *reader, struct span text, bool *is_cut_off)
{
    XML_SetUserData(reader->parser, reader);
    XML_SetElementHandler(reader->parser, on_start, on_end);
    XML_SetCharacterDataHandler(reader->parser, on_text);
    XML_Parse(reader->parser, (const char *)text.data, (int)text.size, XML_TRUE);
    enum XML_Error code = XML_GetErrorCode(reader->parser);
    *is_cut_off = code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN ||
                  code == XML_ERROR_UNCLOSED_CDATA_SECTION;
    if (code == XML_ERROR_NO_MEMORY) {
        return error_no_memory(reader->error);
    }
    stop_unless_ok(reader, code == XML_ERROR_NONE || *is_cut_off || reader->failed_line ||
                               FAIL(reader->error, ERROR_INVALID_INPUT, "it is not valid XML: %s",
                                    XML_ErrorString(code)));
    return !reader->failed_line;
}

bool gpx_read(struct span file, struct buffer *fixes, bool *is_cut_off, struct error *error)
{
    _Static_assert(3 * LIMIT_BODY_BYTES < INT_MAX, "expat counts bytes in an int");
    if (file.size > LIMIT_BODY_BYTES) {
        return FAIL(error, ERROR_BODY_TOO_LARGE, "a GPX file holds at most %d MiB; split it",
                    (int)(LIMIT_BODY_BYTES / MEBIBYTE));
    }
    /* All that is read is ASCII, and as Latin-1 no byte of the rest can be wrong. */
    struct gpx_reader reader = {
        .parser = XML_ParserCreate("ISO-8859-1"), .fixes = fixes, .error = error};
    size_t size_before = fixes->size;
    struct buffer decoded = {0};
    struct span whole;
    bool ok = (reader.parser || error_no_memory(error)) &&
              charset_to_utf8(file, NULL, &decoded, &whole, error);
    if (ok) {
        /* expat allows nothing before a declaration, nor the zeros that a loss of power leaves. */
        size_t size = whole.size ? strnlen((const char *)whole.data, whole.size) : 0;
        struct span text = text_trim(span_of(whole.data, size));
        ok = parse(&reader, text, is_cut_off);
        if (reader.failed_line) {
            size_t first_line = text_line_at(whole, (size_t)(text.data - whole.data));
            error_prefix(error, "line %zu", first_line + reader.failed_line - 1);
        }
    }
    XML_ParserFree(reader.parser);
    buffer_free(&reader.text);
    buffer_free(&decoded);
    return ok && (fixes->size > size_before ||
                  FAIL(error, ERROR_INVALID_INPUT, "%s",
                       reader.point_count > 0
                           ? "none of its track points has both a <time> and a position"
                           : "it has no track points (<trkpt>); a planned route will not do"));
}
