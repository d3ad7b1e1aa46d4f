#include "server/datasets/yolo_classes.h"

#include "server/datasets/formats.h"
#include "server/datasets/splits.h"

#include <stdio.h>

enum {
    CLASS_EFFORT = 256, /* for catalog_spend, so that all the lists of classes stay small */
    FILE_EFFORT = 64,   /* of trying a path on one file */
};

/* One file while it is read. */
struct class_reader {
    struct dataset *dataset;
    struct yolo_classes *classes;
    struct tree_reader tree; /* whose `line` is where a fault lies, in any form of file */
    int64_t stated_count;
    size_t count_line; /* of `nc`, or 0 */
};

/* In the order of `keys`. The rest are splits. */
enum key {
    NAMES_KEY = 1,
    COUNT_KEY,
    KEYPOINTS_KEY,
};

static const char *const *const keys =
    NAMES("names", "nc", "kpt_shape", "train", "val", "valid", "validation", "test");

static bool is_yaml(struct span name)
{
    return name_has_extension(name, NAMES(".yaml", ".yml"));
}

bool yolo_classes_is_list(struct span name)
{
    return name_has_extension(name, NAMES(".names", ".labels")) ||
           name_among(name, NAMES("classes.txt", "labels.txt"));
}

bool yolo_classes_list(struct dataset *dataset, struct yolo_class_files *list, struct error *error)
{
    FOR_EACH_TEXT (file, dataset, NULL) {
        struct span name = catalog_name(dataset, file);
        struct span text = {0};
        if ((is_yaml(name) || name_has_extension(name, NAMES(".data"))) &&
            !catalog_text(dataset, file, LIMIT_ANNOTATION_BYTES, &text, error)) {
            return false;
        }
        /* Of any other YAML we read nothing, so it may be as odd as it likes. */
        bool is_wanted = yolo_classes_is_list(name) || name_among(name, NAMES("data.yaml")) ||
                         span_has(text, "names") ||
                         (span_has(text, "train") && (span_has(text, "nc:") || !is_yaml(name)));
        if (is_wanted && !buffer_append(&list->files, &(struct yolo_classes){.file = file},
                                        sizeof(struct yolo_classes))) {
            return error_no_memory(error);
        }
    }
    return true;
}

static bool name_class(struct class_reader *reader, size_t number, struct span name,
                       struct error *error)
{
    struct buffer *labels = &reader->classes->labels;
    if (number >= LIMIT_DATASET_LABELS) {
        return FAIL(error, ERROR_ARCHIVE_TOO_LARGE, "there may be at most %d classes",
                    LIMIT_DATASET_LABELS);
    }
    for (; BUFFER_COUNT(labels, uint32_t) <= number; reader->dataset->effort += CLASS_EFFORT) {
        if (!buffer_append(labels, &(uint32_t){0}, sizeof(uint32_t))) {
            return error_no_memory(error);
        }
    }
    uint32_t *label = &BUFFER_ITEMS(labels, uint32_t)[number];
    return *label ? REFUSE(error, "class %zu has a name already", number)
                  : name.size == 0 || catalog_label(reader->dataset, name, label, error);
}

/* Darknet counts a blank line as a class, and CVAT does not. */
static bool read_names(struct class_reader *reader, struct span text, struct error *error)
{
    for (size_t number = 0; text_trim(text).size > 0; number++) {
        struct span name = text_trim(text_take_line(&text));
        reader->tree.line = number + 1;
        if (name.size == 0) {
            return REFUSE(error, "it is blank, and tools differ on whether a blank line among the "
                                 "names is a class; remove it, or give it a name");
        }
        if (!name_class(reader, number, name, error)) {
            return false;
        }
    }
    return true;
}

typedef bool text_reader(struct class_reader *reader, struct span text, struct error *error);

