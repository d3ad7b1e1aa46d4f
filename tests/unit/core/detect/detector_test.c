#include "core/detect/model.h"

#include "tests/unit/core/detect/scenes.h"
#include "tests/unit/support/unit.h"

#include <math.h>

enum {
    FRAMES = 3,
    WIDTH = 128,
    HEIGHT = 96,
};

static const struct scene TAUGHT[FRAMES] = {
    {1, WIDTH, HEIGHT, {{10, 12, 30, 32}, {80, 30, 94, 70}}},
    {2, WIDTH, HEIGHT, {{70, 40, 102, 72}, {20, 20, 31, 52}}},
    {3, WIDTH, HEIGHT, {{20, 50, 46, 76}, {90, 10, 108, 62}}},
};

/* Large enough for several tiles, with a subject across the seam of two. */
static const struct scene ASKED = {9, 700, 400, {{500, 280, 524, 304}, {60, 100, 90, 186}}};

static struct engram_frame frames[FRAMES];
static uint8_t asked_pixels[700 * 400 * 3];
static struct engram_detector *fitted;
static struct engram_photo *photo;

static enum engram_status read_frame(void *context, size_t index, uint8_t *pixels)
{
    paint_scene(&TAUGHT[index], pixels);
    return context ? *(enum engram_status *)context : ENGRAM_OK;
}

static struct engram_image object_at(void *context, size_t index)
{
    (void)context;
    static uint8_t pixels[FRAMES][WIDTH * HEIGHT * 3];
    const struct scene *scene = &TAUGHT[index / SUBJECTS];
    paint_scene(scene, pixels[index / SUBJECTS]);
    struct engram_box box = scene->boxes[index % SUBJECTS];
    struct engram_image frame = {pixels[index / SUBJECTS], WIDTH, HEIGHT, 3, (size_t)3 * WIDTH};
    return engram_image_crop(frame, (size_t)box.left, (size_t)box.top,
                             (size_t)(box.right - box.left), (size_t)(box.bottom - box.top));
}

static const struct engram_detector_source SOURCE = {
    .frames = frames, .frame_count = FRAMES, .read_frame = read_frame};

static int set_up(void **state)
{
    (void)state;
    static const uint32_t LABELS[] = {RING, LIGHT, RING, LIGHT, RING, LIGHT};
    for (size_t i = 0; i < FRAMES; i++) {
        frames[i] =
            (struct engram_frame){WIDTH, HEIGHT, TAUGHT[i].boxes, SUBJECTS, NULL, 0, false, i};
    }
    paint_scene(&ASKED, asked_pixels);
    struct engram_photo_source objects = {.count = 6, .labels = LABELS, .example = object_at};
    return engram_photo_fit(&photo, engram_kernels_best(), &objects, NULL) ||
           engram_detector_fit(&fitted, engram_kernels_best(), &SOURCE, NULL);
}

static int tear_down(void **state)
{
    (void)state;
    engram_photo_free(photo);
    engram_detector_free(fitted);
    return 0;
}

struct outcome {
    enum engram_status status;
    struct engram_detections found;
    struct engram_match matches[ENGRAM_DETECTOR_MAX_FINDS];
};

static const struct engram_detector_query USUAL = {.min_score = ENGRAM_DETECTOR_MIN_SCORE,
                                                   .top_k = 1};

static void detect(const struct engram_detector *detector, struct engram_detector_query query,
                   const struct engram_work *work, struct outcome *outcome)
{
    struct engram_image frame = {asked_pixels, ASKED.width, ASKED.height, 3, 3 * ASKED.width};
    query.min_match = engram_photo_min_score(photo);
    outcome->status =
        engram_detect(detector, photo, &frame, &query, work, &outcome->found, outcome->matches);
}

/* A bit for each subject that is named and tightly boxed; any other named detection fails. */
static unsigned subjects_in(const struct outcome *outcome)
{
    assert_int_equal(outcome->status, ENGRAM_OK);
    unsigned seen = 0;
    for (size_t i = 0; i < outcome->found.count && outcome->found.items[i].is_named; i++) {
        uint32_t label = outcome->found.items[i].candidates[0].label;
        assert_true(engram_box_overlap(outcome->found.items[i].box, ASKED.boxes[label]) > 0.75F);
        assert_false(seen >> label & 1);
        seen |= 1U << label;
    }
    return seen;
}

static void round_and_tall_subjects_are_found_at_new_sizes(void **state)
{
    (void)state;
    struct outcome outcome;
    detect(fitted, USUAL, NULL, &outcome);
    assert_int_equal(fitted->header.counts.families, 2);
    assert_int_equal(subjects_in(&outcome), 1 << RING | 1 << LIGHT);
}

