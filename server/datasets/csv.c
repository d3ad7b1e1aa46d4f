/*
 * A CSV that names pictures. Each row has a label, a 0 or 1 under each class, or a label and a box
 * in pixels from 0. It is read three times: for its headings, for what its cells hold, and in full.
 */
#include "server/base/text.h"
#include "server/datasets/csv_columns.h"
#include "server/datasets/formats.h"
#include "server/datasets/match.h"
#include "server/media/delimited.h"

#include <stdlib.h>

enum {
    MOST_TITLE_ROWS = 32,
    BOX_ROW_CELLS = 6, /* a file, four numbers and a label */
    SHORTEST_ID = 4, /* an "id" of 0 to 42 numbers classes, though pictures may have those names */
};

enum content {
    CONTENT_MARK = 1, /* 0 or 1 */
    CONTENT_OTHER = 2,
};

struct csv_table {
    struct dataset *dataset;
    struct file *file;
    size_t rows; /* that this pass has seen */
    size_t line; /* of the row that could not be read, or 0 */

    struct buffer heading_text; /* each with its NUL; empty ones if the table has no headings */
    const char **headings;
    size_t width;
    size_t heading_line; /* 0 if it has none */
    bool is_header_known;
    struct columns columns;

    enum grade best;
    uint8_t *contents;      /* for each column, the sorts of `enum content` that it has held */
    bool has_class_columns; /* one for each class, of 0 or 1 */
    bool in_fractions;      /* so far, no coordinate is much above 1 */
    bool has_plain_label;   /* one that is not written as 7.0 is */
    struct error fault;     /* why it gives no labels, unless its code is ERROR_NONE */
};

static const char *cell_of(const struct csv_table *table, const struct delimited_row *row,
                           enum column column)
{
    size_t place = table->columns.places[column];
    return place > 0 && place <= row->count ? row->cells[place - 1] : "";
}

static const char *heading_of(const struct csv_table *table, enum column column)
{
    struct delimited_row header = {.cells = table->headings, .count = table->width};
    return cell_of(table, &header, column);
}

static bool keep_headings(struct csv_table *table, const struct delimited_row *row, bool is_header,
                          struct error *error)
{
    buffer_truncate(&table->heading_text, 0);
    for (size_t i = 0; i < row->count; i++) {
        buffer_printf(&table->heading_text, "%s%c", is_header ? row->cells[i] : "", 0);
    }
    table->width = row->count;
    table->heading_line = is_header ? row->line : 0;
    return !table->heading_text.failed || error_no_memory(error);
}

/* The header is the first row with a heading for files, or else the last before a file is named. */
static bool find_header(void *context, const struct delimited_row *row, struct error *error)
{
    struct csv_table *table = context;
    size_t *place = &table->columns.places[COLUMN_FILE];
    error->code = ERROR_NONE; /* to stop with no error */
    bool is_named = *place > 0 && *place <= row->count &&
                    name_claims_picture(span_of_text(row->cells[*place - 1]));
    for (size_t i = 0; !is_named && i < row->count; i++) {
        is_named = name_claims_picture(span_of_text(row->cells[i]));
        *place = is_named ? i + 1 : *place;
    }
    if (is_named) {
        if (!table->is_header_known && table->width < row->count) {
            keep_headings(table, row, false, error);
        }
        return false;
    }
    if (!table->is_header_known) {
        *place = row->count > 1 ? columns_find(row->cells, row->count, COLUMN_FILE, 0) : 0;
        table->is_header_known = *place > 0;
        return keep_headings(table, row, true, error) && ++table->rows < MOST_TITLE_ROWS;
    }
    return ++table->rows < MOST_TITLE_ROWS;
}

static bool list_headings(struct csv_table *table, struct error *error)
{
    table->headings = calloc(table->width, sizeof *table->headings);
    table->contents = calloc(table->width, 1);
    if (!table->headings || !table->contents) {
        return error_no_memory(error);
    }
    const char *heading = (const char *)table->heading_text.data;
    for (size_t i = 0; i < table->width; i++, heading += strlen(heading) + 1) {
        table->headings[i] = heading;
    }
    columns_read(&table->columns, table->headings, table->width,
                 table->dataset->options.label_column, &table->fault);
    return true;
}

/* A column headed "id" may number anything, so it says little about what the table is. */
static bool has_only_ids(const struct csv_table *table)
{
    return name_among(span_of_text(heading_of(table, COLUMN_FILE)), NAMES("id"));
}

