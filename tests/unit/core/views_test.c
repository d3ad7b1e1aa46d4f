#include "core/views/views.h"

#include "tests/unit/support/unit.h"

#include <math.h>
#include <string.h>

enum {
    LONGEST = 300,
    GUARD = 0xa5,
};

/* A red ring around a white disc, as a drawing or, with fewer channels, as a crop. Free its pixels.
 */
static struct engram_image make_ring(size_t width, size_t height, size_t channels)
{
    uint8_t *pixels = malloc(width * height * channels);
    assert_non_null(pixels);
    for (size_t i = 0; i < width * height; i++) {
        size_t row = i / width;
        double x = (2 * (double)(i % width) + 1) / (double)width - 1;
        double y = (2 * (double)row + 1) / (double)height - 1;
        uint8_t inner = x * x + y * y < 0.5 ? 255 : 0;
        uint8_t pixel[4] = {255, inner, inner, x * x + y * y < 1 ? 255 : 0};
        memcpy(pixels + i * channels, pixel, channels);
    }
    return (struct engram_image){pixels, width, height, channels, width * channels};
}

static struct engram_image make_any_ring(struct engram_random *random)
{
    static const size_t channels[] = {1, 3, 4};
    size_t width = 1 + engram_random_below(random, 1 + engram_random_below(random, LONGEST));
    size_t height = 1 + engram_random_below(random, 1 + engram_random_below(random, LONGEST));
    return make_ring(width, height, channels[engram_random_below(random, 3)]);
}

/* The hash stands for every CPU: the cross builds run this test too. */
static void a_seed_gives_the_same_views_everywhere(void **state)
{
    (void)state;
    struct engram_random random = {1};
    uint64_t hash = 0;
    for (unsigned i = 0; i < 200; i++) {
        struct engram_image ring = make_any_ring(&random);
        struct view_buffer buffer;
        unsigned hazards = engram_view_pick_hazard(&random, VIEW_ALL_HAZARDS, 0.8);
        struct engram_image view = engram_view_crop(&buffer, &ring, hazards, &random);
        assert_in_range(view.width, 1, VIEW_SIDE);
        assert_in_range(view.height, 1, VIEW_SIDE);
        hash += engram_view_seed(&view);
        view = engram_view_nothing(&buffer, hazards, &random);
        hash += engram_view_seed(&view);
        free((void *)ring.pixels);
    }
    assert_int_equal(hash, UINT64_C(0x9202b7a3329053e3));
}

static void nothing_is_painted_beside_a_canvas(void **state)
{
    (void)state;
    static uint8_t pixels[42][42][3];
    struct engram_random random = {2};
    for (int i = 0; i < 500; i++) {
        memset(pixels, GUARD, sizeof pixels);
        struct view_canvas canvas = {pixels[1][1], 0, 0, sizeof pixels[0]};
        canvas.width = 1 + engram_random_below(&random, 40);
        canvas.height = 1 + engram_random_below(&random, 40);
        struct engram_box box;
        box.left = (float)engram_random_below(&random, 100) - 50;
        box.top = (float)engram_random_below(&random, 100) - 50;
        box.right = box.left + (float)engram_random_below(&random, 90);
        box.bottom = box.top + (float)engram_random_below(&random, 90);
        struct engram_image ring = make_any_ring(&random);
        engram_view_scene(canvas, &random);
        engram_view_lay(canvas, &ring, box, VIEW_ALL_HAZARDS, &random);
        engram_view_expose(canvas, &random);
        engram_view_spoil(canvas, VIEW_ALL_HAZARDS, &random);
        for (size_t y = 0; y < 42; y++) {
            for (size_t x = 0; x < 42; x++) {
                bool is_inside = x >= 1 && x <= canvas.width && y >= 1 && y <= canvas.height;
                assert_true(is_inside || (pixels[y][x][0] == GUARD && pixels[y][x][2] == GUARD));
            }
        }
        free((void *)ring.pixels);
    }
}

static void a_drawing_of_any_size_fills_its_box_and_shows_the_scene_around_it(void **state)
{
    (void)state;
    static uint8_t pixels[60][100][3];
    struct view_canvas scene = {pixels[0][0], 100, 60, sizeof pixels[0]};
    struct engram_random random = {3};
    for (size_t side = 20; side < LONGEST; side += 7) {
        struct engram_image ring = make_ring(2 * side, side, 4);
        memset(pixels, 100, sizeof pixels);
        struct engram_box box =
            engram_view_lay(scene, &ring, (struct engram_box){20, 15, 80, 45}, 0, &random);
        assert_true(fabsf(box.left - 20) <= 5 && fabsf(box.right - 80) <= 5);
        assert_true(fabsf(box.top - 15) <= 5 && fabsf(box.bottom - 45) <= 5);
        assert_memory_equal(pixels[15][20], ((uint8_t[]){100, 100, 100}), 3);
        assert_true(pixels[30][24][0] > pixels[30][24][1]);  /* red */
        assert_true(pixels[30][50][0] == pixels[30][50][1]); /* white, in some light */
        free((void *)ring.pixels);
    }
}

static void softening_spreads_a_line_evenly_by_its_radius(void **state)
{
    (void)state;
    for (int tenths = 5; tenths <= 15; tenths += 5) {
        uint8_t row[41][3] = {0};
        memset(row[20], 255, 3);
        engram_view_soften((struct view_canvas){row[0], 41, 1, sizeof row}, (float)tenths / 10);
        double moments[3] = {0};
        for (int x = -20; x <= 20; x++) {
            moments[0] += row[20 + x][0];
            moments[1] += row[20 + x][0] * x;
            moments[2] += row[20 + x][0] * x * x;
        }
        assert_true(fabs(moments[1] / moments[0]) < 0.05);
        assert_true(fabs(sqrt(moments[2] / moments[0]) - tenths / 10.0) < 0.15);
    }
}

static void each_allowed_hazard_is_picked_and_no_other(void **state)
{
    (void)state;
    struct engram_random random = {4};
    unsigned seen = 0;
    for (int i = 0; i < 100; i++) {
        unsigned hazard = engram_view_pick_hazard(&random, VIEW_GREY | VIEW_CUT, 1);
        assert_true(hazard == VIEW_GREY || hazard == VIEW_CUT);
        assert_int_equal(engram_view_pick_hazard(&random, VIEW_ALL_HAZARDS, 0), 0);
        seen |= hazard;
    }
    assert_int_equal(seen, VIEW_GREY | VIEW_CUT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_seed_gives_the_same_views_everywhere),
        cmocka_unit_test(nothing_is_painted_beside_a_canvas),
        cmocka_unit_test(a_drawing_of_any_size_fills_its_box_and_shows_the_scene_around_it),
        cmocka_unit_test(softening_spreads_a_line_evenly_by_its_radius),
        cmocka_unit_test(each_allowed_hazard_is_picked_and_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