static void a_query_may_state_its_sizes(void **state)
{
    (void)state;
    struct outcome outcome;
    detect(fitted, (struct engram_detector_query){35, 0, 0.5, 1, 0, NULL}, NULL, &outcome);
    assert_int_equal(subjects_in(&outcome), 1 << LIGHT);
    detect(fitted, (struct engram_detector_query){0, 35, 0.5, 1, 0, NULL}, NULL, &outcome);
    assert_int_equal(subjects_in(&outcome), 1 << RING);
    detect(fitted, (struct engram_detector_query){NAN, 0, 0.5, 1, 0, NULL}, NULL, &outcome);
    assert_int_equal(outcome.status, ENGRAM_INVALID);
}

static void sizes_carry_over_to_other_frames(void **state)
{
    (void)state;
    struct smallest shrunk = {10, 10 / 600.0F};
    assert_float_equal(engram_detector_min_size(shrunk, 600, 600), 10, 0.01);
    assert_float_equal(engram_detector_min_size(shrunk, 900, 900), 15, 0.01);
    assert_float_equal(engram_detector_min_size(shrunk, 4000, 4000), 16, 0.01);
    struct smallest large = {60, 0.1F};
    assert_float_equal(engram_detector_min_size(large, 300, 300), 30, 0.01);
    assert_float_equal(engram_detector_min_size(large, 30, 30), ENGRAM_DETECTOR_MIN_SIZE, 0.01);
}

static void a_taught_frame_shows_its_objects_and_nothing_else(void **state)
{
    (void)state;
    struct engram_box tiny = {506, 286, 518, 298};
    struct engram_frame taught = {.objects = &tiny, .object_count = 1};
    struct engram_detector_query query = {.top_k = 1, .taught = &taught};
    struct outcome outcome;
    detect(fitted, query, NULL, &outcome);
    assert_int_equal(outcome.found.count, 1);
    assert_memory_equal(&outcome.found.items[0].box, &tiny, sizeof tiny);

    taught = (struct engram_frame){.ignored = &ASKED.boxes[LIGHT], .ignored_count = 1};
    query.min_score = ENGRAM_DETECTOR_MIN_SCORE;
    detect(fitted, query, NULL, &outcome);
    assert_int_equal(subjects_in(&outcome), 1 << LIGHT);
}

static void run_backwards(void *context, size_t count, engram_task *task, void *argument)
{
    (void)context;
    while (count > 0) {
        task(argument, --count);
    }
}

static void no_result_depends_on_the_kernels_or_the_order_of_tasks(void **state)
{
    (void)state;
    struct engram_work backwards = {.parallel_for = run_backwards};
    struct engram_detector *other = NULL;
    assert_int_equal(engram_detector_fit(&other, engram_kernels_at(0), &SOURCE, &backwards),
                     ENGRAM_OK);
    assert_true(are_equal(other, fitted));

    struct engram_detector_query everything = {.top_k = 1};
    struct outcome expected;
    struct outcome outcome;
    detect(fitted, everything, NULL, &expected);
    detect(other, everything, &backwards, &outcome);
    assert_int_equal(outcome.found.count, expected.found.count);
    for (size_t i = 0; i < outcome.found.count; i++) {
        assert_true(engram_box_overlap(outcome.found.items[i].box, expected.found.items[i].box) ==
                    1);
        assert_true(outcome.found.items[i].score == expected.found.items[i].score);
    }
    engram_detector_free(other);
}

static void frames_of_any_shape_are_scanned(void **state)
{
    (void)state;
    static const size_t SIDES[][2] = {{1, 1}, {1, 900}, {900, 1}, {7, 9}, {17, 17}, {3000, 18}};
    for (size_t i = 0; i < sizeof SIDES / sizeof SIDES[0]; i++) {
        size_t channels = i % 2 ? 1 : 3;
        struct engram_image frame = {asked_pixels, SIDES[i][0], SIDES[i][1], channels,
                                     channels * SIDES[i][0]};
        struct outcome outcome;
        struct engram_detector_query everything = {.top_k = 1};
        assert_int_equal(engram_detect(fitted, photo, &frame, &everything, NULL, &outcome.found,
                                       outcome.matches),
                         ENGRAM_OK);
        for (size_t j = 0; j < outcome.found.count; j++) {
            assert_true(outcome.found.items[j].box.right <= (float)frame.width);
            assert_true(outcome.found.items[j].box.bottom <= (float)frame.height);
        }
    }
}