/* Tables that were joined repeat their header, and a note may follow the last row. */
static bool is_data(const struct csv_table *table, const struct delimited_row *row)
{
    const char *path = cell_of(table, row, COLUMN_FILE);
    return row->line > table->heading_line && path[0] &&
           strcmp(path, heading_of(table, COLUMN_FILE)) != 0 &&
           (row->count > 1 || name_claims_picture(span_of_text(path)));
}

static bool match_row(struct csv_table *table, const struct delimited_row *row, struct match *match,
                      struct error *error)
{
    return match_path(table->dataset, table->file,
                      text_trim(span_of_text(cell_of(table, row, COLUMN_FILE))),
                      span_of_text(cell_of(table, row, COLUMN_LABEL)), match, error);
}

/* 0 or 1, or -1 for any other text. An empty cell is 0. */
static int mark_of(const char *cell)
{
    struct span text = text_trim(span_of_text(cell));
    size_t word = name_among(text, NAMES("true", "false", ""));
    double value = word == 1;
    return (word || formats_number(text, &value)) && (value == 0 || value == 1) ? (int)value : -1;
}

static bool is_whole_with_point(const char *cell)
{
    size_t digits = strspn(cell, "0123456789");
    return digits > 0 && strcmp(cell + digits, ".0") == 0;
}

/* pandas writes the class 7 as 7.0 in a column that has a gap. */
static struct span label_of(const struct csv_table *table, const struct delimited_row *row)
{
    struct span label = span_of_text(cell_of(table, row, COLUMN_LABEL));
    label.size -= label.size > 0 && !table->has_plain_label ? strlen(".0") : 0;
    return label;
}

static bool survey_row(void *context, const struct delimited_row *row, struct error *error)
{
    struct csv_table *table = context;
    if (++table->rows > LIMIT_DATASET_OBJECTS) {
        return FAIL(error, ERROR_ARCHIVE_TOO_LARGE, "it has more than %d rows; " OR_USE_FOLDERS,
                    LIMIT_DATASET_OBJECTS);
    }
    if (!is_data(table, row)) {
        return true;
    }
    for (size_t i = 0; i < row->count && i < table->width; i++) {
        if (row->cells[i][0] && i + 1 != table->columns.places[COLUMN_FILE]) {
            table->contents[i] |= mark_of(row->cells[i]) < 0 ? CONTENT_OTHER : CONTENT_MARK;
        }
    }
    for (enum column column = COLUMN_X1; table->in_fractions && column < COLUMN_COUNT; column++) {
        double value = 0;
        table->in_fractions = !delimited_number(cell_of(table, row, column), &value) || value < 2;
    }
    const char *label = cell_of(table, row, COLUMN_LABEL);
    table->has_plain_label |= label[0] && !is_whole_with_point(label);
    bool may_be_class =
        strlen(cell_of(table, row, COLUMN_FILE)) < SHORTEST_ID && has_only_ids(table);
    struct match match = {0};
    bool ok = table->best == GRADE_PATH || may_be_class || match_row(table, row, &match, error);
    table->best = match.grade > table->best ? match.grade : table->best;
    return ok;
}

static bool add_label(struct csv_table *table, uint32_t number, struct span text,
                      struct error *error)
{
    struct annotation *annotation = catalog_annotation(table->dataset, number);
    uint32_t label = 0;
    if (text_trim(text).size == 0) {
        return true;
    }
    if (text.data[0] == '{' || span_starts_with(text, span_of_text("[{"))) {
        return FAIL(error, ERROR_INVALID_ANNOTATION,
                    "its label is JSON; export the dataset as YOLO, Pascal VOC or COCO");
    }
    if (!catalog_label(table->dataset, text, &label, error)) {
        return false;
    }
    annotation->has_several_labels |= annotation->label && annotation->label != label;
    annotation->label = label;
    return true;
}

/* Roboflow has a column "Unlabeled" for the pictures of no class. */
static bool add_marked_labels(struct csv_table *table, const struct delimited_row *row,
                              uint32_t annotation, struct error *error)
{
    for (size_t i = 0; i < row->count && i < table->width; i++) {
        struct span heading = text_trim(span_of_text(table->headings[i]));
        int mark = table->contents[i] & CONTENT_MARK ? mark_of(row->cells[i]) : 0;
        if (mark < 0) {
            return FAIL(error, ERROR_INVALID_ANNOTATION,
                        "\"%.50s\" under \"%.50s\" is neither 0 nor 1", row->cells[i],
                        table->headings[i]);
        }
        if (mark == 1 && !span_equals(heading, span_of_text("Unlabeled")) &&
            !add_label(table, annotation, heading, error)) {
            return false;
        }
    }
    return true;
}

