#include "server/api/document.h"

#include "server/base/buffer.h"
#include "tests/unit/support/unit.h"

static struct error error;

static enum error_code parse(struct span text)
{
    struct document document;
    bool ok = document_parse(&document, text, &error);
    document_free(&document);
    return ok ? ERROR_NONE : error.code;
}

static struct buffer list_of(const char *item, size_t count)
{
    struct buffer text = {0};
    buffer_printf(&text, "{\"a\":[%s", item);
    for (size_t i = 1; i < count; i++) {
        buffer_printf(&text, ",%s", item);
    }
    assert_true(buffer_printf(&text, "]}"));
    return text;
}

static void only_one_object_in_utf8_is_taken(void **state)
{
    (void)state;
    assert_int_equal(parse(span_of_text("")), ERROR_NONE);
    assert_int_equal(parse(span_of_text("\xef\xbb\xbf{}\r\n")), ERROR_NONE);
    assert_int_equal(parse(span_of_text("[]")), ERROR_INVALID_INPUT);
    static const char *const malformed[] = {"{}{}",
                                            "{}\"",
                                            "{\"a\":1,\"a\":2}",
                                            "{\"a\":\"\\u0000\"}",
                                            "{\"a\":\"\xff\"}",
                                            "{\"a\":1e999}",
                                            "{\"a\":-Infinity}",
                                            "{\"a\":1,}",
                                            "{\"a\":[1}]",
                                            "{\"a\":[,1]}",
                                            "{\"a\" 1}",
                                            "{\"a\":01}",
                                            "{\"a\":\"\\x\"}",
                                            "{\"a\":\"\n\"}",
                                            "{\"a\":tru}",
                                            "{\"a\":\"\\ud83dx\"}",
                                            "{\"a\":\"\\ud83d\\u0041\"}",
                                            "{\"a\":\"\\ude00\"}",
                                            "{\"a\":9223372036854775808}"};
    for (size_t i = 0; i < COUNT_OF(malformed); i++) {
        assert_int_equal(parse(span_of_text(malformed[i])), ERROR_INVALID_JSON);
    }
    assert_int_equal(parse(span_of("\xff\xfe{\0}\0", 6)), ERROR_INVALID_JSON);
    assert_non_null(strstr(error.message, "UTF-16"));
}

static void values_are_what_jansson_reads(void **state)
{
    (void)state;
    struct buffer text = {0};
    buffer_printf(&text, "%s", "{\"\\u00e9\\n\\/\\\\\\\"x\":[{},[],true,false,null,-0.0,1E+2,1e-2");
    uint64_t random = 1;
    for (int i = 0; i < 5000; i++) {
        random = random * 6364136223846793005 + 1;
        buffer_printf(&text, ", %.*f", i % 18, (double)(int32_t)(random >> 32) / (1 << i % 31));
    }
    buffer_printf(&text, "]}");
    struct document document;
    json_t *expected = json_loads((const char *)text.data, 0, NULL);
    assert_true(document_parse(&document, buffer_span(&text), &error));
    assert_true(json_equal(document.root, expected));
    json_decref(expected);
    document_free(&document);
    buffer_free(&text);
}

/* The end of a text is read in another way than the middle, so each item comes at every place. */
static void whole_numbers_in_a_list_are_what_jansson_reads(void **state)
{
    (void)state;
    static const char *const items[] = {"0",
                                        " 7",
                                        "  255",
                                        "-3",
                                        "999999999999999",
                                        "9007199254740993",
                                        "10 ",
                                        "1.5",
                                        "2e1",
                                        "00",
                                        " 01",
                                        "",
                                        " ",
                                        "1 2",
                                        "3x"};
    for (size_t i = 0; i < COUNT_OF(items); i++) {
        for (int spaces = 0; spaces < 20; spaces++) {
            struct buffer text = {0};
            buffer_printf(&text, "{\"a\":[%s,1,%s,2%*s]}", items[i], items[i], spaces, "");
            struct document document;
            json_t *expected = json_loads((const char *)text.data, 0, NULL);
            assert_int_equal(document_parse(&document, buffer_span(&text), &error),
                             expected != NULL);
            assert_true(!expected || json_equal(document.root, expected));
            json_decref(expected);
            document_free(&document);
            buffer_free(&text);
        }
    }
}

static void a_fault_in_a_part_is_placed_in_the_whole(void **state)
{
    (void)state;
    struct span whole = span_of_text("[{},\n {\"a\": ?}]");
    struct document document;
    assert_false(document_parse_part(&document, whole, span_of(whole.data + 4, 10), NULL, &error));
    assert_non_null(strstr(error.message, "line 2, column 8"));
    document_free(&document);
}

