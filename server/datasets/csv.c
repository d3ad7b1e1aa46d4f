/*
 * A CSV that names pictures. Each row has a label, a 0 or 1 under each class, or a label and a box
 * in pixels from 0 or in fractions. It is read twice: to see which it is, and in full.
 */
#include "server/datasets/formats.h"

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

struct csv_reader {
    struct dataset *dataset;
    struct file *file;
    size_t line; /* of the row that could not be read, or 0 */

    struct buffer headings; /* each with its NUL */
    size_t width;
    size_t heading_line;
    size_t places[COLUMN_COUNT]; /* from 1, or 0 if it has no such column */
    bool has_boxes;
    bool has_class_columns; /* so far, the other columns hold only 0 and 1 */

    size_t doubtful; /* the place of a column whose cells may be of boxes, or 0 */
    bool names_pictures;
    bool has_short_ids;   /* so far, in place of paths */
    bool has_plain_label; /* one that is not written as 7.0 is */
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

static struct span heading_at(const struct csv_reader *csv, size_t place)
{
    const char *heading = (const char *)csv->headings.data;
    for (; place > 1; place--) {
        heading += strlen(heading) + 1;
    }
    return span_of_text(heading);
}

/* The header is the first row with a heading for files. */
static bool read_header(struct csv_reader *csv, const struct delimited_row *row,
                        struct error *error)
{
    size_t *places = csv->places;
    const char *asked = csv->dataset->options.label_column;
    for (enum column column = PATH; column < COLUMN_COUNT; column++) {
        places[column] = find_column(row->cells, row->count, known_headings[column], places[PATH]);
    }
    if (!places[PATH]) {
        return true;
    }
    int64_t number = 0;
    if (asked) {
        bool is_number = text_to_integer(asked, &number) && (uint64_t)number <= row->count;
        places[LABEL] = is_number ? (size_t)number : 0;
    }
    for (size_t i = 0; i < row->count; i++) {
        buffer_append(&csv->headings, row->cells[i], strlen(row->cells[i]) + 1);
        places[LABEL] = asked && strcasecmp(row->cells[i], asked) == 0 ? i + 1 : places[LABEL];
    }
    if (places[X2] && places[Y2]) {
        places[BOX_WIDTH] = places[BOX_HEIGHT] = 0;
    } else if (places[WIDTH] == places[BOX_WIDTH]) {
        places[WIDTH] = 0;
    }
    csv->width = row->count;
    csv->heading_line = row->line;
    csv->has_boxes = places[X1] && places[Y1] && !places[X3] &&
                     ((places[X2] && places[Y2]) || (places[BOX_WIDTH] && places[BOX_HEIGHT]));
    /* Roboflow's classes may have any name, "label" too. */
    csv->has_class_columns =
        !asked && (name_among(catalog_name(csv->dataset, csv->file), NAMES("_classes.csv")) ||
                   (!places[LABEL] && row->count > 2));
    csv->has_short_ids = strcasecmp(row->cells[places[PATH] - 1], "id") == 0;
    return !csv->headings.failed || error_no_memory(error);
}

/* JSON, or several numbers in one cell. */
static bool may_be_box(struct span cell)
{
    return span_starts_with(cell, span_of_text("{\"")) || span_has(cell, "[{") ||
           (formats_count_numbers(cell) >= 4 &&
            strspn((const char *)cell.data, "0123456789 .,;[]()") == cell.size);
}

static void survey_cells(struct csv_reader *csv, const struct delimited_row *row)
{
    size_t run = 0; /* of numbers side by side; four may be a box */
    for (size_t place = 1; place <= row->count && place <= csv->width; place++) {
        struct span cell = text_trim(span_of_text(row->cells[place - 1]));
        double value = 0;
        bool is_other = place != csv->places[PATH] && place != csv->places[SPLIT];
        bool is_number = is_other && formats_number(cell, &value);
        csv->has_class_columns &=
            is_number ? value == 0 || value == 1
                      : !is_other || name_among(cell, NAMES("", "true", "false")) > 0;
        run = is_number && place != csv->places[LABEL] ? run + 1 : 0;
        if (!csv->doubtful && (run == 4 || (is_other && may_be_box(cell)))) {
            csv->doubtful = run == 4 ? place - 3 : place;
        }
    }
}

static bool survey_row(void *context, const struct delimited_row *row, struct error *error)
{
    struct csv_reader *csv = context;
    if (!csv->places[PATH]) {
        return row->count == 1 || row->line > MOST_TITLE_ROWS || read_header(csv, row, error);
    }
    if (row->line > LIMIT_DATASET_OBJECTS) {
        return FAIL(error, ERROR_ARCHIVE_TOO_LARGE, "it has more than %d rows; " OR_USE_FOLDERS,
                    LIMIT_DATASET_OBJECTS);
    }
    struct span path = cell_of(csv, row, PATH);
    struct match match = {0};
    bool ok = csv->names_pictures || match_path(csv->dataset, csv->file, path, &match, error);
    csv->names_pictures |= match.picture != NULL;
    csv->has_short_ids &= path.size < SHORTEST_ID;
    const char *label = (const char *)cell_of(csv, row, LABEL).data;
    size_t digits = strspn(label, "0123456789");
    csv->has_plain_label |= label[0] && (digits == 0 || strcmp(label + digits, ".0") != 0);
    survey_cells(csv, row);
    return ok;
}

/* Says why the table cannot be read, if it cannot. */
static bool check_columns(const struct csv_reader *csv, struct error *why)
{
    const char *asked = csv->dataset->options.label_column;
    size_t headed = csv->places[OTHER_BOX] ? csv->places[OTHER_BOX] : csv->places[X1];
    size_t doubtful = headed || asked || csv->places[ROI] ? headed : csv->doubtful;
    if (csv->has_short_ids) {
        return REFUSE(why, "its short ids may number pictures or classes; head their column "
                           "\"file\" if they name pictures; " OR_USE_FOLDERS);
    }
    if (csv->has_class_columns && !csv->has_boxes) {
        return true;
    }
    if (doubtful && !csv->has_boxes) {
        return REFUSE(why,
                      "the column \"%.*s\" may be of boxes, in a form that is not read; head their "
                      "columns xmin, ymin, xmax and ymax, or left, top, width and height%s",
                      QUOTED(heading_at(csv, doubtful)),
                      headed ? "" : "; if there are none, add ?label_column=");
    }
    if (asked && !csv->places[LABEL]) {
        return REFUSE(why, "it has no column \"%.100s\", which ?label_column= names", asked);
    }
    return csv->places[LABEL] ||
           REFUSE(why,
                  "it names pictures, but no column is headed label or class, and the others "
                  "hold more than 0 and 1; add ?label_column= with the heading or the number of "
                  "the labels' column; " OR_USE_FOLDERS);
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
    const char *heading = (const char *)csv->headings.data;
    for (size_t i = 0; i < row->count && i < csv->width; i++, heading += strlen(heading) + 1) {
        struct span label = text_trim(span_of_text(heading));
        if (i + 1 != csv->places[PATH] && formats_flag(text_trim(span_of_text(row->cells[i]))) &&
            !span_equals(label, span_of_text("Unlabeled")) &&
            !add_label(csv, annotation, label, error)) {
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
                          QUOTED(heading_at(csv, csv->places[columns[i]])),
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
    return csv->has_boxes           ? add_box(csv, row, label, annotation, error)
           : csv->has_class_columns ? add_marked_labels(csv, row, annotation, error)
                                    : add_label(csv, annotation, label, error);
}

static bool read_row(void *context, const struct delimited_row *row, struct error *error)
{
    struct csv_reader *csv = context;
    bool ok = row->line <= csv->heading_line || cell_of(csv, row, PATH).size == 0 ||
              annotate(csv, row, error);
    csv->line = ok ? 0 : row->line;
    return ok;
}

static bool read_table(struct csv_reader *csv, struct error *error)
{
    struct dataset *dataset = csv->dataset;
    struct span name = catalog_name(dataset, csv->file);
    struct span text;
    if (!catalog_text(dataset, csv->file, LIMIT_BODY_BYTES, &text, error)) {
        return false;
    }
    if (!delimited_read(text, ERROR_INVALID_ANNOTATION, survey_row, csv, error)) {
        /* A malformed table is passed over, unless its rows or headings show it to be ours. */
        bool is_ours = csv->names_pictures || (csv->places[PATH] && csv->places[LABEL]);
        return (error->code == ERROR_INVALID_ANNOTATION && !is_ours) ||
               catalog_blame(dataset, csv->file, 0, error);
    }
    if (!csv->names_pictures ||
        (csv->has_short_ids && (span_has(name, "lass") || span_has(name, "ategor")))) {
        return true;
    }
    if (!check_columns(csv, error)) {
        /* That is a fault only the second time, when a picture has turned out to need it. */
        bool ok =
            !csv->file->is_table || catalog_blame(dataset, csv->file, csv->heading_line, error);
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
    struct csv_reader csv = {.dataset = dataset, .file = file};
    bool ok = read_table(&csv, error);
    buffer_free(&csv.headings);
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
