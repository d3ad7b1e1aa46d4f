/*
 * A CSV that names pictures. Each row has a label, a 0 or 1 under each class, or a label and a box
 * in pixels from 0. It is read three times: for its headings, for what its cells hold, and in full.
 */
#include "server/datasets/formats.h"

#include <stdlib.h>

enum {
    MOST_TITLE_ROWS = 32,
    SHORTEST_ID = 4, /* an "id" of 0 to 42 numbers classes, though pictures may have those names */
};

enum column {
    PATH,
    LABEL,
    SPLIT,
    DIFFICULT,
    CROWD,
    ROTATION,
    WIDTH, /* of the picture */
    HEIGHT,
    X1,
    Y1,
    X2,
    Y2,
    BOX_WIDTH,
    BOX_HEIGHT,
    X3,        /* of a polygon, whose first two points are no box */
    OTHER_BOX, /* in a form that could be read in several ways */
    ROI, /* GTSRB's: its pictures are crops already, and their margin belongs to the example */
    COLUMN_COUNT,
};

/* The headings of each column, the best first, in their letters and digits alone. */
static const char *const *const known_headings[COLUMN_COUNT] = {
    [PATH] = NAMES("path", "filepath", "imagepath", "imgpath", "filename", "file", "image",
                   "imagename", "imagefile", "imagefilename", "picture", "photo", "filepaths",
                   "img", "imgname", "imageid", "fname", "id"),
    [LABEL] =
        NAMES("labelname", "classname", "categoryname", "label", "labels", "class", "category",
              "annotationtag", "choice", "target", "classid", "labelid", "categoryid", "name"),
    [SPLIT] = NAMES("split", "subset", "set", "dataset"),
    [DIFFICULT] = NAMES("difficult"),
    [CROWD] = NAMES("iscrowd", "isgroupof"),
    [ROTATION] = NAMES("rotation", "angle"),
    [WIDTH] = NAMES("imagewidth", "imgwidth", "width"),
    [HEIGHT] = NAMES("imageheight", "imgheight", "height"),
    [X1] = NAMES("xmin", "x1", "left", "xtl", "bboxx1", "bboxx", "upperleftcornerx"),
    [Y1] = NAMES("ymin", "y1", "top", "ytl", "bboxy1", "bboxy", "upperleftcornery"),
    [X2] = NAMES("xmax", "x2", "right", "xbr", "bboxx2", "lowerrightcornerx"),
    [Y2] = NAMES("ymax", "y2", "bottom", "ybr", "bboxy2", "lowerrightcornery"),
    [BOX_WIDTH] = NAMES("bboxwidth", "bboxw", "w", "width"),
    [BOX_HEIGHT] = NAMES("bboxheight", "bboxh", "h", "height"),
    [X3] = NAMES("x3"),
    [OTHER_BOX] = NAMES("x", "cx", "xcenter", "centerx", "bbox", "box", "boxes"),
    [ROI] = NAMES("roix1"),
};

/* What the cells of a column have held. */
enum content {
    HOLDS_MARK = 1, /* 0 or 1 */
    HOLDS_NUMBER = 2,
    HOLDS_TEXT = 4,
    HOLDS_BOX = 8, /* several numbers in one cell, or JSON */
};

struct csv_reader {
    struct dataset *dataset;
    struct file *file;
    size_t rows; /* that were surveyed */
    size_t line; /* of the row that could not be read, or 0 */

    struct buffer heading_text; /* each with its NUL */
    const char **headings;
    size_t width;
    size_t heading_line;
    size_t places[COLUMN_COUNT]; /* from 1, or 0 if it has no such column */

    uint8_t *contents;    /* for each column, the bits of `enum content` */
    bool in_fractions;    /* so far, no coordinate is much above 1 */
    bool has_plain_label; /* one that is not written as 7.0 is */
    bool names_pictures;
    bool has_plain_path; /* one that is no short id */
    bool has_boxes;
    bool has_class_columns; /* one for each class, of 0 or 1 */
};