static void the_longest_vector_fits_and_a_larger_tree_does_not(void **state)
{
    (void)state;
    struct buffer vector = list_of("0.5", 65536);
    struct buffer objects = list_of("{}", 200000);
    assert_int_equal(parse(buffer_span(&vector)), ERROR_NONE);
    assert_int_equal(parse(buffer_span(&objects)), ERROR_BODY_TOO_LARGE);
    buffer_free(&vector);
    buffer_free(&objects);
}

static void a_parse_that_lacks_memory_is_abandoned(void **state)
{
    (void)state;
    struct buffer text = list_of("{\"key\":\"value\"}", 200);
    long successes = 0;
    for (bool has_failed = true; has_failed; successes++) {
        allocation_fail_after(successes);
        enum error_code code = parse(buffer_span(&text));
        has_failed = allocation_restore();
        assert_int_equal(code, has_failed ? ERROR_NO_MEMORY : ERROR_NONE);
    }
    assert_true(successes > 2);
    buffer_free(&text);
}

static void an_unknown_member_is_named_beside_the_known(void **state)
{
    (void)state;
    struct document document;
    assert_true(document_parse(&document, span_of_text("{\"to\":1,\"repalce\":2}"), &error));
    assert_false(document_check_members(document.root, (const char *[]){"to", "replace", NULL},
                                        ERROR_BAD_REQUEST, &error));
    assert_true(strstr(error.message, "\"repalce\"") && strstr(error.message, "\"replace\""));
    assert_int_equal(error.code, ERROR_BAD_REQUEST);
    document_free(&document);
}

static void only_the_values_at_the_path_are_left_as_text(void **state)
{
    (void)state;
    struct document document;
    struct span text =
        span_of_text("{\"b\":[{\"c\":1}], \"a\":[{\"d\":{\"c\":2}, \"c\" : [[3], \"]\"]},"
                     " 4, [{\"c\":5}], {\"\\u0063\":-6e0 }], \"c\":\"\\ud83d\\ude00\"}");
    assert_true(document_parse_around(&document, text, NAMES("a", "*", "c"), &error));
    char *tree = json_dumps(document.root, JSON_COMPACT);
    assert_string_equal(tree, "{\"b\":[{\"c\":1}],\"a\":[{\"d\":{\"c\":2},\"c\":0},4,[{\"c\":5}],"
                              "{\"c\":1}],\"c\":\"\xf0\x9f\x98\x80\"}");
    const struct span *parts = (const void *)document.parts.data;
    assert_true(span_equals(parts[0], span_of_text("[[3], \"]\"]")));
    assert_true(span_equals(parts[1], span_of_text("-6e0")));
    free(tree);
    document_free(&document);
}

static void a_nested_part_ends_at_its_own_bracket(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (int round = 0; round < 500; round++) {
        struct buffer part = {0};
        buffer_printf(&part, "[[[0");
        for (int depth = 3; depth > 0;) {
            random = random * 6364136223846793005 + 1;
            static const struct {
                const char *text;
                int step;
            } pieces[] = {{",[1", 1},   {"]", -1},  {"]", -1},
                          {", 255", 0}, {",{}", 0}, {",\"]\\\"]\"", 0}};
            size_t pick = (random >> 33) % COUNT_OF(pieces);
            buffer_printf(&part, "%s", pieces[pick].text);
            depth += pieces[pick].step;
        }
        struct buffer text = {0};
        buffer_printf(&text, "{\"a\":[%s,[[[[2]]]],%*s3]}", part.data, round % 40, "");
        struct document document;
        assert_true(document_parse_around(&document, buffer_span(&text), NAMES("a", "*"), &error));
        assert_true(span_equals(BUFFER_ITEMS(&document.parts, struct span)[0], buffer_span(&part)));
        document_free(&document);
        buffer_free(&text);
        buffer_free(&part);
    }
}

int main(void)
{
    json_set_alloc_funcs(malloc, free); /* ours, which can be made to fail */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_one_object_in_utf8_is_taken),
        cmocka_unit_test(values_are_what_jansson_reads),
        cmocka_unit_test(whole_numbers_in_a_list_are_what_jansson_reads),
        cmocka_unit_test(a_fault_in_a_part_is_placed_in_the_whole),
        cmocka_unit_test(only_the_values_at_the_path_are_left_as_text),
        cmocka_unit_test(a_nested_part_ends_at_its_own_bracket),
        cmocka_unit_test(the_longest_vector_fits_and_a_larger_tree_does_not),
        cmocka_unit_test(a_parse_that_lacks_memory_is_abandoned),
        cmocka_unit_test(an_unknown_member_is_named_beside_the_known),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
