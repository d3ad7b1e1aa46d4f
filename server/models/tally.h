/* Keeping score of a model's answers to inputs whose true labels are known. */
#ifndef SERVER_MODELS_TALLY_H
#define SERVER_MODELS_TALLY_H

#include "server/base/buffer.h"
#include "server/models/labels.h"

/* One answer. */
struct verdict {
    const char *truth; /* NULL if the input should be unknown */
    const char *best;  /* the first candidate, or the cluster's name; NULL if there is none */
    bool is_unknown;
    double score;
    bool has_cluster;
    size_t cluster;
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

/* A zeroed tally is empty and ready. What it gives out lasts until it is freed. */
struct tally {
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
    struct buffer mistakes;    /* a pair of label numbers for each wrong name */
    struct buffer memberships; /* a cluster and a label number for each clustered input */
    struct buffer rankings;    /* the score of each best answer, and whether it was right */
};

/* Fails only for want of memory. */
bool tally_add(struct tally *tally, const struct verdict *verdict);

/* Writes up to `most` of the commonest wrong names, and returns how many. */
size_t tally_confusions(struct tally *tally, struct confusion *confusions, size_t most);

/* Returns how many clustered inputs have the commonest label of their cluster. */
size_t tally_purity(struct tally *tally, size_t *clusters_used);

/* Finds the lowest min_score that makes this share of the names right, if any does. */
bool tally_min_score_for(struct tally *tally, double precision, double *min_score);

void tally_free(struct tally *tally);

#endif
