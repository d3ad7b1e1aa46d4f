/*
 * Each tree takes a Newton step. Its questions are chosen from a few random features, on samples
 * drawn in proportion to their error (Ibragimov and Gusev, 2019); its leaves then come from all
 * samples. Threads share out only the features, so their number changes no result.
 *
 * A classifier's loss allows that some subjects are unmarked (Elkan and Noto, 2008): background
 * that comes to look just like a subject stops pulling on the trees.
 */
#include "core/detect/boost.h"

#include <engram/random.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BIN_WIDTH = 4, /* values of a feature that are not told apart */
    BINS = 128 / BIN_WIDTH,
    MAX_DRAWN = 1536,
    FEATURES_PER_TASK = 16,
    ODDS_RANGE = 14 * BOOST_UNIT, /* scores beyond this count as this */
    WEIGHT_TOTAL = 1 << 28,       /* about what the drawn samples' errors add up to */
};

static const double MARKED_SHARE = 0.95; /* of the subjects in a frame, as the loss supposes */

/* A leaf's weight is raised by this share of all the weight, and by this much, to calm small ones.
 */
static const float DAMPING_SHARE = 0.002F;
static const float DAMPING = 2;

/* The first and second derivatives of the loss: how far a score is out, and how firmly. */
struct slope {
    float error;
    float weight;
};

struct question {
    float gain;
    uint16_t feature;
    int8_t limit;
};

struct booster {
    const struct boost_table *table;
    const struct boost_goal *goal;
    struct engram_random random;
    int32_t *scores;
    struct slope *slopes;
    uint8_t *leaves;            /* of every sample, in the newest tree */
    struct question *questions; /* the best one about each feature that is tried */
    uint8_t *bins;              /* of each such feature, for the drawn samples */
    size_t level;
    float damping; /* is added to the weight of every leaf */
    size_t drawn_count;
    uint32_t drawn[MAX_DRAWN];
    int64_t drawn_slopes[MAX_DRAWN]; /* the error times 2^32 plus the weight: one sum does both */
    uint16_t drawn_nodes[MAX_DRAWN]; /* times BINS */
    struct slope by_score[2][2 * ODDS_RANGE + 1];
};

double engram_logistic(double log_odds)
{
    double odds_against = 1 + fabs(log_odds) / 65536;
    for (int i = 0; i < 16 && odds_against < 1e100; i++) {
        odds_against *= odds_against;
    }
    return (log_odds < 0 ? 1 : odds_against) / (1 + odds_against);
}

static void tabulate_slopes(struct booster *booster)
{
    for (int i = 0; i <= 2 * ODDS_RANGE; i++) {
        double p = engram_logistic((double)(i - ODDS_RANGE) / BOOST_UNIT);
        double is_background = (1 - p) / (1 - MARKED_SHARE * p);
        booster->by_score[0][i] =
            (struct slope){(float)(-p * is_background), (float)(p * (1 - p) * is_background)};
        booster->by_score[1][i] = (struct slope){(float)(1 - p), (float)(p * (1 - p))};
    }
}

/* Returns the sum of the errors' sizes, and of the weights. */
static struct slope find_slopes(struct booster *booster)
{
    struct slope total = {0, 0};
    for (size_t i = 0; i < booster->table->count; i++) {
        int32_t score = booster->scores[i];
        int16_t target = booster->table->targets[i];
        struct slope slope = {(float)(target - score) / BOOST_UNIT, 1};
        if (!booster->goal->is_regression) {
            score = score < -ODDS_RANGE ? -ODDS_RANGE : score > ODDS_RANGE ? ODDS_RANGE : score;
            slope = booster->by_score[target][score + ODDS_RANGE];
        }
        booster->slopes[i] = slope;
        total.error += fabsf(slope.error);
        total.weight += slope.weight;
    }
    return total;
}

