#include "tests/unit/core/survey/drives.h"

#include <string.h>

/* In each quarter of the earth, across the date line, and beside a pole. */
static const struct engram_place ORIGINS[] = {
    {49, 8.4},        {-33.9, 151.2},  {40.7, -74},      {-54.8, -68.3},
    {-16.8, 179.999}, {0.001, -0.001}, {78.2, -179.999},
};

enum {
    DRIVES = sizeof ORIGINS / sizeof ORIGINS[0]
};

static const struct plan VIDEO = {.metres = 800, .speed = 12, .fps = 6, .scatter = 1.5};

struct marks {
    size_t signs, listed, right; /* right: a true sign's first listing, under its label */
    size_t placed, near, held;   /* near: within 3 m; held: within its stated error */
    size_t confidently_wrong;    /* beyond twice its error */
    size_t sightings, read_rightly;
    double errors; /* the sum of the stated ones */
};

static void mark_place(const struct world *world, const struct engram_sign *sign,
                       const struct true_sign *truth, struct marks *marks)
{
    double off = metres_between(sign->place, place_of(world, truth->spot));
    marks->placed++;
    marks->near += off < 3;
    marks->held += off <= sign->error;
    marks->confidently_wrong += off > 2 * sign->error;
    marks->errors += sign->error;
    assert_true(sign->bearing >= 0 && sign->bearing < 360);
    assert_true(cos(sign->bearing * M_PI / 180 - truth->spot.heading) > 0.5);
}

/* Surveys the world's drive, checks what must hold of any survey, and adds up how well it did. */
static void mark(const struct world *world, struct marks *marks)
{
    struct engram_survey survey;
    assert_int_equal(engram_survey(&survey, &world->drive, NULL), ENGRAM_OK);
    bool is_found[MOST_SIGNS] = {false};
    for (const struct engram_sign *sign = survey.signs; sign < survey.signs + survey.sign_count;
         sign++) {
        assert_true(sign == survey.signs || sign[-1].sightings[0] < sign->sightings[0]);
        for (size_t i = 1; i < sign->sighting_count; i++) {
            assert_true(world->sightings[sign->sightings[i - 1]].shot <
                        world->sightings[sign->sightings[i]].shot);
        }
        size_t shown = world->shown[sign->views[0]];
        if (shown != CLUTTER && !is_found[shown] && sign->is_named &&
            sign->candidates[0].label == world->signs[shown].label) {
            is_found[shown] = true;
            marks->right++;
            if (sign->is_placed) {
                mark_place(world, sign, &world->signs[shown], marks);
            }
        }
    }
    for (size_t i = 0; i < world->drive.sighting_count; i++) {
        size_t shown = world->shown[i];
        marks->sightings += shown != CLUTTER;
        marks->read_rightly +=
            shown != CLUTTER && world->candidates[i].label == world->signs[shown].label;
    }
    marks->signs += world->sign_count;
    marks->listed += survey.sign_count;
    engram_survey_free(&survey);
}

/* Drives by the plan from every origin. `then` may spoil or repeat each drive. */
static struct marks mark_drives(struct plan plan, void (*then)(struct world *))
{
    struct marks marks = {0};
    for (size_t i = 0; i < DRIVES; i++) {
        plan.seed = i;
        plan.origin = ORIGINS[i];
        struct world *world = make_world(plan);
        put_signs(world);
        world->plan.wait_at = plan.wait_at > 0 ? world->signs[i].metres - plan.wait_at : 0;
        drive_along(world);
        if (then) {
            then(world);
        }
        mark(world, &marks);
        free(world);
    }
    return marks;
}

static void assert_each_once(struct marks marks)
{
    assert_true(marks.signs > 100);
    assert_true(100 * marks.right >= 95 * marks.signs);
    assert_true(100 * marks.right >= 95 * marks.listed);
}

static void assert_honest(struct marks marks)
{
    assert_true(100 * marks.held >= 85 * marks.placed);
    assert_true(100 * marks.confidently_wrong <= marks.placed);
}

static void assert_surveyed_well(struct marks marks)
{
    assert_each_once(marks);
    assert_honest(marks);
    assert_true(100 * marks.placed >= 95 * marks.right);
    assert_true(2 * marks.near > marks.placed);
    assert_true(marks.errors < 6 * (double)marks.placed);
}

static void lose_fixes(struct world *world)
{
    world->drive.fix_count = 0;
    for (size_t i = 0; i < world->drive.shot_count; i++) {
        world->shots[i].fix = NULL;
    }
}

static void video_at_any_rate_gives_each_sign_once_in_its_place(void **state)
{
    (void)state;
    const double rates[] = {30, 6, 3};
    for (size_t i = 0; i < sizeof rates / sizeof rates[0]; i++) {
        struct plan plan = VIDEO;
        plan.fps = rates[i];
        struct marks marks = mark_drives(plan, NULL);
        assert_surveyed_well(marks);
        assert_true(marks.right * marks.sightings > marks.read_rightly * marks.signs);
    }
}

