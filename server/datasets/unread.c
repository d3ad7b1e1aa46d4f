/*
 * The files that no reader took. One that speaks of a picture may be its annotation in a format
 * that we do not know, so that picture must not take its folder's name for a label.
 */
#include "server/datasets/formats.h"

#include <ctype.h>

#define READABLE                                                                                   \
    "export the dataset as YOLO, Pascal VOC, COCO, or CSV with headings such as file,label, and "  \
    "not in a tool's own format, such as LabelMe's or CVAT's"
#define READ_EXTENSIONS                                                                            \
    ".txt", ".names", ".labels", ".data", ".yaml", ".yml", ".xml", ".json", ".csv", ".tsv"
#define DELIMITERS "\t,;|\"'<>=[]{}"

enum {
    SHORTEST_STEM = 5, /* of a picture that is named without its extension or folder */
    LONGEST_NAME = 255,
};

struct scan {
    struct dataset *dataset;
    struct file *file;
    bool lacks_annotations; /* as for unread_check */
    bool has_path_labels;
    bool is_json;
    bool is_suspect; /* its name suggests the annotations that are lacking */
    bool speaks;     /* of some picture */
    bool is_needed;  /* by one of those */
    bool is_list;    /* so far, no line has more than a name */
};

static bool name_suggests_labels(struct span name)
{
    return span_has(name, "nnotation") || span_has(name, "abel") || span_has(name, "box") ||
           span_has(name, "coco") || span_has(name, "instances") ||
           name_among(name_stem(name), NAMES("gt"));
}

/* Whether it may be a table, and is no text, so that we cannot tell what it speaks of. */
static bool is_opaque(struct span name)
{
    return name_has_extension(name, NAMES(".xlsx", ".xls", ".ods", ".mat", ".parquet", ".tfrecord",
                                          ".record", ".pkl")) ||
           (name_has_extension(name, NAMES(".zip", ".gz", ".npy", ".npz")) &&
            name_suggests_labels(name));
}

bool dataset_wants_text(const struct dataset *dataset, const char *path, struct span start)
{
    struct span name = path_last(span_of_text(path));
    bool is_text = start.size == 0 || !memchr(start.data, 0, start.size) ||
                   span_starts_with(start, span_of_text("\xff\xfe"));
    bool is_read = name_has_extension(name, NAMES(READ_EXTENSIONS));
    switch (dataset->options.labels) {
    case LABELS_FROM_DATASET:
        return is_read || is_text || is_opaque(name);
    case LABELS_UNNEEDED:
        return is_read;
    default: /* whoever gives the labels does not mean to teach what a list holds out */
        return name_has_extension(name, NAMES(".txt")) && name_mentions_split(name);
    }
}

static void meet(struct scan *scan, struct match match)
{
    scan->speaks |= match.picture != NULL;
    scan->is_needed |= (match.picture && match.picture->is_unannotated) ||
                       (match.rival && match.rival->is_unannotated);
}

static bool has_digit(struct span word)
{
    bool has_one = false;
    for (size_t i = 0; i < word.size; i++) {
        has_one |= isdigit(word.data[i]) != 0;
    }
    return has_one;
}

/* Whether a word without an extension is odd enough to mean the picture of that name. */
static bool may_be_stem(struct span word)
{
    return !span_has(word, ".") &&
           (span_has(word, "/") || (has_digit(word) && word.size >= SHORTEST_STEM));
}

/* A name may hold spaces, so each word that may end one is tried with the words before it too. */
static bool scan_field(struct scan *scan, struct span field, struct error *error)
{
    for (struct span rest = field; rest.size > 0;) {
        struct span word = span_take_until(&rest, " :");
        struct span path = span_of(field.data, (size_t)(word.data + word.size - field.data));
        bool has_extension = name_claims_picture(word);
        struct match match = {0};
        bool is_name = has_extension || scan->file->is_table;
        path = is_name && path.size <= LONGEST_NAME ? path : word;
        bool is_odd = is_name || may_be_stem(word);
        bool may_be_id = scan->is_suspect && has_digit(word);
        while ((is_odd || may_be_id) && !match.picture && path.size > 0) {
            if (!match_path(scan->dataset, scan->file, path, &match, error)) {
                return false;
            }
            span_take_until(&path, " :");
        }
        /* Pictures that are numbered anew in each folder cannot be meant by a bare number. */
        meet(scan, is_odd || !match.rival ? match : (struct match){0});
        if (has_extension && scan->is_json && !match.picture) { /* it may be escaped, or renamed */
            scan->speaks = true;
            scan->is_needed |= scan->lacks_annotations;
        }
    }
    return true;
}

