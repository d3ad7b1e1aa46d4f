#include "server/datasets/yolo_classes.h"

#include "server/base/text.h"
#include "server/datasets/formats.h"
#include "server/datasets/splits.h"
#include "server/media/charset.h"

#include <yaml.h>

static bool is_yaml(struct span name)
{
    return name_has_extension(name, NAMES(".yaml", ".yml"));
}

bool yolo_classes_is_list(struct span name)
{
    return name_has_extension(name, NAMES(".names", ".labels")) ||
           name_among(name, NAMES("classes.txt", "_classes.txt", "predefined_classes.txt",
                                  "class_names.txt", "names.txt", "labels.txt"));
}

/* Of any other YAML file we read nothing, so it may be as odd as it likes. */
static bool has_names(struct dataset *dataset, const struct file *file, bool *has,
                      struct error *error)
{
    struct span text;
    if (!catalog_text(dataset, file, LIMIT_ANNOTATION_BYTES, &text, error)) {
        return false;
    }
    *has = formats_text_has(text, "names:") || formats_text_has(text, "names :") ||
           formats_text_has(text, "\"names\"") || formats_text_has(text, "'names'");
    return true;
}

bool yolo_classes_list(struct dataset *dataset, struct yolo_class_files *list, struct error *error)
{
    FOR_EACH_FILE (file, dataset, FILE_TEXT) {
        struct span name = catalog_name(dataset, file);
        struct yolo_classes classes = {.file = file};
        bool is_wanted = yolo_classes_is_list(name);
        if (is_yaml(name) && !has_names(dataset, file, &is_wanted, error)) {
            return false;
        }
        if (is_wanted && !buffer_append(&list->files, &classes, sizeof classes)) {
            return error_no_memory(error);
        }
    }
    return true;
}

static bool name_class(struct dataset *dataset, struct yolo_classes *classes, size_t number,
                       struct span name, struct error *error)
{
    if (number >= LIMIT_DATASET_LABELS || dataset->class_count > LIMIT_DATASET_OBJECTS) {
        return FAIL(error, ERROR_ARCHIVE_TOO_LARGE, "there may be at most %d classes",
                    LIMIT_DATASET_LABELS);
    }
    for (; BUFFER_COUNT(&classes->labels, uint32_t) <= number; dataset->class_count++) {
        if (!buffer_append(&classes->labels, &(uint32_t){0}, sizeof(uint32_t))) {
            return error_no_memory(error);
        }
    }
    uint32_t *label = &BUFFER_ITEMS(&classes->labels, uint32_t)[number];
    if (*label) {
        return FAIL(error, ERROR_INVALID_ANNOTATION, "class %zu has a name already", number);
    }
    return name.size == 0 || catalog_label(dataset, name, label, error);
}

/* A blank line keeps its number, as it does in Darknet. */
static bool read_lines(struct dataset *dataset, struct yolo_classes *classes, struct error *error)
{
    struct span text;
    if (!catalog_text(dataset, classes->file, LIMIT_CLASS_FILE_BYTES, &text, error)) {
        return false;
    }
    for (size_t number = 0; text.size > 0; number++) {
        struct span name = catalog_take_line(&text);
        if (name.size > 0 && !name_class(dataset, classes, number, name, error)) {
            return catalog_blame(dataset, classes->file, number + 1, error);
        }
    }
    return true;
}

/* The keys that we read, in the order of their names in on_scalar. */
enum member {
    MEMBER_OTHER,
    MEMBER_NAMES,
    MEMBER_COUNT,
    MEMBER_KEYPOINTS,
    MEMBER_TRAIN,
    MEMBER_VAL,
    MEMBER_VALID,
    MEMBER_TEST,
};

struct yaml_walk {
    struct dataset *dataset;
    struct yolo_classes *classes;
    size_t depth;
    bool is_mapping[YOLO_MOST_YAML_DEPTH + 1]; /* at each depth */
    size_t nodes[YOLO_MOST_YAML_DEPTH + 1];    /* that have been passed at each depth */
    enum member member;                        /* whose value is being read */
    int64_t number;                            /* of the class whose name comes next */
    int64_t stated_count;
    size_t count_line;   /* of `nc`, or 0 */
    struct buffer paths; /* for each path of a split: the split as a byte, the path and a NUL */
};

static bool is_key(const struct yaml_walk *walk)
{
    return walk->is_mapping[walk->depth] && walk->nodes[walk->depth] % 2 == 0;
}

static bool on_name(struct yaml_walk *walk, struct span text, struct error *error)
{
    if (is_key(walk)) {
        return (text_to_integer((const char *)text.data, &walk->number) && walk->number >= 0) ||
               FAIL(error, ERROR_INVALID_ANNOTATION,
                    "a key of names is a class number, not \"%.50s\"", (const char *)text.data);
    }
    size_t number = walk->is_mapping[2] ? (size_t)walk->number : walk->nodes[2];
    return name_class(walk->dataset, walk->classes, number, text, error);
}

