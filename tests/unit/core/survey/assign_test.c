#include "tests/unit/support/unit.h"

#include "core/survey/assign.h"

#include <engram/random.h>

#include <math.h>

enum {
    MOST = 6
};

/* Tries every way: each number of `rows` digits, in base `columns`, whose digits differ. */
static double least_sum(const double *costs, size_t rows, size_t columns)
{
    double least = INFINITY;
    for (size_t way = 0; way < (size_t)pow((double)columns, (double)rows); way++) {
        unsigned taken = 0;
        double sum = 0;
        for (size_t row = 0, rest = way; row < rows; row++, rest /= columns) {
            sum += taken >> rest % columns & 1 ? INFINITY : costs[row * columns + rest % columns];
            taken |= 1U << rest % columns;
        }
        least = fmin(least, sum);
    }
    return least;
}

static void no_other_assignment_costs_less(void **state)
{
    (void)state;
    struct engram_random random = {1};
    for (int round = 0; round < 300; round++) {
        size_t columns = 1 + engram_random_below(&random, MOST);
        size_t rows = 1 + engram_random_below(&random, columns);
        double costs[MOST * MOST];
        for (size_t i = 0; i < MOST * MOST; i++) {
            costs[i] = (double)engram_random_below(&random, round % 2 ? 4 : 100) - 2;
        }
        size_t column_of[MOST];
        engram_assign(costs, rows, columns, column_of);
        unsigned taken = 0;
        double sum = 0;
        for (size_t row = 0; row < rows; row++) {
            assert_true(column_of[row] < columns && !(taken >> column_of[row] & 1));
            taken |= 1U << column_of[row];
            sum += costs[row * columns + column_of[row]];
        }
        assert_true(sum == least_sum(costs, rows, columns));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_other_assignment_costs_less)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
