/*
 * Pascal VOC, through expat: an XML file for each picture. Its pixels count from 1, and a box
 * includes its last ones. A file belongs to the picture of its own name, since <filename> is often
 * stale; that serves only where no file of the folder is named after a picture.
 */
#include "server/base/text.h"
#include "server/datasets/formats.h"
#include "server/datasets/match.h"
#include "server/media/charset.h"

#include <expat.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_DEPTH = 32
};

/* The elements that we read. */
enum element {
    OTHER,
    DOCUMENT,
    ANNOTATION,
    FILENAME,
    SIZE,
    WIDTH,
    HEIGHT,
    OBJECT,
    NAME,
    DIFFICULT,
    BNDBOX,
    XMIN,
    YMIN,
    XMAX,
    YMAX,
    ELEMENT_COUNT,
};

static const struct {
    const char *name;
    enum element parent;
} elements[ELEMENT_COUNT] = {
    [ANNOTATION] = {"annotation", DOCUMENT},
    [FILENAME] = {"filename", ANNOTATION},
    [SIZE] = {"size", ANNOTATION},
    [WIDTH] = {"width", SIZE},
    [HEIGHT] = {"height", SIZE},
    [OBJECT] = {"object", ANNOTATION},
    [NAME] = {"name", OBJECT},
    [DIFFICULT] = {"difficult", OBJECT},
    [BNDBOX] = {"bndbox", OBJECT},
    [XMIN] = {"xmin", BNDBOX},
    [YMIN] = {"ymin", BNDBOX},
    [XMAX] = {"xmax", BNDBOX},
    [YMAX] = {"ymax", BNDBOX},
};

struct voc_parsing {
    struct dataset *dataset;
    XML_Parser parser;
    struct error *error;
    size_t failed_line; /* 0 until a handler fails */

    enum element open[MOST_DEPTH + 1];
    size_t depth;
    struct buffer text; /* of the open element */
    double numbers[ELEMENT_COUNT];
    uint32_t label;
    bool is_difficult;

    struct buffer filename;
    struct buffer objects; /* of struct stored_object */
};

static void stop_unless(struct voc_parsing *parsing, bool ok)
{
    if (!ok && !parsing->failed_line) {
        parsing->failed_line = XML_GetCurrentLineNumber(parsing->parser);
        XML_StopParser(parsing->parser, XML_FALSE);
    }
}

static bool open_element(struct voc_parsing *parsing, const char *name, struct error *error)
{
    if (parsing->depth == MOST_DEPTH) {
        return FAIL(error, ERROR_INVALID_ANNOTATION, "XML may be nested %d deep", MOST_DEPTH);
    }
    enum element element = OTHER;
    for (enum element each = ANNOTATION; each < ELEMENT_COUNT; each++) {
        if (elements[each].parent == parsing->open[parsing->depth] &&
            name_among(span_of_text(name), NAMES(elements[each].name))) {
            element = each;
        }
    }
    if (element == OBJECT) {
        parsing->label = 0;
        parsing->is_difficult = false;
        for (enum element corner = XMIN; corner <= YMAX; corner++) {
            parsing->numbers[corner] = NAN;
        }
    }
    parsing->open[++parsing->depth] = element;
    buffer_truncate(&parsing->text, 0);
    if (element == OTHER && parsing->depth == 1) {
        return FAIL(error, ERROR_INVALID_ANNOTATION,
                    "Pascal VOC starts with <annotation>, and not with <%.50s>", name);
    }
    return parsing->open[parsing->depth - 1] != OTHER || parsing->depth != 3 ||
           strcmp(name, "object") != 0 ||
           FAIL(error, ERROR_INVALID_ANNOTATION, "an <object> lies directly in <annotation>");
}

static bool close_object(struct voc_parsing *parsing, struct error *error)
{
    const double *v = parsing->numbers;
    for (enum element corner = XMIN; corner <= YMAX; corner++) {
        if (isnan(v[corner])) {
            return FAIL(error, ERROR_INVALID_ANNOTATION, "the object has no <%s> in a <bndbox>",
                        elements[corner].name);
        }
    }
    if (!parsing->label) {
        return FAIL(error, ERROR_INVALID_ANNOTATION, "the object has no <name>");
    }
    struct stored_object object = {.box = {v[XMIN] - 1, v[YMIN] - 1, v[XMAX], v[YMAX]},
                                   .label = parsing->is_difficult ? 0 : parsing->label,
                                   .omission = OMIT_DIFFICULT};
    return buffer_append(&parsing->objects, &object, sizeof object) || error_no_memory(error);
}

