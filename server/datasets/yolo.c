/*
 * YOLO: a text for each picture, with a line for each object, in fractions of the upright picture.
 *
 *     class  centre-x centre-y width height  [confidence, or keypoints]
 *     class  x1 y1  x2 y2  x3 y3 ...
 */
#include "server/base/text.h"
#include "server/datasets/formats.h"
#include "server/datasets/match.h"
#include "server/datasets/yolo_classes.h"

#include <math.h>
#include <stdlib.h>

enum {
    BOX_NUMBERS = 5,
    SNIFFED_BYTES = 1024,
};

struct row {
    size_t count;              /* of its numbers */
    double first[BOX_NUMBERS]; /* the class, and the box if it is one */
    struct box bounds;         /* of the points, if it is a polygon */
    struct span stray;         /* the first word that is no number */
};

static bool is_gap(uint8_t byte, bool splits_at_commas)
{
    return byte == ' ' || byte == '\t' || byte == ';' || (byte == ',' && splits_at_commas);
}

static void add_number(struct row *row, double value)
{
    if (row->count < BOX_NUMBERS) {
        row->first[row->count] = value;
    }
    if (row->count % 2 == 1) {
        row->bounds.x1 = fmin(row->bounds.x1, value);
        row->bounds.x2 = fmax(row->bounds.x2, value);
    } else if (row->count > 0) {
        row->bounds.y1 = fmin(row->bounds.y1, value);
        row->bounds.y2 = fmax(row->bounds.y2, value);
    }
    row->count++;
}

/* A comma is a decimal point in a line that has no other. */
static struct row parse_row(struct span line)
{
    struct row row = {.bounds = {INFINITY, INFINITY, -INFINITY, -INFINITY}};
    bool splits_at_commas = formats_text_has(line, ".");
    while (line.size > 0 && line.data[0] != '#') {
        size_t size = 0;
        while (size < line.size && !is_gap(line.data[size], splits_at_commas)) {
            size++;
        }
        double value = 0;
        if (size > 0 && formats_number(span_of(line.data, size), &value)) {
            add_number(&row, value);
        } else if (size > 0 && !row.stray.data) {
            row.stray = span_of(line.data, size);
        }
        line = span_after(line, size + (size < line.size));
    }
    return row;
}

static bool read_box(const struct row *row, bool has_keypoints, struct box *box,
                     struct error *error)
{
    if (row->stray.data) {
        return FAIL(error, ERROR_INVALID_ANNOTATION,
                    "\"%.*s\" is not a number; a YOLO line is a class number, the centre's x and "
                    "y, the width and the height; " OR_USE_FOLDERS,
                    (int)(row->stray.size < 50 ? row->stray.size : 50),
                    (const char *)row->stray.data);
    }
    bool is_polygon = !has_keypoints && row->count > BOX_NUMBERS + 1;
    if (row->count < BOX_NUMBERS || (is_polygon && row->count % 2 == 0)) {
        return FAIL(error, ERROR_INVALID_ANNOTATION,
                    "it has %zu numbers; a YOLO line is a class number, and then the centre's x "
                    "and y, the width and the height, or x and y for each point of a polygon",
                    row->count);
    }
    const double *v = row->first;
    *box = is_polygon
               ? row->bounds
               : (struct box){v[1] - v[3] / 2, v[2] - v[4] / 2, v[1] + v[3] / 2, v[2] + v[4] / 2};
    /* Boxes do spill over the edge, but not by more than the whole picture. */
    return (fmin(box->x1, box->y1) >= -1 && fmax(box->x2, box->y2) <= 2) ||
           FAIL(error, ERROR_INVALID_ANNOTATION,
                "the box seems to be in pixels; YOLO's are fractions of the picture, from 0 to 1");
}

static bool read_class(struct dataset *dataset, const struct yolo_classes *classes, double number,
                       uint32_t *label, struct error *error)
{
    if (number < 0 || number != floor(number)) {
        return FAIL(error, ERROR_INVALID_ANNOTATION, "a class is a whole number from 0, not %g",
                    number);
    }
    if (!classes && dataset->options.labels == LABELS_UNNEEDED) {
        return catalog_label(dataset, span_of_text("object"), label, error);
    }
    if (!classes) {
        return FAIL(error, ERROR_INVALID_ANNOTATION,
                    "class %g has no name; send the dataset's data.yaml, or a classes.txt with "
                    "one name to a line",
                    number);
    }
    size_t count = BUFFER_COUNT(&classes->labels, uint32_t);
    *label = number < (double)count ? BUFFER_ITEMS(&classes->labels, uint32_t)[(size_t)number] : 0;
    return *label || FAIL(error, ERROR_INVALID_ANNOTATION,
                          "class %g has no name in \"%.300s\", where classes count from 0", number,
                          catalog_path(dataset, classes->file));
}

static bool read_rows(struct dataset *dataset, const struct file *file,
                      const struct yolo_classes *classes, uint32_t annotation, struct error *error)
{
    struct span text;
    if (!catalog_text(dataset, file, LIMIT_BODY_BYTES, &text, error)) {
        return false;
    }
    for (size_t line = 1; text.size > 0; line++) {
        struct row row = parse_row(catalog_take_line(&text));
        struct stored_object object = {0};
        if ((row.count > 0 || row.stray.data) &&
            !(read_box(&row, classes && classes->has_keypoints, &object.box, error) &&
              read_class(dataset, classes, row.first[0], &object.label, error) &&
              catalog_add_object(dataset, annotation, object, error))) {
            return catalog_blame(dataset, file, line, error);
        }
    }
    return true;
}