/* Walks along the samples, and draws one each time their sizes add up to another step. */
static void draw_samples(struct booster *booster, struct slope total)
{
    size_t count = booster->table->count;
    size_t wanted = (size_t)fmin(12 * sqrt((double)count), MAX_DRAWN);
    float step = (total.error + total.weight) / (float)wanted;
    float unit = (float)WEIGHT_TOTAL / (total.error + total.weight);
    float walked = (float)engram_random_unit(&booster->random) * step;
    booster->drawn_count = 0;
    for (size_t i = 0; i < count && booster->drawn_count < MAX_DRAWN; i++) {
        struct slope slope = booster->slopes[i];
        float size = fabsf(slope.error) + slope.weight;
        walked += size < step ? size : step;
        if (walked >= step && size > 0) {
            walked -= step;
            float scale = size < step ? unit * step / size : unit;
            size_t at = booster->drawn_count++;
            booster->drawn[at] = (uint32_t)i;
            booster->drawn_nodes[at] = 0;
            booster->drawn_slopes[at] = (int64_t)(slope.error * scale) * ((int64_t)1 << 32) +
                                        (int64_t)(slope.weight * scale);
        }
    }
    booster->damping = DAMPING_SHARE * total.weight * unit + 1;
}

/* Adds, for each limit, how much the loss falls if this node is split there. */
static void add_gains(const int64_t *histogram, float damping, float *restrict gains)
{
    int32_t errors[BINS];
    int32_t weights[BINS];
    int64_t sum = 0;
    for (size_t bin = 0; bin < BINS; bin++) {
        sum += histogram[bin];
        errors[bin] = (int32_t)(sum >> 32);
        weights[bin] = (int32_t)(sum & INT32_MAX);
    }
    for (size_t bin = 0; bin < BINS; bin++) {
        float under = (float)errors[bin];
        float over = (float)(errors[BINS - 1] - errors[bin]);
        gains[bin] += under * under / ((float)weights[bin] + damping) +
                      over * over / ((float)(weights[BINS - 1] - weights[bin]) + damping);
    }
}

static void try_feature(const struct booster *booster, size_t index)
{
    struct question *question = &booster->questions[index];
    uint8_t *restrict bins = booster->bins + index * MAX_DRAWN;
    size_t count = booster->drawn_count;
    if (booster->level == 0) {
        const int8_t *values = booster->table->values + question->feature * booster->table->count;
        for (size_t i = 0; i < count; i++) {
            bins[i] = (uint8_t)values[booster->drawn[i]] / BIN_WIDTH;
        }
    }
    size_t slots = (size_t)BINS << booster->level;
    int64_t histograms[SCAN_LEAVES / 2 * BINS];
    memset(histograms, 0, slots * sizeof *histograms);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        histograms[(size_t)booster->drawn_nodes[i] + bins[i]] += booster->drawn_slopes[i];
    }
    float gains[BINS] = {0};
    for (size_t first = 0; first < slots; first += BINS) {
        add_gains(histograms + first, booster->damping, gains);
    }
    size_t best = 0;
    size_t last = 0; /* of the limits that do equally well, the middle one is the safest */
    for (size_t bin = 1; bin < BINS; bin++) {
        if (gains[bin] > gains[best]) {
            best = last = bin;
        } else if (gains[bin] == gains[best] && last + 1 == bin) {
            last = bin;
        }
    }
    question->gain = gains[best];
    question->limit = (int8_t)((best + last) / 2 * BIN_WIDTH + BIN_WIDTH - 1);
}

static void try_features(void *argument, size_t task)
{
    const struct booster *booster = argument;
    for (size_t i = task * FEATURES_PER_TASK;
         i < (task + 1) * FEATURES_PER_TASK && i < booster->goal->tried; i++) {
        try_feature(booster, i);
    }
}

