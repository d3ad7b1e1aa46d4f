#include <engram/random.h>

#include "core/kernels/set.h"
#include "core/kernels/vision.h"

#include "tests/unit/support/unit.h"

#include <math.h>
#include <string.h>

enum {
    AREA = VISION_CELLS * VISION_CELLS,
    REGIONS = VISION_REGIONS * VISION_REGIONS,
    PROBES = 32,
    BRIGHTEST = 3 * 255,
    STRONGEST_EDGE = 90,
};

static const struct engram_vision_kernels *set_at(size_t index)
{
    return engram_kernels_at(index) ? engram_kernels_at(index)->vision : NULL;
}

static float draw(struct engram_random *random, float low, float high)
{
    return low + (high - low) * (float)engram_random_unit(random);
}

static struct vision_grid draw_grid(struct engram_random *random, float side)
{
    struct vision_grid grid;
    for (size_t axis = 0; axis < 2; axis++) {
        grid.origin[axis] = draw(random, 0, side);
        grid.across[axis] = draw(random, -side, side);
        grid.down[axis] = draw(random, -side, side);
    }
    for (size_t i = 0; i < VISION_PATCH_STRIDE; i++) {
        grid.steps[i] = draw(random, -1, 1);
    }
    return grid;
}

static float coordinate(const struct vision_grid *grid, size_t axis, size_t sample, int32_t side)
{
    float place = grid->origin[axis] +
                  grid->steps[sample / VISION_PATCH_STRIDE] * grid->down[axis] +
                  grid->steps[sample % VISION_PATCH_STRIDE] * grid->across[axis];
    return fminf(fmaxf(place, 0), (float)(side - 1));
}

/* Interpolation is exact on a slope. The plane has nothing to spare, for ASan's sake. */
static void every_set_samples_a_slope_inside_and_outside(void **state)
{
    (void)state;
    struct engram_random random = {1};
    for (int32_t width = 1; width < 80; width += 13) {
        int32_t height = 80 - width;
        uint16_t *pixels = calloc((size_t)(width + 1) * (size_t)(height + 1), sizeof *pixels);
        assert_non_null(pixels);
        for (int32_t i = 0; i < (width + 1) * height; i++) {
            pixels[i] = (uint16_t)(2 * (i % (width + 1)) + 7 * (i / (width + 1)));
        }
        struct vision_plane plane = {pixels, width, height, width + 1};
        struct vision_grid grid = draw_grid(&random, 40);
        struct vision_patch expected;
        set_at(0)->sample(&plane, &grid, &expected);
        for (size_t i = 0; i < VISION_PATCH_SIDE * VISION_PATCH_STRIDE; i++) {
            float slope = 2 * coordinate(&grid, 0, i, width) + 7 * coordinate(&grid, 1, i, height);
            assert_true(fabsf(expected.samples[i] - slope) < 0.01F);
        }
        for (size_t set = 1; set_at(set); set++) {
            struct vision_patch patch;
            set_at(set)->sample(&plane, &grid, &patch);
            assert_memory_equal(&patch, &expected, sizeof patch);
        }
        free(pixels);
    }
}

static struct vision_edges agreed_edges(const struct vision_patch *patch)
{
    struct vision_edges expected;
    set_at(0)->find_edges(patch, &expected);
    for (size_t set = 1; set_at(set); set++) {
        struct vision_edges edges;
        set_at(set)->find_edges(patch, &edges);
        assert_memory_equal(&edges, &expected, sizeof edges);
    }
    return expected;
}

