#include "core/detect/grow.h"

#include "core/detect/boost.h"
#include "core/detect/examine.h"

#include <stdlib.h>

static const struct boost_goal CASCADE = {.rate = 0.5F, .tried = 160};
static const struct boost_goal REFINER = {.is_regression = true, .rate = 0.2F, .tried = 96};
static const struct boost_goal VERIFIER = {.rate = 0.15F, .tried = 192};

/* A cascade's floor, in log odds, rises to its end. Where subjects fall below it, it is lower. */
static const double FIRST_FLOOR = -2.6;
static const double LAST_FLOOR = -1;
static const double DROPPED_SHARE = 0.08;

/* The samples of one list, as the booster takes them. */
struct table {
    struct boost_table boost;
    int16_t *targets;
    int32_t *scores; /* scratch: two for each sample */
};

static void release_table(struct table *table)
{
    free((void *)table->boost.values);
    free(table->targets);
    free(table->scores);
}

static void choose_targets(struct table *table, const struct sample *list, size_t which)
{
    for (size_t i = 0; list; list = list->next) {
        table->targets[i++] = list->targets[which];
    }
}

/* Release the table either way. */
static enum engram_status make_table(struct table *table, const struct sample *list,
                                     size_t features)
{
    size_t count = engram_samples_count(list);
    *table = (struct table){0};
    if (count == 0) {
        return ENGRAM_INVALID;
    }
    table->targets = calloc(count, sizeof *table->targets);
    table->boost = (struct boost_table){engram_samples_tabulate(list, count, features),
                                        table->targets, count, features};
    table->scores = calloc(2 * count, sizeof *table->scores);
    if (!table->boost.values || !table->targets || !table->scores) {
        return ENGRAM_NO_MEMORY;
    }
    choose_targets(table, list, 0);
    return ENGRAM_OK;
}

static int compare_scores(const void *left, const void *right)
{
    int32_t a = *(const int32_t *)left;
    int32_t b = *(const int32_t *)right;
    return (a > b) - (a < b);
}

/* The score that this share of the subjects fall below. */
static int32_t subjects_quantile(const struct table *table, double share)
{
    int32_t *sorted = table->scores + table->boost.count;
    size_t count = 0;
    for (size_t i = 0; i < table->boost.count; i++) {
        if (table->targets[i]) {
            sorted[count++] = table->scores[i];
        }
    }
    qsort(sorted, count, sizeof *sorted, compare_scores);
    return count > 0 ? sorted[(size_t)(share * (double)count)] : INT16_MAX;
}

/* Sets the floors to keep nearly all subjects, and points the features into a scan's rows. */
static void finish_cascade(const struct table *table, double haste, struct family *family)
{
    size_t columns = family->shape.columns + 2 * WINDOW_PAD;
    for (size_t t = 0; t < family->cascade_count; t++) {
        struct scan_tree *tree = &family->cascade[t];
        engram_boost_apply(&table->boost, tree, table->scores);
        if (t % SCAN_STAGE == SCAN_STAGE - 1) {
            int32_t floor = subjects_quantile(table, DROPPED_SHARE);
            double rise = sqrt((double)(t + 1 - SCAN_STAGE) / (double)family->cascade_count);
            int32_t highest =
                (int32_t)((FIRST_FLOOR + haste + rise * (LAST_FLOOR - FIRST_FLOOR)) * BOOST_UNIT);
            tree->floor = (int16_t)(floor < highest ? floor : highest);
        }
        for (size_t level = 0; level < SCAN_DEPTH; level++) {
            size_t feature = tree->features[level];
            tree->features[level] = (uint16_t)(feature / columns * SCAN_STRIDE + feature % columns);
        }
    }
}