static bool scan_text(struct scan *scan, struct span text, struct error *error)
{
    while (text.size > 0) {
        struct span line = text_trim(text_take_line(&text));
        struct span whole = line;
        struct match match = {0};
        while (line.size > 0) {
            struct span field = span_take_until(&line, DELIMITERS);
            scan->is_list &= field.size == whole.size;
            if (!scan_field(scan, field, error)) {
                return false;
            }
        }
        if (scan->is_list && span_has(whole, " ")) {
            if (!match_path(scan->dataset, scan->file, whole, &match, error)) {
                return false;
            }
            scan->is_list = match.picture != NULL;
        }
    }
    return true;
}

static bool refuse(const struct scan *scan, const char *cause, struct error *error)
{
    error_set(error, ERROR_INVALID_ANNOTATION, "%s; " OR_USE_FOLDERS, cause);
    return catalog_blame(scan->dataset, scan->file, 0, error);
}

/* As a failed export leaves it: with nothing, or with the headings of annotations alone. */
static bool is_empty(struct span name, struct span text)
{
    struct span line = text_take_line(&text);
    bool has_columns = name_suggests_labels(line) || span_has(line, "file");
    return text.size == 0 && name_has_extension(name, NAMES(READ_EXTENSIONS, ".jsonl")) &&
           (name_among(line, NAMES("", "{}", "[]")) ||
            (has_columns && name_has_extension(name, NAMES(".csv", ".tsv"))));
}

/* For a text that speaks of no picture, and yet may be where the labels should have been. */
static bool check_silent(const struct scan *scan, struct span text, struct error *error)
{
    struct span name = catalog_name(scan->dataset, scan->file);
    if (is_empty(name, text_trim(text))) {
        return ((scan->has_path_labels || scan->dataset->has_boxes) && !scan->is_suspect) ||
               refuse(scan, "it is empty; export it again", error);
    }
    return !(span_has(name, "nnotation") || span_has(text, "\"annotations\"") ||
             span_has(text, "\"category_id\"")) ||
           refuse(scan, "it seems to be the annotations, but names none of the pictures; " READABLE,
                  error);
}

static bool check_file(struct scan scan, struct error *error)
{
    struct dataset *dataset = scan.dataset;
    struct file *file = scan.file;
    struct span name = catalog_name(dataset, file);
    struct span text;
    struct match namesake;
    scan.is_json = name_has_extension(name, NAMES(".json", ".jsonl"));
    scan.is_suspect =
        scan.lacks_annotations && (name_suggests_labels(name) || name_mentions_split(name));
    if (is_opaque(name) || file->size > LIMIT_ANNOTATION_BYTES) {
        return !scan.lacks_annotations ||
               refuse(&scan, "it may hold annotations, in a form that is not read; " READABLE,
                      error);
    }
    /* What is not in the stated charset is scanned as it is. */
    if ((!catalog_text(dataset, file, LIMIT_ANNOTATION_BYTES, &text, error) &&
         error->code != ERROR_INVALID_ANNOTATION) ||
        !match_namesake(dataset, file, &namesake, error) || !scan_text(&scan, text, error)) {
        return false;
    }
    if (scan.is_list && file->splits) {
        file->use = USE_NONE;
        return true;
    }
    bool has_namesake = namesake.picture && (file->folder > 0 || !file->is_loose);
    if (!scan.speaks && !has_namesake) {
        return !scan.lacks_annotations || name_holds_no_labels(name) ||
               check_silent(&scan, text, error);
    }
    catalog_note(dataset, NOTE_UNREAD_FILE, file);
    /* A picture's namesake need not name it. With no box or label, it is a caption or the like. */
    if (has_namesake && (formats_count_numbers(text) >= 4 || span_has(text, "label") ||
                         span_has(text, "\"class"))) {
        meet(&scan, namesake);
        scan.is_list = false;
    }
    return !scan.is_needed || scan.is_list || name_holds_no_labels(name) ||
           ((!file->is_table || csv_read_file(dataset, file, error)) &&
            refuse(&scan, "it speaks of the pictures, in a form that is not read; " READABLE,
                   error));
}

bool unread_check(struct dataset *dataset, bool lacks_annotations, struct error *error)
{
    struct scan scan = {dataset, .lacks_annotations = lacks_annotations, .is_list = true};
    FOR_EACH_PICTURE (picture, dataset) {
        scan.has_path_labels |=
            picture->use == USE_FOLDER || (picture->use == USE_PICTURE && picture->is_loose);
    }
    FOR_EACH_TEXT (file, dataset, NULL) {
        scan.file = file;
        if (file->use == USE_SKIP && !check_file(scan, error)) {
            return false;
        }
    }
    return true;
}