static void a_slope_has_edges_of_its_own_direction_alone(void **state)
{
    (void)state;
    static const int slopes[VISION_DIRECTIONS][2] = {{1, 0},  {1, 1},   {0, 1},  {-1, 1},
                                                     {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
    for (size_t direction = 0; direction < VISION_DIRECTIONS; direction++) {
        struct vision_patch patch = {0};
        for (int i = 0; i < VISION_PATCH_SIDE * VISION_PATCH_STRIDE; i++) {
            int x = i % VISION_PATCH_STRIDE;
            int y = i / VISION_PATCH_STRIDE;
            patch.samples[i] =
                (float)(400 + 3 * (slopes[direction][0] * x + slopes[direction][1] * y));
        }
        struct vision_edges edges = agreed_edges(&patch);
        for (size_t i = 0; i < VISION_DIRECTIONS * AREA; i++) {
            assert_true(i / AREA == direction ? edges.cells[i] > 40 : edges.cells[i] == 0);
        }
    }
}

static void every_set_finds_the_same_bounded_edges_in_specks(void **state)
{
    (void)state;
    struct engram_random random = {2};
    for (uint64_t rarity = 1; rarity <= 1024; rarity *= 2) {
        struct vision_patch patch = {0};
        for (size_t i = 0; i < VISION_PATCH_SIDE * VISION_PATCH_STRIDE; i++) {
            patch.samples[i] =
                engram_random_below(&random, rarity) ? 0 : draw(&random, 0, BRIGHTEST);
        }
        struct vision_edges edges = agreed_edges(&patch);
        for (size_t i = 0; i < VISION_DIRECTIONS * AREA; i++) {
            assert_in_range(edges.cells[i], 0, STRONGEST_EDGE);
        }
    }
}

static void agreed_features(const struct vision_edges *edges, const struct vision_probe *probes,
                            uint8_t *expected)
{
    set_at(0)->probe(edges, probes, PROBES, expected);
    for (size_t set = 1; set_at(set); set++) {
        uint8_t features[PROBES * REGIONS];
        set_at(set)->probe(edges, probes, PROBES, features);
        assert_memory_equal(features, expected, sizeof features);
    }
}

static uint16_t draw_tap(struct engram_random *random)
{
    uint64_t tap = engram_random_below(random, VISION_DIRECTIONS) * AREA;
    tap += engram_random_below(random, VISION_WINDOW) * VISION_CELLS;
    return (uint16_t)(tap + engram_random_below(random, VISION_WINDOW));
}

static void every_set_probes_random_edges_alike(void **state)
{
    (void)state;
    struct engram_random random = {3};
    for (int round = 0; round < 20; round++) {
        struct vision_edges edges = {0};
        for (size_t i = 0; i < VISION_DIRECTIONS * AREA; i++) {
            edges.cells[i] = (int16_t)engram_random_below(&random, STRONGEST_EDGE + 1);
        }
        struct vision_probe probes[PROBES];
        for (size_t i = 0; i < 2 * PROBES; i++) {
            probes[i / 2].present[i % 2] = draw_tap(&random);
            probes[i / 2].absent[i % 2] = draw_tap(&random);
        }
        uint8_t features[PROBES * REGIONS];
        agreed_features(&edges, probes, features);
    }
}

static void a_probe_answers_where_its_shape_is_and_never_overflows(void **state)
{
    (void)state;
    struct vision_edges edges = {0};
    edges.cells[12] = edges.cells[13] = STRONGEST_EDGE; /* at the top right, in direction 0 */
    for (size_t i = 0; i < AREA; i++) {
        edges.cells[AREA + i] = STRONGEST_EDGE; /* everywhere, in direction 1 */
    }
    const uint16_t nowhere = 2 * AREA;
    struct vision_probe probes[PROBES] = {
        {{0, 1}, {nowhere, nowhere}},
        {{0, 1}, {AREA, AREA}},
        {{AREA, AREA}, {nowhere, nowhere}},
    };
    uint8_t features[PROBES * REGIONS];
    agreed_features(&edges, probes, features);
    uint8_t silence = features[3 * REGIONS];
    assert_true(features[VISION_REGIONS - 1] > 2 * silence);
    for (size_t region = 0; region < REGIONS; region++) {
        assert_true(region < VISION_REGIONS || features[region] == silence);
        assert_int_equal(features[REGIONS + region], silence);
        assert_in_range(features[2 * REGIONS + region], 200, 255);
    }
}

enum {
    MOST_FEATURES = 4096,
    MOST_ROWS = 14,
};

/* The first two rows are the largest that the contract allows. They have nothing to spare, for
 * ASan. */
static void every_set_multiplies_bytes_exactly_up_to_the_limits(void **state)
{
    (void)state;
    struct engram_random random = {4};
    for (size_t count = 1; count <= MOST_ROWS; count++) {
        size_t length = (size_t)VISION_LANES << count % 7;
        size_t stride = length + count;
        uint8_t vector[MOST_FEATURES];
        for (size_t i = 0; i < length; i++) {
            vector[i] = length == MOST_FEATURES ? 255 : (uint8_t)engram_random_next(&random);
        }
        int8_t *rows = malloc((count - 1) * stride + length);
        assert_non_null(rows);
        int32_t expected[MOST_ROWS] = {0};
        for (size_t i = 0; i < count * length; i++) {
            size_t row = i / length;
            int weight = (int)(row < 2 ? 128 * row : engram_random_below(&random, 129)) - 64;
            rows[row * stride + i % length] = (int8_t)weight;
            expected[row] += weight * vector[i % length];
        }
        for (size_t set = 0; set_at(set); set++) {
            int32_t products[MOST_ROWS] = {0};
            set_at(set)->multiply_bytes(vector, length, rows, stride, count, products);
            assert_memory_equal(products, expected, sizeof expected);
        }
        free(rows);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_set_samples_a_slope_inside_and_outside),
        cmocka_unit_test(a_slope_has_edges_of_its_own_direction_alone),
        cmocka_unit_test(every_set_finds_the_same_bounded_edges_in_specks),
        cmocka_unit_test(every_set_probes_random_edges_alike),
        cmocka_unit_test(a_probe_answers_where_its_shape_is_and_never_overflows),
        cmocka_unit_test(every_set_multiplies_bytes_exactly_up_to_the_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