/* A row with neither a label nor a box is a frame that shows nothing. */
static bool add_box(struct csv_table *table, const struct delimited_row *row, uint32_t annotation,
                    struct error *error)
{
    bool has_corners = table->columns.places[COLUMN_X2] && table->columns.places[COLUMN_Y2];
    enum column columns[] = {COLUMN_X1, COLUMN_Y1, has_corners ? COLUMN_X2 : COLUMN_BOX_WIDTH,
                             has_corners ? COLUMN_Y2 : COLUMN_BOX_HEIGHT};
    struct span label = label_of(table, row);
    double v[COUNT_OF(columns)];
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        const char *cell = cell_of(table, row, columns[i]);
        if (i == 0 && !cell[0] && label.size == 0) {
            return true;
        }
        if (!delimited_number(cell, &v[i])) {
            return FAIL(error, ERROR_INVALID_ANNOTATION,
                        "%.50s is \"%.50s\", which is not a number", heading_of(table, columns[i]),
                        cell);
        }
    }
    struct stored_object object = {
        .box = {v[0], v[1], v[2] + (has_corners ? 0 : v[0]), v[3] + (has_corners ? 0 : v[1])},
        .omission = OMIT_DIFFICULT};
    return (mark_of(cell_of(table, row, COLUMN_IGNORE)) == 1 ||
            catalog_label(table->dataset, label, &object.label, error)) &&
           catalog_add_object(table->dataset, annotation, object, error);
}

static float stated_side(const struct csv_table *table, const struct delimited_row *row,
                         enum column column)
{
    double side = 0;
    return delimited_number(cell_of(table, row, column), &side) ? formats_size(side) : 0;
}

/* An unquoted delimiter in a label would cut it short, and shift the cells after it. */
static bool check_width(const struct csv_table *table, const struct delimited_row *row,
                        struct error *error)
{
    for (size_t i = table->width; i < row->count; i++) {
        if (row->cells[i][0]) {
            return FAIL(error, ERROR_INVALID_ANNOTATION,
                        "it has %zu cells for %zu columns; put a cell in quotes if it holds '%c'",
                        row->count, table->width, row->delimiter);
        }
    }
    return true;
}

static bool annotate(struct csv_table *table, const struct delimited_row *row, struct error *error)
{
    struct dataset *dataset = table->dataset;
    struct match match;
    if (!match_row(table, row, &match, error)) {
        return false;
    }
    if (table->fault.code) {
        return !match.picture || match.grade < table->best ||
               catalog_annotate_unreadably(dataset, table->file, match.picture, &table->fault,
                                           error);
    }
    if (!check_width(table, row, error) ||
        !match_accept_path(dataset, table->file, &match, table->best, error)) {
        return false;
    }
    if (!match.picture) {
        return true;
    }
    unsigned split = name_as_split(span_of_text(cell_of(table, row, COLUMN_SPLIT)));
    struct annotation start = {
        .width = stated_side(table, row, COLUMN_WIDTH),
        .height = stated_side(table, row, COLUMN_HEIGHT),
        .rank = table->columns.has_boxes ? RANK_CSV_BOXES : RANK_CSV_LABEL,
        .grade = (uint8_t)match.grade,
        .splits =
            (uint8_t)(split ? split : name_mentions_split(catalog_name(dataset, table->file))),
        .in_fractions = table->in_fractions,
    };
    uint32_t annotation = 0;
    if (!catalog_annotate(dataset, table->file, match.picture, start, &annotation, error)) {
        return false;
    }
    if (table->has_class_columns) {
        return add_marked_labels(table, row, annotation, error);
    }
    return table->columns.has_boxes ? add_box(table, row, annotation, error)
                                    : add_label(table, annotation, label_of(table, row), error);
}

static bool read_row(void *context, const struct delimited_row *row, struct error *error)
{
    struct csv_table *table = context;
    if (!is_data(table, row) || annotate(table, row, error)) {
        return true;
    }
    table->line = row->line;
    return false;
}

