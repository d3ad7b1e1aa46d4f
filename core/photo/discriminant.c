/*
 * A direction is a difference of features that the code should keep, such as a label's mean less
 * the mean of clutter. With D the directions and S the scatter within labels, the axes span S^-1
 * D', and are orthonormal under S. Unlike the textbook, all labels count alike whatever their size,
 * and are measured from clutter, so that a picture of nothing lies at the origin.
 *
 * The parts of a code are, in order:
 *   - a constant, so that a picture which shows a label only faintly does not point at it;
 *   - the labels' axes;
 *   - spare axes, for ways to differ from every label: clutter, and examples with a part altered.
 */
#include "core/photo/discriminant.h"

#include "core/dot.h"

#include <engram/random.h>

#include "core/photo/scatter.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FEWEST_SPARES = 8,
    POWER_ROUNDS = 8,
};

/* The variance added to each feature is RIDGE + FEW_RIDGE / sqrt(examples). */
static const float RIDGE = 2;
static const float FEW_RIDGE = 50;
static const double NEGLIGIBLE = 1e-5;  /* of a direction's square, once other axes are taken out */
static const double SPARE_WEIGHT = 0.7; /* spare axes hold more noise than news */
static const double HALF_SURE = 3;      /* a label's mean is half chance with this many crops */
static const double CONSTANT = 0.6;     /* beside a label's distance from the origin */

struct analysis {
    const struct photo_training_set *set;
    struct photo_scatter scatter;
    size_t labels;            /* the first directions; the others are spare */
    size_t count;             /* of directions */
    size_t parts;             /* of a code, less the constant */
    struct matrix directions; /* D */
    struct matrix filters;    /* D S^-1 */
    struct matrix between;    /* D S^-1 D' */
    double *mixes;            /* for each part, its axis as a sum of filters */
    double *images;           /* for each part, its value for each direction */
    struct engram_rows *axes;
    struct engram_rows *biases;
};

size_t engram_photo_axes_for(size_t labels)
{
    size_t needed = 1 + (labels < PHOTO_MOST_GROUPS ? labels : PHOTO_MOST_GROUPS) + FEWEST_SPARES;
    return (needed + VISION_LANES - 1) / VISION_LANES * VISION_LANES;
}

static void add_scaled(float *restrict sum, float factor, const float *restrict row)
{
    for (size_t i = 0; i < PHOTO_FEATURES; i++) {
        sum[i] += factor * row[i];
    }
}

static void add_view(const struct analysis *analysis, float *sum, float factor,
                     struct photo_view view, bool is_altered)
{
    uint8_t features[PHOTO_FEATURES];
    engram_photo_view_encode(analysis->set, view, is_altered, features);
    for (size_t i = 0; i < PHOTO_FEATURES; i++) {
        sum[i] += factor * (float)features[i];
    }
}

/* Picks a label by lot. Each draws by a seed of its own, so a change seldom changes the winner. */
static uint32_t draw_group(const struct photo_training_set *set, uint64_t lot)
{
    uint32_t winner = 1;
    uint64_t highest = 0;
    for (uint32_t group = 1; group < set->group_count; group++) {
        uint64_t drawn =
            engram_random_next(&(struct engram_random){set->groups[group].examples->seed + lot});
        winner = drawn > highest ? group : winner;
        highest = drawn > highest ? drawn : highest;
    }
    return winner;
}

static void find_direction(void *argument, size_t index)
{
    const struct analysis *analysis = argument;
    float *direction = matrix_row(analysis->directions, index);
    size_t spare = index - analysis->labels;
    struct photo_view view = {.number = (uint32_t)(PHOTO_SPARE_VIEWS + spare)};
    if (index < analysis->labels) {
        add_scaled(direction, 1, matrix_row(analysis->scatter.means, 1 + index));
    } else if (spare % 2 == 0 || analysis->labels == 0) {
        add_view(analysis, direction, 1, view, false);
    } else {
        view.group = draw_group(analysis->set, spare);
        view.example = analysis->set->groups[view.group].examples;
        add_view(analysis, direction, 1, view, true);
        add_view(analysis, direction, -1, view, false);
        return;
    }
    add_scaled(direction, -1, matrix_row(analysis->scatter.means, 0));
}

