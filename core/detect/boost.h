/* Gradient boosting of the trees that the scan kernels run. */
#ifndef CORE_DETECT_BOOST_H
#define CORE_DETECT_BOOST_H

#include "core/kernels/scan.h"

#include <engram/status.h>
#include <engram/work.h>

enum {
    BOOST_UNIT = 64 /* a classifier's score is its log odds, times this */
};

/* Samples by feature: feature f of sample i is at values[f * count + i], from 0 to 127. */
struct boost_table {
    const int8_t *values;
    const int16_t *targets; /* for each sample */
    size_t count;
    size_t features;
};

struct boost_goal {
    bool is_regression; /* if not, a target is 1 for a subject and 0 for background */
    float rate;         /* the share of each tree's best step that is taken; at most 0.99 */
    size_t tried;       /* how many features each tree chooses from */
};

/* The probability that has these log odds, with the same bits on every machine. */
double engram_logistic(double log_odds);

/* Fits `count` trees, whose leaves add up to a score. Their floors drop nothing. */
enum engram_status engram_boost(const struct boost_table *table, const struct boost_goal *goal,
                                const struct engram_work *work, struct scan_tree *trees,
                                size_t count);

/* Adds the leaf of `tree` to the score of each sample. */
void engram_boost_apply(const struct boost_table *table, const struct scan_tree *tree,
                        int32_t *scores);

#endif