/* The place of the heading that best suits a column, passing over the place `taken`. */
static size_t find_column(const char *const *headings, size_t count, const char *const *known,
                          size_t taken)
{
    size_t place = 0;
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        char plain[32];
        size_t size = 0;
        for (const char *letter = headings[i]; *letter && size < sizeof plain; letter++) {
            plain[size] = *letter;
            size += !strchr(" _-.#", *letter);
        }
        size_t rank = name_among(text_trim(span_of(plain, size)), known);
        if (rank > 0 && rank < best && i + 1 != taken) {
            best = rank;
            place = i + 1;
        }
    }
    return place;
}

static struct span cell_of(const struct csv_reader *csv, const struct delimited_row *row,
                           enum column column)
{
    size_t place = csv->places[column];
    return text_trim(span_of_text(place > 0 && place <= row->count ? row->cells[place - 1] : ""));
}

static struct span heading_of(const struct csv_reader *csv, enum column column)
{
    return cell_of(csv, &(struct delimited_row){.cells = csv->headings, .count = csv->width},
                   column);
}

/* The header is the first row with a heading for files. */
static bool find_header(void *context, const struct delimited_row *row, struct error *error)
{
    struct csv_reader *csv = context;
    if (row->count > 1) {
        csv->places[PATH] = find_column(row->cells, row->count, known_headings[PATH], 0);
    }
    for (size_t i = 0; csv->places[PATH] && i < row->count; i++) {
        buffer_append(&csv->heading_text, row->cells[i], strlen(row->cells[i]) + 1);
    }
    csv->width = row->count;
    csv->heading_line = row->line;
    error->code = ERROR_NONE; /* to stop with no error */
    return !csv->places[PATH] && row->line < MOST_TITLE_ROWS;
}

static bool find_columns(struct csv_reader *csv, struct error *error)
{
    size_t *places = csv->places;
    const char *asked = csv->dataset->options.label_column;
    csv->headings = calloc(csv->width, sizeof *csv->headings);
    csv->contents = calloc(csv->width, 1);
    if (!csv->headings || !csv->contents || csv->heading_text.failed) {
        return error_no_memory(error);
    }
    const char *heading = (const char *)csv->heading_text.data;
    for (size_t i = 0; i < csv->width; i++, heading += strlen(heading) + 1) {
        csv->headings[i] = heading;
    }
    for (enum column column = LABEL; column < COLUMN_COUNT; column++) {
        places[column] =
            find_column(csv->headings, csv->width, known_headings[column], places[PATH]);
    }
    int64_t number = 0;
    if (asked) {
        bool is_number = text_to_integer(asked, &number) && (uint64_t)number <= csv->width;
        places[LABEL] = is_number ? (size_t)number : 0;
    }
    for (size_t i = 0; asked && i < csv->width; i++) {
        places[LABEL] = strcasecmp(csv->headings[i], asked) == 0 ? i + 1 : places[LABEL];
    }
    if (places[X2] && places[Y2]) {
        places[BOX_WIDTH] = places[BOX_HEIGHT] = 0;
    } else if (places[WIDTH] == places[BOX_WIDTH]) {
        places[WIDTH] = 0;
    }
    csv->has_boxes = places[X1] && places[Y1] && !places[X3] &&
                     ((places[X2] && places[Y2]) || (places[BOX_WIDTH] && places[BOX_HEIGHT]));
    return true;
}

/* Tables that were joined repeat their header, and a note may follow the last row. */
static bool is_data(const struct csv_reader *csv, const struct delimited_row *row)
{
    struct span path = cell_of(csv, row, PATH);
    return row->line > csv->heading_line && path.size > 0 &&
           !span_equals(path, heading_of(csv, PATH)) &&
           (row->count > 1 || name_claims_picture(path));
}

/* 0 for an empty cell. */
static enum content content_of(const char *cell)
{
    struct span text = text_trim(span_of_text(cell));
    double value = 0;
    if (name_among(text, NAMES("true", "false")) || formats_number(text, &value)) {
        return value == 0 || value == 1 ? HOLDS_MARK : HOLDS_NUMBER;
    }
    bool is_json = span_starts_with(text, span_of_text("{\"")) || span_has(text, "[{");
    bool is_box =
        is_json || (formats_count_numbers(text) >= 4 && !cell[strspn(cell, "0123456789 .,;[]()")]);
    return is_box ? HOLDS_BOX : text.size > 0 ? HOLDS_TEXT : 0;
}

