/* Tables of vectors: CSV and its relatives, and .npy. Each row is a source. */
#include "server/api/inputs/table.h"

#include "server/api/inputs/body.h"
#include "server/api/query.h"
#include "server/media/charset.h"
#include "server/media/npy.h"
#include "server/media/picture.h"
#include "server/media/video.h"
#include "server/models/model.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct table {
    struct table_file file;
    struct input_reader *reader;
    struct table_options options;
    struct table_head head;
    struct table_columns columns;
    struct row_origin origin;
    size_t row_count;
    bool has_commas;         /* in the numbers of its head */
    bool has_decimal_commas; /* and they cannot be setting thousands apart */
};

static bool blame_cell(const struct table *table, size_t line, size_t column, struct error *error)
{
    if (error->code != ERROR_NO_MEMORY) {
        error_prefix(error, "%s %zu, column %zu", table->origin.unit, line, column + 1);
    }
    return false;
}

/* Returns the place for the row's vector, or NULL. */
static double *start_row(struct table *table, size_t line, struct source *source,
                         struct error *error)
{
    *source = (struct source){.content = {CONTENT_ROW, .row = {&table->origin, line}}};
    if (++table->row_count > LIMIT_TABLE_ROWS) {
        error_set(error, ERROR_TOO_MANY_INPUTS, "a table has at most %d rows; split it",
                  LIMIT_TABLE_ROWS);
        return NULL;
    }
    if (table->file.label.size > 0 && !source_set_label(source, table->file.label, error)) {
        return NULL;
    }
    double *vector =
        buffer_extend(&source->content.owned, table->options.vector_length * sizeof *vector);
    if (!vector) {
        error_no_memory(error);
    }
    return vector;
}

/* Takes over what `source` owns. */
static bool end_row(struct table *table, struct source *source, bool is_sound, struct error *error)
{
    if (is_sound) {
        return input_reader_add(table->reader, source, error);
    }
    source_free(source);
    return false;
}

static bool set_number_label(struct source *source, double value, struct error *error)
{
    char text[32];
    snprintf(text, sizeof text, "%.15g", value + 0.0);
    return source_set_label(source, span_of_text(text), error);
}

/* NumPy and pandas write the class 1 as 1.000000000000000000e+00 or 1.0. */
static bool read_label(const char *cell, struct source *source, struct error *error)
{
    double value = 0;
    if (!cell[0]) {
        return FAIL(error, ERROR_INVALID_TABLE, "the label is empty");
    }
    if (!charset_is_utf8(span_of_text(cell))) {
        return FAIL(error, ERROR_INVALID_LABEL,
                    "the label is not UTF-8; save the table as UTF-8, or name its code page, as in "
                    "?charset=cp1252");
    }
    bool is_spelt_out = strpbrk(cell, ".,") && delimited_number(cell, &value) &&
                        (value == round(value) || strpbrk(cell, "eE"));
    return is_spelt_out ? set_number_label(source, value, error)
                        : source_set_label(source, span_of_text(cell), error);
}

static bool read_number(const struct table *table, const char *cell, double *value,
                        struct error *error)
{
    if (!cell[0]) {
        return FAIL(error, ERROR_INVALID_TABLE, "the cell is empty; fill it in, or remove the row");
    }
    if (cell_read(cell, value) != CELL_NUMBER) {
        return FAIL(error, ERROR_INVALID_TABLE, "\"%.60s\" is not a plain number", cell);
    }
    char mark = cell_doubtful_mark(cell);
    return !(mark == ',' ? !table->has_decimal_commas : mark == '.' && table->has_commas) ||
           FAIL(error, ERROR_INVALID_TABLE,
                "\"%s\" may have a decimal mark or a thousands separator; save the table with "
                "decimal points and no separators",
                cell);
}