static bool close_element(struct voc_parsing *parsing, struct error *error)
{
    enum element element = parsing->open[parsing->depth--];
    if (!buffer_append(&parsing->text, "", 0)) {
        return error_no_memory(error);
    }
    struct span text = text_trim(buffer_span(&parsing->text));
    double *number = &parsing->numbers[element];
    switch (element) {
    case FILENAME:
        buffer_truncate(&parsing->filename, 0);
        return buffer_append(&parsing->filename, text.data, text.size) || error_no_memory(error);
    case WIDTH:
    case HEIGHT:
        *number = formats_number(text, number) ? *number : 0;
        return true;
    case NAME:
        return catalog_label(parsing->dataset, text, &parsing->label, error);
    case DIFFICULT:
        parsing->is_difficult = name_among(text, NAMES("1", "1.0", "true", "yes"));
        return true;
    case OBJECT:
        return close_object(parsing, error);
    default:
        return element < XMIN || formats_number(text, number) ||
               FAIL(error, ERROR_INVALID_ANNOTATION, "<%s> holds \"%.50s\", which is not a number",
                    elements[element].name, (const char *)text.data);
    }
}

static void on_start(void *context, const char *name, const char **attributes)
{
    (void)attributes;
    struct voc_parsing *parsing = context;
    stop_unless(parsing, parsing->failed_line || open_element(parsing, name, parsing->error));
}

static void on_end(void *context, const char *name)
{
    (void)name;
    struct voc_parsing *parsing = context;
    stop_unless(parsing, parsing->failed_line || close_element(parsing, parsing->error));
}

static void on_text(void *context, const char *text, int size)
{
    struct voc_parsing *parsing = context;
    buffer_append(&parsing->text, text, (size_t)size);
}

/* Entities can be declared only there, or in a file that it names. */
static void on_doctype(void *context, const char *name, const char *system, const char *public,
                       int has_declarations)
{
    (void)name;
    (void)public;
    struct voc_parsing *parsing = context;
    stop_unless(parsing, !(has_declarations || system) ||
                             FAIL(parsing->error, ERROR_INVALID_ANNOTATION,
                                  "XML entities and DTDs are not read; leave out the <!DOCTYPE>"));
}

/* Expat knows few encodings, and editors leave a declaration as it was when they save in UTF-8. */
static bool decode_as_declared(struct dataset *dataset, struct span *text, struct error *error)
{
    char start[128];
    char name[32];
    snprintf(start, sizeof start, "%.*s",
             (int)(text->size < sizeof start ? text->size : sizeof start),
             (const char *)text->data);
    const char *declared = strstr(start, "encoding=");
    if (charset_is_utf8(*text) || !declared ||
        sscanf(declared, "encoding=%*[\"']%31[A-Za-z0-9_-]", name) != 1 ||
        name_among(span_of_text(name), NAMES("utf-8", "utf8"))) {
        return true;
    }
    bool ok = charset_decode(name, *text, &dataset->decoded, error);
    *text = buffer_span(&dataset->decoded);
    return ok;
}

static bool explain(const struct voc_parsing *parsing, struct span text, struct error *error)
{
    enum XML_Error code = XML_GetErrorCode(parsing->parser);
    if (code == XML_ERROR_NO_MEMORY) {
        return error_no_memory(error);
    }
    if (!charset_is_utf8(text)) {
        return FAIL(error, ERROR_INVALID_ANNOTATION, "it is not UTF-8; " CHARSET_ADVICE);
    }
    return FAIL(error, ERROR_INVALID_ANNOTATION, "it is not valid XML: %s%s", XML_ErrorString(code),
                code == XML_ERROR_INVALID_TOKEN ? "; in text, write & as &amp; and < as &lt;" : "");
}

