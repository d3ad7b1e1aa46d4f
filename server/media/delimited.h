/*
 * CSV and its relatives, through libcsv: cells between tabs, semicolons, bars, commas or runs of
 * blanks, whichever the first rows agree on.
 */
#ifndef SERVER_MEDIA_DELIMITED_H
#define SERVER_MEDIA_DELIMITED_H

#include "server/base/error.h"
#include "server/base/span.h"

/* In a CSV, a cell that starts with one of these has an apostrophe before it, to stay text. */
#define CSV_FORMULA_STARTS "=+-@'"

enum {
    DELIMITED_MOST_CELLS = 100000 /* of a row */
};

/* A row with at least one cell that is not empty. */
struct delimited_row {
    size_t line;              /* on which it starts, from 1 */
    const char *const *cells; /* unquoted and trimmed; their bytes may not be valid UTF-8 */
    size_t count;
    char delimiter;
};

/* The row lasts until it returns. */
typedef bool delimited_visitor(void *context, const struct delimited_row *row, struct error *error);

/* Visits the rows in order. Fails as the visitor does, or with `code` and the line of the fault. */
bool delimited_read(struct span text, enum error_code code, delimited_visitor *visit, void *context,
                    struct error *error);

/* Whether a cell is a finite decimal number. A comma is a decimal point: 1,5 is 1.5. */
bool delimited_number(const char *cell, double *value);

#endif