static bool survey_row(void *context, const struct delimited_row *row, struct error *error)
{
    struct csv_reader *csv = context;
    if (++csv->rows > LIMIT_DATASET_OBJECTS) {
        return FAIL(error, ERROR_ARCHIVE_TOO_LARGE, "it has more than %d rows; " OR_USE_FOLDERS,
                    LIMIT_DATASET_OBJECTS);
    }
    if (!is_data(csv, row)) {
        return true;
    }
    for (size_t i = 0; i < row->count && i < csv->width; i++) {
        csv->contents[i] |= i + 1 == csv->places[PATH] ? 0 : (uint8_t)content_of(row->cells[i]);
    }
    for (enum column column = X1; csv->in_fractions && column <= BOX_HEIGHT; column++) {
        double value = 0;
        csv->in_fractions = !formats_number(cell_of(csv, row, column), &value) || value < 2;
    }
    const char *label = (const char *)cell_of(csv, row, LABEL).data;
    size_t digits = strspn(label, "0123456789");
    csv->has_plain_label |= label[0] && (digits == 0 || strcmp(label + digits, ".0") != 0);
    struct span path = cell_of(csv, row, PATH);
    struct match match = {0};
    csv->has_plain_path |=
        path.size >= SHORTEST_ID || !name_among(heading_of(csv, PATH), NAMES("id"));
    bool ok = csv->names_pictures || match_path(csv->dataset, csv->file, path, &match, error);
    csv->names_pictures |= match.picture != NULL;
    return ok;
}

/* The place of the first column that may be of boxes, as four numbers side by side may; or 0. */
static size_t find_doubtful(const struct csv_reader *csv)
{
    for (size_t i = 0, run = 0, held = 0; i < csv->width; i++) {
        unsigned content = csv->contents[i];
        bool is_number = i + 1 != csv->places[LABEL] && content > 0 && content < HOLDS_TEXT;
        run = is_number ? run + 1 : 0;
        held = is_number ? held | content : 0;
        if (content & HOLDS_BOX || (run >= 4 && held & HOLDS_NUMBER)) {
            return i + 1 - (run > 0 ? run - 1 : 0);
        }
    }
    return 0;
}

/* Finds how the table gives its labels, or says why it cannot be read. */
static bool check_columns(struct csv_reader *csv, struct error *why)
{
    const char *asked = csv->dataset->options.label_column;
    size_t label = csv->places[LABEL];
    size_t marks = 0;
    size_t others = 0;
    for (size_t i = 0; i < csv->width; i++) {
        marks += csv->contents[i] & HOLDS_MARK;
        others += csv->contents[i] > HOLDS_MARK;
    }
    if (!csv->has_plain_path) {
        return REFUSE(why, "its short ids may number pictures or classes; head their column "
                           "\"file\" if they name pictures; " OR_USE_FOLDERS);
    }
    bool is_roboflow = name_among(catalog_name(csv->dataset, csv->file), NAMES("_classes.csv"));
    csv->has_class_columns =
        !asked && !csv->has_boxes &&
        (is_roboflow ? marks > 0 && !(label && csv->contents[label - 1] > HOLDS_MARK)
                     : marks > 1 && !label && others == 0);
    if (csv->has_class_columns) {
        return true;
    }
    size_t headed = csv->places[OTHER_BOX] ? csv->places[OTHER_BOX] : csv->places[X1];
    size_t doubtful = headed || asked || csv->places[ROI] ? headed : find_doubtful(csv);
    if (!csv->has_boxes && doubtful) {
        return REFUSE(
            why,
            "the column \"%.50s\" may be of boxes, in a form that is not read; head their "
            "columns xmin, ymin, xmax and ymax, or left, top, width and height%s",
            csv->headings[doubtful - 1], headed ? "" : "; if there are none, add ?label_column=");
    }
    if (asked) {
        return label ||
               REFUSE(why, "it has no column \"%.100s\", which ?label_column= names", asked);
    }
    return label || REFUSE(why, "it names pictures, but no column is headed label or class; add "
                                "?label_column= with the heading or the number of the labels' "
                                "column; " OR_USE_FOLDERS);
}

