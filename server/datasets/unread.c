/*
 * The files that no reader took. One that speaks of a picture may be its annotation in a format
 * that we do not know, so that picture must not take its folder's name for a label.
 */
#include "server/datasets/formats.h"

#include <ctype.h>

#define READABLE                                                                                   \
    "export the dataset as YOLO, Pascal VOC, COCO, or CSV with headings such as file,label, and "  \
    "not in a tool's own format, such as LabelMe's or CVAT's"
#define DELIMITERS "\t,;|\"'<>=[]{}"

enum {
    SHORTEST_STEM = 5, /* of a picture that is named without its extension or folder */
    LONGEST_NAME = 255,
};

struct scan {
    struct dataset *dataset;
    struct file *file;
    bool marks;   /* it gives the file's refusal to each picture that it finds */
    bool speaks;  /* of some picture */
    bool is_list; /* so far, no line has more than a name */
};

static bool name_suggests_labels(struct span name)
{
    return span_has(name, "nnotation") || span_has(name, "abel") || span_has(name, "lass") ||
           span_has(name, "box") || span_has(name, "coco") || span_has(name, "instances");
}

/* Whether it may be a table, and is no text, so that we cannot tell whether it speaks of pictures.
 */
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
    bool is_read = name_has_extension(name, NAMES(".txt", ".names", ".labels", ".data", ".yaml",
                                                  ".yml", ".xml", ".json", ".csv", ".tsv"));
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
    if (match.picture && scan->marks) {
        match.picture->refusal = scan->file->refusal;
        (match.rival ? match.rival : match.picture)->refusal = scan->file->refusal;
    }
}

/* Whether a word without an extension is odd enough to mean the picture of that name. */
static bool may_be_stem(struct span word)
{
    bool has_digit = false;
    for (size_t i = 0; i < word.size; i++) {
        has_digit |= isdigit(word.data[i]) != 0;
    }
    return !span_has(word, ".") &&
           (span_has(word, "/") || (has_digit && word.size >= SHORTEST_STEM));
}

/* A name may hold spaces, so each word that may end one is tried with the words before it too. */
static bool scan_field(struct scan *scan, struct span field, struct error *error)
{
    for (struct span rest = field; rest.size > 0;) {
        struct span word = span_take_until(&rest, " :");
        struct span path = span_of(field.data, (size_t)(word.data + word.size - field.data));
        bool has_extension = name_claims_picture(word);
        struct match match = {0};
        path = has_extension && path.size <= LONGEST_NAME ? path : word;
        while ((has_extension || may_be_stem(word)) && !match.picture && path.size > 0) {
            if (!match_path(scan->dataset, scan->file, path, &match, error)) {
                return false;
            }
            span_take_until(&path, " :");
        }
        meet(scan, match);
        if (has_extension && span_has(word, "\\u")) { /* JSON's escapes hide which picture it is */
            scan->speaks = true;
            scan->dataset->doubt = scan->marks ? scan->file->refusal : scan->dataset->doubt;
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

static bool keep_refusal(struct dataset *dataset, struct file *file, const char *cause,
                         struct error *error)
{
    struct error why;
    error_set(&why, ERROR_INVALID_ANNOTATION, "%s; " OR_USE_FOLDERS, cause);
    return catalog_keep_refusal(dataset, file, 0, &why, error);
}

/* For a file that names no picture, and yet may be where the labels should have been. */
static bool doubt(struct dataset *dataset, struct file *file, uint32_t *first, const char *cause,
                  struct error *error)
{
    bool ok = *first || keep_refusal(dataset, file, cause, error);
    *first = *first ? *first : file->refusal;
    return ok;
}

/* As a failed export leaves it: with nothing, or with headings alone. */
static bool is_empty_table(struct span name, struct span text)
{
    if (name_has_extension(name, NAMES(".json", ".jsonl"))) {
        return name_among(text, NAMES("", "{}", "[]"));
    }
    struct span line = text_take_line(&text);
    bool has_columns = span_has(line, ",") || span_has(line, ";") || span_has(line, "\t");
    return name_has_extension(name, NAMES(".csv", ".tsv")) && text.size == 0 &&
           (line.size == 0 || has_columns);
}

/* For a text that speaks of no picture. */
static bool check_silent(struct dataset *dataset, struct file *file, struct span text,
                         struct error *error)
{
    struct span name = catalog_name(dataset, file);
    if (is_empty_table(name, text_trim(text))) {
        bool is_meant = name_suggests_labels(name) || name_mentions_split(name);
        return doubt(dataset, file, is_meant ? &dataset->doubt : &dataset->emptiness,
                     "it is empty; export it again", error);
    }
    return name_holds_no_labels(name) ||
           !(span_has(name, "nnotation") || span_has(text, "\"annotations\"")) ||
           doubt(dataset, file, &dataset->doubt,
                 "it seems to be the annotations, but names none of the pictures; " READABLE,
                 error);
}

static bool check_file(struct dataset *dataset, struct file *file, struct error *error)
{
    struct span name = catalog_name(dataset, file);
    struct span text;
    struct match namesake;
    struct scan scan = {dataset, file, .is_list = true};
    if (is_opaque(name) || file->size > LIMIT_ANNOTATION_BYTES) {
        return doubt(dataset, file, &dataset->doubt,
                     "it may hold annotations, in a form that is not read; " READABLE, error);
    }
    if (!catalog_text(dataset, file, LIMIT_ANNOTATION_BYTES, &text, error) ||
        !match_namesake(dataset, file, name_stem(name), &namesake, error) ||
        !scan_text(&scan, text, error)) {
        return error->code == ERROR_INVALID_ANNOTATION && /* it is not in the stated charset */
               doubt(dataset, file, &dataset->emptiness, "it is not text in the stated charset",
                     error);
    }
    if (scan.is_list && file->splits) {
        file->use = USE_NONE;
        return true;
    }
    /* A picture's namesake need not name it. Without a box or a label, it is a caption or the like.
     */
    bool has_namesake = namesake.picture && (file->folder > 0 || !file->is_loose);
    bool is_sidecar = has_namesake && (formats_count_numbers(text) >= 4 ||
                                       span_has(text, "label") || span_has(text, "\"class"));
    if (!scan.speaks && !has_namesake) {
        return check_silent(dataset, file, text, error);
    }
    catalog_note(dataset, NOTE_UNREAD_FILE, file);
    if (name_holds_no_labels(name) || (!is_sidecar && (scan.is_list || !scan.speaks))) {
        return true;
    }
    scan.marks = true;
    if (!keep_refusal(dataset, file,
                      "it speaks of the pictures, in a form that is not read; " READABLE, error)) {
        return false;
    }
    meet(&scan, is_sidecar ? namesake : (struct match){0});
    return scan_text(&scan, text, error);
}

bool unread_check(struct dataset *dataset, struct error *error)
{
    if (!match_grade_folders(dataset, NULL, error)) {
        return false;
    }
    FOR_EACH_TEXT (file, dataset, NULL) {
        if (file->use == USE_SKIP && !file->refusal && !check_file(dataset, file, error)) {
            return false;
        }
    }
    return true;
}
