#include "core/detect/window.h"

#include <string.h>

static void describe(const struct pyramid *pyramid, struct engram_box box, bool is_mirrored,
                     struct shape shape, size_t pad, struct window_scratch *scratch,
                     int8_t *features)
{
    float width = box_width(box) / (float)shape.columns * (is_mirrored ? -1.0F : 1.0F);
    float height = box_height(box) / (float)shape.rows;
    struct grid grid = {
        .left = (is_mirrored ? box.right : box.left) - (float)pad * width,
        .top = box.top - (float)pad * height,
        .cell_width = width,
        .cell_height = height,
        .columns = shape.columns + 2 * pad,
        .rows = shape.rows + 2 * pad,
    };
    engram_pyramid_measure(pyramid, &grid, &scratch->grid, scratch->cells);
    for (size_t row = 0; row < grid.rows; row++) {
        for (size_t c = 0; c < SCAN_CHANNELS; c++) {
            features = mempcpy(features, scratch->cells[row].channels[c], grid.columns);
        }
    }
}

void engram_window_describe(const struct pyramid *pyramid, struct engram_box box, bool is_mirrored,
                            struct shape shape, struct window_scratch *scratch, int8_t *features)
{
    describe(pyramid, shape_over(shape, box), is_mirrored, shape, WINDOW_PAD, scratch, features);
}

void engram_window_glance(const struct pyramid *pyramid, struct engram_box box, bool is_mirrored,
                          struct window_scratch *scratch, int8_t *features)
{
    describe(pyramid, box, is_mirrored, (struct shape){WINDOW_SIZE, WINDOW_SIZE}, WINDOW_PAD,
             scratch, features);
}

void engram_window_look(const struct pyramid *pyramid, struct engram_box box, bool is_mirrored,
                        struct window_scratch *scratch, int8_t *features)
{
    engram_window_glance(pyramid, box, is_mirrored, scratch, features);
    describe(pyramid, box, is_mirrored, (struct shape){2 * WINDOW_SIZE, 2 * WINDOW_SIZE},
             2 * WINDOW_PAD, scratch, features + LOOK_COARSE);
}

uint32_t engram_window_distance(const int8_t *a, const int8_t *b)
{
    int32_t sum = 0;
    for (size_t i = 0; i < LOOK_COARSE; i++) {
        int16_t difference = (int16_t)(a[i] - b[i]);
        sum += difference * difference;
    }
    return (uint32_t)sum;
}
