#include "server/http/url.h"

#include "server/http/pairs.h"
#include "tests/unit/support/unit.h"

static void paths_match_whole_segments(void **state)
{
    (void)state;
    static const struct {
        const char *target;
        const char *pattern;
        bool matches;
    } cases[] = {
        {"/m/a", "/m/{name}", true},
        {"/m/a?x=/b", "/m/{name}", true},
        {"/m/a%2Fb", "/m/{name}", true},
        {"/m/a/b", "/m/{name}", false},
        {"/m/a/", "/m/{name}", false},
        {"/m/", "/m/{name}", false},
        {"/m//train", "/m/{name}/train", false},
        {"/m/a%2Ftrain", "/m/{name}/train", false},
        {"/m/a/trains", "/m/{name}/train", false},
        {"/console/a/b.js", "/console/{path...}", true},
        {"http://localhost:1/m/a", "/m/{name}", true},
        {"http://localhost?x", "/", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(url_matches(url_split(cases[i].target).path, cases[i].pattern),
                         cases[i].matches);
    }
}

static void values_are_decoded_after_they_are_split(void **state)
{
    (void)state;
    struct url url = url_split("/m/a%2Fb+c/7?label=no+entry%26%C3%a9&&flag&box=1&box=2=3");
    struct buffer values = {0};
    struct error error;
    assert_true(url_read_path(url.path, "/m/{name}/{id}", &values, &error));
    assert_true(url_read_query(url.query, &values, &error));
    assert_string_equal(pairs_find(&values, "name", 0), "a/b+c");
    assert_string_equal(pairs_find(&values, "id", 0), "7");
    assert_string_equal(pairs_find(&values, "label", 0), "no entry&\xc3\xa9");
    assert_string_equal(pairs_find(&values, "flag", 0), "");
    assert_string_equal(pairs_find(&values, "box", 1), "2=3");
    assert_null(pairs_find(&values, "box", 2));
    buffer_free(&values);
}

static void bad_escapes_are_refused(void **state)
{
    (void)state;
    static const char *const queries[] = {"a=100%", "a=%4", "a=%zz", "a=%+1", "a=b%00c", "%00=1"};
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        struct buffer values = {0};
        struct error error;
        assert_false(url_read_query(span_of_text(queries[i]), &values, &error));
        assert_int_equal(error.code, ERROR_BAD_REQUEST);
        assert_null(values.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_match_whole_segments),
        cmocka_unit_test(values_are_decoded_after_they_are_split),
        cmocka_unit_test(bad_escapes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
