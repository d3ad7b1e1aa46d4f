#include <engram/random.h>
#include <engram/resize.h>

#include "tests/unit/support/unit.h"

#include <string.h>

enum {
    LONGEST = 40,
    MOST_SAMPLES = 3 * LONGEST * LONGEST,
};

/* How much source pixel `from` of `n` and target pixel `to` of `m` share, out of n * m. */
static uint64_t overlap(size_t from, size_t n, size_t to, size_t m)
{
    size_t start = from * m > to * n ? from * m : to * n;
    size_t end = (from + 1) * m < (to + 1) * n ? (from + 1) * m : (to + 1) * n;
    return end > start ? end - start : 0;
}

static void assert_is_area_mean(const struct engram_image *source, const uint8_t *target,
                                size_t width, size_t height)
{
    uint64_t area = source->width * source->height;
    for (size_t i = 0; i < width * height * source->channels; i++) {
        size_t pixel = i / source->channels;
        uint64_t sum = 0;
        for (size_t y = 0; y < source->height; y++) {
            uint64_t share = overlap(y, source->height, pixel / width, height);
            const uint8_t *row = source->pixels + y * source->stride + i % source->channels;
            for (size_t x = 0; share > 0 && x < source->width; x++) {
                sum += share * overlap(x, source->width, pixel % width, width) *
                       row[x * source->channels];
            }
        }
        assert_true(2 * area * target[i] <= 2 * sum + area);
        assert_true(2 * area * (target[i] + 1U) > 2 * sum + area);
    }
}

static void equals_the_definition_on_random_crops(void **state)
{
    (void)state;
    struct engram_random random = {1};
    uint8_t pixels[MOST_SAMPLES];
    uint8_t target[MOST_SAMPLES];
    for (size_t trial = 0; trial < 300; trial++) {
        /* Two shades make many means that end in exactly a half. */
        for (size_t i = 0; i < MOST_SAMPLES; i++) {
            pixels[i] = (uint8_t)(255 - engram_random_below(&random, trial % 3 ? 256 : 2));
        }
        size_t sides[4];
        for (size_t i = 0; i < 4; i++) {
            sides[i] = 1 + engram_random_below(&random, LONGEST);
        }
        size_t channels = trial % 2 ? 3 : 1;
        struct engram_image frame = {pixels, LONGEST, LONGEST, channels, LONGEST * channels};
        struct engram_image source =
            engram_image_crop(frame, LONGEST - sides[0], LONGEST - sides[1], sides[0], sides[1]);
        assert_int_equal(engram_resize(&source, target, sides[2], sides[3]), ENGRAM_OK);
        assert_is_area_mean(&source, target, sides[2], sides[3]);
    }
}

static void the_longest_sides_do_not_overflow(void **state)
{
    (void)state;
    static uint8_t white[ENGRAM_RESIZE_LONGEST_SIDE];
    static uint8_t target[ENGRAM_RESIZE_LONGEST_SIDE];
    memset(white, 255, sizeof white);
    const struct engram_image sources[] = {{white, sizeof white, 20, 1, 0},
                                           {white, 20, sizeof white, 1, 0}};
    for (size_t i = 0; i < 2; i++) {
        memset(target, 0, sizeof target);
        assert_int_equal(engram_resize(&sources[i], target, 3, 7), ENGRAM_OK);
        assert_memory_equal(target, white, 3 * 7);
        assert_int_equal(engram_resize(&sources[i], target, 1, sizeof target), ENGRAM_OK);
        assert_memory_equal(target, white, sizeof target);
    }
}

static void bad_sizes_and_failed_allocations_are_reported(void **state)
{
    (void)state;
    uint8_t pixels[4] = {0};
    uint8_t target[4];
    struct engram_image source = {pixels, 2, 2, 1, 2};
    assert_int_equal(engram_resize(&source, target, 0, 1), ENGRAM_INVALID);
    assert_int_equal(engram_resize(&source, target, 1, ENGRAM_RESIZE_LONGEST_SIDE + 1),
                     ENGRAM_INVALID);
    allocation_fail_after(0);
    assert_int_equal(engram_resize(&source, target, 1, 1), ENGRAM_NO_MEMORY);
    assert_true(allocation_restore());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equals_the_definition_on_random_crops),
        cmocka_unit_test(the_longest_sides_do_not_overflow),
        cmocka_unit_test(bad_sizes_and_failed_allocations_are_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
