/*
 * A model is tried on three kinds of view: of its examples, of its examples with the middle
 * altered, and of clutter. The threshold is as high as it takes to refuse most altered views,
 * unless that would refuse many of the examples' own. In any case it refuses ties, and clutter.
 */
#include "core/photo/threshold.h"

#include "core/photo/search.h"

#include <math.h>
#include <stdlib.h>

enum {
    FEWEST_TRIALS = 128, /* of each kind */
    MOST_TRIALS = 1024,
};

/* The share of each kind that is refused. */
static const double OWN_REFUSED = 0.1;
static const double ALTERED_REFUSED = 0.92;
static const double CLUTTER_REFUSED = 0.98;
static const double CLUTTER_HOPELESS = 0.3; /* gets no second look */

/* What rival labels leave of a good score, where a lead is too small to be trusted. */
static const double NEAR_TIE = 0.85;

static const double LOWEST = 0.6;
static const double HIGHEST = 0.9;

struct trials {
    const struct engram_photo *photo;
    const struct photo_training_set *set;
    size_t count;
    double own[MOST_TRIALS];
    double altered[MOST_TRIALS];
    double clutter[MOST_TRIALS];
    double own_unrivalled[MOST_TRIALS];
    double clutter_unrivalled[MOST_TRIALS];
};

/* By the prototypes alone, since the example that a view was made from would give it away. */
static double score_view(const struct trials *trials, struct photo_view view, bool is_altered,
                         struct engram_photo_evidence *evidence)
{
    _Alignas(64) uint8_t features[PHOTO_FEATURES];
    engram_photo_view_encode(trials->set, view, is_altered, features);
    struct photo_code code;
    engram_photo_project(&trials->photo->projection, features, &code);
    struct photo_ranking ranking;
    engram_photo_rank(trials->photo, &code, PHOTO_RIVALS, &ranking);
    return engram_photo_score(trials->photo, &ranking, evidence);
}

/* The labels take turns, and so do the examples of each. */
static void run_trial(void *argument, size_t trial)
{
    struct trials *trials = argument;
    size_t labels = trials->set->group_count - 1;
    size_t turn = trial / labels;
    struct photo_view view = {NULL, (uint32_t)(PHOTO_TRIAL_VIEWS + trial), 0};
    struct engram_photo_evidence evidence;
    trials->clutter[trial] = score_view(trials, view, false, &evidence);
    trials->clutter_unrivalled[trial] = engram_photo_unrivalled(evidence);

    view = (struct photo_view){NULL, (uint32_t)(PHOTO_TRIAL_VIEWS + turn),
                               (uint32_t)(1 + trial % labels)};
    const struct photo_group *group = &trials->set->groups[view.group];
    view.example = &group->examples[turn % group->count];
    trials->own[trial] = score_view(trials, view, false, &evidence);
    trials->own_unrivalled[trial] = engram_photo_unrivalled(evidence);
    /* Views are fainter than the untaught signs for which the altered ones stand. */
    score_view(trials, view, true, &evidence);
    trials->altered[trial] = engram_photo_at_full_strength(evidence);
}

static int ascending(const void *first, const void *second)
{
    double a = *(const double *)first;
    double b = *(const double *)second;
    return (a > b) - (a < b);
}

/* The score that this share falls short of. It is a mean over its neighbours, to keep it steady. */
static double quantile(double *scores, size_t count, double share)
{
    qsort(scores, count, sizeof *scores, ascending);
    size_t middle = (size_t)(share * (double)count);
    size_t reach = (middle < count - middle ? middle : count - middle) / 3;
    double sum = 0;
    for (size_t i = middle - reach; i <= middle + reach; i++) {
        sum += scores[i];
    }
    return sum / (double)(2 * reach + 1);
}

struct photo_thresholds engram_photo_calibrate(const struct engram_photo *photo,
                                               const struct photo_training_set *set,
                                               const struct engram_work *work)
{
    if (set->group_count == 1) {
        return (struct photo_thresholds){(uint32_t)lrint(1000 * HIGHEST), 0};
    }
    struct trials trials = {photo, set, .count = FEWEST_TRIALS};
    while (trials.count < MOST_TRIALS && 2 * trials.count <= set->groups[0].views) {
        trials.count *= 2;
    }
    engram_parallel_for(work, trials.count, run_trial, &trials);
    double score = fmin(quantile(trials.own, trials.count, OWN_REFUSED),
                        quantile(trials.altered, trials.count, ALTERED_REFUSED));
    score = fmax(score, NEAR_TIE * quantile(trials.own_unrivalled, trials.count, OWN_REFUSED));
    score = fmax(score, quantile(trials.clutter, trials.count, CLUTTER_REFUSED));
    return (struct photo_thresholds){
        (uint32_t)lrint(1000 * fmin(fmax(score, LOWEST), HIGHEST)),
        (uint32_t)lrint(1000 *
                        quantile(trials.clutter_unrivalled, trials.count, CLUTTER_HOPELESS))};
}