static bool add_label(struct csv_reader *csv, uint32_t number, struct span text,
                      struct error *error)
{
    struct annotation *annotation = catalog_annotation(csv->dataset, number);
    uint32_t earlier = annotation->label;
    bool ok = text.size == 0 || catalog_label(csv->dataset, text, &annotation->label, error);
    annotation->has_several_labels |= earlier && earlier != annotation->label;
    return ok;
}

/* Roboflow has a column "Unlabeled" for the pictures of no class. */
static bool add_marked_labels(struct csv_reader *csv, const struct delimited_row *row,
                              uint32_t annotation, struct error *error)
{
    for (size_t i = 0; i < row->count && i < csv->width; i++) {
        struct span heading = text_trim(span_of_text(csv->headings[i]));
        struct span cell = text_trim(span_of_text(row->cells[i]));
        if (!(csv->contents[i] & HOLDS_MARK) || span_equals(heading, span_of_text("Unlabeled"))) {
            continue;
        }
        if (content_of(row->cells[i]) > HOLDS_MARK) {
            return REFUSE(error, "\"%.*s\" under \"%.*s\" is neither 0 nor 1", QUOTED(cell),
                          QUOTED(heading));
        }
        if (formats_flag(cell) && !add_label(csv, annotation, heading, error)) {
            return false;
        }
    }
    return true;
}

/* A row with neither a label nor a box is a frame that shows nothing. */
static bool add_box(struct csv_reader *csv, const struct delimited_row *row, struct span label,
                    uint32_t annotation, struct error *error)
{
    bool has_sides = csv->places[BOX_WIDTH] > 0;
    enum column columns[] = {X1, Y1, has_sides ? BOX_WIDTH : X2, has_sides ? BOX_HEIGHT : Y2};
    double v[COUNT_OF(columns)];
    double degrees = 0;
    if (label.size == 0 && cell_of(csv, row, X1).size == 0) {
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (!formats_number(cell_of(csv, row, columns[i]), &v[i])) {
            return REFUSE(error, "%.*s is \"%.*s\", which is not a number",
                          QUOTED(heading_of(csv, columns[i])),
                          QUOTED(cell_of(csv, row, columns[i])));
        }
    }
    if (formats_number(cell_of(csv, row, ROTATION), &degrees) && degrees != 0) {
        return REFUSE(error, "the box has a rotation, and tools differ on what that means in a "
                             "CSV; export the dataset as YOLO, Pascal VOC or COCO");
    }
    struct stored_object object = {
        .box = {v[0], v[1], v[2] + (has_sides ? v[0] : 0), v[3] + (has_sides ? v[1] : 0)},
        .kind = formats_flag(cell_of(csv, row, CROWD))       ? MARK_CROWD
                : formats_flag(cell_of(csv, row, DIFFICULT)) ? MARK_DIFFICULT
                                                             : MARK_OBJECT};
    return ((label.size == 0 && object.kind != MARK_OBJECT) ||
            catalog_label(csv->dataset, label, &object.label, error)) &&
           catalog_add_object(csv->dataset, annotation, object, 0, error);
}

