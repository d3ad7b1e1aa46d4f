#include "server/models/labels.h"

#include "server/base/limits.h"
#include "tests/unit/support/unit.h"

static const struct label *intern(struct labels *labels, const char *text)
{
    const struct label *label;
    assert_true(labels_intern(labels, text, &label));
    return label;
}

static void a_label_is_printable_text_of_bounded_length(void **state)
{
    (void)state;
    char text[LIMIT_LABEL_BYTES + 1];
    memset(text, 'x', sizeof text);
    struct error error;
    assert_true(label_check(span_of(text, LIMIT_LABEL_BYTES), &error));
    struct span refused[] = {span_of(text, 0), span_of(text, sizeof text), span_of("a\0", 2),
                             span_of_text("a\n"), span_of_text("\xdf")};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        assert_false(label_check(refused[i], &error));
        assert_int_equal(error.code, ERROR_INVALID_LABEL);
    }
}

static void each_is_copied_once_and_numbered_as_it_appears(void **state)
{
    (void)state;
    struct labels *labels = labels_create(NULL);
    char text[] = "stop";
    const struct label *stop = intern(labels, text);
    text[0] = 'S';
    assert_int_equal(label_number(stop), 0);
    assert_int_equal(label_number(intern(labels, text)), 1);
    assert_ptr_equal(intern(labels, "stop"), stop);
    assert_int_equal(label_number(intern(labels, NULL)), ENGRAM_NO_LABEL);
    assert_int_equal(labels_count(labels), 2);
    labels_release(labels_retain(labels));
    assert_string_equal(label_text(stop), "stop");
    labels_release(labels);
}

static void a_later_set_keeps_old_numbers_and_never_reuses_one(void **state)
{
    (void)state;
    struct labels *earlier = labels_create(NULL);
    intern(earlier, "dropped");
    const struct label *kept = intern(earlier, "kept");
    intern(earlier, "dropped too");
    struct labels *later = labels_create(earlier);
    assert_true(labels_carry_over(later, &kept));
    assert_true(labels_bytes(later) < labels_bytes(earlier));
    labels_release(earlier);
    assert_int_equal(label_number(kept), 1);
    assert_ptr_equal(intern(later, "kept"), kept);
    assert_int_equal(label_number(intern(later, "dropped")), 3);
    labels_release(later);
}

static void a_failed_addition_takes_no_number(void **state)
{
    (void)state;
    struct labels *labels = labels_create(NULL);
    const struct label *label;
    allocation_fail_after(0);
    assert_false(labels_intern(labels, "a", &label));
    assert_true(allocation_restore());
    assert_int_equal(labels_count(labels), 0);
    assert_int_equal(label_number(intern(labels, "b")), 0);
    labels_release(labels);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_label_is_printable_text_of_bounded_length),
        cmocka_unit_test(each_is_copied_once_and_numbered_as_it_appears),
        cmocka_unit_test(a_later_set_keeps_old_numbers_and_never_reuses_one),
        cmocka_unit_test(a_failed_addition_takes_no_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