static bool on_scalar(struct yaml_walk *walk, const yaml_event_t *event, struct error *error)
{
    struct span text = span_of(event->data.scalar.value, event->data.scalar.length);
    if (walk->depth == 1 && is_key(walk)) {
        walk->member = (enum member)name_among(
            text, NAMES("names", "nc", "kpt_shape", "train", "val", "valid", "test"));
        walk->classes->has_keypoints |= walk->member == MEMBER_KEYPOINTS;
    } else if (walk->member == MEMBER_NAMES && walk->depth == 2) {
        return on_name(walk, text, error);
    } else if (walk->member == MEMBER_COUNT &&
               text_to_integer((const char *)text.data, &walk->stated_count)) {
        walk->count_line = event->start_mark.line + 1;
    } else if (walk->member >= MEMBER_TRAIN && text.size > 0) {
        uint8_t split = walk->member == MEMBER_TRAIN  ? SPLIT_TRAIN
                        : walk->member == MEMBER_TEST ? SPLIT_TEST
                                                      : SPLIT_VAL;
        return buffer_printf(&walk->paths, "%c%s%c", split, (const char *)text.data, 0) ||
               error_no_memory(error);
    }
    return true;
}

static bool enter(struct yaml_walk *walk, bool is_mapping, struct error *error)
{
    if (walk->depth == YOLO_MOST_YAML_DEPTH) {
        return FAIL(error, ERROR_INVALID_ANNOTATION, "YAML may be nested %d deep",
                    YOLO_MOST_YAML_DEPTH);
    }
    if (walk->member == MEMBER_NAMES && walk->depth == 2) {
        return FAIL(error, ERROR_INVALID_ANNOTATION,
                    "the name of a class is text; put it in quotes if it holds a colon or bracket");
    }
    walk->depth++;
    walk->is_mapping[walk->depth] = is_mapping;
    walk->nodes[walk->depth] = 0;
    return true;
}

static bool on_event(struct yaml_walk *walk, const yaml_event_t *event, struct error *error)
{
    bool ok = true;
    switch (event->type) {
    case YAML_ALIAS_EVENT:
        return FAIL(error, ERROR_INVALID_ANNOTATION,
                    "YAML aliases are not read; write the value out in place of *%.50s",
                    (const char *)event->data.alias.anchor);
    case YAML_MAPPING_START_EVENT:
    case YAML_SEQUENCE_START_EVENT:
        return enter(walk, event->type == YAML_MAPPING_START_EVENT, error);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        walk->depth--;
        break;
    case YAML_SCALAR_EVENT:
        ok = on_scalar(walk, event, error);
        break;
    default:
        return true;
    }
    walk->nodes[walk->depth]++;
    return ok;
}

static bool explain(const yaml_parser_t *parser, struct span text, size_t *line,
                    struct error *error)
{
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem) {
        return error_no_memory(error);
    }
    *line = parser->error == YAML_READER_ERROR ? text_line_at(text, parser->problem_offset)
                                               : parser->problem_mark.line + 1;
    if (!charset_is_utf8(text)) {
        return FAIL(error, ERROR_INVALID_ANNOTATION, "it is not UTF-8; " CHARSET_ADVICE);
    }
    return FAIL(error, ERROR_INVALID_ANNOTATION, "it is not valid YAML: %s", parser->problem);
}

static bool parse(struct yaml_walk *walk, struct span text, size_t *line, struct error *error)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser)) {
        return error_no_memory(error);
    }
    yaml_parser_set_input_string(&parser, text.data, text.size);
    bool ok = true;
    for (bool has_ended = false; ok && !has_ended;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            ok = explain(&parser, text, line, error);
            break;
        }
        *line = event.start_mark.line + 1;
        has_ended = event.type == YAML_DOCUMENT_END_EVENT || event.type == YAML_STREAM_END_EVENT;
        ok = on_event(walk, &event, error);
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return ok;
}

/* A comma too few or too many would shift every later name. */
static bool check_count(const struct yaml_walk *walk, size_t *line, struct error *error)
{
    size_t count = BUFFER_COUNT(&walk->classes->labels, uint32_t);
    *line = walk->count_line;
    return *line == 0 || count == 0 || (int64_t)count == walk->stated_count ||
           FAIL(error, ERROR_INVALID_ANNOTATION, "nc is %lld, but names has %zu classes",
                (long long)walk->stated_count, count);
}