struct yolo_layout {
    struct dataset *dataset;
    struct yolo_class_files class_files;
    uint8_t *grades; /* by folder */
};

static bool lies_in_labels(const struct dataset *dataset, const struct file *file)
{
    uint32_t index = file->folder;
    while (index > 0 && !name_among(catalog_folder(dataset, index)->name, NAMES("labels"))) {
        index = catalog_folder(dataset, index)->parent;
    }
    return index > 0;
}

/* A text beside a picture may be a caption, and any other a table of numbers. */
struct signs {
    bool has_picture; /* of its name */
    bool has_boxes;   /* its first line has the numbers of one */
    bool is_empty;
    bool is_expected; /* classes are named somewhere, or it lies in a folder of labels */
};

static bool examine(struct yolo_layout *layout, const struct file *file, struct match *match,
                    struct signs *signs, struct error *error)
{
    struct dataset *dataset = layout->dataset;
    struct span text = {0};
    if (!match_namesake(dataset, file, (struct span){0}, (struct span){0}, match, error) ||
        (file->size <= LIMIT_BODY_BYTES &&
         !catalog_text(dataset, file, LIMIT_BODY_BYTES, &text, error))) {
        return false;
    }
    text = text_trim(text);
    bool is_empty = text.size == 0 && file->size <= LIMIT_BODY_BYTES;
    text.size = text.size < SNIFFED_BYTES ? text.size : SNIFFED_BYTES;
    struct row row = parse_row(catalog_take_line(&text));
    struct span name = catalog_name(dataset, file);
    /* A test.jpg somewhere does not make boxes of test.txt. */
    bool is_list = yolo_classes_is_list(name) ||
                   (row.stray.data &&
                    (name_as_split(name_stem(name)) || name_among(name, NAMES("readme.txt"))));
    *signs = (struct signs){
        .has_picture = match->picture && match->grade == layout->grades[file->folder] && !is_list,
        .has_boxes = row.count >= BOX_NUMBERS - 1 && (match->picture || !row.stray.data),
        .is_empty = is_empty,
        .is_expected = layout->class_files.files.size > 0 || lies_in_labels(dataset, file),
    };
    return true;
}

static bool read_file(struct yolo_layout *layout, struct file *file, const struct match *match,
                      struct error *error)
{
    struct dataset *dataset = layout->dataset;
    formats_take_boxes(dataset, file);
    struct file *picture =
        match_accept_namesake(dataset, file, match, layout->grades[file->folder]);
    if (!picture) {
        return true;
    }
    const struct annotation *earlier = catalog_annotation(dataset, picture->annotation);
    bool is_needed = !earlier || earlier->rank <= RANK_YOLO;
    struct annotation start = {
        .rank = RANK_YOLO, .grade = (uint8_t)match->grade, .in_fractions = true};
    const struct yolo_classes *classes = NULL;
    uint32_t annotation = 0;
    if (!is_needed) {
        catalog_leave_out(dataset, OMIT_SECOND_ANNOTATION, file);
    }
    return yolo_classes_find(dataset, &layout->class_files, file, &classes, error) &&
           (!is_needed || (catalog_annotate(dataset, file, picture, start, &annotation, error) &&
                           read_rows(dataset, file, classes, annotation, error)));
}

/* Whether there are just `count` pictures, and they share a folder. */
static bool are_all_in_one_folder(const struct dataset *dataset, size_t count)
{
    const struct file *first = catalog_next(dataset, FILE_PICTURE, NULL);
    size_t pictures = 0;
    FOR_EACH_PICTURE (picture, dataset) {
        if (picture->folder != first->folder) {
            return false;
        }
        pictures++;
    }
    return pictures == count;
}

/*
 * One text that has a picture, has boxes or is expected, any two, makes the dataset YOLO's. So does
 * an empty text for every picture, where there are no folders to give labels.
 */
static bool recognise(struct yolo_layout *layout, bool *is_yolo, struct error *error)
{
    size_t empty = 0;
    FOR_EACH_TEXT (file, layout->dataset, NAMES(".txt")) {
        struct match match;
        struct signs signs;
        if (!examine(layout, file, &match, &signs, error)) {
            return false;
        }
        if (signs.has_picture + signs.has_boxes + signs.is_expected >= 2) {
            *is_yolo = true;
            return true;
        }
        empty += signs.has_picture && signs.is_empty;
    }
    *is_yolo = are_all_in_one_folder(layout->dataset, empty);
    return true;
}

static bool read_files(struct yolo_layout *layout, struct error *error)
{
    FOR_EACH_TEXT (file, layout->dataset, NAMES(".txt")) {
        struct match match;
        struct signs signs;
        if (!examine(layout, file, &match, &signs, error) ||
            ((signs.has_picture || signs.has_boxes) && !read_file(layout, file, &match, error))) {
            return false;
        }
    }
    return true;
}

bool yolo_read(struct dataset *dataset, struct error *error)
{
    struct yolo_layout layout = {dataset,
                                 .grades = match_grade_folders(dataset, NAMES(".txt"), error)};
    bool is_yolo = false;
    bool ok = layout.grades && yolo_classes_list(dataset, &layout.class_files, error) &&
              recognise(&layout, &is_yolo, error) && (!is_yolo || read_files(&layout, error));
    yolo_classes_free(&layout.class_files);
    free(layout.grades);
    return ok;
}
