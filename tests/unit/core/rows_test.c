#include <engram/random.h>
#include <engram/rows.h>

#include "tests/unit/support/unit.h"

enum {
    ROW_SIZE = 10000, /* eight rows to a page */
    MOST_ROWS = 200,
};

/* A table beside the plain array that it must equal. Each row holds one number. */
struct pair {
    struct engram_rows rows;
    uint64_t expected[MOST_ROWS];
};

static void assert_agrees(const struct pair *pair)
{
    for (size_t i = 0; i < pair->rows.count; i++) {
        assert_int_equal(*(const uint64_t *)engram_rows_at(&pair->rows, i), pair->expected[i]);
    }
}

static void change_at_random(struct pair *pair, struct engram_random *random)
{
    size_t count = pair->rows.count;
    uint64_t action = count == 0 ? 0 : engram_random_below(random, 4);
    size_t index = action < 2 ? count : engram_random_below(random, count);
    if (action == 3) {
        if (engram_rows_remove(&pair->rows, &index, 1) == ENGRAM_OK) {
            for (size_t i = index; i + 1 < count; i++) {
                pair->expected[i] = pair->expected[i + 1];
            }
        }
        return;
    }
    uint64_t *row =
        action < 2 ? engram_rows_append(&pair->rows) : engram_rows_edit(&pair->rows, index);
    if (row) {
        *row = pair->expected[index] = engram_random_next(random);
    }
}

static void a_copy_changes_alone_even_when_allocations_fail(void **state)
{
    (void)state;
    struct engram_random random = {1};
    struct pair current = {0};
    engram_rows_init(&current.rows, ROW_SIZE);
    for (int step = 0; step < MOST_ROWS; step++) {
        struct pair next = current;
        assert_int_equal(engram_rows_share(&next.rows, &current.rows), ENGRAM_OK);
        allocation_fail_after(step % 7);
        change_at_random(&next, &random);
        allocation_restore();
        assert_agrees(&current);
        assert_agrees(&next);
        engram_rows_release(&current.rows);
        current = next;
    }
    assert_true(current.rows.count > 16);
    engram_rows_release(&current.rows);
}

static void appending_copies_only_the_last_page(void **state)
{
    (void)state;
    struct engram_rows rows;
    struct engram_rows copy;
    engram_rows_init(&rows, ROW_SIZE);
    for (int i = 0; i < 20; i++) {
        assert_non_null(engram_rows_append(&rows));
    }
    assert_int_equal(engram_rows_share(&copy, &rows), ENGRAM_OK);
    assert_non_null(engram_rows_append(&copy));
    assert_ptr_equal(engram_rows_at(&copy, 15), engram_rows_at(&rows, 15));
    assert_ptr_not_equal(engram_rows_at(&copy, 16), engram_rows_at(&rows, 16));
    assert_int_equal(engram_rows_run(&copy, 3), 5);
    assert_int_equal(engram_rows_run(&copy, 17), 4);
    engram_rows_release(&rows);
    engram_rows_release(&copy);
}

static void removing_keeps_the_rest_in_order_or_changes_nothing(void **state)
{
    (void)state;
    struct engram_random random = {2};
    for (int trial = 0; trial < 300; trial++) {
        struct pair whole = {0};
        struct pair rest = {0};
        size_t indices[MOST_ROWS];
        size_t removed = 0;
        engram_rows_init(&whole.rows, ROW_SIZE);
        for (size_t i = 0, count = engram_random_below(&random, 50); i < count; i++) {
            *(uint64_t *)engram_rows_append(&whole.rows) = whole.expected[i] = i;
            if (engram_random_below(&random, 1 + (uint64_t)trial % 20) == 0) {
                indices[removed++] = i;
            } else {
                rest.expected[i - removed] = i;
            }
        }
        assert_int_equal(engram_rows_share(&rest.rows, &whole.rows), ENGRAM_OK);
        allocation_fail_after(trial % 11);
        enum engram_status status = engram_rows_remove(&rest.rows, indices, removed);
        allocation_restore();
        if (status != ENGRAM_OK) {
            assert_int_equal(engram_rows_remove(&rest.rows, indices, removed), ENGRAM_OK);
        }
        assert_int_equal(rest.rows.count, whole.rows.count - removed);
        assert_agrees(&whole);
        assert_agrees(&rest);
        engram_rows_release(&whole.rows);
        engram_rows_release(&rest.rows);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_changes_alone_even_when_allocations_fail),
        cmocka_unit_test(appending_copies_only_the_last_page),
        cmocka_unit_test(removing_keeps_the_rest_in_order_or_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