/* Takes the earlier axes out of axis `part`, and gives it unit length; none, if little is left. */
static void orthonormalise(const struct analysis *analysis, size_t part)
{
    size_t count = analysis->between.rows;
    double *mix = analysis->mixes + part * count;
    double *image = analysis->images + part * count;
    memset(image, 0, count * sizeof *image);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; mix[i] != 0 && j < count; j++) {
            image[j] += mix[i] * matrix_row(analysis->between, i)[j];
        }
    }
    double whole = dot(mix, image, count);
    for (size_t earlier = 0; earlier < part * count; earlier += count) {
        double shared = dot(mix, analysis->images + earlier, count);
        for (size_t i = 0; i < count; i++) {
            mix[i] -= shared * analysis->mixes[earlier + i];
            image[i] -= shared * analysis->images[earlier + i];
        }
    }
    double rest = dot(mix, image, count);
    double gain = rest > NEGLIGIBLE * fabs(whole) ? 1 / sqrt(rest) : 0;
    for (size_t i = 0; i < count; i++) {
        mix[i] *= gain;
        image[i] *= gain;
    }
}

/* Where there are more directions than parts, the power method finds the axes that keep most. */
static bool find_axes(const struct analysis *analysis)
{
    size_t count = analysis->between.rows;
    for (size_t part = 0; part < analysis->parts; part++) {
        double *mix = analysis->mixes + part * count;
        mix[part] = 1;
        orthonormalise(analysis, part);
        for (size_t round = 0; analysis->count > analysis->parts && round < POWER_ROUNDS; round++) {
            memcpy(mix, analysis->images + part * count, count * sizeof *mix);
            orthonormalise(analysis, part);
        }
        if (!engram_work_proceed(analysis->scatter.algebra.work, "solving", part,
                                 analysis->parts)) {
            return false;
        }
    }
    return true;
}

/* The mean distance from the origin of the labels, or of the spare directions if there are none. */
static double typical_length(const struct analysis *analysis)
{
    size_t count = analysis->labels > 0 ? analysis->labels : analysis->count;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += sqrt(fabs((double)matrix_row(analysis->between, i)[i]));
    }
    return sum / (double)count;
}

static double share_kept(const struct analysis *analysis)
{
    double sum = 0;
    for (size_t i = 0; i < analysis->labels; i++) {
        double square = 0;
        for (size_t part = 0; part < analysis->parts; part++) {
            double along = analysis->images[part * analysis->between.rows + i];
            square += along * along;
        }
        double whole = matrix_row(analysis->between, i)[i];
        sum += whole > square ? square / whole : 1;
    }
    return sum > 0 ? sum / (double)analysis->labels : 1;
}

/* No page of the axes is shared yet, so editing cannot fail, and changes nothing in the table. */
static void set_axis(void *argument, size_t part)
{
    const struct analysis *analysis = argument;
    float weights[PHOTO_FEATURES] = {0};
    for (size_t i = 0; i < analysis->count; i++) {
        double share = analysis->mixes[part * analysis->between.rows + i];
        if (share != 0) {
            add_scaled(weights, (float)(part < analysis->labels ? share : share * SPARE_WEIGHT),
                       matrix_row(analysis->filters, i));
        }
    }
    engram_photo_axis_set(engram_rows_edit(analysis->axes, 1 + part), weights,
                          matrix_row(analysis->scatter.means, 0));
}

/* The share of a label's mean that is chance. */
static double chance_share(const struct photo_group *group)
{
    return HALF_SURE / (HALF_SURE + (double)photo_group_weight(group));
}

/*
 * The axis that sets a label of few examples apart is partly their chance traits, which no new
 * picture shares. New pictures so fall short along it, towards any label nearby, which would
 * swallow them. A label's bias is that shortfall, beyond the largest label's. Its column of `mixes`
 * is that axis, since it is at right angles to every other label.
 */
