#include "core/survey/assign.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

static const size_t NONE = SIZE_MAX;

/* The prices keep every cost, less those of its row and column, at or above 0. */
struct market {
    const double *costs;
    size_t columns;
    double row_price[ASSIGN_MOST_COLUMNS];
    double column_price[ASSIGN_MOST_COLUMNS];
    size_t row_of[ASSIGN_MOST_COLUMNS];
};

/*
 * Finds the cheapest chain of displacements that makes room for `newcomer`, as Dijkstra would.
 * Returns the free column at its end; `before` leads back from there.
 */
static size_t find_room(struct market *market, size_t newcomer, size_t *before)
{
    double slack[ASSIGN_MOST_COLUMNS];
    bool is_reached[ASSIGN_MOST_COLUMNS] = {false};
    size_t last = NONE;
    for (size_t row = newcomer; row != NONE; row = market->row_of[last]) {
        size_t next = NONE;
        double step = INFINITY;
        for (size_t column = 0; column < market->columns; column++) {
            double cost = market->costs[row * market->columns + column] - market->row_price[row] -
                          market->column_price[column];
            if (last == NONE || (!is_reached[column] && cost < slack[column])) {
                slack[column] = cost;
                before[column] = last;
            }
            if (!is_reached[column] && slack[column] < step) {
                step = slack[column];
                next = column;
            }
        }
        if (next == NONE) {
            return NONE;
        }
        market->row_price[newcomer] += step;
        for (size_t column = 0; column < market->columns; column++) {
            if (is_reached[column]) {
                market->row_price[market->row_of[column]] += step;
                market->column_price[column] -= step;
            } else {
                slack[column] -= step;
            }
        }
        is_reached[next] = true;
        last = next;
    }
    return last;
}

void engram_assign(const double *costs, size_t rows, size_t columns, size_t *column_of)
{
    struct market market = {.costs = costs, .columns = columns};
    for (size_t column = 0; column < columns; column++) {
        market.row_of[column] = NONE;
    }
    for (size_t row = 0; row < rows; row++) {
        size_t before[ASSIGN_MOST_COLUMNS];
        for (size_t at = find_room(&market, row, before); at != NONE; at = before[at]) {
            market.row_of[at] = before[at] == NONE ? row : market.row_of[before[at]];
            column_of[market.row_of[at]] = at;
        }
    }
}
