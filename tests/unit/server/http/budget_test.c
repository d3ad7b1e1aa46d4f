#include "server/http/budget.h"

#include "tests/unit/support/unit.h"

#include <stdio.h>

static uint8_t zeros[2 * SPOOL_MEMORY_BYTES];

static bool grow(struct charge *charge, struct spool *spool, size_t size, struct error *error)
{
    assert_true(spool_append(spool, zeros, size, error));
    return charge_update(charge, spool, error);
}

static void bodies_move_to_disk_and_only_large_latecomers_are_refused(void **state)
{
    (void)state;
    struct budget budget = {.memory_limit = SPOOL_MEMORY_BYTES, .limit = SPOOL_MEMORY_BYTES};
    struct charge charges[2] = {{.budget = &budget}, {.budget = &budget}};
    struct spool spools[2] = {{.folder = P_tmpdir}, {.folder = P_tmpdir}};
    struct error error;
    assert_true(grow(&charges[0], &spools[0], SPOOL_MEMORY_BYTES / 2, &error));
    assert_true(grow(&charges[1], &spools[1], SPOOL_MEMORY_BYTES / 2, &error));
    assert_false(spools[0].has_file);
    assert_true(spools[1].has_file);

    assert_true(grow(&charges[0], &spools[0], sizeof zeros, &error));
    assert_true(grow(&charges[1], &spools[1], 1, &error));
    assert_false(grow(&charges[1], &spools[1], sizeof zeros, &error));
    assert_int_equal(error.code, ERROR_BUSY);

    for (size_t i = 0; i < 2; i++) {
        charge_release(&charges[i]);
        spool_free(&spools[i]);
    }
    assert_int_equal(budget.bytes, 0);
    assert_int_equal(budget.memory, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bodies_move_to_disk_and_only_large_latecomers_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
