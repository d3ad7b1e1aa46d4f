#include "server/api/inputs/table.h"

#include "server/base/text.h"

#include <stdlib.h>
#include <strings.h>

enum role {
    ROLE_FEATURE,
    ROLE_TEXT,
    ROLE_MIXED, /* text, with some numbers */
    ROLE_EMPTY,
    ROLE_TAKEN, /* as the label or the id */
};

struct choosing {
    const struct table_head *head;
    const struct table_options *options;
    struct table_columns *columns;
    enum role *roles;
};

static enum role role_of(const struct table_head *head, size_t column)
{
    size_t counts[CELL_KINDS] = {0};
    for (size_t i = head->first_data; i < head->count; i++) {
        counts[cell_read(cell_at(&head->rows[i], column), NULL)]++;
    }
    if (counts[CELL_TEXT] > counts[CELL_NUMBER]) {
        return counts[CELL_NUMBER] > 0 ? ROLE_MIXED : ROLE_TEXT;
    }
    return head->count > 0 && counts[CELL_EMPTY] == head->count - head->first_data ? ROLE_EMPTY
                                                                                   : ROLE_FEATURE;
}

static size_t count_role(const struct choosing *choosing, enum role role)
{
    size_t count = 0;
    for (size_t column = 0; column < choosing->head->width; column++) {
        count += choosing->roles[column] == role;
    }
    return count;
}

/* The first column of text from `start` on. */
static size_t find_text(const struct choosing *choosing, size_t start)
{
    for (size_t column = start; column < choosing->head->width; column++) {
        if (choosing->roles[column] == ROLE_TEXT || choosing->roles[column] == ROLE_MIXED) {
            return column;
        }
    }
    return NO_COLUMN;
}

static void take(struct choosing *choosing, size_t *use, size_t column)
{
    if (*use == NO_COLUMN && column != NO_COLUMN) {
        *use = column;
        choosing->roles[column] = ROLE_TAKEN;
    }
}

static size_t find_heading(const struct table_head *head, const char *name,
                           int (*compare)(const char *, const char *))
{
    for (size_t column = 0; name[0] && column < head->width; column++) {
        if (compare(table_head_heading(head, column), name) == 0) {
            return column;
        }
    }
    return NO_COLUMN;
}

static bool take_named_label(struct choosing *choosing, const char *name, struct error *error)
{
    const struct table_head *head = choosing->head;
    size_t *label = &choosing->columns->label;
    int64_t number = 0;
    take(choosing, label, find_heading(head, name, strcmp));
    take(choosing, label, find_heading(head, name, strcasecmp));
    if (text_to_integer(name, &number) && number >= 1 && (size_t)number <= head->width) {
        take(choosing, label, (size_t)number - 1);
    }
    return *label != NO_COLUMN ||
           FAIL(error, ERROR_INVALID_PARAMETER,
                "label_column is \"%.100s\", and must be %sthe number of a column, from 1 to %zu",
                name, head->header ? "a heading of the table or " : "", head->width);
}

/* Row names that are the only text are the label instead. */
static void take_ids(struct choosing *choosing)
{
    const struct table_head *head = choosing->head;
    for (size_t column = head->width; column-- > 0;) {
        bool is_only_text = choosing->columns->label == NO_COLUMN && column == 0 &&
                            find_text(choosing, 0) == 0 && find_text(choosing, 1) == NO_COLUMN;
        if (column != choosing->columns->label &&
            ((column == 0 && head->has_row_names && !is_only_text) ||
             cell_is_one_of(table_head_heading(head, column),
                            NAMES("id", "index", "Unnamed: 0")))) {
            choosing->columns->id = column;
            choosing->roles[column] = ROLE_TAKEN;
        }
    }
}

