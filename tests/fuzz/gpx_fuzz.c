/* A GPX file, and then a survey of whatever fixes it gives. */
#include "server/media/gpx.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>

enum {
    SHOTS = 12
};

static void survey_along(const struct engram_fix *fixes, size_t count)
{
    struct engram_shot shots[SHOTS];
    struct engram_sighting sightings[SHOTS];
    for (size_t i = 0; i < SHOTS; i++) {
        float size = 600 / (40 - 2.5F * (float)i);
        shots[i] = (struct engram_shot){
            .time = fixes->time + (double)i / 4, .width = 1280, .height = 720, .focal_length = 900};
        sightings[i] = (struct engram_sighting){
            .shot = i, .box = {640 + 5 * size, 300, 640 + 6 * size, 300 + size}, .subject = 1};
    }
    struct engram_drive drive = {shots, SHOTS, sightings, SHOTS, fixes, count, .top_k = 1};
    struct engram_survey survey;
    REQUIRE(engram_survey(&survey, &drive, NULL) == ENGRAM_OK && survey.sign_count == 1);
    REQUIRE(!survey.signs->is_placed ||
            (fabs(survey.signs->place.latitude) <= 90 && survey.signs->error > 0));
    for (size_t i = 0; i < survey.waypoint_count; i++) {
        REQUIRE(fabs(survey.waypoints[i].place.longitude) <= 180);
    }
    engram_survey_free(&survey);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer fixes = {0};
    struct error error = {0};
    bool is_cut_off;
    if (gpx_read(span_of(data, size), &fixes, &is_cut_off, &error)) {
        survey_along(BUFFER_ITEMS(&fixes, struct engram_fix),
                     BUFFER_COUNT(&fixes, struct engram_fix));
    } else {
        require_refusal(&error);
    }
    buffer_free(&fixes);
    return 0;
}