static void so_do_photographs_five_metres_apart(void **state)
{
    (void)state;
    struct plan plan = {
        .metres = 800, .speed = 10, .fps = 2, .as_photographs = true, .scatter = 1.5};
    assert_surveyed_well(mark_drives(plan, NULL));
    assert_each_once(mark_drives(plan, lose_fixes));
}

static void and_a_walk(void **state)
{
    (void)state;
    struct plan plan = VIDEO;
    plan.speed = 1.5;
    plan.fps = 2;
    assert_surveyed_well(mark_drives(plan, NULL));
}

static void a_camera_that_shakes_splits_no_sign(void **state)
{
    (void)state;
    struct plan plan = VIDEO;
    plan.shake = 0.025;
    assert_each_once(mark_drives(plan, lose_fixes));
}

static void without_fixes_signs_are_listed_but_not_placed(void **state)
{
    (void)state;
    struct marks marks = mark_drives(VIDEO, lose_fixes);
    assert_each_once(marks);
    assert_int_equal(marks.placed, 0);
}

static void a_wait_at_the_lights_splits_no_sign_even_behind_a_lorry(void **state)
{
    (void)state;
    struct plan plan = VIDEO;
    plan.wait_at = 15;
    assert_surveyed_well(mark_drives(plan, NULL));
    plan.is_hidden_in_wait = true;
    assert_each_once(mark_drives(plan, lose_fixes));
}

static void a_second_pass_adds_no_sign(void **state)
{
    (void)state;
    assert_surveyed_well(mark_drives(VIDEO, drive_along));
}

static void turn_fixes_round(struct world *world, size_t first, struct spot about)
{
    struct engram_place centre = place_of(world, about);
    for (struct engram_fix *fix = world->fixes + first; fix < world->fixes + world->drive.fix_count;
         fix++) {
        fix->place = (struct engram_place){2 * centre.latitude - fix->place.latitude,
                                           2 * centre.longitude - fix->place.longitude};
    }
}

static void two_signs_back_to_back_are_two(void **state)
{
    (void)state;
    struct world *world = make_world((struct plan){.metres = 120, .speed = 12, .fps = 6});
    put_sign(world, 90, 4, 1.2, 1);
    drive_along(world);
    size_t first = world->drive.fix_count;
    drive_along(world);
    turn_fixes_round(world, first, world->signs[0].spot);

    struct engram_survey survey;
    assert_int_equal(engram_survey(&survey, &world->drive, NULL), ENGRAM_OK);
    assert_int_equal(survey.sign_count, 2);
    assert_true(metres_between(survey.signs[0].place, survey.signs[1].place) < 2);
    assert_true(fabs(fabs(survey.signs[0].bearing - survey.signs[1].bearing) - 180) < 10);
    engram_survey_free(&survey);
    free(world);
}

static void drop_ten_seconds_in_thirty(struct world *world)
{
    size_t kept = 0;
    for (size_t i = 0; i < world->drive.fix_count; i++) {
        world->fixes[kept] = world->fixes[i];
        kept += i % 30 < 20;
    }
    world->drive.fix_count = kept;
}

static void repeat_and_leap(struct world *world)
{
    for (size_t i = 1; i < world->drive.fix_count; i++) {
        world->fixes[i].time -= i % 7 == 3;
        world->fixes[i].place = world->fixes[i - (i % 11 == 5)].place;
        world->fixes[i].place.latitude += i % 37 == 20 ? 0.002 : 0;
    }
}

static void poor_fixes_or_a_guessed_lens_widen_the_error(void **state)
{
    (void)state;
    struct plan scattered = VIDEO;
    struct plan guessed = VIDEO;
    scattered.scatter = 5;
    guessed.zoom = 1.35;
    struct marks good = mark_drives(VIDEO, NULL);
    struct marks poor[] = {mark_drives(VIDEO, drop_ten_seconds_in_thirty),
                           mark_drives(VIDEO, repeat_and_leap), mark_drives(scattered, NULL),
                           mark_drives(guessed, NULL)};
    for (size_t i = 0; i < sizeof poor / sizeof poor[0]; i++) {
        assert_each_once(poor[i]);
        assert_honest(poor[i]);
        assert_true(2 * poor[i].placed > poor[i].right);
        assert_true(poor[i].errors / (double)poor[i].placed > good.errors / (double)good.placed);
    }
}

