/* The cells and the first rows of a table. */
#include "server/api/inputs/table.h"

#include "server/base/text.h"

#include <stdlib.h>
#include <strings.h>

bool cell_is_one_of(const char *cell, const char *const *words)
{
    while (*words && strcasecmp(cell, *words) != 0) {
        words++;
    }
    return *words != NULL;
}

static bool is_missing(const char *cell)
{
    bool is_spreadsheet_error = cell[0] == '#' && cell[1] != ' ' && !strchr(cell, ' ') &&
                                strchr("!?", cell[strlen(cell) - 1]);
    return is_spreadsheet_error || cell_is_one_of(cell, NAMES("?", "-", "NA", "N/A", "<NA>", "#N/A",
                                                              "NaN", "null", "inf", "-inf"));
}

enum cell_kind cell_read(const char *cell, double *value)
{
    double unused;
    value = value ? value : &unused;
    if (!cell[0]) {
        return CELL_EMPTY;
    }
    if (delimited_number(cell, value)) {
        return CELL_NUMBER;
    }
    if (cell_is_one_of(cell, NAMES("true", "false"))) {
        *value = strcasecmp(cell, "true") == 0;
        return CELL_NUMBER;
    }
    return is_missing(cell) ? CELL_MISSING : CELL_TEXT;
}

char cell_doubtful_mark(const char *number)
{
    number += number[0] == '-' || number[0] == '+';
    size_t digits = strspn(number, "0123456789");
    const char *mark = number + digits;
    bool is_grouped = digits >= 1 && digits <= 3 && number[0] != '0' &&
                      (*mark == ',' || *mark == '.') && strspn(mark + 1, "0123456789") == 3 &&
                      mark[4] == '\0';
    return (char)(is_grouped ? *mark : 0);
}

size_t row_count_kind(const struct delimited_row *row, enum cell_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < row->count; i++) {
        count += cell_read(row->cells[i], NULL) == kind;
    }
    return count;
}

bool row_is_comment(const struct delimited_row *row, size_t vector_length)
{
    const char *first = row->cells[0];
    return first[0] == '#' && !is_missing(first) &&
           (first[1] == '\0' || first[1] == ' ' ||
            row_count_kind(row, CELL_NUMBER) < vector_length);
}

enum {
    TELLING_ROWS = 10
};

struct sampling {
    struct table_head *head;
    size_t vector_length;
    bool has_numbers;
};

static size_t count_numbers(const struct delimited_row *row)
{
    return row_count_kind(row, CELL_NUMBER) + row_count_kind(row, CELL_MISSING);
}

static size_t count_filled(const struct delimited_row *row)
{
    return row->count - row_count_kind(row, CELL_EMPTY);
}

/* The pointers and the text share one allocation. The first cell loses `skipped` bytes. */
static const char **copy_cells(const struct delimited_row *row, size_t skipped)
{
    size_t size = row->count * sizeof(char *);
    for (size_t i = 0; i < row->count; i++) {
        size += strlen(row->cells[i]) + 1;
    }
    const char **cells = malloc(size + 1);
    char *text = cells ? (char *)(cells + row->count) : NULL;
    for (size_t i = 0; text && i < row->count; i++) {
        cells[i] = text;
        text = stpcpy(text, row->cells[i] + (i == 0 ? skipped : 0)) + 1;
    }
    return cells;
}

/* A comment above the data may be the header, so it is kept without its mark. */
static bool keep_row(void *context, const struct delimited_row *row, struct error *error)
{
    struct sampling *sampling = context;
    struct table_head *head = sampling->head;
    struct delimited_row kept = *row;
    bool is_comment = row_is_comment(row, sampling->vector_length);
    bool has_numbers = count_numbers(row) > 0;
    if (is_comment && (sampling->has_numbers || has_numbers || row->count == 1)) {
        return true;
    }
    sampling->has_numbers |= has_numbers;
    if (is_comment && row->delimiter == ' ' && strcmp(row->cells[0], "#") == 0) {
        kept.cells++;
        kept.count--;
    }
    const char **cells = copy_cells(&kept, is_comment ? strspn(kept.cells[0], "# ") : 0);
    if (!cells) {
        return error_no_memory(error);
    }
    kept.cells = cells;
    head->rows[head->count++] = kept;
    return head->count < TABLE_HEAD_ROWS;
}

