/*
 * Each scale is cut into tiles that fit the cache, and the tiles are dealt to a fixed number of
 * tasks. So memory does not grow with the frame, and no result depends on the threads.
 */
#include "core/detect/propose.h"

#include "core/at_most.h"
#include "core/detect/box.h"

#include <stdlib.h>
#include <string.h>

enum {
    TILE_COLUMNS = 4 * SCAN_WINDOWS, /* of windows */
    TILE_ROWS = 144,
    OVERHANG = WINDOW_PAD + 2, /* cells of a window that may lie outside the frame */
    MAX_TASKS = 32,
    TILES_PER_TASK = 4, /* at least, so that a small frame is not worth waking threads for */
    TASK_HITS = 768,
    MAX_MERGED = 8192,
    MAX_SCALES = 96,
};

static const float SCALE_STEP = 1.25992105F; /* three to an octave */
static const float SAME_SUBJECT = 0.5F;      /* the overlap from which windows are merged */
static const float DENSE_FROM = 6; /* times the least size: coarse scales are cheap, so six */

/* Every scan takes its windows from one series of sizes: this, 10, 12.6, 15.9, 20 pixels and so on.
 */
static const float FIRST_WINDOW = 7.937F;

/* A window that a cascade accepted. */
struct hit {
    struct engram_box box;
    int32_t score;
};

struct scale {
    float cell;           /* in pixels */
    size_t columns, rows; /* of cells, with the overhang */
    size_t tiles_across;
    size_t tiles_before; /* in the finer scales */
};

/* What one task keeps for one family: at least the best half of TASK_HITS. */
struct hits {
    int32_t floor;
    size_t count;
    struct hit items[TASK_HITS];
};

struct scan {
    const struct family *families;
    size_t family_count;
    const struct pyramid *pyramid;
    const struct engram_work *work;
    struct shape least; /* the fewest columns and rows of any window */
    struct shape most;
    struct scale scales[MAX_SCALES];
    size_t scale_count;
    size_t tile_count;
    size_t task_count;
    struct hits *hits; /* by family, and then by task */
};

struct tile {
    struct grid_scratch scratch;
    struct scan_cells cells[TILE_ROWS + WINDOW_MAX_SIDE];
};

static int compare_floats(float a, float b)
{
    return (a > b) - (a < b);
}

/* The best first, in an order without ties. */
static int compare_hits(const void *left, const void *right)
{
    const struct hit *a = left;
    const struct hit *b = right;
    int order = (a->score < b->score) - (a->score > b->score);
    order = order ? order : compare_floats(a->box.top, b->box.top);
    order = order ? order : compare_floats(a->box.left, b->box.left);
    return order ? order : compare_floats(a->box.right, b->box.right);
}

static void keep_hit(struct hits *hits, struct hit hit)
{
    if (hits->count == TASK_HITS) {
        qsort(hits->items, hits->count, sizeof hit, compare_hits);
        hits->count /= 2;
        hits->floor = hits->items[hits->count].score;
    }
    if (hit.score > hits->floor) {
        hits->items[hits->count++] = hit;
    }
}

/* How many windows of `window` cells fit along `cells`. */
static size_t places(size_t cells, size_t window)
{
    return cells >= window ? cells - window + 1 : 0;
}

static void run_cascade(const struct scan *scan, const struct family *family,
                        const struct grid *grid, const struct scan_cells *cells, struct hits *hits)
{
    struct shape shape = family->shape;
    size_t columns = at_most(places(grid->columns, shape.columns + 2 * WINDOW_PAD), TILE_COLUMNS);
    size_t rows = at_most(places(grid->rows, shape.rows + 2 * WINDOW_PAD), TILE_ROWS);
    for (size_t y = 0; y < rows; y++) {
        for (size_t x = 0; x < columns; x += SCAN_WINDOWS) {
            uint64_t alive = UINT64_MAX >> (SCAN_WINDOWS - at_most(columns - x, SCAN_WINDOWS));
            int16_t scores[SCAN_WINDOWS];
            alive = scan->pyramid->kernels->cascade(family->cascade, family->cascade_count,
                                                    (const int8_t *)&cells[y] + x, alive, scores);
            for (; alive; alive &= alive - 1) {
                size_t i = (size_t)__builtin_ctzll(alive);
                float left = grid->left + (float)(x + i + WINDOW_PAD) * grid->cell_width;
                float top = grid->top + (float)(y + WINDOW_PAD) * grid->cell_height;
                struct engram_box box = {left, top, left + (float)shape.columns * grid->cell_width,
                                         top + (float)shape.rows * grid->cell_height};
                keep_hit(hits, (struct hit){box, scores[i]});
            }
        }
    }
}

