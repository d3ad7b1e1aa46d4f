/*
 * YOLO: a text for each picture, with a line for each object, in fractions of the picture.
 *
 *     class  centre-x centre-y width height  [keypoints] [confidence] [track id]
 *     class  x1 y1  x2 y2  x3 y3 ...
 *
 * Only the `kpt_shape` of data.yaml tells a long line of the first form from the second. Without
 * it Ultralytics reads a polygon, and so do we, unless the line is likelier to be a box.
 */
#include "server/datasets/formats.h"
#include "server/datasets/yolo_classes.h"

#define YOLO_LINE                                                                                  \
    "a YOLO line is a class number, and then the centre's x and y, the width and the height, or "  \
    "x and y for each point of a polygon"
#define SPILL 0.25 /* of its size: how far points lie outside a picture, or keypoints their box */

enum {
    BOX_NUMBERS = 5, /* with the class */
    SNIFFED_BYTES = 1024,
};

struct yolo_reader {
    struct dataset *dataset;
    struct yolo_class_files class_files;
    struct buffer numbers; /* of double: those of the current line */
    struct span stray;     /* its first word that is no number */
};

/* Reads the next line. A comma is a decimal point in a line that has no other. */
static bool take_line(struct yolo_reader *yolo, struct span *text, struct error *error)
{
    struct span line = text_trim(text_take_line(text));
    const char *gaps = span_has(line, ".") ? " \t;," : " \t;";
    buffer_truncate(&yolo->numbers, 0);
    yolo->stray = (struct span){0};
    while (line.size > 0 && line.data[0] != '#' && !yolo->stray.data) {
        struct span word = span_take_until(&line, gaps);
        double value = 0;
        if (formats_number(word, &value)) {
            buffer_append(&yolo->numbers, &value, sizeof value);
        } else if (word.size > 0) {
            yolo->stray = word;
        }
    }
    return !yolo->numbers.failed || error_no_memory(error);
}

static bool is_near(struct box box, double x, double y)
{
    double across = SPILL * (box.x2 - box.x1);
    double down = SPILL * (box.y2 - box.y1);
    return x >= box.x1 - across && x <= box.x2 + across && y >= box.y1 - down && y <= box.y2 + down;
}

/* Whether points of `stride` numbers follow the box and lie in it. 0 0 is one that is not seen. */
static bool has_keypoints(const double *v, size_t count, struct box box, size_t stride)
{
    bool fits = (count - BOX_NUMBERS) % stride == 0;
    for (size_t i = BOX_NUMBERS; fits && i < count; i += stride) {
        fits = (v[i] == 0 && v[i + 1] == 0) || is_near(box, v[i], v[i + 1]);
    }
    return fits;
}

/* Whether a line that may be a polygon is likelier to be `box`, and then something else. */
static bool seems_a_box(const double *v, size_t count, struct box box)
{
    if (count == BOX_NUMBERS + 2 && (v[5] == floor(v[5]) || v[6] == floor(v[6]))) {
        return true; /* a confidence and a track id */
    }
    /* As a polygon's second point, the width and height would lie far from all the others. */
    return !is_near(box, v[3], v[4]) &&
           (has_keypoints(v, count, box, 2) || has_keypoints(v, count, box, 3));
}

/* `*assumed` gets the bit of the reading that it takes for granted, if any. */
static bool read_box(const struct yolo_reader *yolo, bool has_extras, struct box *box,
                     uint32_t *assumed, struct error *error)
{
    const bool *chosen = yolo->dataset->options.readings.chosen;
    const double *v = BUFFER_ITEMS(&yolo->numbers, double);
    size_t count = BUFFER_COUNT(&yolo->numbers, double);
    if (count < BOX_NUMBERS) {
        return REFUSE(error, "it has %zu numbers; " YOLO_LINE, count);
    }
    *box = (struct box){v[1] - v[3] / 2, v[2] - v[4] / 2, v[1] + v[3] / 2, v[2] + v[4] / 2};
    /* Boxes do spill over the edge, but not by more than the whole picture. */
    if (fmin(box->x1, box->y1) < -1 || fmax(box->x2, box->y2) > 2) {
        return REFUSE(error, "the box seems to be in pixels; YOLO's are fractions of the picture, "
                             "from 0 to 1");
    }
    if (count == BOX_NUMBERS || has_extras || chosen[NOTE_EXTRA_NUMBERS]) {
        return true;
    }
    if (count == BOX_NUMBERS + 1) {
        *assumed |= 1U << NOTE_EXTRA_NUMBERS;
        return (v[5] >= 0 && (v[5] <= 1 || v[5] == floor(v[5]))) ||
               REFUSE(error,
                      "%g, after the box, is neither a confidence nor a track id; "
                      "?assume=extra_numbers passes over it",
                      v[5]);
    }
    struct box bounds = {0};
    for (size_t i = 1; i < count - (count % 2 == 0); i++) { /* an odd one out is a confidence */
        formats_add_coordinate(&bounds, i - 1, v[i]);
    }
    struct box picture = {0, 0, 1, 1};
    bool is_polygon =
        is_near(picture, bounds.x1, bounds.y1) && is_near(picture, bounds.x2, bounds.y2);
    if (!is_polygon ||
        (!chosen[NOTE_POLYGONS] && (count % 2 == 0 || seems_a_box(v, count, *box)))) {
        return REFUSE(error,
                      "its %zu numbers seem to hold keypoints, a confidence or a track id; if they "
                      "begin with a "
                      "box, add ?assume=extra_numbers to read that alone; if with a polygon, %s",
                      count, is_polygon ? "add ?assume=polygons" : "leave out what follows it");
    }
    *assumed |= chosen[NOTE_POLYGONS] ? 0 : 1U << NOTE_POLYGONS;
    *box = bounds;
    return true;
}