static bool read_cells(const struct table *table, const struct delimited_row *row, double *vector,
                       struct source *source, struct error *error)
{
    const struct table_columns *columns = &table->columns;
    for (size_t column = table->head.width; column < row->count; column++) {
        if (row->cells[column][0]) {
            error_set(error, ERROR_INVALID_TABLE, "the other rows have only %zu cells",
                      table->head.width);
            return blame_cell(table, row->line, column, error);
        }
    }
    for (size_t i = 0; i < table->options.vector_length; i++) {
        if (!read_number(table, cell_at(row, columns->features[i]), &vector[i], error)) {
            return blame_cell(table, row->line, columns->features[i], error);
        }
    }
    if (table->options.takes_labels && !read_label(cell_at(row, columns->label), source, error)) {
        return blame_cell(table, row->line, columns->label, error);
    }
    const char *id = cell_at(row, columns->id);
    source->id = id[0] ? report_name_json(id) : NULL;
    return !id[0] || source->id || error_no_memory(error);
}

static bool add_text_row(void *context, const struct delimited_row *row, struct error *error)
{
    struct table *table = context;
    if (row->line < table->head.rows[table->head.first_data].line ||
        row_is_comment(row, table->options.vector_length)) {
        return true;
    }
    table->reader->done = row->line;
    struct source source;
    double *vector = start_row(table, row->line, &source, error);
    return end_row(table, &source, vector && read_cells(table, row, vector, &source, error), error);
}

/* A spreadsheet that puts semicolons between cells does so because its numbers have commas. */
static void find_decimal_mark(struct table *table)
{
    const struct table_head *head = &table->head;
    bool has_points = false;
    for (size_t i = head->first_data; i < head->count; i++) {
        for (size_t j = 0; j < table->options.vector_length; j++) {
            const char *cell = cell_at(&head->rows[i], table->columns.features[j]);
            bool has_comma = strchr(cell, ',') && cell_read(cell, NULL) == CELL_NUMBER;
            has_points |= strchr(cell, '.') != NULL;
            table->has_commas |= has_comma;
            table->has_decimal_commas |= has_comma && !cell_doubtful_mark(cell);
        }
    }
    table->has_decimal_commas |= head->rows[head->first_data].delimiter == ';' && !has_points;
}

static bool choose_columns(struct table *table, struct error *error)
{
    if (table->options.vector_length == 0) {
        return FAIL(error, ERROR_UNSUPPORTED_FORMAT,
                    "this is a table, and the model takes only pictures; for vectors, create a "
                    "model with input.length");
    }
    struct table_columns columns;
    bool ok = table_columns_choose(&columns, &table->head, &table->options, error);
    table->columns = columns;
    table->origin.columns = table->columns.features;
    return ok;
}

static bool follow_headings(struct table *table, struct error *error)
{
    struct model *learner = table->reader->options.learner;
    const struct headings *known = learner ? learner->headings : table->reader->options.headings;
    size_t *features = table->columns.features;
    size_t count = table->options.vector_length;
    struct buffer text = {0};
    bool ok = table_list_headings(&table->head, features, count, &text, error);
    if (ok && text.size > 0) {
        const char *given = (const char *)text.data;
        ok = known ? table_order_columns(features, count, known->text, given, error)
                   : !learner || model_learn_headings(learner, given, error);
    }
    buffer_free(&text);
    return ok;
}

static bool refuse_as_no_table(const struct table *table, struct error *error)
{
    return FAIL(error, ERROR_UNSUPPORTED_FORMAT,
                "%s is not a picture (" PICTURE_FORMATS "), a video (" VIDEO_FORMATS
                "), a table of numbers (CSV, TSV or .npy), "
                "a multipart form, an archive or JSON that begins with {; with curl, send a file "
                "as --data-binary @FILE",
                table->file.name ? "it" : "the body");
}

static size_t count_lines(struct span text)
{
    size_t count = 1;
    for (size_t i = 0; i < text.size; i++) {
        count += text.data[i] == '\n';
    }
    return count;
}

