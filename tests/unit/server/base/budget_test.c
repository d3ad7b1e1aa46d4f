#include "server/base/budget.h"

#include "server/base/limits.h"
#include "server/base/pool.h"
#include "server/base/spool.h"
#include "tests/unit/support/unit.h"

#include <semaphore.h>
#include <stdio.h>

static bool give_up(void *context, const char *stage, size_t done, size_t total)
{
    (void)context, (void)stage, (void)done, (void)total;
    return false;
}

/* With it, a share that would have to wait is cancelled. */
static const struct engram_work impatient = {.proceed = give_up};

static bool take(struct budget_share *share, size_t mebibytes)
{
    struct error error;
    return budget_take(share, mebibytes * MEBIBYTE, &impatient, &error);
}

static void a_share_waits_only_for_its_like(void **state)
{
    (void)state;
    struct budget_share huge, second, frame;
    budget_configure(1024 * MEBIBYTE);
    assert_true(take(&huge, 300));
    assert_false(take(&second, 40));
    assert_true(take(&frame, 10));
    assert_false(take(&second, 10));
    budget_release(&huge);
    assert_true(take(&huge, 200) && take(&second, 40));
    budget_release(&huge);
    budget_release(&second);
    budget_release(&frame);
    assert_false(take(&huge, 769));
}

static void videos_hold_up_only_each_other(void **state)
{
    (void)state;
    struct budget_share videos[3], pictures[2];
    struct error error;
    budget_configure(2048 * MEBIBYTE);
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(budget_take_for_long(&videos[i], 250 * MEBIBYTE, &impatient, &error),
                         i < 2);
    }
    assert_true(take(&pictures[0], 100) && take(&pictures[1], 100));
    for (size_t i = 0; i < 2; i++) {
        budget_release(&videos[i]);
        budget_release(&pictures[i]);
    }
}

static struct budget_share background_share;
static sem_t taken;

static void take_in_background(struct pool_task *task)
{
    (void)task;
    take(&background_share, 250);
    sem_post(&taken);
}

static void recall_does_not_wait_for_background_work(void **state)
{
    (void)state;
    struct error error;
    struct pool_options options = {"test", .threads = 1, .workers = 1, .background = true};
    struct pool *pool = pool_create(&options, &error);
    sem_init(&taken, 0, 0);
    assert_true(pool_submit(pool, &(struct pool_task){.run = take_in_background}));
    sem_wait(&taken);
    struct budget_share share;
    assert_int_equal(background_share.bytes, 250 * MEBIBYTE);
    assert_true(take(&share, 250));
    budget_release(&share);
    budget_release(&background_share);
    pool_destroy(pool);
}

static void bodies_move_to_disk_when_memory_is_short(void **state)
{
    (void)state;
    static const uint8_t zeros[MEBIBYTE];
    budget_configure(12 * MEBIBYTE);
    struct spool spools[2];
    struct error error;
    for (size_t i = 0; i < 2; i++) {
        spools[i] = (struct spool){.folder = P_tmpdir, .charge.payer = BUDGET_READER};
        assert_true(spool_append(&spools[i], zeros, sizeof zeros, &error));
        assert_int_equal(spools[i].has_file, i == 1);
    }
    spool_free(&spools[0]);
    spool_free(&spools[1]);
    assert_int_equal(budget_charged_bytes(), 0);
}

static void only_the_key_that_used_up_the_disk_is_refused(void **state)
{
    (void)state;
    struct budget_charge first = {.payer = BUDGET_READER}, second = first;
    struct budget_charge backup = {.payer = BUDGET_WRITER};
    struct error error;
    assert_true(budget_charge_disk(&first, 100, 10, &error));
    assert_true(budget_charge_disk(&second, 10, 110, &error));
    assert_false(budget_charge_disk(&second, 11, 110, &error));
    assert_int_equal(error.code, ERROR_BUSY);
    assert_true(budget_charge_disk(&backup, 100, 10, &error));
    budget_discharge(&first);
    budget_discharge(&second);
    budget_discharge(&backup);
    assert_int_equal(budget_charged_bytes(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_share_waits_only_for_its_like),
        cmocka_unit_test(videos_hold_up_only_each_other),
        cmocka_unit_test(recall_does_not_wait_for_background_work),
        cmocka_unit_test(bodies_move_to_disk_when_memory_is_short),
        cmocka_unit_test(only_the_key_that_used_up_the_disk_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