static int compare_sizes(const void *a, const void *b)
{
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

static size_t count_cells(const struct delimited_row *row)
{
    return row->count;
}

/* The median of a count over the rows that have numbers; 0 if none has. */
static size_t typical(const struct table_head *head, size_t (*count)(const struct delimited_row *))
{
    size_t counts[TABLE_HEAD_ROWS] = {0};
    size_t used = 0;
    for (size_t i = 0; i < head->count; i++) {
        if (count_numbers(&head->rows[i]) > 0) {
            counts[used++] = count(&head->rows[i]);
        }
    }
    qsort(counts, used, sizeof *counts, compare_sizes);
    return counts[used / 2];
}

static size_t first_filled(const struct delimited_row *row)
{
    size_t column = 0;
    while (column < row->count && !row->cells[column][0]) {
        column++;
    }
    return column;
}

/* Whether it has a cell for nearly every column of numbers, where a title has few. */
static bool is_full(const struct delimited_row *row, size_t width, size_t numbers)
{
    size_t filled = count_filled(row);
    return filled + 1 >= numbers &&
           (filled > 1 || (row->count == width && row->cells[width - 1][0]));
}

/* Of two rows above the data, names fill more cells than units do, or repeat less. */
static size_t header_merit(const struct delimited_row *row, size_t width)
{
    size_t changes = 0;
    for (size_t i = 1; i < row->count; i++) {
        changes += strcmp(row->cells[i], row->cells[i - 1]) != 0;
    }
    return count_filled(row) * width + (changes < width ? changes : width - 1);
}

/* Finds a header of words above `data`, the first row that is mostly numbers. */
static void find_worded_header(struct table_head *head, size_t data, size_t numbers)
{
    for (const struct delimited_row *row = head->rows; row < head->rows + data; row++) {
        if (row_count_kind(row, CELL_NUMBER) == 0 && is_full(row, head->width, numbers) &&
            (!head->header ||
             header_merit(row, head->width) >= header_merit(head->header, head->width))) {
            head->header = row;
        }
    }
}

/*
 * The least of its numbers, if they could be those of columns, some dropped or moved: at least
 * three, whole, and mostly counting up by one. Else -1.
 */
static int64_t counts_from(const struct delimited_row *row)
{
    int64_t least = INT64_MAX;
    int64_t most = 0;
    int64_t previous = INT64_MAX;
    int64_t count = 0;
    int64_t steps_of_one = 0;
    for (size_t i = 0; i < row->count; i++) {
        int64_t value = 0;
        if (cell_read(row->cells[i], NULL) != CELL_NUMBER) {
            continue;
        }
        if (!text_to_integer(row->cells[i], &value) || value < 0) {
            return -1;
        }
        least = value < least ? value : least;
        most = value > most ? value : most;
        steps_of_one += value - 1 == previous;
        previous = value;
        count++;
    }
    return count >= 3 && 2 * steps_of_one >= count && most - least >= count - 1 ? least : -1;
}

/* Whether many rows follow it, and none of them counts up. */
static bool counts_alone(const struct table_head *head, const struct delimited_row *row)
{
    const struct delimited_row *below = row + 1;
    while (below < head->rows + head->count && counts_from(below) < 0) {
        below++;
    }
    return below == head->rows + head->count && below - row > TELLING_ROWS;
}

/* Whether a cell of the row is what people call the column of labels, and no label below it. */
static bool names_labels(const struct table_head *head, const struct delimited_row *row,
                         const char *label_column)
{
    for (size_t column = 0; column < row->count; column++) {
        const char *cell = row->cells[column];
        bool is_name = cell_read(cell, NULL) == CELL_TEXT &&
                       cell_is_one_of(cell, NAMES(LABEL_HEADINGS, "name", "id", label_column));
        for (const struct delimited_row *below = row + 1; below < head->rows + head->count;
             below++) {
            is_name = is_name && strcmp(cell_at(below, column), cell) != 0;
        }
        if (is_name) {
            return true;
        }
    }
    return false;
}

/* A header may be numbers: pandas numbers its columns from 0, and a spectrum has wavelengths. */
static bool find_numbered_header(struct table_head *head, const struct delimited_row *row,
                                 const struct table_options *options, struct error *error)
{
    bool is_last = row + 1 == head->rows + head->count;
    int64_t first = is_last ? -1 : counts_from(row);
    bool differs =
        first >= 0 && (row_count_kind(row + 1, CELL_TEXT) > row_count_kind(row, CELL_TEXT) ||
                       first_filled(row + 1) < first_filled(row));
    if (options->header == HEADER_PRESENT || differs ||
        (!is_last && names_labels(head, row, options->label_column))) {
        head->header = row;
        return true;
    }
    return first < 0 || (first > 0 && !counts_alone(head, row)) ||
           FAIL(error, ERROR_INVALID_TABLE,
                "line %zu counts up, as the header that pandas writes does; "
                "add ?header=true if it is one, or ?header=false if it is data",
                row->line);
}

/* A title, or units below the header. Anything else is data, so that a bad row is reported. */
static bool is_preamble(const struct table_head *head, const struct delimited_row *row,
                        const struct delimited_row *data, size_t numbers)
{
    if (head->header) {
        return row <= head->header || (count_numbers(row) == 0 && count_filled(row) >= numbers);
    }
    return count_numbers(row) == 0 && !is_full(row, head->width, numbers) &&
           first_filled(row) <= first_filled(data);
}

/* Row names tell each row apart, and are text or whole numbers. */
static bool starts_with_row_names(const struct table_head *head)
{
    for (size_t i = head->first_data; i < head->count; i++) {
        const char *name = head->rows[i].cells[0];
        int64_t whole = 0;
        if (!name[0] || (cell_read(name, NULL) == CELL_NUMBER && !text_to_integer(name, &whole)) ||
            (i > head->first_data && strcmp(name, head->rows[i - 1].cells[0]) == 0 &&
             cell_read(name, NULL) == CELL_NUMBER)) {
            return false;
        }
    }
    return true;
}

static bool divide(struct table_head *head, const struct table_options *options,
                   struct error *error)
{
    size_t numbers = typical(head, count_numbers);
    head->width = typical(head, count_cells);
    if (numbers == 0) {
        head->first_data = head->count;
        return true;
    }
    size_t data = 0;
    while (2 * count_numbers(&head->rows[data]) < numbers) {
        data++;
    }
    if (options->header != HEADER_ABSENT) {
        find_worded_header(head, data, numbers);
    }
    size_t top = 0;
    while (top < data && is_preamble(head, &head->rows[top], &head->rows[data], numbers)) {
        top++;
    }
    if (!head->header && options->header != HEADER_ABSENT &&
        !find_numbered_header(head, &head->rows[top], options, error)) {
        return false;
    }
    head->first_data = top + (head->header == &head->rows[top]);
    head->has_row_names = head->header &&
                          (head->header->count + 1 == head->width ||
                           cell_is_one_of(head->header->cells[0], NAMES("", "Unnamed: 0"))) &&
                          starts_with_row_names(head);
    return true;
}

bool table_head_read(struct table_head *head, struct span text, const struct table_options *options,
                     struct error *error)
{
    *head = (struct table_head){0};
    struct sampling sampling = {head, .vector_length = options->vector_length};
    return (delimited_read(text, ERROR_INVALID_TABLE, keep_row, &sampling, error) ||
            head->count == TABLE_HEAD_ROWS) &&
           divide(head, options, error);
}

const char *table_head_heading(const struct table_head *head, size_t column)
{
    size_t lacking = head->has_row_names && head->header->count + 1 == head->width;
    return head->header && column >= lacking ? cell_at(head->header, column - lacking) : "";
}

void table_head_free(struct table_head *head)
{
    for (size_t i = 0; i < head->count; i++) {
        free((void *)head->rows[i].cells);
    }
    head->count = 0;
}
