#include "server/models/id_rows.h"

#include "tests/unit/support/unit.h"

#include <engram/random.h>

enum {
    MOST_IDS = 20000 /* several pages of rows */
};

struct row {
    int64_t id;
    int64_t value; /* never 0, which stands for no row */
};

static bool replay(void *context, struct row_change change, struct error *error)
{
    (void)error;
    int64_t *values = context;
    const struct row *before = change.before;
    const struct row *after = change.after;
    int64_t id = *(const int64_t *)(before ? before : after);
    assert_int_equal(values[id], before ? before->value : 0);
    assert_int_not_equal(values[id], after ? after->value : 0);
    values[id] = after ? after->value : 0;
    return true;
}

static void append(struct engram_rows *rows, struct row row)
{
    struct row *added = engram_rows_append(rows);
    assert_non_null(added);
    if (added) {
        *added = row;
    }
}

static void change_at_random(struct engram_rows *rows, int64_t *last_id,
                             struct engram_random *random)
{
    size_t index = engram_random_below(random, rows->count);
    struct row row = {id_rows_id(rows, index), 1 + (int64_t)engram_random_below(random, 2)};
    switch (engram_random_below(random, 3)) {
    case 0:
        *(struct row *)engram_rows_edit(rows, index) = row;
        break;
    case 1:
        assert_int_equal(engram_rows_remove(rows, &index, 1), ENGRAM_OK);
        assert_false(id_rows_find(rows, row.id, NULL));
        break;
    default:
        row.id = ++*last_id;
        append(rows, row);
    }
}

static void the_differences_lead_from_one_table_to_the_other(void **state)
{
    (void)state;
    static int64_t values[MOST_IDS];
    struct engram_random random = {1};
    struct error error;
    struct engram_rows rows;
    engram_rows_init(&rows, sizeof(struct row));
    int64_t last_id = 0;
    while (last_id < MOST_IDS / 2) {
        append(&rows, (struct row){++last_id, 1});
    }
    assert_true(id_rows_compare(NULL, &rows, replay, values, &error));
    for (size_t round = 0; round < 100; round++) {
        struct engram_rows next;
        assert_int_equal(engram_rows_share(&next, &rows), ENGRAM_OK);
        for (size_t i = 0; i < round % 5; i++) {
            change_at_random(&next, &last_id, &random);
        }
        assert_true(id_rows_compare(&rows, &next, replay, values, &error));
        engram_rows_release(&rows);
        rows = next;
        for (int64_t id = 1; id <= last_id; id++) {
            size_t index;
            const struct row *row =
                id_rows_find(&rows, id, &index) ? engram_rows_at(&rows, index) : NULL;
            assert_int_equal(values[id], row ? row->value : 0);
        }
    }
    engram_rows_release(&rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_differences_lead_from_one_table_to_the_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