static bool read_object(struct yolo_reader *yolo, const struct yolo_classes *classes,
                        uint32_t annotation, struct error *error)
{
    struct dataset *dataset = yolo->dataset;
    uint32_t *assumed = &catalog_annotation(dataset, annotation)->assumed;
    struct stored_object object = {0};
    if (yolo->stray.data) {
        return REFUSE(error, "\"%.*s\" is not a number; " YOLO_LINE "; " OR_USE_FOLDERS,
                      QUOTED(yolo->stray));
    }
    *assumed |= classes && classes->is_numbered ? 1U << NOTE_CLASS_NUMBERS : 0;
    return yolo->numbers.size == 0 ||
           (read_box(yolo, classes && classes->has_keypoints, &object.box, assumed, error) &&
            yolo_classes_label(dataset, classes, *BUFFER_ITEMS(&yolo->numbers, double),
                               &object.label, error) &&
            catalog_add_object(dataset, annotation, object, 0, error));
}

static bool read_file(struct yolo_reader *yolo, struct file *file, struct match match,
                      struct error *error)
{
    struct dataset *dataset = yolo->dataset;
    formats_take_boxes(dataset, file);
    /* It gives way to a format that has names, so it need have none. */
    const struct annotation *earlier =
        catalog_annotation(dataset, match.picture ? match.picture->annotation : 0);
    if (earlier && earlier->rank > RANK_YOLO && earlier->last_object) {
        catalog_note(dataset, NOTE_SECOND_ANNOTATION, file);
        return true;
    }
    struct annotation start = {.file = file, .rank = RANK_YOLO};
    const struct yolo_classes *classes = NULL;
    struct span text = {0};
    uint32_t number = 0;
    if (!match_annotate(dataset, match, start, &number, error) ||
        (number && !(yolo_classes_find(dataset, &yolo->class_files, file, &classes, error) &&
                     catalog_text(dataset, file, LIMIT_BODY_BYTES, &text, error)))) {
        return false;
    }
    for (size_t line = 1; text.size > 0; line++) {
        if (!take_line(yolo, &text, error) || !read_object(yolo, classes, number, error)) {
            return catalog_blame(dataset, file, line, error);
        }
    }
    return true;
}

static bool lies_in_labels(const struct dataset *dataset, const struct file *file)
{
    uint32_t index = file->folder;
    while (index > 0 && !name_among(catalog_folder(dataset, index)->name, NAMES("labels"))) {
        index = catalog_folder(dataset, index)->parent;
    }
    return index > 0;
}

/*
 * A text beside a picture may be a caption, and any other a table of numbers. So the dataset is
 * YOLO's once a text shows two of three signs: it has a picture, it has boxes, and it is expected.
 * Where no folders give labels, an empty text is expected. From then on, either of the first two
 * will do, and the file is read.
 */
static bool examine(struct yolo_reader *yolo, struct file *file, bool is_read, struct error *error)
{
    struct dataset *dataset = yolo->dataset;
    struct span name = catalog_name(dataset, file);
    struct span text = span_of_text("?");
    struct match match;
    if (!match_namesake(dataset, file, &match, error) ||
        (file->size <= LIMIT_BODY_BYTES &&
         !catalog_text(dataset, file, LIMIT_BODY_BYTES, &text, error))) {
        return false;
    }
    text = text_trim(text);
    bool is_expected = yolo->class_files.files.size > 0 || lies_in_labels(dataset, file) ||
                       (text.size == 0 && !dataset->has_several_folders);
    text.size = text.size < SNIFFED_BYTES ? text.size : SNIFFED_BYTES;
    if (!take_line(yolo, &text, error)) {
        return false;
    }
    /* A test.jpg somewhere does not make boxes of the list test.txt. */
    bool is_list =
        yolo_classes_is_list(name) || (yolo->stray.data && name_as_split(name_stem(name)));
    bool has_picture = match.picture && !is_list;
    bool has_boxes = BUFFER_COUNT(&yolo->numbers, double) >= BOX_NUMBERS - 1 &&
                     (match.picture || !yolo->stray.data);
    dataset->is_yolo |= has_picture + has_boxes + is_expected >= 2;
    return !is_read || !(has_picture || has_boxes) || read_file(yolo, file, match, error);
}

bool yolo_read(struct dataset *dataset, struct error *error)
{
    struct yolo_reader yolo = {.dataset = dataset};
    bool ok = yolo_classes_list(dataset, &yolo.class_files, error);
    FOR_EACH_TEXT (file, dataset, NAMES(".txt")) {
        ok = ok && (dataset->is_yolo || examine(&yolo, file, false, error));
    }
    FOR_EACH_TEXT (file, dataset, NAMES(".txt")) {
        ok = ok && (!dataset->is_yolo || examine(&yolo, file, true, error));
    }
    yolo_classes_free(&yolo.class_files);
    buffer_free(&yolo.numbers);
    return ok;
}
