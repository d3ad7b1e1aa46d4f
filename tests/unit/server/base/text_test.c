#include "server/base/text.h"

#include "server/base/error.h"
#include "tests/unit/support/unit.h"

#include <stdio.h>

static void only_utf8_without_control_characters_is_printable(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", ""},
        {"Straße 止 \xf0\x9f\x9b\x91\xc2\xa0", "Straße 止 \xf0\x9f\x9b\x91\xc2\xa0"},
        {"a\tb\n\x1b\x7f", "a?b???"},
        {"\xc2\x85", "??"},           /* a control character of two bytes */
        {"\xc0\xaf", "??"},           /* overlong */
        {"\xed\xa0\x80", "???"},      /* a surrogate */
        {"\xf4\x90\x80\x80", "????"}, /* beyond Unicode */
        {"ß\xe6\xad", "ß??"},         /* cut short */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[32];
        snprintf(text, sizeof text, "%s", cases[i][0]);
        assert_int_equal(text_is_printable(span_of_text(text)), strcmp(text, cases[i][1]) == 0);
        text_make_printable(text);
        assert_string_equal(text, cases[i][1]);
    }
    assert_false(text_is_printable(span_of("a\0b", 3)));
}

static void a_message_that_is_cut_within_a_character_stays_printable(void **state)
{
    (void)state;
    struct error error;
    error_set(&error, ERROR_INVALID_LABEL, "%*s止", (int)sizeof error.message - 3, "");
    assert_true(text_is_printable(span_of_text(error.message)));
    error_prefix(&error, "input\n%d", 1);
    assert_memory_equal(error.message, "input?1: ", 9);
    assert_int_equal(error.code, ERROR_INVALID_LABEL);
}

static void an_integer_is_the_whole_text_and_fits(void **state)
{
    (void)state;
    int64_t value;
    assert_true(text_to_integer("-9223372036854775808", &value) && value == INT64_MIN);
    assert_true(text_to_integer("+010", &value) && value == 10);
    static const char *const refused[] = {"",    "-",    " 1",  "1 ",
                                          "1.0", "0x10", "1-1", "9223372036854775808"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        assert_false(text_to_integer(refused[i], &value));
    }
}

static void a_real_is_the_whole_text_and_finite(void **state)
{
    (void)state;
    double value;
    assert_true(text_to_real(".5", &value) && value == 0.5);
    assert_true(text_to_real("-25E-2", &value) && value == -0.25);
    static const char *const refused[] = {"", ".", "1e", "0,5", "nan", "inf", "1e999", "0x1p1"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        assert_false(text_to_real(refused[i], &value));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_utf8_without_control_characters_is_printable),
        cmocka_unit_test(a_message_that_is_cut_within_a_character_stays_printable),
        cmocka_unit_test(an_integer_is_the_whole_text_and_fits),
        cmocka_unit_test(a_real_is_the_whole_text_and_finite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