/* It reads a copy of the text, since the reading may ask for another. */
static bool read_text(struct class_reader *reader, struct file *file, text_reader *read,
                      struct error *error)
{
    struct span text;
    struct buffer copy = {0};
    file->use = USE_NONE;
    bool ok = catalog_text(reader->dataset, file, LIMIT_CLASS_FILE_BYTES, &text, error) &&
              (buffer_append(&copy, text.data, text.size) || error_no_memory(error)) &&
              (read(reader, buffer_span(&copy), error) ||
               catalog_blame(reader->dataset, file, reader->tree.line, error));
    buffer_free(&copy);
    return ok;
}

/* Reads what a setting points to, if its key is "names" or a split. */
static bool follow(struct class_reader *reader, struct span key, struct span path,
                   struct error *error)
{
    unsigned split = name_as_split(key);
    if (path.size == 0 || !(split || name_among(key, NAMES("names")))) {
        return true;
    }
    if (!catalog_spend(reader->dataset, catalog_file_count(reader->dataset) * FILE_EFFORT, error)) {
        return false;
    }
    struct file *text = match_text(reader->dataset, reader->classes->file, path);
    struct class_reader inner = *reader;
    return !text   ? !split || splits_add_folder(reader->dataset, path, split, error)
           : split ? splits_read_list(reader->dataset, text, split, error)
                   : read_text(&inner, text, read_names, error);
}

/* Darknet's: a key, '=' and a value on each line. */
static bool read_settings(struct class_reader *reader, struct span text, struct error *error)
{
    for (reader->tree.line = 1; text.size > 0; reader->tree.line++) {
        struct span line = text_take_line(&text);
        struct span key = text_trim(span_take_until(&line, "="));
        if (!follow(reader, key, text_trim(line), error)) {
            return false;
        }
    }
    return true;
}

static bool on_node(void *context, const struct tree_node *node, struct error *error)
{
    struct class_reader *reader = context;
    reader->classes->has_keypoints |= node->path == KEYPOINTS_KEY;
    if (node->path == COUNT_KEY &&
        text_to_integer((const char *)node->text.data, &reader->stated_count)) {
        reader->count_line = reader->tree.line;
    }
    if (node->outer != NAMES_KEY) {
        return node->path <= KEYPOINTS_KEY ||
               follow(reader, span_of_text(keys[node->path - 1]), node->text, error);
    }
    double number = (double)node->index;
    if (node->has_children || node->depth > 3) {
        return REFUSE(
            error, "the name of a class is text; put it in quotes if it holds a colon or bracket");
    }
    if (node->name.size > 0 && !(formats_number(node->name, &number) && number >= 0)) {
        return REFUSE(error, "a key of names is a class number, not \"%.*s\"", QUOTED(node->name));
    }
    return name_class(reader, (size_t)fmin(number, LIMIT_DATASET_LABELS), node->text, error);
}

static bool read_yaml(struct class_reader *reader, struct span text, struct error *error)
{
    reader->tree = (struct tree_reader){keys, on_node, .context = reader};
    bool ok = tree_read_yaml(&reader->tree, text, error);
    if (!ok || reader->count_line == 0) {
        return ok;
    }
    /* A comma too few or too many would shift every later name. */
    size_t count = BUFFER_COUNT(&reader->classes->labels, uint32_t);
    reader->classes->is_numbered = count == 0;
    reader->tree.line = reader->count_line;
    return count == 0 || (int64_t)count == reader->stated_count ||
           REFUSE(error, "nc is %lld, but names has %zu classes", (long long)reader->stated_count,
                  count);
}

static bool read_file(struct dataset *dataset, struct yolo_classes *classes, struct error *error)
{
    struct class_reader reader = {.dataset = dataset, .classes = classes};
    struct span name = catalog_name(dataset, classes->file);
    text_reader *read = yolo_classes_is_list(name) ? read_names : read_settings;
    classes->is_read = true;
    return read_text(&reader, classes->file, is_yaml(name) ? read_yaml : read, error);
}