static struct grid grid_of_tile(const struct scan *scan, size_t index)
{
    const struct scale *scale = &scan->scales[scan->scale_count - 1];
    while (scale->tiles_before > index) {
        scale--;
    }
    size_t column = (index - scale->tiles_before) % scale->tiles_across * TILE_COLUMNS;
    size_t row = (index - scale->tiles_before) / scale->tiles_across * TILE_ROWS;
    return (struct grid){
        .left = ((float)column - OVERHANG) * scale->cell,
        .top = ((float)row - OVERHANG) * scale->cell,
        .cell_width = scale->cell,
        .cell_height = scale->cell,
        .columns = at_most(scale->columns - column, TILE_COLUMNS + scan->most.columns - 1),
        .rows = at_most(scale->rows - row, TILE_ROWS + scan->most.rows - 1),
    };
}

static enum engram_status scan_tiles(void *argument, size_t task)
{
    const struct scan *scan = argument;
    struct tile *tile = aligned_alloc(64, (sizeof *tile + 63) / 64 * 64);
    if (!tile) {
        return ENGRAM_NO_MEMORY;
    }
    tile->scratch = (struct grid_scratch){0};
    for (size_t i = 0; i < scan->family_count; i++) {
        scan->hits[i * scan->task_count + task].floor = INT32_MIN;
        scan->hits[i * scan->task_count + task].count = 0;
    }
    size_t index = task;
    for (; index < scan->tile_count && engram_work_proceed(scan->work, NULL, 0, 0);
         index += scan->task_count) {
        struct grid grid = grid_of_tile(scan, index);
        engram_pyramid_measure(scan->pyramid, &grid, &tile->scratch, tile->cells);
        for (size_t i = 0; i < scan->family_count; i++) {
            run_cascade(scan, &scan->families[i], &grid, tile->cells,
                        &scan->hits[i * scan->task_count + task]);
        }
    }
    free(tile);
    return index < scan->tile_count ? ENGRAM_CANCELLED : ENGRAM_OK;
}

static void measure_windows(struct scan *scan)
{
    scan->least = (struct shape){WINDOW_MAX_SIDE, WINDOW_MAX_SIDE};
    for (size_t i = 0; i < scan->family_count; i++) {
        uint32_t columns = scan->families[i].shape.columns + 2 * WINDOW_PAD;
        uint32_t rows = scan->families[i].shape.rows + 2 * WINDOW_PAD;
        scan->least.columns = columns < scan->least.columns ? columns : scan->least.columns;
        scan->least.rows = rows < scan->least.rows ? rows : scan->least.rows;
        scan->most.columns = columns > scan->most.columns ? columns : scan->most.columns;
        scan->most.rows = rows > scan->most.rows ? rows : scan->most.rows;
    }
}

