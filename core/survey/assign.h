/* The assignment problem, by the Hungarian method. */
#ifndef CORE_SURVEY_ASSIGN_H
#define CORE_SURVEY_ASSIGN_H

#include <stddef.h>

enum {
    ASSIGN_MOST_COLUMNS = 400
};

/*
 * Gives each row a column of its own, so that the sum of their costs is least. `costs` are finite,
 * and lie row after row. There must be no fewer columns than rows.
 */
void engram_assign(const double *costs, size_t rows, size_t columns, size_t *column_of);

#endif