static bool read_text(struct table *table, struct span text, struct error *error)
{
    struct table_head *head = &table->head;
    if (memchr(text.data, 0, text.size)) {
        return refuse_as_no_table(table, error);
    }
    if (!table_head_read(head, text, &table->options, error)) {
        return head->count == 0 && error->code == ERROR_INVALID_TABLE && !charset_is_utf8(text) &&
               refuse_as_no_table(table, error);
    }
    if (head->first_data == head->count) {
        const struct delimited_row *first = &head->rows[0];
        bool has_columns =
            table->options.vector_length > 0 && first->count > 1 && first->delimiter != ' ';
        return has_columns ? FAIL(error, ERROR_NO_INPUTS, "the table has no rows of numbers")
                           : refuse_as_no_table(table, error);
    }
    if (!choose_columns(table, error) || !follow_headings(table, error)) {
        return false;
    }
    find_decimal_mark(table);
    table->origin.unit = "line";
    table->reader->total = count_lines(text);
    return delimited_read(text, ERROR_INVALID_TABLE, add_text_row, table, error);
}

static bool read_item(const struct table *table, const struct npy *array, size_t row, size_t column,
                      double *value, struct error *error)
{
    *value = npy_item(array, row, column);
    if (isfinite(*value)) {
        return true;
    }
    error_set(error, ERROR_INVALID_TABLE, "it is infinite or NaN");
    return blame_cell(table, row + 1, column, error);
}

static bool add_array_row(struct table *table, const struct npy *array, size_t row,
                          struct error *error)
{
    struct source source;
    double *vector = start_row(table, row + 1, &source, error);
    bool ok = vector != NULL;
    for (size_t i = 0; ok && i < table->options.vector_length; i++) {
        ok = read_item(table, array, row, table->columns.features[i], &vector[i], error);
    }
    double label = 0;
    ok = ok && (!table->options.takes_labels ||
                (read_item(table, array, row, table->columns.label, &label, error) &&
                 set_number_label(&source, label, error)));
    return end_row(table, &source, ok, error);
}

static bool read_array(struct table *table, struct error *error)
{
    struct npy array;
    if (!npy_open(&array, table->file.bytes, error)) {
        return false;
    }
    table->origin.unit = "row";
    table->head.width = array.columns;
    table->reader->total = array.rows;
    bool ok = (array.columns <= DELIMITED_MOST_CELLS ||
               FAIL(error, ERROR_INVALID_TABLE, "the array has more than %d columns",
                    DELIMITED_MOST_CELLS)) &&
              choose_columns(table, error);
    for (size_t row = 0; ok && row < array.rows; row++) {
        table->reader->done = row + 1;
        ok = add_array_row(table, &array, row, error);
    }
    return ok;
}

static bool read_options(const struct http_request *request, struct table *table,
                         struct error *error)
{
    const struct input_reader *reader = table->reader;
    bool is_labelled =
        reader->labelling.label || reader->labelling.all_negative || table->file.label.size > 0;
    bool has_header = false;
    bool ok = query_flag(request, "header", &has_header, error);
    table->options = (struct table_options){
        .vector_length = input_options_vector_length(&reader->options),
        .label_column = http_query(request, "label_column"),
        .header = !http_query(request, "header") ? HEADER_UNSTATED
                  : has_header                   ? HEADER_PRESENT
                                                 : HEADER_ABSENT,
        .takes_labels = input_options_need_labels(&reader->options) && !is_labelled,
    };
    return ok;
}

bool table_read(const struct http_request *request, struct table_file file,
                struct input_reader *reader, struct error *error)
{
    struct table table = {file, .reader = reader};
    struct buffer decoded = {0};
    struct span text;
    const char *charset = http_query(request, "charset");
    bool ok =
        read_options(request, &table, error) && charset_check(charset, error) &&
        (npy_detect(file.bytes) ? read_array(&table, error)
                                : charset_to_utf8(file.bytes, charset, &decoded, &text, error) &&
                                      read_text(&table, text, error)) &&
        input_reader_flush(reader, error); /* the rows refer to `table` */
    if (!ok && file.name && error_http_status(error->code) < 500) {
        error_prefix(error, "\"%.400s\"", file.name);
    }
    free(table.columns.features);
    table_head_free(&table.head);
    buffer_free(&decoded);
    return ok;
}
