#include "server/media/format.h"

#include "tests/unit/server/media/media.h"

static void every_type_decodes(void **state)
{
    (void)state;
    assert_picture(BYTES("P1\n2 2\n0 1\n10"), 2, 2, BYTES("\xFF\0\0\xFF"));
    assert_picture(BYTES("P2 3 1 10 0 5 10\n"), 3, 1, BYTES("\0\x80\xFF"));
    assert_picture(BYTES("P3 1 1 255 1 2 3"), 1, 1, BYTES("\1\2\3"));
    assert_picture(BYTES("P4 2 2\n\x7F\x80"), 2, 2, BYTES("\xFF\0\0\xFF"));
    assert_picture(BYTES("P5 2 1 1000\n\3\xE8\0\4"), 2, 1, BYTES("\xFF\1"));
    assert_picture(BYTES("P5 2 1 15\n\17\1"), 2, 1, BYTES("\xFF\x11"));
    assert_picture(BYTES("P6 1 1 255\n\n#\r"), 1, 1, BYTES("\n#\r"));
}

static void comments_and_windows_line_breaks_change_nothing(void **state)
{
    (void)state;
    assert_picture(BYTES("P5#a\n2#b\n# 7\n 1\n255#c\nxy"), 2, 1, BYTES("xy"));
    assert_picture(BYTES("P5\r\n2 1\r\n255\r\nxy"), 2, 1, BYTES("xy"));
    assert_picture(BYTES("P5\r2 1\r255\r\ny"), 2, 1, BYTES("\ny"));

    struct buffer wordy = {0};
    assert_true(buffer_printf(&wordy, "P2\n#%*s\n1 1 255 7", FORMAT_PREFIX_BYTES, "words"));
    assert_picture(buffer_span(&wordy), 1, 1, BYTES("\7"));
    buffer_free(&wordy);
}

static void faults_are_named(void **state)
{
    (void)state;
    assert_every_cut_is_refused(BYTES("P6 2 1 255\nabcdef"));
    assert_every_cut_is_refused(BYTES("P1 2 2 0 1 1 0"));
    assert_refused(BYTES("P2 1 1 7 8"), ERROR_INVALID_PICTURE, "above its maximum");
    assert_refused(BYTES("P1 1 1 2"), ERROR_INVALID_PICTURE, "above its maximum");
    assert_refused(BYTES("P2 1 1 0 0"), ERROR_INVALID_PICTURE, "1 to 65535");
    assert_refused(BYTES("P2 1 1 7 -1"), ERROR_INVALID_PICTURE, "number");
    assert_refused(BYTES("P2 0 1 7 "), ERROR_INVALID_PICTURE, "no pixels");
    assert_refused(BYTES("P4 8193 8192 "), ERROR_PICTURE_TOO_LARGE, "8193x8192");
    assert_refused(BYTES("P4 18446744073709551617 1 x"), ERROR_PICTURE_TOO_LARGE, "limit");
    assert_no_memory_is_reported(BYTES("P1 1 1 0"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_decodes),
        cmocka_unit_test(comments_and_windows_line_breaks_change_nothing),
        cmocka_unit_test(faults_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
