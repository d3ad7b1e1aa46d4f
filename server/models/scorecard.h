/* Keeping score of a model's results on inputs whose true labels are known. */
#ifndef SERVER_MODELS_SCORECARD_H
#define SERVER_MODELS_SCORECARD_H

#include "server/base/buffer.h"
#include "server/base/fields.h"
#include "server/models/labels.h"

struct scored_result {
    const char *truth; /* NULL if the input should be unknown */
    const char *best;  /* the first candidate, or the cluster's name; NULL if there is none */
    bool is_unknown;
    double score;
    size_t entry;     /* the index of the pattern or cluster that took the input, if it is known */
    bool has_overlap; /* of a settled state with the true pattern */
    double overlap;
};

struct label_score {
    const char *label;
    size_t count;   /* inputs that truly have it */
    size_t correct; /* of those */
    size_t unknown; /* of those */
    size_t named;   /* inputs that were given it */
};

struct confusion {
    const char *truth;
    const char *named;
    size_t count;
};

/* A zeroed scorecard is empty and ready. What it gives out lasts until it is freed. */
struct scorecard {
    size_t count;
    size_t correct; /* named rightly, or rightly unknown */
    size_t unknown;
    size_t named_rightly;
    size_t best_is_right; /* whatever the score */
    size_t negatives;
    size_t clustered;
    size_t overlaps;
    size_t restored;
    double overlap_sum;
    struct buffer label_scores; /* a label_score for each label, as they first appeared */

    struct labels *labels;
    struct buffer wrong_names; /* a pair of label numbers for each wrong name */
    struct buffer memberships; /* a cluster and a label number for each clustered input */
    struct buffer rankings;    /* the score of each first candidate, and whether it was right */
};

/* Fails only for want of memory. */
bool scorecard_add(struct scorecard *card, const struct scored_result *result);

/* Writes up to `most` of the commonest wrong names, and returns how many. */
size_t scorecard_confusions(struct scorecard *card, struct confusion *confusions, size_t most);

/* Returns how many clustered inputs have the commonest label of their cluster. */
size_t scorecard_purity(struct scorecard *card, size_t *clusters_used);

/*
 * Finds a min_score that names the most while this share of the names is right, if any does. It is
 * the one `in_force` if that does as well.
 */
bool scorecard_min_score_for(struct scorecard *card, double precision, double in_force,
                             double *min_score);

/* The figures that every kind has: those that lead, and the lists that come last. */
void scorecard_write_totals(const struct scorecard *card, struct fields *fields);
void scorecard_write_lists(struct scorecard *card, struct fields *fields);

/* The figures of a kind that ranks labels, with `min_score` in force; `precision` is wanted. */
void scorecard_write_naming(struct scorecard *card, double precision, double min_score,
                            struct fields *fields);

void scorecard_free(struct scorecard *card);

#endif