/* Higher is better, from 1. A data.yaml or .data above the boxes beats a nearer list. */
static uint32_t nearness(const struct dataset *dataset, const struct file *file,
                         const struct file *boxes)
{
    struct span name = catalog_name(dataset, file);
    uint32_t shared = catalog_shared_depth(dataset, file, boxes);
    bool is_above = shared == catalog_folder(dataset, file->folder)->depth;
    bool is_usual = name_among(name_stem(name), NAMES("data", "dataset", "classes", "obj"));
    bool is_list = yolo_classes_is_list(name);
    bool is_rule = !is_list && (!is_yaml(name) || (is_above && is_usual));
    return (file->part == boxes->part ? 1U << 21 : 0) | (is_rule ? 1U << 20 : 0) | shared << 4 |
           (is_above ? 8U : 0) | (is_list ? 0 : 4U) | (is_usual ? 2U : 0) | 1U;
}

/* Reads the files of the `wanted` nearness, and gives the next lower one that a file has, or 0. */
static bool read_equals(struct dataset *dataset, struct yolo_class_files *list, uint32_t wanted,
                        uint32_t *next, struct error *error)
{
    *next = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&list->files, struct yolo_classes); i++) {
        struct yolo_classes *classes = &BUFFER_ITEMS(&list->files, struct yolo_classes)[i];
        const struct yolo_classes *rival = list->nearest;
        const char *path = catalog_path(dataset, classes->file);
        uint32_t near = nearness(dataset, classes->file, list->asker);
        *next = near < wanted && near > *next ? near : *next;
        if (!catalog_spend(dataset, strlen(path) + strlen(catalog_path(dataset, list->asker)),
                           error) ||
            (near == wanted && !classes->is_read && !read_file(dataset, classes, error))) {
            return false;
        }
        if (near != wanted || (rival && classes->labels.size == 0)) {
            continue;
        }
        if (rival && rival->labels.size > 0 &&
            !span_equals(buffer_span(&rival->labels), buffer_span(&classes->labels))) {
            return REFUSE(error,
                          "\"%.300s\" and \"%.300s\" name different classes; send only one of them",
                          catalog_path(dataset, rival->file), path);
        }
        classes->has_keypoints |= rival && rival->has_keypoints;
        list->nearest = classes;
    }
    return true;
}

bool yolo_classes_find(struct dataset *dataset, struct yolo_class_files *list,
                       const struct file *boxes, const struct yolo_classes **classes,
                       struct error *error)
{
    if (!list->asker || list->asker->folder != boxes->folder || list->asker->part != boxes->part) {
        list->asker = boxes;
        list->nearest = NULL;
        /* One that names no classes gives way to any that does. */
        for (uint32_t wanted = UINT32_MAX;
             wanted > 0 && (!list->nearest || list->nearest->labels.size == 0);) {
            if (!read_equals(dataset, list, wanted, &wanted, error)) {
                return false;
            }
        }
    }
    *classes = list->nearest;
    return true;
}

bool yolo_classes_label(struct dataset *dataset, const struct yolo_classes *classes, double number,
                        uint32_t *label, struct error *error)
{
    if (number < 0 || number != floor(number)) {
        return REFUSE(error, "a class is a whole number from 0, not %g", number);
    }
    size_t count = classes ? BUFFER_COUNT(&classes->labels, uint32_t) : 0;
    if (count == 0 &&
        (dataset->options.labels == LABELS_UNNEEDED || (classes && classes->is_numbered))) {
        char name[32];
        snprintf(name, sizeof name, "class_%g", number); /* as Ultralytics calls it */
        return catalog_label(dataset, span_of_text(name), label, error);
    }
    if (!classes) {
        return REFUSE(error,
                      "class %g has no name; send the dataset's data.yaml, or a classes.txt with "
                      "one name to a line",
                      number);
    }
    *label = number < (double)count ? BUFFER_ITEMS(&classes->labels, uint32_t)[(size_t)number] : 0;
    return *label || REFUSE(error, "class %g has no name in \"%.300s\", %s", number,
                            catalog_path(dataset, classes->file),
                            count > 0 ? "where classes count from 0" : "which is empty of names");
}

void yolo_classes_free(struct yolo_class_files *list)
{
    for (size_t i = 0; i < BUFFER_COUNT(&list->files, struct yolo_classes); i++) {
        buffer_free(&BUFFER_ITEMS(&list->files, struct yolo_classes)[i].labels);
    }
    buffer_free(&list->files);
}