static void a_car_that_only_stands_places_nothing(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct world *world = make_world(
            (struct plan){.seed = seed, .fps = 2, .scatter = 0.5 * (double)(seed % 4), .drift = 1});
        put_sign(world, 20, 4, 1.2, 1);
        for (int second = 0; second < 60; second++) {
            world->clock = second;
            world->fixes[world->drive.fix_count++] = fix_at(world, world->road[0], 1);
            take_shot(world, 0, false);
        }
        struct marks marks = {0};
        mark(world, &marks);
        assert_int_equal(marks.right, 1);
        assert_int_equal(marks.placed, 0);
        free(world);
    }
}

static void shots_outside_the_fixes_are_counted_and_leave_no_way(void **state)
{
    (void)state;
    struct world *world = make_world((struct plan){.metres = 1000, .speed = 10, .fps = 1});
    drive_along(world);
    memmove(&world->fixes[20], &world->fixes[60], 30 * sizeof *world->fixes);
    world->drive.fix_count = 50; /* seconds 0 to 19, and 60 to 89 */

    struct engram_survey survey;
    assert_int_equal(engram_survey(&survey, &world->drive, NULL), ENGRAM_OK);
    assert_int_equal(survey.unplaced_shots, 50);
    assert_int_equal(survey.waypoint_count, 50);
    for (size_t i = 0; i < survey.waypoint_count; i++) {
        assert_int_equal(survey.waypoints[i].is_start, i == 0 || i == 20);
        assert_true(metres_between(survey.waypoints[i].place, world->fixes[i].place) < 0.3);
    }
    engram_survey_free(&survey);
    free(world);
}

/* One sign at ten frames a second, and nothing else. */
static struct world *make_approach(void)
{
    struct world *world =
        make_world((struct plan){.seed = 3, .metres = 70, .speed = 10, .fps = 10});
    put_sign(world, 60, 4, 1.2, 1);
    drive_along(world);
    size_t kept = 0;
    for (size_t i = 0; i < world->drive.sighting_count; i++) {
        world->sightings[kept] = world->sightings[i];
        kept += world->shown[i] != CLUTTER;
    }
    world->drive.sighting_count = kept;
    return world;
}

static float height_of(const struct engram_sighting *sighting)
{
    return sighting->box.bottom - sighting->box.top;
}

static void near_views_outvote_more_far_ones_and_the_best_is_whole(void **state)
{
    (void)state;
    struct world *world = make_approach();
    const struct engram_match near = {.label = 1, .score = 0.9};
    const struct engram_match far = {.label = 7, .score = 0.9};
    size_t misread = 0;
    for (size_t i = 0; i < world->drive.sighting_count; i++) {
        world->sightings[i].candidates = height_of(&world->sightings[i]) < 32 ? &far : &near;
        misread += world->sightings[i].candidates == &far;
    }
    assert_true(2 * misread > world->drive.sighting_count);

    struct engram_survey survey;
    assert_int_equal(engram_survey(&survey, &world->drive, NULL), ENGRAM_OK);
    assert_int_equal(survey.sign_count, 1);
    const struct engram_sign *sign = survey.signs;
    assert_true(sign->is_named && sign->candidate_count == 2 && sign->candidates[0].label == 1);
    const struct engram_sighting *best = &world->sightings[sign->views[0]];
    assert_true(height_of(best) >= 40 && best->box.right < WIDTH);
    assert_int_equal(sign->view_count, ENGRAM_SURVEY_VIEWS);
    engram_survey_free(&survey);
    free(world);
}

static size_t count_signs(const struct engram_drive *drive, size_t *named)
{
    struct engram_survey survey;
    assert_int_equal(engram_survey(&survey, drive, NULL), ENGRAM_OK);
    size_t count = survey.sign_count;
    *named = 0;
    for (size_t i = 0; i < count; i++) {
        *named += survey.signs[i].is_named;
    }
    engram_survey_free(&survey);
    return count;
}

static void a_sure_untaught_subject_is_listed_unnamed_but_a_flicker_is_not(void **state)
{
    (void)state;
    struct world *world = make_approach();
    size_t count = world->drive.sighting_count;
    size_t named;
    for (size_t i = 0; i < count; i++) {
        world->sightings[i].score = i == count - 3 ? 0.8F : 0.05F;
    }
    assert_int_equal(count_signs(&world->drive, &named), 1);
    assert_int_equal(named, 0);

    world->drive.sightings += count - 3;
    world->drive.sighting_count = 2;
    assert_int_equal(count_signs(&world->drive, &named), 0);

    world->drive.is_stills = true;
    assert_int_equal(count_signs(&world->drive, &named), 2);
    assert_int_equal(named, 1);
    free(world);
}