static bool parse(struct voc_parsing *parsing, const struct file *file, struct span whole,
                  struct error *error)
{
    if (!decode_as_declared(parsing->dataset, &whole, error)) {
        return catalog_blame(parsing->dataset, file, 1, error);
    }
    struct span text = text_trim(whole); /* expat allows nothing before a declaration */
    parsing->parser = XML_ParserCreate("UTF-8");
    if (!parsing->parser) {
        return error_no_memory(error);
    }
    XML_SetUserData(parsing->parser, parsing);
    XML_SetElementHandler(parsing->parser, on_start, on_end);
    XML_SetCharacterDataHandler(parsing->parser, on_text);
    XML_SetStartDoctypeDeclHandler(parsing->parser, on_doctype);
    bool ok = XML_Parse(parsing->parser, (const char *)text.data, (int)text.size, XML_TRUE) ==
              XML_STATUS_OK;
    if (!ok && !parsing->failed_line) {
        parsing->failed_line = XML_GetCurrentLineNumber(parsing->parser);
        explain(parsing, text, error);
    }
    XML_ParserFree(parsing->parser);
    size_t lines_before = text_line_at(whole, (size_t)(text.data - whole.data)) - 1;
    return ok || catalog_blame(parsing->dataset, file, lines_before + parsing->failed_line, error);
}

static bool annotate(struct voc_parsing *parsing, const struct file *file, enum grade best,
                     struct error *error)
{
    struct dataset *dataset = parsing->dataset;
    struct span named =
        path_last(parsing->filename.data ? buffer_span(&parsing->filename) : span_of_text(""));
    struct match match;
    if (!match_namesake(dataset, file, best ? (struct span){0} : named, named, &match, error)) {
        return false;
    }
    struct file *picture = match_accept_namesake(dataset, file, &match, best);
    struct annotation start = {.width = formats_size(parsing->numbers[WIDTH]),
                               .height = formats_size(parsing->numbers[HEIGHT]),
                               .rank = RANK_VOC,
                               .grade = (uint8_t)match.grade};
    uint32_t annotation = 0;
    bool ok = !picture || catalog_annotate(dataset, file, picture, start, &annotation, error);
    for (size_t i = 0; ok && picture && i < BUFFER_COUNT(&parsing->objects, struct stored_object);
         i++) {
        ok = catalog_add_object(dataset, annotation,
                                BUFFER_ITEMS(&parsing->objects, struct stored_object)[i], error);
    }
    return ok;
}

static bool read_file(struct dataset *dataset, struct file *file, struct span text, enum grade best,
                      struct error *error)
{
    struct voc_parsing parsing = {.dataset = dataset, .error = error, .open = {DOCUMENT}};
    formats_take_boxes(dataset, file);
    bool ok = parse(&parsing, file, text, error) && annotate(&parsing, file, best, error);
    buffer_free(&parsing.text);
    buffer_free(&parsing.filename);
    buffer_free(&parsing.objects);
    return ok;
}

static bool looks_like_voc(struct span text)
{
    return !formats_text_has(text, "<annotations") &&
           (formats_text_has(text, "<annotation") || formats_text_has(text, "<bndbox"));
}

/* Once some files are VOC's, the second pass takes any other that has a picture: it is damaged. */
static bool read_files(struct dataset *dataset, const uint8_t *grades, struct error *error)
{
    for (int pass = 0; pass == 0 || (pass == 1 && dataset->first_boxes); pass++) {
        FOR_EACH_TEXT (file, dataset, NAMES(".xml")) {
            struct span text;
            struct match match = {0};
            if (!catalog_text(dataset, file, LIMIT_BODY_BYTES, &text, error) ||
                (pass == 1 && !match_namesake(dataset, file, (struct span){0}, (struct span){0},
                                              &match, error))) {
                return false;
            }
            bool is_voc = pass == 0 ? looks_like_voc(text)
                                    : match.picture && match.grade == grades[file->folder];
            if (is_voc && !read_file(dataset, file, text, grades[file->folder], error)) {
                return false;
            }
        }
    }
    return true;
}

bool voc_read(struct dataset *dataset, struct error *error)
{
    uint8_t *grades = match_grade_folders(dataset, NAMES(".xml"), error);
    bool ok = grades && read_files(dataset, grades, error);
    free(grades);
    return ok;
}