static bool add_splits(const struct yaml_walk *walk, size_t *split_paths, struct error *error)
{
    for (struct span rest = buffer_span(&walk->paths); rest.size > 0;) {
        struct span path = span_of_text((const char *)rest.data + 1);
        if (++*split_paths > YOLO_MOST_SPLIT_PATHS) {
            return FAIL(error, ERROR_ARCHIVE_TOO_LARGE,
                        "the YAML gives more than %d paths for its splits", YOLO_MOST_SPLIT_PATHS);
        }
        if (!splits_add_path(walk->dataset, walk->classes->file, path, rest.data[0], error)) {
            return false;
        }
        rest = span_after(rest, path.size + 2);
    }
    return true;
}

static bool read_yaml(struct dataset *dataset, struct yolo_classes *classes, size_t *split_paths,
                      struct error *error)
{
    struct yaml_walk walk = {.dataset = dataset, .classes = classes};
    struct span text;
    size_t line = 0;
    bool ok = catalog_text(dataset, classes->file, LIMIT_CLASS_FILE_BYTES, &text, error) &&
              ((parse(&walk, text, &line, error) && check_count(&walk, &line, error)) ||
               catalog_blame(dataset, classes->file, line, error)) &&
              add_splits(&walk, split_paths, error);
    buffer_free(&walk.paths);
    return ok;
}

static bool read_once(struct dataset *dataset, struct yolo_class_files *list,
                      struct yolo_classes *classes, struct error *error)
{
    if (classes->is_read) {
        return true;
    }
    classes->is_read = true;
    classes->file->use = USE_NONE;
    return is_yaml(catalog_name(dataset, classes->file))
               ? read_yaml(dataset, classes, &list->split_paths, error)
               : read_lines(dataset, classes, error);
}

/* Higher is better. A data.yaml above the boxes beats a nearer file, as it does in Ultralytics. */
static uint32_t nearness(const struct dataset *dataset, const struct file *file,
                         const struct file *boxes)
{
    struct span name = catalog_name(dataset, file);
    uint32_t shared = catalog_shared_depth(dataset, file, boxes);
    bool is_above = shared == catalog_folder(dataset, file->folder)->depth;
    bool is_usual = name_among(name_stem(name), NAMES("data", "dataset", "classes", "obj"));
    bool is_rule = is_above && is_usual && is_yaml(name);
    return (file->part == boxes->part ? 1U << 20 : 0) | (is_rule ? 1U << 19 : 0) | shared << 3 |
           (is_above ? 4U : 0) | (is_usual ? 2U : 0) | (is_yaml(name) ? 1U : 0);
}

/* Reads the files of the `wanted` nearness, and gives the next lower one that a file has, or 0. */
static bool read_equals(struct dataset *dataset, struct yolo_class_files *list, uint32_t wanted,
                        uint32_t *next, struct error *error)
{
    *next = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&list->files, struct yolo_classes); i++) {
        struct yolo_classes *classes = &BUFFER_ITEMS(&list->files, struct yolo_classes)[i];
        uint32_t near = nearness(dataset, classes->file, list->asker) + 1;
        *next = near < wanted && near > *next ? near : *next;
        size_t cost = strlen(catalog_path(dataset, classes->file)) +
                      strlen(catalog_path(dataset, list->asker));
        if (!catalog_spend(dataset, cost, error) ||
            (near == wanted && !read_once(dataset, list, classes, error))) {
            return false;
        }
        if (near != wanted || classes->labels.size == 0) {
            continue;
        }
        if (list->nearest &&
            !span_equals(buffer_span(&list->nearest->labels), buffer_span(&classes->labels))) {
            return FAIL(error, ERROR_INVALID_ANNOTATION,
                        "\"%.300s\" and \"%.300s\" name different classes; send only one of them",
                        catalog_path(dataset, list->nearest->file),
                        catalog_path(dataset, classes->file));
        }
        list->nearest = classes;
    }
    return true;
}

bool yolo_classes_find(struct dataset *dataset, struct yolo_class_files *list,
                       const struct file *boxes, const struct yolo_classes **classes,
                       struct error *error)
{
    if (BUFFER_COUNT(&list->files, struct yolo_classes) > YOLO_MOST_CLASS_FILES) {
        return FAIL(error, ERROR_ARCHIVE_TOO_LARGE,
                    "more than %d files name classes; send one data.yaml or classes.txt",
                    YOLO_MOST_CLASS_FILES);
    }
    if (!list->asker || list->asker->folder != boxes->folder || list->asker->part != boxes->part) {
        list->asker = boxes;
        list->nearest = NULL;
        for (uint32_t wanted = UINT32_MAX; wanted > 0 && !list->nearest;) {
            if (!read_equals(dataset, list, wanted, &wanted, error)) {
                return false;
            }
        }
    }
    *classes = list->nearest;
    return true;
}

void yolo_classes_free(struct yolo_class_files *list)
{
    for (size_t i = 0; i < BUFFER_COUNT(&list->files, struct yolo_classes); i++) {
        buffer_free(&BUFFER_ITEMS(&list->files, struct yolo_classes)[i].labels);
    }
    buffer_free(&list->files);
}
