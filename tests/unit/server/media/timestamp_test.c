#include "tests/unit/support/unit.h"

#include "server/base/span.h"
#include "server/media/timestamp.h"

#include <engram/random.h>

#include <math.h>

static const double MOMENT = 1715938200; /* as `date -d 2024-05-17T09:30:00Z +%s` gives it */

static void each_spelling_gives_the_moment(void **state)
{
    (void)state;
    const struct {
        const char *text;
        double later;
    } cases[] = {
        {"2024-05-17T09:30:00Z", 0},       {"2024-05-17t09:30:00z", 0},
        {"2024-05-17 09:30", 0},           {"20240517T093007Z", 7},
        {"2024-05-17T09:30:00.25Z", 0.25}, {"2024-05-17T09:30:00,5", 0.5},
        {"2024-05-17T11:30:00+02:00", 0},  {"2024-05-17T11:30:00 02:00", 0},
        {"2024-05-17T15:15:00+0545", 0},   {"2024-05-16T23:30:00-10", 0},
        {"2024:05:17 06:00:01.-03:30", 1}, {"2024-05-17T09:29:60Z", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double seconds = 0;
        assert_true(timestamp_parse(cases[i].text, &seconds));
        assert_true(fabs(seconds - MOMENT - cases[i].later) < 1e-6);
    }
}

static void what_is_no_moment_is_refused(void **state)
{
    (void)state;
    for (const char *const *text = NAMES(
             "", "2024-05-17", "17/05/2024 09:30", "2023-02-29T09:30:00Z", "2024-13-01T09:30:00Z",
             "2024-05-17T24:30:00Z", "2024-05-17T09:30:00 PM", "2024-05-17T09:30:00Zx",
             "1715938200", "0000:00:00 00:00:00", "2024-05-17T09:30:00+2", "2024-05-17T09:30.5Z");
         *text; text++) {
        double seconds;
        assert_false(timestamp_parse(*text, &seconds));
    }
}

static void what_is_written_reads_back(void **state)
{
    (void)state;
    assert_string_equal(timestamp_format(MOMENT + 0.9).text, "2024-05-17T09:30:00Z");
    struct engram_random random = {1};
    for (int round = 0; round < 1000; round++) {
        double moment = (double)engram_random_below(&random, 8000000000) - 2e9;
        double seconds = 0;
        assert_true(timestamp_parse(timestamp_format(moment).text, &seconds) && seconds == moment);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_spelling_gives_the_moment),
        cmocka_unit_test(what_is_no_moment_is_refused),
        cmocka_unit_test(what_is_written_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
