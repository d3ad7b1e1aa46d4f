#include "server/base/buffer.h"

#include "tests/unit/support/unit.h"

static void it_grows_and_always_ends_with_a_nul(void **state)
{
    (void)state;
    struct buffer buffer = {0};
    for (size_t i = 0; i < 1000; i++) {
        assert_true(i % 2 ? buffer_append(&buffer, "b", 1) : buffer_printf(&buffer, "%c", 'a'));
        assert_int_equal(strlen((const char *)buffer.data), i + 1);
    }
    assert_int_equal(buffer.size, 1000);
    buffer_truncate(&buffer, 3);
    assert_true(buffer_printf(&buffer, "%0*d", 2000, 7));
    assert_memory_equal(buffer.data, "aba000", 6);
    assert_string_equal(buffer.data + 2000, "007");
    buffer_free(&buffer);
}

static void adding_nothing_gives_an_empty_string(void **state)
{
    (void)state;
    struct buffer buffer = {0};
    buffer_truncate(&buffer, 0);
    assert_true(buffer_append(&buffer, NULL, 0));
    assert_string_equal(buffer.data, "");
    buffer_free(&buffer);
}

static void a_failure_keeps_the_bytes_and_lasts_until_it_is_freed(void **state)
{
    (void)state;
    struct buffer buffer = {0};
    assert_true(buffer_printf(&buffer, "kept"));
    allocation_fail_after(0);
    assert_null(buffer_extend(&buffer, 1000));
    assert_true(allocation_restore());
    assert_false(buffer_append(&buffer, "x", 1));
    assert_string_equal(buffer.data, "kept");
    buffer_free(&buffer);
    assert_true(buffer_append(&buffer, "x", 1));
    buffer_free(&buffer);
}

static void a_size_that_would_wrap_around_fails(void **state)
{
    (void)state;
    struct buffer buffer = {0};
    assert_true(buffer_printf(&buffer, "ab"));
    assert_null(buffer_extend(&buffer, SIZE_MAX - 2));
    assert_true(buffer.failed);
    buffer_free(&buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_grows_and_always_ends_with_a_nul),
        cmocka_unit_test(adding_nothing_gives_an_empty_string),
        cmocka_unit_test(a_failure_keeps_the_bytes_and_lasts_until_it_is_freed),
        cmocka_unit_test(a_size_that_would_wrap_around_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
