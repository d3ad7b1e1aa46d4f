#include "tests/unit/support/unit.h"

#include "server/media/gpx.h"

#define TRACK(points) "<gpx><trk><trkseg>" points "</trkseg></trk></gpx>"
#define POINT(place, children) "<trkpt " place ">" children "</trkpt>"
#define HERE "lat='-33.5' lon='151.25'"
#define NOW "<time>1970-01-01T00:01:40Z</time>"

static void assert_reads_one_fix(struct span file, bool is_cut)
{
    struct buffer fixes = {0};
    struct error error;
    bool is_cut_off = !is_cut;
    assert_true(gpx_read(file, &fixes, &is_cut_off, &error));
    assert_int_equal(is_cut_off, is_cut);
    assert_int_equal(fixes.size, sizeof(struct engram_fix));
    struct engram_fix fix = *BUFFER_ITEMS(&fixes, struct engram_fix);
    assert_true(fix.time == 100 && fix.place.latitude == -33.5 && fix.place.longitude == 151.25);
    buffer_free(&fixes);
}

static void only_track_points_with_a_time_and_a_place_are_fixes(void **state)
{
    (void)state;
    for (const char *const *text =
             NAMES(TRACK(POINT(HERE, NOW)),
                   "\xEF\xBB\xBF\r\n<?xml version='1.0' encoding='windows-1250'?>" TRACK(
                       POINT("lon=' 151.25' lat='-33.50 '",
                             "<name>\xB3\xF3</name><time>\n 1970-01-01T01:01:40+01:00\n</time>")),
                   "<g:gpx xmlns:g='x'><g:trk><g:trkseg><g:trkpt " HERE
                   "><g:time>1970-01-01T00:01:40Z</g:time></g:trkpt></g:trkseg></g:trk></g:gpx>",
                   "<gpx><metadata>" NOW "</metadata><wpt lat='1' lon='2'>" NOW
                   "</wpt><trk><trkseg>" POINT(
                       HERE, NOW "<extensions><time>7</time></extensions>") "</trkseg></trk></gpx>",
                   TRACK(POINT("lat='0' lon='0'", NOW) POINT("lat='1' lon='2'", "<time/>")
                             POINT("lat='1' lon='2'", NOW "<fix>none</fix>") POINT(HERE, NOW)));
         *text; text++) {
        assert_reads_one_fix(span_of_text(*text), false);
    }
}

static void a_file_cut_anywhere_gives_the_points_before(void **state)
{
    (void)state;
    static const char text[] = "<gpx><trk><trkseg>" POINT(HERE, NOW) POINT("lat='1' lon='2'", NOW);
    for (size_t size = (size_t)(strstr(text, "<trkpt lat='1'") - text); size < strlen(text);
         size++) {
        assert_reads_one_fix(span_of(text, size), true);
    }
}

static void a_refusal_names_the_cause(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"", "no track points"},
        {"<gpx><rte><rtept " HERE "/></rte></gpx>", "no track points"},
        {TRACK(POINT(HERE, "")), "<time>"},
        {"\n" TRACK("\n" POINT("lat='48,1' lon='2'", NOW)), "line 3: a point's lat"},
        {TRACK(POINT("lat='91' lon='2'", NOW)), "\"91\""},
        {TRACK(POINT("lat='1'", NOW)), "lon"},
        {TRACK(POINT(HERE, "<time>05/06/2024 10:00</time>")), "ISO 8601"},
        {TRACK(POINT(HERE, NOW "<name>A & B</name>")), "not valid XML"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer fixes = {0};
        struct error error;
        bool is_cut_off;
        assert_false(gpx_read(span_of_text(cases[i][0]), &fixes, &is_cut_off, &error));
        assert_int_equal(error.code, ERROR_INVALID_INPUT);
        assert_non_null(strstr(error.message, cases[i][1]));
        buffer_free(&fixes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_track_points_with_a_time_and_a_place_are_fixes),
        cmocka_unit_test(a_file_cut_anywhere_gives_the_points_before),
        cmocka_unit_test(a_refusal_names_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