/* If numbers are lacking, these columns were meant to hold them, and their cells are the fault. */
static void restore_bad_columns(struct choosing *choosing)
{
    enum role *roles = choosing->roles;
    size_t width = choosing->head->width;
    size_t length = choosing->options->vector_length;
    size_t features = count_role(choosing, ROLE_FEATURE);
    bool takes_empty = features + count_role(choosing, ROLE_EMPTY) == length;
    for (size_t column = 0; column < width && features < length; column++) {
        bool is_among_numbers = column > 0 && column + 1 < width &&
                                roles[column - 1] == ROLE_FEATURE &&
                                roles[column + 1] == ROLE_FEATURE;
        if (takes_empty ? roles[column] == ROLE_EMPTY
                        : roles[column] == ROLE_MIXED ||
                              (is_among_numbers &&
                               (roles[column] == ROLE_TEXT || roles[column] == ROLE_EMPTY))) {
            roles[column] = ROLE_FEATURE;
            features++;
        }
    }
}

static bool check_length(const struct choosing *choosing, struct error *error)
{
    size_t length = choosing->options->vector_length;
    size_t features = count_role(choosing, ROLE_FEATURE);
    size_t text = find_text(choosing, 0);
    const struct table_head *head = choosing->head;
    if (features == length) {
        return true;
    }
    error_set(
        error, ERROR_WRONG_LENGTH,
        "the table has %zu columns of numbers, and the model takes %zu; %screate a model with "
        "input.length %zu",
        features, length,
        features == length + 1 && !choosing->options->label_column
            ? "name the column of labels with ?label_column=, or "
        : head->count == 1 && features > 2 * length
            ? "with curl, keep its line breaks with --data-binary, or "
        : features > length ? "remove the others, or "
                            : "add the others, or ",
        features);
    size_t texts = count_role(choosing, ROLE_TEXT) + count_role(choosing, ROLE_MIXED);
    if (features < length && features + texts >= length) {
        const struct delimited_row *row = &head->rows[head->first_data];
        error_prefix(error, "line %zu, column %zu is text (\"%.60s\")", row->line, text + 1,
                     cell_at(row, text));
    }
    return false;
}

/* The only column of text or, of several, the only one whose heading says that it is the label. */
static bool take_text_label(struct choosing *choosing, struct error *error)
{
    size_t first = find_text(choosing, 0);
    if (first == NO_COLUMN) {
        return FAIL(error, ERROR_MISSING_LABEL,
                    "the table has no column of labels; add one, or give every row the same label "
                    "with ?label=");
    }
    size_t second = find_text(choosing, first + 1);
    size_t label = first;
    size_t headed = 0;
    for (size_t text = first; text != NO_COLUMN; text = find_text(choosing, text + 1)) {
        if (cell_is_one_of(table_head_heading(choosing->head, text), NAMES(LABEL_HEADINGS))) {
            label = text;
            headed++;
        }
    }
    take(choosing, &choosing->columns->label, label);
    return second == NO_COLUMN || headed == 1 ||
           FAIL(
               error, ERROR_INVALID_TABLE,
               "columns %zu and %zu both hold text; name the one with the labels in ?label_column=",
               first + 1, second + 1);
}

static bool choose(struct choosing *choosing, struct error *error)
{
    const struct table_options *options = choosing->options;
    struct table_columns *columns = choosing->columns;
    for (size_t column = 0; column < choosing->head->width; column++) {
        choosing->roles[column] = role_of(choosing->head, column);
    }
    if (options->label_column && !take_named_label(choosing, options->label_column, error)) {
        return false;
    }
    take_ids(choosing);
    restore_bad_columns(choosing);
    if (!check_length(choosing, error) ||
        (options->takes_labels && !options->label_column && !take_text_label(choosing, error))) {
        return false;
    }
    take(choosing, &columns->id, options->label_column ? find_text(choosing, 0) : NO_COLUMN);
    for (size_t column = 0, count = 0; column < choosing->head->width; column++) {
        if (choosing->roles[column] == ROLE_FEATURE) {
            columns->features[count++] = column;
        }
    }
    return true;
}

bool table_columns_choose(struct table_columns *columns, const struct table_head *head,
                          const struct table_options *options, struct error *error)
{
    *columns = (struct table_columns){calloc(options->vector_length, sizeof *columns->features),
                                      NO_COLUMN, NO_COLUMN};
    struct choosing choosing = {head, options, columns, calloc(head->width + 1, sizeof(enum role))};
    bool ok =
        columns->features && choosing.roles ? choose(&choosing, error) : error_no_memory(error);
    free(choosing.roles);
    return ok;
}
