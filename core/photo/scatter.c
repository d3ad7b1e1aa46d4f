/*
 * The views pass through in blocks, each centred on its own means, so that memory does not grow
 * with the examples. Those means are rounded, so that the one large product is of integers.
 */
#include "core/photo/scatter.h"

#include <stdlib.h>
#include <string.h>

enum {
    SIDE = PHOTO_FEATURES, /* the views in a block: up to here, theirs is the smaller product */
    TASK_VIEWS = 16,
    TASK_FEATURES = 32,
};

struct block {
    struct photo_scatter *scatter;
    const struct photo_training_set *set;
    uint8_t (*features)[PHOTO_FEATURES];
    size_t first; /* view */
    size_t count;
};

static bool is_one_block(const struct photo_scatter *scatter)
{
    return scatter->views <= SIDE;
}

static void encode_views(void *argument, size_t task)
{
    const struct block *block = argument;
    for (size_t i = task * TASK_VIEWS; i < (task + 1) * TASK_VIEWS && i < block->count; i++) {
        engram_photo_view_encode(block->set, block->set->views[block->first + i], false,
                                 block->features[i]);
    }
}

/* Centres some features of the views from `start` to `end`, which are all of one group. */
static void centre_run(const struct block *block, size_t feature, size_t start, size_t end)
{
    const struct photo_scatter *scatter = block->scatter;
    uint32_t group = block->set->views[block->first + start].group;
    int32_t sums[TASK_FEATURES] = {0};
    for (size_t view = start; view < end; view++) {
        for (size_t i = 0; i < TASK_FEATURES; i++) {
            sums[i] += block->features[view][feature + i];
        }
    }
    int32_t count = (int32_t)(end - start);
    for (size_t i = 0; i < TASK_FEATURES; i++) {
        matrix_row(scatter->means, group)[feature + i] +=
            (float)sums[i] / (float)block->set->groups[group].views;
        sums[i] = (sums[i] + count / 2) / count;
    }
    size_t view_step = is_one_block(scatter) ? SIDE : 1;
    size_t feature_step = is_one_block(scatter) ? 1 : SIDE;
    for (size_t view = start; view < end; view++) {
        for (size_t i = 0; i < TASK_FEATURES; i++) {
            scatter->deviations[view * view_step + (feature + i) * feature_step] =
                (int16_t)(block->features[view][feature + i] - sums[i]);
        }
    }
}

static void centre_features(void *argument, size_t task)
{
    const struct block *block = argument;
    const struct photo_view *views = block->set->views + block->first;
    for (size_t start = 0, end = 1; end <= block->count; end++) {
        if (end == block->count || views[end].group != views[start].group) {
            centre_run(block, task * TASK_FEATURES, start, end);
            start = end;
        }
    }
}

static enum engram_status add_blocks(struct block *block)
{
    struct photo_scatter *scatter = block->scatter;
    const struct engram_work *work = scatter->algebra.work;
    for (; engram_work_proceed(work, "fitting", block->first, scatter->views);
         block->first += block->count) {
        size_t left = scatter->views - block->first;
        if (left == 0) {
            return ENGRAM_OK;
        }
        block->count = left < SIDE ? left : SIDE;
        if (block->count < SIDE) {
            memset(scatter->deviations, 0, scatter->squares.rows * SIDE * sizeof(int16_t));
        }
        engram_parallel_for(work, (block->count + TASK_VIEWS - 1) / TASK_VIEWS, encode_views,
                            block);
        engram_parallel_for(work, PHOTO_FEATURES / TASK_FEATURES, centre_features, block);
        engram_matrix_add_square(scatter->algebra, scatter->squares, scatter->deviations, SIDE,
                                 is_one_block(scatter) ? SIDE : (block->count + 31) / 32 * 32);
    }
    return ENGRAM_CANCELLED;
}

enum engram_status engram_photo_scatter_measure(struct photo_scatter *scatter,
                                                const struct photo_training_set *set,
                                                const struct engram_work *work)
{
    size_t side = set->view_count < SIDE ? set->view_count : SIDE;
    *scatter = (struct photo_scatter){
        .algebra = {set->encoder->vision, work},
        .views = set->view_count,
        .squares = engram_matrix_create(side, side),
        .means = engram_matrix_create(set->group_count, PHOTO_FEATURES),
    };
    scatter->deviations = aligned_alloc(64, scatter->squares.rows * SIDE * sizeof(int16_t));
    struct block block = {scatter, set, .features = calloc(side, PHOTO_FEATURES)};
    enum engram_status status = ENGRAM_NO_MEMORY;
    if (scatter->squares.values && scatter->means.values && scatter->deviations && block.features) {
        status = add_blocks(&block);
    }
    free(block.features);
    return status;
}

/* Fills `reals` with the deviations of the only block, or with their transpose. */
static void copy_deviations(const struct photo_scatter *scatter, struct matrix reals, bool turned)
{
    size_t view_step = turned ? 1 : reals.columns;
    size_t feature_step = turned ? reals.columns : 1;
    for (size_t first = 0; first < PHOTO_FEATURES; first += MATRIX_BLOCK) {
        for (size_t view = 0; view < scatter->squares.rows; view++) {
            for (size_t i = first; i < first + MATRIX_BLOCK; i++) {
                reals.values[view * view_step + i * feature_step] =
                    scatter->deviations[view * SIDE + i];
            }
        }
    }
}

enum engram_status engram_photo_scatter_divide(struct photo_scatter *scatter, struct matrix rows,
                                               float ridge)
{
    ridge *= (float)scatter->views;
    if (!is_one_block(scatter)) {
        engram_matrix_divide(scatter->algebra, rows, scatter->squares, ridge);
        return ENGRAM_OK;
    }
    /* Woodbury's identity: r (X'X + r)^-1 = 1 - X' (X X' + r)^-1 X. */
    struct matrix views = engram_matrix_create(scatter->views, PHOTO_FEATURES);
    struct matrix shares = engram_matrix_create(rows.rows, views.rows);
    enum engram_status status = views.values && shares.values ? ENGRAM_OK : ENGRAM_NO_MEMORY;
    if (status == ENGRAM_OK) {
        copy_deviations(scatter, views, false);
        engram_matrix_add_product(scatter->algebra, shares, 1, rows, views);
        engram_matrix_divide(scatter->algebra, shares, scatter->squares, ridge);
        struct matrix turned = {views.values, views.columns, views.rows};
        copy_deviations(scatter, turned, true);
        engram_matrix_add_product(scatter->algebra, rows, -1, shares, turned);
    }
    free(views.values);
    free(shares.values);
    return status;
}

void engram_photo_scatter_release(struct photo_scatter *scatter)
{
    free(scatter->deviations);
    free(scatter->squares.values);
    free(scatter->means.values);
}

size_t engram_photo_scatter_memory(size_t views, size_t rows)
{
    size_t side = views < SIDE ? views + MATRIX_BLOCK : SIDE;
    size_t floats = side * side + rows * PHOTO_FEATURES + side * (PHOTO_FEATURES + rows);
    return floats * sizeof(float) + side * SIDE * sizeof(int16_t);
}