/* Roboflow's _classes.csv has a column for each class. Another table has, if it has no others. */
static bool are_columns_classes(const struct csv_table *table)
{
    size_t label = table->columns.places[COLUMN_LABEL];
    size_t marked = 0;
    bool has_other = false;
    for (size_t i = 0; i < table->width; i++) {
        marked += table->contents[i] & CONTENT_MARK;
        has_other |= (table->contents[i] & CONTENT_OTHER) != 0;
    }
    if (table->heading_line == 0 || table->dataset->options.label_column) {
        return false;
    }
    if (name_among(catalog_name(table->dataset, table->file), NAMES("_classes.csv"))) {
        return marked > 0 && !(label && table->contents[label - 1] & CONTENT_OTHER);
    }
    return marked > 1 && !label && !has_other && !table->columns.has_boxes;
}

/* Takes the file, or sets its `fault`. */
static void choose_labels(struct csv_table *table)
{
    const struct dataset *dataset = table->dataset;
    bool has_column = table->columns.places[COLUMN_LABEL] > 0;
    table->has_class_columns = are_columns_classes(table);
    if (table->has_class_columns) {
        table->columns = (struct columns){.places = {table->columns.places[COLUMN_FILE]}};
        table->fault.code = ERROR_NONE;
    } else if (table->heading_line == 0 && table->width >= BOX_ROW_CELLS) {
        error_set(&table->fault, ERROR_INVALID_ANNOTATION,
                  "it names pictures and may hold boxes, but has no headings; add a first line "
                  "such as file,xmin,ymin,xmax,ymax,label; " OR_USE_FOLDERS);
    } else if (!has_column && !table->fault.code) {
        error_set(&table->fault, ERROR_INVALID_ANNOTATION,
                  "it names pictures, but no column is headed label or class; add ?label_column= "
                  "with the heading or the number of the labels' column; " OR_USE_FOLDERS);
    }
    if (table->fault.code) {
        catalog_blame(dataset, table->file, table->heading_line ? table->heading_line : 1,
                      &table->fault);
    } else if (table->columns.has_boxes) {
        formats_take_boxes(table->dataset, table->file);
    } else {
        table->file->use = USE_NONE;
    }
}

static bool read_file(struct csv_table *table, struct span text, struct error *error)
{
    struct span start = span_of(text.data, text.size < MEBIBYTE ? text.size : MEBIBYTE);
    if (!delimited_read(start, ERROR_INVALID_ANNOTATION, find_header, table, error) &&
        error->code == ERROR_NO_MEMORY) {
        return false;
    }
    if (!table->columns.places[COLUMN_FILE] || table->width < 2) {
        return true;
    }
    if (!catalog_text(table->dataset, table->file, LIMIT_BODY_BYTES, &text, error)) {
        return false;
    }
    table->rows = 0;
    if (!list_headings(table, error)) {
        return false;
    }
    if (!delimited_read(text, ERROR_INVALID_ANNOTATION, survey_row, table, error)) {
        /* A malformed table is passed over, unless its rows or headings show it to be ours. */
        bool is_ours = table->best != GRADE_NONE ||
                       (table->columns.places[COLUMN_LABEL] && !has_only_ids(table));
        return (error->code == ERROR_INVALID_ANNOTATION && !is_ours) ||
               catalog_blame(table->dataset, table->file, 0, error);
    }
    if (table->best == GRADE_NONE) {
        return true;
    }
    choose_labels(table);
    bool is_needed =
        table->columns.has_boxes || table->dataset->options.labels == LABELS_FROM_DATASET;
    return !is_needed || delimited_read(text, ERROR_INVALID_ANNOTATION, read_row, table, error) ||
           catalog_blame(table->dataset, table->file, table->line, error);
}

bool csv_read(struct dataset *dataset, struct error *error)
{
    FOR_EACH_TEXT (file, dataset, NAMES(".csv", ".tsv")) {
        struct csv_table table = {dataset, file, .in_fractions = true};
        struct span text;
        /* Kaggle's sample_submission.csv gives every test picture a dummy label. */
        bool ok = formats_text_has(catalog_name(dataset, file), "ubmission") ||
                  (catalog_text(dataset, file, LIMIT_ANNOTATION_BYTES, &text, error) &&
                   read_file(&table, text, error));
        free((void *)table.headings);
        free(table.contents);
        buffer_free(&table.heading_text);
        if (!ok) {
            return false;
        }
    }
    return true;
}