/* A scale serves the sizes within half a step of its windows' well, and a whole step fairly. */
static void plan_scales(struct scan *scan, struct size_range sizes)
{
    const struct engram_image *frame = &scan->pyramid->frame;
    float half_step = sqrtf(SCALE_STEP);
    float window = FIRST_WINDOW;
    while (window < sizes.least) {
        window *= SCALE_STEP;
    }
    float dense_from = DENSE_FROM * window;
    float most = fminf(sizes.most, sqrtf((float)frame->width * (float)frame->height));
    while (scan->scale_count < MAX_SCALES && window < most * SCALE_STEP) {
        struct scale scale = {.cell = window / WINDOW_SIZE, .tiles_before = scan->tile_count};
        scale.columns = (size_t)((float)frame->width / scale.cell) + 2 * OVERHANG;
        scale.rows = (size_t)((float)frame->height / scale.cell) + 2 * OVERHANG;
        scale.tiles_across =
            (places(scale.columns, scan->least.columns) + TILE_COLUMNS - 1) / TILE_COLUMNS;
        size_t tiles_down = (places(scale.rows, scan->least.rows) + TILE_ROWS - 1) / TILE_ROWS;
        if (scale.tiles_across * tiles_down == 0) {
            break;
        }
        scan->scales[scan->scale_count++] = scale;
        scan->tile_count += scale.tiles_across * tiles_down;
        window *= window < dense_from ? SCALE_STEP : half_step;
    }
}

/* Takes out the hits that show the same as the first, and returns how many are left. */
static size_t merge_first(struct hit *hits, size_t count, struct proposal *proposal)
{
    struct hit best = hits[0];
    struct engram_box sum = {0};
    float total = 0;
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        struct engram_box box = hits[i].box;
        bool is_apart = (box.left > best.box.right) | (box.right < best.box.left) |
                        (box.top > best.box.bottom) | (box.bottom < best.box.top);
        if (is_apart || engram_box_overlap(best.box, box) < SAME_SUBJECT) {
            hits[left++] = hits[i];
            continue;
        }
        float weight = 1 / (1 + (float)(best.score - hits[i].score) / 64);
        weight *= weight;
        sum = (struct engram_box){sum.left + weight * box.left, sum.top + weight * box.top,
                                  sum.right + weight * box.right, sum.bottom + weight * box.bottom};
        total += weight;
    }
    *proposal = (struct proposal){
        .box = {sum.left / total, sum.top / total, sum.right / total, sum.bottom / total},
        .window = best.box,
        .score = best.score,
    };
    return left;
}

/* Merges the hits that the tasks kept for one family. `all` has room for them. */
static void merge_hits(const struct hits *hits, size_t task_count, struct scan_goal goal,
                       struct hit *all, struct proposals *proposals)
{
    size_t count = 0;
    for (size_t task = 0; task < task_count; task++) {
        memcpy(all + count, hits[task].items, hits[task].count * sizeof *all);
        count += hits[task].count;
    }
    qsort(all, count, sizeof *all, compare_hits);
    count = at_most(count, MAX_MERGED);
    proposals->count = 0;
    while (count > 0 && proposals->count < MAX_PROPOSALS &&
           (proposals->count < goal.count || all->score >= goal.score)) {
        count = merge_first(all, count, &proposals->items[proposals->count++]);
    }
}

size_t engram_propose_memory(size_t family_count, size_t threads)
{
    return (family_count + 2) * MAX_TASKS * sizeof(struct hits) +
           at_most(threads, MAX_TASKS) * sizeof(struct tile);
}

enum engram_status engram_propose(const struct family *families, size_t family_count,
                                  const struct pyramid *pyramid, struct scan_goal goal,
                                  const struct engram_work *work, struct proposals *proposals)
{
    struct scan scan = {
        .families = families, .family_count = family_count, .pyramid = pyramid, .work = work};
    measure_windows(&scan);
    plan_scales(&scan, goal.sizes);
    scan.task_count = at_most(scan.tile_count / TILES_PER_TASK + 1, MAX_TASKS);
    scan.hits = malloc(family_count * scan.task_count * sizeof *scan.hits);
    struct hit *all = malloc(scan.task_count * TASK_HITS * sizeof *all);
    enum engram_status status = scan.hits && all
                                    ? engram_parallel_try(work, scan.task_count, scan_tiles, &scan)
                                    : ENGRAM_NO_MEMORY;
    for (size_t i = 0; status == ENGRAM_OK && i < family_count; i++) {
        merge_hits(scan.hits + i * scan.task_count, scan.task_count, goal, all, &proposals[i]);
    }
    free(scan.hits);
    free(all);
    return status;
}