static bool annotate(struct csv_reader *csv, const struct delimited_row *row, struct error *error)
{
    struct dataset *dataset = csv->dataset;
    /* An unquoted delimiter in a label would cut it short, and shift the cells after it. */
    for (size_t i = csv->width; i < row->count; i++) {
        if (row->cells[i][0]) {
            return REFUSE(error,
                          "it has %zu cells for %zu columns; put a cell in quotes if it holds '%c'",
                          row->count, csv->width, row->delimiter);
        }
    }
    unsigned split = name_as_split(cell_of(csv, row, SPLIT));
    struct annotation start = {
        .file = csv->file,
        .width = formats_size(cell_of(csv, row, WIDTH)),
        .height = formats_size(cell_of(csv, row, HEIGHT)),
        .rank = csv->has_boxes ? RANK_CSV_BOXES : RANK_CSV_LABEL,
        .splits = (uint8_t)(split ? split : name_mentions_split(catalog_name(dataset, csv->file))),
        .in_fractions = csv->in_fractions,
    };
    struct match match;
    uint32_t annotation = 0;
    bool ok = match_path(dataset, csv->file, cell_of(csv, row, PATH), &match, error) &&
              match_annotate(dataset, match, start, &annotation, error);
    if (!ok || !annotation) {
        return ok;
    }
    /* pandas writes the class 7 as 7.0 in a column that has a gap. */
    struct span label = cell_of(csv, row, LABEL);
    label.size -= label.size >= strlen("7.0") && !csv->has_plain_label ? strlen(".0") : 0;
    if (label.size > 1 && label.data[0] == '\'' && strchr(CSV_FORMULA_STARTS, label.data[1])) {
        label = span_after(label, 1);
    }
    return csv->has_class_columns ? add_marked_labels(csv, row, annotation, error)
           : csv->has_boxes       ? add_box(csv, row, label, annotation, error)
                                  : add_label(csv, annotation, label, error);
}

static bool read_row(void *context, const struct delimited_row *row, struct error *error)
{
    struct csv_reader *csv = context;
    bool ok = !is_data(csv, row) || annotate(csv, row, error);
    csv->line = ok ? 0 : row->line;
    return ok;
}

static bool read_table(struct csv_reader *csv, struct error *error)
{
    struct dataset *dataset = csv->dataset;
    struct span name = catalog_name(dataset, csv->file);
    struct span text;
    if (!catalog_text(dataset, csv->file, LIMIT_ANNOTATION_BYTES, &text, error)) {
        return false;
    }
    text.size = text.size < MEBIBYTE ? text.size : MEBIBYTE;
    bool ok = delimited_read(text, ERROR_INVALID_ANNOTATION, find_header, csv, error) ||
              error->code != ERROR_NO_MEMORY;
    if (!ok || !csv->places[PATH]) {
        return ok;
    }
    if (!catalog_text(dataset, csv->file, LIMIT_BODY_BYTES, &text, error) ||
        !find_columns(csv, error)) {
        return false;
    }
    if (!delimited_read(text, ERROR_INVALID_ANNOTATION, survey_row, csv, error)) {
        /* A malformed table is passed over, unless its rows or headings show it to be ours. */
        bool is_ours = csv->names_pictures || csv->places[LABEL];
        return (error->code == ERROR_INVALID_ANNOTATION && !is_ours) ||
               catalog_blame(dataset, csv->file, 0, error);
    }
    if (!csv->names_pictures ||
        (!csv->has_plain_path && (span_has(name, "lass") || span_has(name, "ategor")))) {
        return true;
    }
    if (!check_columns(csv, error)) {
        /* That is a fault only the second time, when a picture has turned out to need it. */
        ok = !csv->file->is_table || catalog_blame(dataset, csv->file, csv->heading_line, error);
        csv->file->is_table = true;
        return ok;
    }
    csv->file->use = USE_NONE;
    dataset->has_boxes |= csv->has_boxes;
    bool is_needed = csv->has_boxes || dataset->options.labels == LABELS_FROM_DATASET;
    return !is_needed || delimited_read(text, ERROR_INVALID_ANNOTATION, read_row, csv, error) ||
           catalog_blame(dataset, csv->file, csv->line, error);
}

bool csv_read_file(struct dataset *dataset, struct file *file, struct error *error)
{
    struct csv_reader csv = {dataset, file, .in_fractions = true};
    bool ok = read_table(&csv, error);
    free((void *)csv.headings);
    free(csv.contents);
    buffer_free(&csv.heading_text);
    return ok;
}

bool csv_read(struct dataset *dataset, struct error *error)
{
    FOR_EACH_TEXT (file, dataset, NAMES(".csv", ".tsv")) {
        if (!name_holds_no_labels(catalog_name(dataset, file)) &&
            !csv_read_file(dataset, file, error)) {
            return false;
        }
    }
    return true;
}
