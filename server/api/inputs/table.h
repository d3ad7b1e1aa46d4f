/* How a table of text is laid out: what its cells mean, where its data starts, and in which
 * columns. */
#ifndef SERVER_API_INPUTS_TABLE_H
#define SERVER_API_INPUTS_TABLE_H

#include "server/base/buffer.h"
#include "server/media/delimited.h"

/* What people call a column of labels. */
#define LABEL_HEADINGS "label", "labels", "class", "species", "target", "category", "type"

enum cell_kind {
    CELL_EMPTY,
    CELL_NUMBER,  /* true and false are 1 and 0 */
    CELL_MISSING, /* what programs write for a number that they lack, such as NaN or #N/A */
    CELL_TEXT,
    CELL_KINDS,
};

/* "" past the end of a short row. */
static inline const char *cell_at(const struct delimited_row *row, size_t column)
{
    return column < row->count ? row->cells[column] : "";
}

/* Sets `*value` if it is a number, and `value` is not NULL. */
enum cell_kind cell_read(const char *cell, double *value);

/* Whether it is one of `words`, which ends with NULL, in any case. */
bool cell_is_one_of(const char *cell, const char *const *words);

/* The mark in a number such as 1,234 or 1.234, which may set thousands apart; or else 0. */
char cell_doubtful_mark(const char *number);

/* Whether a row is a comment, as numpy.savetxt writes them. A label such as #7 starts none. */
bool row_is_comment(const struct delimited_row *row, size_t vector_length);

/* How many of its cells are of this kind. */
size_t row_count_kind(const struct delimited_row *row, enum cell_kind kind);

enum {
    TABLE_HEAD_ROWS = 100
};

enum header_choice {
    HEADER_UNSTATED,
    HEADER_PRESENT,
    HEADER_ABSENT,
};

/* What the model and the URL say of a table. */
struct table_options {
    size_t vector_length;
    const char *label_column; /* may be NULL */
    enum header_choice header;
    bool takes_labels; /* from the table, as the route needs them and nothing else gives them */
};

/* The first rows: a title, the header, and enough data to judge by. A zeroed head is empty. */
struct table_head {
    struct delimited_row rows[TABLE_HEAD_ROWS]; /* each owns its cells */
    size_t count;
    size_t first_data; /* the index of the first row of data; `count` if no row has numbers */
    size_t width;      /* of most rows of data */
    const struct delimited_row *header; /* may be NULL */
    bool has_row_names; /* in a first column with no heading, as R and pandas write them */
};

/* Call table_head_free whether or not this succeeded. */
bool table_head_read(struct table_head *head, struct span text, const struct table_options *options,
                     struct error *error);

/* "" if it has none. */
const char *table_head_heading(const struct table_head *head, size_t column);

void table_head_free(struct table_head *head);

#define NO_COLUMN SIZE_MAX

/* Which make the vector, and which give the label and the id. They count from 0. */
struct table_columns {
    size_t *features; /* one for each element of the vector */
    size_t label;     /* or NO_COLUMN */
    size_t id;        /* or NO_COLUMN */
};

/*
 * Judges each column by the head's data. One that has none, but a width, is taken to be all
 * numbers. Free `features` whether or not this succeeded.
 */
bool table_columns_choose(struct table_columns *columns, const struct table_head *head,
                          const struct table_options *options, struct error *error);

/* Fills `text`, which is empty, as `struct headings` holds them. It stays so if they have none. */
bool table_list_headings(const struct table_head *head, const size_t *features, size_t count,
                         struct buffer *text, struct error *error);

/*
 * Reorders `features` if their headings, `given`, are the `known` ones. Others go by position, but
 * are refused if a known one among them has moved.
 */
bool table_order_columns(size_t *features, size_t count, const char *known, const char *given,
                         struct error *error);

#endif
