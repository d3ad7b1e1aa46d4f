/* The features of one box: the cells of a window laid over it, by row, channel and column. */
#ifndef CORE_DETECT_WINDOW_H
#define CORE_DETECT_WINDOW_H

#include "core/detect/box.h"
#include "core/detect/pyramid.h"

enum {
    WINDOW_PAD = 1,       /* cells of context on each side of a box */
    WINDOW_MAX_SIDE = 20, /* in cells, with the context */
    WINDOW_SIZE = 8,      /* about the size, in cells, of the box in a scanning window */
    /* A close look has a square window of that size, and then one that is twice as fine. */
    LOOK_COARSE = (WINDOW_SIZE + 2 * WINDOW_PAD) * (WINDOW_SIZE + 2 * WINDOW_PAD) * SCAN_CHANNELS,
    LOOK_FEATURES = 5 * LOOK_COARSE,
};

/* The cells that a box fills in a scanning window. */
struct shape {
    uint32_t columns, rows;
};

/* Zero it before its first use. */
struct window_scratch {
    struct grid_scratch grid;
    struct scan_cells cells[WINDOW_MAX_SIDE];
};

static inline size_t shape_features(struct shape shape)
{
    return (size_t)(shape.columns + 2 * WINDOW_PAD) * (shape.rows + 2 * WINDOW_PAD) * SCAN_CHANNELS;
}

/* The window of `shape` that has the box's place and area. */
static inline struct engram_box shape_over(struct shape shape, struct engram_box box)
{
    float cell = box_size(box) / sqrtf((float)(shape.columns * shape.rows));
    return box_resized(box, cell * (float)shape.columns, cell * (float)shape.rows);
}

/* Writes what a scan would see in that window. */
void engram_window_describe(const struct pyramid *pyramid, struct engram_box box, bool is_mirrored,
                            struct shape shape, struct window_scratch *scratch, int8_t *features);

/* Writes the LOOK_COARSE features of the box, stretched to a square. */
void engram_window_glance(const struct pyramid *pyramid, struct engram_box box, bool is_mirrored,
                          struct window_scratch *scratch, int8_t *features);

/* Writes the LOOK_FEATURES of a close look, which begin with those of a glance. */
void engram_window_look(const struct pyramid *pyramid, struct engram_box box, bool is_mirrored,
                        struct window_scratch *scratch, int8_t *features);

/* The sum of the squared differences between two glances. */
uint32_t engram_window_distance(const int8_t *a, const int8_t *b);

#endif