static void choose_questions(struct booster *booster, const struct engram_work *work,
                             struct scan_tree *tree)
{
    size_t tried = booster->goal->tried;
    for (size_t i = 0; i < tried; i++) {
        booster->questions[i].feature =
            (uint16_t)engram_random_below(&booster->random, booster->table->features);
    }
    for (size_t level = 0; level < SCAN_DEPTH; level++) {
        booster->level = level;
        engram_parallel_for(work, (tried + FEATURES_PER_TASK - 1) / FEATURES_PER_TASK, try_features,
                            booster);
        size_t best = 0;
        for (size_t i = 1; i < tried; i++) {
            best = booster->questions[i].gain > booster->questions[best].gain ? i : best;
        }
        tree->features[level] = booster->questions[best].feature;
        tree->limits[level] = booster->questions[best].limit;
        const uint8_t *bins = booster->bins + best * MAX_DRAWN;
        for (size_t i = 0; i < booster->drawn_count; i++) {
            bool is_above = bins[i] > tree->limits[level] / BIN_WIDTH;
            booster->drawn_nodes[i] =
                (uint16_t)(booster->drawn_nodes[i] | (is_above ? BINS << level : 0));
        }
    }
}

static inline size_t leaf_of(const struct boost_table *table, const struct scan_tree *tree,
                             size_t sample)
{
    size_t leaf = 0;
#pragma GCC unroll 4
    for (size_t level = 0; level < SCAN_DEPTH; level++) {
        int8_t value = table->values[tree->features[level] * table->count + sample];
        leaf |= (size_t)(value > tree->limits[level]) << level;
    }
    return leaf;
}

static void choose_leaves(struct booster *booster, struct slope total, struct scan_tree *tree)
{
    const struct boost_table table = *booster->table;
    const struct scan_tree questions = *tree;
    struct slope sums[SCAN_LEAVES] = {0};
    for (size_t i = 0; i < table.count; i++) {
        size_t leaf = leaf_of(&table, &questions, i);
        booster->leaves[i] = (uint8_t)leaf;
        sums[leaf].error += booster->slopes[i].error;
        sums[leaf].weight += booster->slopes[i].weight;
    }
    for (size_t leaf = 0; leaf < SCAN_LEAVES; leaf++) {
        float step =
            sums[leaf].error / (sums[leaf].weight + DAMPING_SHARE * total.weight + DAMPING);
        step = fminf(fmaxf(step, -2), 2) * booster->goal->rate * BOOST_UNIT;
        tree->leaves[leaf] = (int8_t)roundf(step);
    }
    for (size_t i = 0; i < table.count; i++) {
        booster->scores[i] += tree->leaves[booster->leaves[i]];
    }
}

static enum engram_status grow(struct booster *booster, const struct engram_work *work,
                               struct scan_tree *trees, size_t count)
{
    tabulate_slopes(booster);
    for (size_t t = 0; t < count; t++) {
        if (!engram_work_proceed(work, NULL, 0, 0)) {
            return ENGRAM_CANCELLED;
        }
        struct slope total = find_slopes(booster);
        draw_samples(booster, total);
        trees[t].floor = INT16_MIN;
        choose_questions(booster, work, &trees[t]);
        choose_leaves(booster, total, &trees[t]);
    }
    return ENGRAM_OK;
}

enum engram_status engram_boost(const struct boost_table *table, const struct boost_goal *goal,
                                const struct engram_work *work, struct scan_tree *trees,
                                size_t count)
{
    struct booster *booster = malloc(sizeof *booster);
    if (!booster) {
        return ENGRAM_NO_MEMORY;
    }
    booster->table = table;
    booster->goal = goal;
    booster->random = (struct engram_random){count};
    booster->scores = calloc(table->count, sizeof *booster->scores);
    booster->slopes = calloc(table->count, sizeof *booster->slopes);
    booster->leaves = malloc(table->count);
    booster->questions = calloc(goal->tried, sizeof *booster->questions);
    booster->bins = malloc(goal->tried * MAX_DRAWN);
    enum engram_status status = ENGRAM_NO_MEMORY;
    if (booster->scores && booster->slopes && booster->leaves && booster->questions &&
        booster->bins) {
        status = grow(booster, work, trees, count);
    }
    free(booster->scores);
    free(booster->slopes);
    free(booster->leaves);
    free(booster->questions);
    free(booster->bins);
    free(booster);
    return status;
}

void engram_boost_apply(const struct boost_table *table, const struct scan_tree *tree,
                        int32_t *scores)
{
    for (size_t i = 0; i < table->count; i++) {
        scores[i] += tree->leaves[leaf_of(table, tree, i)];
    }
}