static void two_fair_sightings_make_a_sign_unless_they_are_tiny(void **state)
{
    (void)state;
    for (int size = 14; size <= 42; size += 28) {
        struct world *world = make_world((struct plan){.fps = 2, .as_photographs = true});
        put_sign(world, 30, 4, 1.2, 1);
        for (size_t i = 0; i < 2; i++) {
            take_shot(world, 0, true);
            world->drive.sighting_count = i;
            add_sighting(world, 0, 700, 300, size);
            world->sightings[i].subject = world->sightings[i].score = 0.8F;
            world->candidates[i].label = 1;
        }
        size_t named;
        assert_int_equal(count_signs(&world->drive, &named), size > 14);
        free(world);
    }
}

static void a_crowd_of_boxes_in_every_shot_is_no_trouble(void **state)
{
    (void)state;
    struct world *world = make_world((struct plan){.fps = 10});
    for (size_t shot = 0; shot < 12; shot++) {
        world->clock = (double)shot / 10;
        take_shot(world, 0, true);
        while (world->drive.sighting_count < (shot + 1) * ENGRAM_DETECTOR_MAX_FINDS) {
            double x = between(world, 30, WIDTH - 30);
            double y = between(world, 30, HEIGHT - 30);
            add_sighting(world, CLUTTER, x, y, between(world, 16, 40));
        }
    }
    size_t named;
    assert_true(count_signs(&world->drive, &named) < world->drive.sighting_count / 3);

    struct engram_survey survey;
    add_sighting(world, CLUTTER, 100, 100, 20);
    assert_int_equal(engram_survey(&survey, &world->drive, NULL), ENGRAM_INVALID);
    free(world);
}

static bool stop(void *context, const char *stage, size_t done, size_t total)
{
    (void)context;
    (void)stage;
    return done > total;
}

static void a_cancel_or_a_failed_allocation_leaves_nothing(void **state)
{
    (void)state;
    struct world *world = make_approach();
    drive_along(world);
    struct engram_survey survey;
    assert_int_equal(engram_survey(&survey, &world->drive, &(struct engram_work){.proceed = stop}),
                     ENGRAM_CANCELLED);
    for (long successes = 0;; successes++) {
        allocation_fail_after(successes);
        enum engram_status status = engram_survey(&survey, &world->drive, NULL);
        if (!allocation_restore()) {
            assert_int_equal(survey.sign_count, 1);
            break;
        }
        assert_int_equal(status, ENGRAM_NO_MEMORY);
        assert_null(survey.signs);
    }
    engram_survey_free(&survey);
    free(world);
}

static void blur_lowers_sharpness_and_keeps_the_colours(void **state)
{
    (void)state;
    enum {
        SIDE = 64
    };
    uint8_t pixels[2][SIDE * SIDE];
    for (size_t i = 0; i < SIDE * SIDE; i++) {
        double from_edge = (double)(i % SIDE) - 31.5;
        pixels[0][i] = from_edge < 0 ? 20 : 220;
        pixels[1][i] = (uint8_t)(70 + 50 * fmax(-1, fmin(1, from_edge / 5)));
    }
    struct engram_look sharp =
        engram_survey_look(&(struct engram_image){pixels[0], SIDE, SIDE, 1, SIDE});
    struct engram_look soft =
        engram_survey_look(&(struct engram_image){pixels[1], SIDE, SIDE, 1, SIDE});
    assert_true(sharp.sharpness > 2 * soft.sharpness);
    for (size_t i = 0; i < ENGRAM_SURVEY_LOOK; i++) {
        assert_true(abs(sharp.colours[i] - soft.colours[i]) < 30 && abs(soft.colours[i]) > 90);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(video_at_any_rate_gives_each_sign_once_in_its_place),
        cmocka_unit_test(so_do_photographs_five_metres_apart),
        cmocka_unit_test(and_a_walk),
        cmocka_unit_test(a_camera_that_shakes_splits_no_sign),
        cmocka_unit_test(without_fixes_signs_are_listed_but_not_placed),
        cmocka_unit_test(a_wait_at_the_lights_splits_no_sign_even_behind_a_lorry),
        cmocka_unit_test(a_second_pass_adds_no_sign),
        cmocka_unit_test(two_signs_back_to_back_are_two),
        cmocka_unit_test(poor_fixes_or_a_guessed_lens_widen_the_error),
        cmocka_unit_test(a_car_that_only_stands_places_nothing),
        cmocka_unit_test(shots_outside_the_fixes_are_counted_and_leave_no_way),
        cmocka_unit_test(near_views_outvote_more_far_ones_and_the_best_is_whole),
        cmocka_unit_test(a_sure_untaught_subject_is_listed_unnamed_but_a_flicker_is_not),
        cmocka_unit_test(two_fair_sightings_make_a_sign_unless_they_are_tiny),
        cmocka_unit_test(a_crowd_of_boxes_in_every_shot_is_no_trouble),
        cmocka_unit_test(a_cancel_or_a_failed_allocation_leaves_nothing),
        cmocka_unit_test(blur_lowers_sharpness_and_keeps_the_colours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