enum engram_status engram_grow_cascade(struct family *family, const struct samples *samples,
                                       size_t trees, double haste, const struct engram_work *work)
{
    family->cascade_count = (uint32_t)trees;
    struct table table;
    enum engram_status status =
        make_table(&table, samples->lists[SAMPLES_CASCADE], shape_features(family->shape));
    if (status == ENGRAM_OK) {
        status = engram_boost(&table.boost, &CASCADE, work, family->cascade, trees);
    }
    if (status == ENGRAM_OK) {
        finish_cascade(&table, haste, family);
    }
    release_table(&table);
    return status;
}

enum engram_status engram_grow_refiners(struct family *family, const struct samples *samples,
                                        const struct engram_work *work)
{
    const struct sample *list = samples->lists[SAMPLES_REFINER];
    struct table table;
    enum engram_status status = make_table(&table, list, LOOK_FEATURES);
    size_t trees = 64 + table.boost.count / 40;
    family->refiner_count = (uint32_t)(trees < REFINER_TREES ? trees : REFINER_TREES);
    for (size_t side = 0; status == ENGRAM_OK && side < BOX_SIDES; side++) {
        choose_targets(&table, list, side);
        status = engram_boost(&table.boost, &REFINER, work, family->refiners[side],
                              family->refiner_count);
    }
    release_table(&table);
    return status;
}

/*
 * Fits a logistic curve to the held-out scores, by Newton's method. As in Platt (1999), the targets
 * stop short of 0 and 1, so that few or clean samples do not make it sure. `scores` has a place
 * for each.
 */
static void calibrate(struct family *family, const struct sample *list, double expected,
                      float *scores)
{
    double counts[2] = {0};
    size_t i = 0;
    for (const struct sample *sample = list; sample; sample = sample->next) {
        scores[i++] = engram_examine_score(family, sample->features);
        counts[sample->targets[0]]++;
    }
    const double targets[2] = {1 / (counts[0] + 2), 1 - 1 / (counts[1] + 2)};
    double slope = 0.5;
    double offset = 0;
    for (size_t step = 0; step < 32; step++) {
        double errors[2] = {0};        /* along the offset, and along the slope */
        double weights[3] = {1, 0, 1}; /* of the offset, of both, and of the slope */
        i = 0;
        for (const struct sample *sample = list; sample; sample = sample->next, i++) {
            double chance = engram_logistic(slope * scores[i] + offset);
            double error = targets[sample->targets[0]] - chance;
            double weight = chance * (1 - chance);
            errors[0] += error;
            errors[1] += error * scores[i];
            weights[0] += weight;
            weights[1] += weight * scores[i];
            weights[2] += weight * scores[i] * scores[i];
        }
        double half = 0.5 / (weights[0] * weights[2] - weights[1] * weights[1]);
        offset += half * (weights[2] * errors[0] - weights[1] * errors[1]);
        slope += half * (weights[0] * errors[1] - weights[1] * errors[0]);
    }
    /* Views are far commoner among the samples than subjects are in footage. */
    offset += round(BOOST_UNIT * log((expected + 1) / (counts[1] + 1))) / BOOST_UNIT;
    family->slope = (float)slope;
    family->offset = (float)offset;
}

enum engram_status engram_grow_verifier(struct family *family, const struct samples *samples,
                                        double expected, const struct engram_work *work)
{
    struct table table;
    enum engram_status status = make_table(&table, samples->lists[SAMPLES_VERIFIER], LOOK_FEATURES);
    if (status == ENGRAM_OK) {
        size_t trees = 128 + table.boost.count / 16;
        family->verifier_count = (uint32_t)(trees < VERIFIER_TREES ? trees : VERIFIER_TREES);
        status =
            engram_boost(&table.boost, &VERIFIER, work, family->verifier, family->verifier_count);
    }
    release_table(&table);
    const struct sample *held_out = samples->lists[SAMPLES_HELD_OUT];
    float *scores = malloc((engram_samples_count(held_out) + 1) * sizeof *scores);
    status = scores || status != ENGRAM_OK ? status : ENGRAM_NO_MEMORY;
    if (status == ENGRAM_OK) {
        calibrate(family, held_out, expected, scores);
    }
    free(scores);
    return status;
}
