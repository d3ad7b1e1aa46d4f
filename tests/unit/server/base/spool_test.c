#include "server/base/spool.h"

#include <engram/random.h>

#include "tests/unit/support/unit.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>

static uint8_t source[3 * SPOOL_MEMORY_BYTES];

static void a_view_holds_all_that_was_appended_in_memory_or_on_disk(void **state)
{
    (void)state;
    struct engram_random random = {1};
    for (size_t i = 0; i < sizeof source; i++) {
        source[i] = (uint8_t)engram_random_next(&random);
    }
    struct spool spool = {.folder = P_tmpdir};
    struct error error;
    while (spool.size < 2 * SPOOL_MEMORY_BYTES) {
        size_t size = engram_random_below(&random, 1U << engram_random_below(&random, 19));
        assert_true(spool_append(&spool, source + spool.size, size, &error));
        assert_int_equal(spool.has_file, spool.size > SPOOL_MEMORY_BYTES);
        struct span view;
        if (engram_random_below(&random, 8) == 0) {
            assert_true(spool_view(&spool, &view, &error));
            assert_true(span_equals(view, span_of(source, spool.size)));
        }
    }
    spool_free(&spool);
}

static void its_file_is_private_and_has_no_name(void **state)
{
    (void)state;
    struct spool spool = {.folder = P_tmpdir, .memory_limit = 1};
    struct error error;
    struct span view;
    struct stat status;
    assert_true(spool_append(&spool, "ab", 2, &error));
    assert_int_equal(fstat(spool.file, &status), 0);
    assert_int_equal(status.st_nlink, 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    assert_true(spool_view(&spool, &view, &error));
    assert_int_equal(view.size, 2);
    spool_free(&spool);
}

static void each_failure_has_its_own_code(void **state)
{
    (void)state;
    struct error error;
    struct spool spool = {.folder = "/no/such/folder"};
    assert_false(spool_append(&spool, source, sizeof source, &error));
    assert_int_equal(error.code, ERROR_STORAGE);
    spool_free(&spool);

    allocation_fail_after(0);
    assert_false(spool_append(&spool, source, 1, &error));
    assert_true(allocation_restore());
    assert_int_equal(error.code, ERROR_NO_MEMORY);
    spool_free(&spool);

    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){SPOOL_MEMORY_BYTES, usual.rlim_max});
    spool.folder = P_tmpdir;
    bool appended = spool_append(&spool, source, sizeof source, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(appended);
    assert_int_equal(error.code, ERROR_DISK_FULL);
    spool_free(&spool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_view_holds_all_that_was_appended_in_memory_or_on_disk),
        cmocka_unit_test(its_file_is_private_and_has_no_name),
        cmocka_unit_test(each_failure_has_its_own_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