static void find_bias(const struct analysis *analysis, size_t label, double constant, int8_t *bias)
{
    double share =
        chance_share(&analysis->set->groups[1 + label]) - chance_share(&analysis->set->groups[1]);
    const double *own = analysis->mixes + label;
    double square = 0;
    for (size_t part = 0; part < analysis->labels; part++) {
        square += own[part * analysis->between.rows] * own[part * analysis->between.rows];
    }
    double length =
        sqrt(constant * constant + fabs((double)matrix_row(analysis->between, label)[label]));
    for (size_t part = 0; square * length > 0 && part < analysis->labels; part++) {
        bias[1 + part] = (int8_t)lrint(PHOTO_RADIUS * share * own[part * analysis->between.rows] /
                                       (square * length));
    }
}

static enum engram_status solve(struct analysis *analysis)
{
    struct algebra algebra = analysis->scatter.algebra;
    engram_parallel_for(algebra.work, analysis->count, find_direction, analysis);
    memcpy(analysis->filters.values, analysis->directions.values,
           analysis->filters.rows * PHOTO_FEATURES * sizeof(float));
    float ridge = RIDGE + FEW_RIDGE / sqrtf((float)analysis->set->studied + 1);
    enum engram_status status =
        engram_photo_scatter_divide(&analysis->scatter, analysis->filters, ridge);
    if (status != ENGRAM_OK) {
        return status;
    }
    engram_matrix_add_product(algebra, analysis->between, 1, analysis->filters,
                              analysis->directions);
    if (!engram_work_proceed(algebra.work, "solving", 1, 1) || !find_axes(analysis)) {
        return ENGRAM_CANCELLED;
    }
    engram_parallel_for(algebra.work, analysis->parts, set_axis, analysis);
    struct photo_axis *constant = engram_rows_edit(analysis->axes, 0);
    constant->scale = (float)(CONSTANT * typical_length(analysis));
    constant->origin = -1;
    for (size_t label = 0; analysis->biases && label < analysis->labels; label++) {
        find_bias(analysis, label, constant->scale, engram_rows_edit(analysis->biases, 1 + label));
    }
    return ENGRAM_OK;
}

static bool allocate(struct analysis *analysis)
{
    analysis->directions = engram_matrix_create(analysis->count, PHOTO_FEATURES);
    analysis->filters = engram_matrix_create(analysis->count, PHOTO_FEATURES);
    analysis->between = engram_matrix_create(analysis->count, analysis->count);
    analysis->mixes = calloc(analysis->parts * analysis->between.rows, sizeof(double));
    analysis->images = calloc(analysis->parts * analysis->between.rows, sizeof(double));
    bool ok = analysis->directions.values && analysis->filters.values && analysis->between.values &&
              analysis->mixes && analysis->images;
    while (ok && analysis->axes->count <= analysis->parts) {
        ok = engram_rows_append(analysis->axes) != NULL;
    }
    while (ok && analysis->biases && analysis->biases->count <= analysis->labels) {
        ok = engram_rows_append(analysis->biases) != NULL;
    }
    return ok;
}

enum engram_status engram_photo_discriminate(struct photo_projection *projection, size_t count,
                                             struct engram_rows *biases, double *kept,
                                             const struct photo_training_set *set,
                                             const struct engram_work *work)
{
    struct analysis analysis = {set, .labels = set->group_count - 1, .parts = count - 1,
                                .axes = &projection->axes, .biases = biases};
    analysis.count = analysis.labels > analysis.parts ? analysis.labels : analysis.parts;
    enum engram_status status = engram_photo_scatter_measure(&analysis.scatter, set, work);
    if (status == ENGRAM_OK) {
        status = allocate(&analysis) ? solve(&analysis) : ENGRAM_NO_MEMORY;
    }
    *kept = status == ENGRAM_OK ? share_kept(&analysis) : 1;
    engram_photo_scatter_release(&analysis.scatter);
    free(analysis.directions.values);
    free(analysis.filters.values);
    free(analysis.between.values);
    free(analysis.mixes);
    free(analysis.images);
    return status;
}

size_t engram_photo_discriminate_memory(size_t views, size_t labels)
{
    size_t rows = engram_photo_axes_for(labels);
    return engram_photo_scatter_memory(views, rows) +
           (2 * PHOTO_FEATURES + rows) * rows * sizeof(float) + 2 * rows * rows * sizeof(double);
}
