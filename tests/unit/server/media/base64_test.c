#include "server/media/base64.h"

#include "tests/unit/server/media/media.h"

static void every_spelling_gives_the_same_bytes(void **state)
{
    (void)state;
    const char *spellings[] = {
        "+/9hYg==", "+/9hYg",         "-_9hYg",
        "-_9hYg==", "+/9h\r\nYg==\n", " data:image/x-portable-bitmap;base64,+/9hYg=="};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        struct buffer bytes = {0};
        struct error error;
        assert_true(base64_decode(span_of_text(spellings[i]), &bytes, &error));
        assert_bytes(buffer_span(&bytes), BYTES("\373\377ab"));
        buffer_free(&bytes);
    }
}

static void bad_text_appends_nothing(void **state)
{
    (void)state;
    const char *texts[] = {"YWJjZ", "YW!j", "YQ==YQ==", "b'YWJj'", "stop.png", "+_9h", "data:"};
    struct buffer bytes = {0};
    assert_true(buffer_printf(&bytes, "kept"));
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct error error = {0};
        assert_false(base64_decode(span_of_text(texts[i]), &bytes, &error));
        assert_error(&error, ERROR_INVALID_INPUT, "base64");
        assert_bytes(buffer_span(&bytes), BYTES("kept"));
    }
    buffer_free(&bytes);
}

static void encoding_pads_and_appends(void **state)
{
    (void)state;
    struct buffer text = {0};
    struct error error;
    assert_true(base64_encode(BYTES("\373\377ab"), &text, &error));
    assert_true(base64_encode(BYTES(""), &text, &error));
    assert_true(base64_encode(BYTES("ab"), &text, &error));
    assert_string_equal((char *)text.data, "+/9hYg==YWI=");
    buffer_free(&text);
}

static void no_memory_is_reported(void **state)
{
    (void)state;
    struct buffer failed = {.failed = true};
    struct error errors[2] = {0};
    assert_false(base64_encode(BYTES("ab"), &failed, &errors[0]));
    assert_false(base64_decode(BYTES("YWI="), &failed, &errors[1]));
    assert_true(errors[0].code == ERROR_NO_MEMORY && errors[1].code == ERROR_NO_MEMORY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_the_same_bytes),
        cmocka_unit_test(bad_text_appends_nothing),
        cmocka_unit_test(encoding_pads_and_appends),
        cmocka_unit_test(no_memory_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