static void a_saved_detector_loads_and_a_damaged_one_does_no_harm(void **state)
{
    (void)state;
    size_t size = engram_detector_saved_size(fitted);
    struct detector_header *saved = malloc(size);
    assert_non_null(saved);
    engram_detector_save(fitted, saved);
    struct engram_detector *loaded = NULL;
    const struct engram_kernels *kernels = engram_kernels_best();
    assert_int_equal(engram_detector_load(&loaded, kernels, saved, size - 1), ENGRAM_INVALID);
    assert_int_equal(engram_detector_load(&loaded, kernels, saved, size), ENGRAM_OK);
    struct outcome outcome;
    detect(loaded, USUAL, NULL, &outcome);
    assert_int_equal(subjects_in(&outcome), 1 << RING | 1 << LIGHT);
    engram_detector_free(loaded);

    struct family *family = (struct family *)(saved + 1) + 1;
    void *const fields[] = {
        &saved->version,
        &saved->smallest.pixels,
        &saved->counts.families,
        &saved->counts.exceptions,
        &saved->settled.families,
        &saved->settled.exceptions,
        &family->shape.rows,
        &family->cascade_count,
        &family->refiner_count,
        &family->verifier_count,
        &family->slope,
        family->cascade[5].features,
        family->refiners[3][0].features,
        family->verifier[9].features,
    };
    for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++) {
        engram_detector_save(fitted, saved);
        memset(fields[i], 0xff, 4);
        assert_int_equal(engram_detector_load(&loaded, kernels, saved, size), ENGRAM_INVALID);
        assert_null(loaded);
    }
    free(saved);
}

static void a_source_with_nothing_to_learn_is_refused(void **state)
{
    (void)state;
    struct engram_box useless[] = {{5, 5, 9, 9}, {0, 0, 128, 2}, {120, 0, 160, 40}, {9, 9, 9, 40}};
    struct engram_frame frame = {WIDTH, HEIGHT, useless, 4, NULL, 0, false, 0};
    struct engram_detector_source source = {.frames = &frame, .frame_count = 1};
    struct engram_detector *detector = NULL;
    assert_int_equal(engram_detector_fit(&detector, engram_kernels_best(), &source, NULL),
                     ENGRAM_INVALID);
}

static bool count_down(void *context, const char *stage, size_t done, size_t total)
{
    assert_true(!stage || done <= total);
    return --*(long *)context > 0;
}

static void a_fit_ends_on_cancelling_or_an_unreadable_frame(void **state)
{
    (void)state;
    struct engram_detector *detector = NULL;
    for (long calls = 1; calls < 600; calls *= 8) {
        long left = calls;
        struct engram_work work = {&left, NULL, count_down};
        assert_int_equal(engram_detector_fit(&detector, engram_kernels_best(), &SOURCE, &work),
                         ENGRAM_CANCELLED);
        assert_null(detector);
    }
    enum engram_status failure = ENGRAM_OVER_CAPACITY;
    struct engram_detector_source source = SOURCE;
    source.context = &failure;
    assert_int_equal(engram_detector_fit(&detector, engram_kernels_best(), &source, NULL), failure);
}

/* A fit allocates thousands of samples alike, so the failures grow sparser. */
static void any_allocation_may_fail(void **state)
{
    (void)state;
    struct engram_detector_source source = SOURCE;
    source.frame_count = 1;
    source.crop_count = 1;
    source.crop = object_at;
    for (long successes = 0;; successes += 1 + successes) {
        struct engram_detector *detector = NULL;
        allocation_fail_after(successes);
        enum engram_status status =
            engram_detector_fit(&detector, engram_kernels_best(), &source, NULL);
        bool has_failed = allocation_restore();
        assert_int_equal(status, has_failed ? ENGRAM_NO_MEMORY : ENGRAM_OK);
        engram_detector_free(detector);
        if (!has_failed) {
            break;
        }
    }
    for (long successes = 0, has_failed = true; has_failed; successes++) {
        struct outcome outcome;
        allocation_fail_after(successes);
        detect(fitted, USUAL, NULL, &outcome);
        has_failed = allocation_restore();
        assert_int_equal(outcome.status, has_failed ? ENGRAM_NO_MEMORY : ENGRAM_OK);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(round_and_tall_subjects_are_found_at_new_sizes),
        cmocka_unit_test(a_query_may_state_its_sizes),
        cmocka_unit_test(sizes_carry_over_to_other_frames),
        cmocka_unit_test(a_taught_frame_shows_its_objects_and_nothing_else),
        cmocka_unit_test(no_result_depends_on_the_kernels_or_the_order_of_tasks),
        cmocka_unit_test(frames_of_any_shape_are_scanned),
        cmocka_unit_test(a_saved_detector_loads_and_a_damaged_one_does_no_harm),
        cmocka_unit_test(a_source_with_nothing_to_learn_is_refused),
        cmocka_unit_test(a_fit_ends_on_cancelling_or_an_unreadable_frame),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
