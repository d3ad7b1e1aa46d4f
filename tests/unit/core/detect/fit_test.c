/* Fits from drawings, and what a small change of the source does to a fit. */
#include "core/detect/examine.h"
#include "core/detect/exceptions.h"
#include "core/detect/plan.h"

#include "tests/unit/core/detect/scenes.h"
#include "tests/unit/support/unit.h"

enum {
    SIDE = 48,
    WIDTH = 128,
    HEIGHT = 96,
    SETTLED = 12, /* the least count of frames after which one more is late */
    MANY = 4000,
};

static const struct scene ASKED = {9, 400, 300, {{300, 180, 330, 210}, {60, 100, 80, 160}}};
static const struct scene THIN = {9, 400, 300, {{300, 180, 330, 210}, {60, 100, 76, 196}}};

static uint8_t drawings[SUBJECTS][SIDE * SIDE * 4];
static struct scene scenes[SETTLED + 1];
static struct engram_frame frames[SETTLED + 1];
static size_t reads;

static struct engram_image drawing_at(void *context, size_t subject)
{
    (void)context;
    size_t width = subject == RING ? SIDE : SIDE / 6;
    for (size_t y = 0; y < SIDE; y++) {
        for (size_t x = 0; x < width; x++) {
            const char *colour = subject_colour(subject, (float)(2 * x + 1) / (float)width - 1,
                                                (float)(2 * y + 1) / SIDE - 1);
            uint8_t *pixel = drawings[subject] + 4 * (y * width + x);
            memcpy(pixel, colour ? colour : "\0\0", 3);
            pixel[3] = colour ? UINT8_MAX : 0;
        }
    }
    return (struct engram_image){drawings[subject], width, SIDE, 4, 4 * width};
}

static enum engram_status read_frame(void *context, size_t index, uint8_t *pixels)
{
    (void)context;
    paint_scene(&scenes[index], pixels);
    reads++;
    return ENGRAM_OK;
}

/* Each frame shows a ring, and nothing else. */
static int set_up(void **state)
{
    (void)state;
    for (size_t i = 0; i <= SETTLED; i++) {
        float left = 10 + 5 * (float)i;
        scenes[i] = (struct scene){i, WIDTH, HEIGHT, {{left, 30, left + 28, 58}}};
        frames[i] = (struct engram_frame){WIDTH, HEIGHT, scenes[i].boxes, 1, NULL, 0, false, i};
    }
    return 0;
}

static struct engram_detector *fit(struct engram_detector_source source)
{
    struct engram_detector *detector = NULL;
    assert_int_equal(engram_detector_fit(&detector, engram_kernels_best(), &source, NULL),
                     ENGRAM_OK);
    return detector;
}

/* A bit for each of the scene's subjects that is likely, tightly boxed, and no exception. */
static unsigned found_in(const struct engram_detector *detector, const struct scene *scene)
{
    static uint8_t pixels[400 * 300 * 3];
    static struct finds finds;
    static struct window_scratch scratch;
    paint_scene(scene, pixels);
    struct engram_image frame = {pixels, scene->width, scene->height, 3, 3 * scene->width};
    struct pyramid pyramid;
    assert_true(engram_pyramid_build(&pyramid, detector->kernels, &frame));
    assert_int_equal(
        engram_examine_frame(detector, &pyramid, (struct size_range){16, 100}, NULL, &finds),
        ENGRAM_OK);
    unsigned found = 0;
    for (size_t i = 0; i < finds.count * SUBJECTS; i++) {
        struct find find = finds.items[i / SUBJECTS];
        if (find.odds > 0 && engram_box_overlap(find.box, scene->boxes[i % SUBJECTS]) > 0.7F &&
            !engram_exceptions_hide(detector, &pyramid, find.box, &scratch)) {
            found |= 1U << i % SUBJECTS;
        }
    }
    engram_pyramid_release(&pyramid);
    return found;
}

static void drawings_alone_are_found_in_their_own_shapes(void **state)
{
    (void)state;
    struct engram_detector *detector =
        fit((struct engram_detector_source){.crop_count = SUBJECTS, .crop = drawing_at});
    assert_int_equal(found_in(detector, &THIN), 1 << RING | 1 << LIGHT);
    engram_detector_free(detector);
}

static void a_late_frame_leaves_the_settled_trees_and_is_learnt_too(void **state)
{
    (void)state;
    struct engram_detector_source source = {
        .frames = frames, .frame_count = SETTLED, .read_frame = read_frame};
    struct engram_detector *before = fit(source);
    assert_int_equal(found_in(before, &ASKED), 1 << RING);
    assert_int_equal(found_in(before, &scenes[SETTLED]), 1 << RING);

    /* A ring without a box becomes an exception, for which only its own frame is read. */
    source.frame_count++;
    source.previous = before;
    frames[SETTLED].object_count = 0;
    reads = 0;
    struct engram_detector *after = fit(source);
    assert_int_equal(reads, 1);
    assert_int_equal(found_in(after, &scenes[SETTLED]), 0);
    assert_int_equal(found_in(after, &ASKED), 1 << RING);
    engram_detector_free(after);

    /* A subject of a new sort gets a family. */
    scenes[SETTLED].boxes[LIGHT] = (struct engram_box){12, 20, 30, 74};
    frames[SETTLED].object_count = SUBJECTS;
    after = fit(source);
    assert_memory_equal(after->families, before->families, sizeof *before->families);
    assert_int_equal(found_in(after, &ASKED), 1 << RING | 1 << LIGHT);

    source.previous = NULL;
    struct engram_detector *afresh = fit(source);
    assert_true(are_equal(afresh, after));
    engram_detector_free(afresh);
    engram_detector_free(after);
    engram_detector_free(before);
}

static struct engram_image numbered_crop(void *context, size_t index)
{
    return (struct engram_image){(const uint8_t *)context + 4 * index, 2, 2, 1, 2};
}

static uint64_t digest_of(const struct engram_detector_source *source)
{
    struct plan plan;
    assert_int_equal(engram_plan(source, &plan), ENGRAM_OK);
    engram_plan_release(&plan);
    return plan.digest;
}

static void most_small_changes_leave_the_settled_lesson_as_it_was(void **state)
{
    (void)state;
    static uint32_t pixels[2 * MANY];
    for (uint32_t i = 0; i < 2 * MANY; i++) {
        pixels[i] = i;
    }
    struct engram_detector_source source = {pixels, frames,        SETTLED, NULL,
                                            MANY,   numbered_crop, NULL};
    uint64_t digest = digest_of(&source);
    size_t changes = 0;
    for (size_t i = 0; i < SETTLED; i++) {
        struct engram_box box = scenes[i].boxes[RING];
        scenes[i].boxes[RING] = box_moved(box, 1, 0);
        changes += digest_of(&source) != digest;
        scenes[i].boxes[RING] = box;
    }
    assert_in_range(changes, 1, SETTLED / 2);

    source.crop_count++;
    assert_true(digest_of(&source) == digest);
    frames[0].key++; /* as when an object is forgotten, and its pixels are erased */
    assert_true(digest_of(&source) != digest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(drawings_alone_are_found_in_their_own_shapes),
        cmocka_unit_test_setup(a_late_frame_leaves_the_settled_trees_and_is_learnt_too, set_up),
        cmocka_unit_test_setup(most_small_changes_leave_the_settled_lesson_as_it_was, set_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
