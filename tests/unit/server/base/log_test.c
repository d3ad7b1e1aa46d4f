#include "server/base/log.h"

#include "tests/unit/support/unit.h"

#include <fcntl.h>
#include <jansson.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static const struct log_field fields[] = {
    {.name = "path",
     .text = "/a b\"\\\n\xff"
             "c=d"},
    {.name = "status", .number = 200},
};

/* Returns what log_fields writes. */
static const char *logged(enum log_level level, const char *message, const struct log_field *list,
                          size_t count)
{
    static char text[2 * PIPE_BUF];
    int ends[2];
    assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
    int usual = dup(STDERR_FILENO);
    dup2(ends[1], STDERR_FILENO);
    log_fields(level, message, list, count);
    dup2(usual, STDERR_FILENO);
    ssize_t size = read(ends[0], text, sizeof text - 1);
    text[size > 0 ? size : 0] = '\0';
    close(usual);
    close(ends[0]);
    close(ends[1]);
    return text;
}

static void text_cannot_forge_a_line_or_a_field(void **state)
{
    (void)state;
    log_configure(LOG_INFO, LOG_TEXT);
    assert_string_equal(strchr(logged(LOG_WARNING, "one\ntwo", fields, 2), 'Z'),
                        "Z warning one?two path=\"/a b\\\"\\\\??c=d\" status=200\n");
}

static void json_lines_parse_however_long_their_values(void **state)
{
    (void)state;
    log_configure(LOG_INFO, LOG_JSON);
    json_t *line = json_loads(logged(LOG_INFO, "say \"hi\"", fields, 2), 0, NULL);
    assert_string_equal(json_string_value(json_object_get(line, "message")), "say \"hi\"");
    assert_int_equal(json_integer_value(json_object_get(line, "status")), 200);
    json_decref(line);

    char quotes[1500] = "";
    const struct log_field long_fields[] = {{"a", quotes, 0}, {"b", quotes, 0}, {"c", NULL, 1}};
    for (size_t size = 0; size + 1 < sizeof quotes; size++) {
        quotes[size] = "\"\xc3\xa9\"\\"[size % 5];
        const char *text = logged(LOG_ERROR, quotes, long_fields, 3);
        assert_true(strlen(text) <= PIPE_BUF);
        line = json_loads(text, 0, NULL);
        assert_non_null(line);
        json_decref(line);
    }
}

static void lesser_levels_are_left_out(void **state)
{
    (void)state;
    log_configure(LOG_ERROR, LOG_TEXT);
    assert_string_equal(logged(LOG_WARNING, "hidden", NULL, 0), "");
    assert_non_null(strstr(logged(LOG_ALWAYS, "shown", NULL, 0), "info shown"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_cannot_forge_a_line_or_a_field),
        cmocka_unit_test(json_lines_parse_however_long_their_values),
        cmocka_unit_test(lesser_levels_are_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
