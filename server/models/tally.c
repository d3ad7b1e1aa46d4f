#include "server/models/tally.h"

#include <math.h>
#include <stdlib.h>

struct pair {
    uint32_t first;
    uint32_t second;
};

struct ranking {
    double score;
    bool is_right;
};

static struct label_score *score_of(const struct tally *tally, uint32_t label)
{
    return (struct label_score *)(void *)tally->label_scores.data + label;
}

/* Labels are numbered from 0 as they appear, so a number is also a place in label_scores. */
static bool number_label(struct tally *tally, const char *text, uint32_t *number)
{
    const struct label *label;
    size_t known = labels_count(tally->labels);
    if (!labels_intern(tally->labels, text, &label)) {
        return false;
    }
    *number = label_number(label);
    struct label_score fresh = {.label = label_text(label)};
    return labels_count(tally->labels) == known ||
           buffer_append(&tally->label_scores, &fresh, sizeof fresh);
}

static void count_answer(struct tally *tally, uint32_t truth, uint32_t named, bool is_unknown)
{
    bool is_right = truth == named && (truth != ENGRAM_NO_LABEL || is_unknown);
    tally->count++;
    tally->correct += is_right;
    tally->unknown += is_unknown;
    if (truth == ENGRAM_NO_LABEL) {
        tally->negatives++;
    } else {
        tally->named_rightly += is_right;
        score_of(tally, truth)->count++;
        score_of(tally, truth)->correct += is_right;
        score_of(tally, truth)->unknown += is_unknown;
    }
    if (named != ENGRAM_NO_LABEL) {
        score_of(tally, named)->named++;
        if (!is_right) {
            buffer_append(&tally->mistakes, &(struct pair){truth, named}, sizeof(struct pair));
        }
    }
}

bool tally_add(struct tally *tally, const struct verdict *verdict)
{
    uint32_t truth;
    uint32_t best;
    tally->labels = tally->labels ? tally->labels : labels_create(NULL);
    if (!tally->labels || !number_label(tally, verdict->truth, &truth) ||
        !number_label(tally, verdict->best, &best)) {
        return false;
    }
    count_answer(tally, truth, verdict->is_unknown ? ENGRAM_NO_LABEL : best, verdict->is_unknown);
    if (verdict->best) {
        tally->best_is_right += best == truth;
        buffer_append(&tally->rankings, &(struct ranking){verdict->score, best == truth},
                      sizeof(struct ranking));
    }
    if (verdict->has_cluster) {
        tally->clustered++;
        buffer_append(&tally->memberships, &(struct pair){(uint32_t)verdict->cluster, truth},
                      sizeof(struct pair));
    }
    if (verdict->has_overlap) {
        tally->overlaps++;
        tally->overlap_sum += verdict->overlap;
        tally->restored += verdict->overlap == 1;
    }
    return !tally->mistakes.failed && !tally->rankings.failed && !tally->memberships.failed;
}

static int compare_pairs(const void *a, const void *b)
{
    const struct pair *x = a;
    const struct pair *y = b;
    return x->first != y->first ? (x->first > y->first) - (x->first < y->first)
                                : (x->second > y->second) - (x->second < y->second);
}

/* Sorts the items of a buffer, and returns how many there are. */
static size_t sort(struct buffer *items, size_t size, int (*compare)(const void *, const void *))
{
    if (items->size > 0) {
        qsort(items->data, items->size / size, size, compare);
    }
    return items->size / size;
}

/* How many of the sorted `pairs` equal the first. */
static size_t run_length(const struct pair *pairs, size_t count)
{
    size_t length = 1;
    while (length < count && compare_pairs(pairs, &pairs[length]) == 0) {
        length++;
    }
    return length;
}

size_t tally_confusions(struct tally *tally, struct confusion *confusions, size_t most)
{
    size_t count = sort(&tally->mistakes, sizeof(struct pair), compare_pairs);
    const struct pair *pairs = (const void *)tally->mistakes.data;
    size_t kept = 0;
    for (size_t i = 0; i < count;) {
        struct confusion next = {
            .truth =
                pairs[i].first == ENGRAM_NO_LABEL ? NULL : score_of(tally, pairs[i].first)->label,
            .named = score_of(tally, pairs[i].second)->label,
            .count = run_length(&pairs[i], count - i),
        };
        i += next.count;
        size_t place = kept;
        while (place > 0 && confusions[place - 1].count < next.count) {
            place--;
        }
        if (place < most) {
            kept += kept < most;
            memmove(&confusions[place + 1], &confusions[place], (kept - 1 - place) * sizeof next);
            confusions[place] = next;
        }
    }
    return kept;
}

size_t tally_purity(struct tally *tally, size_t *clusters_used)
{
    size_t count = sort(&tally->memberships, sizeof(struct pair), compare_pairs);
    const struct pair *pairs = (const void *)tally->memberships.data;
    size_t pure = 0;
    size_t commonest = 0;
    *clusters_used = 0;
    for (size_t i = 0; i < count;) {
        if (i == 0 || pairs[i].first != pairs[i - 1].first) {
            ++*clusters_used;
            commonest = 0;
        }
        size_t length = run_length(&pairs[i], count - i);
        if (length > commonest) {
            pure += length - commonest;
            commonest = length;
        }
        i += length;
    }
    return pure;
}

static int compare_rankings(const void *a, const void *b)
{
    double x = ((const struct ranking *)a)->score;
    double y = ((const struct ranking *)b)->score;
    return (x < y) - (x > y);
}

bool tally_min_score_for(struct tally *tally, double precision, double *min_score)
{
    size_t count = sort(&tally->rankings, sizeof(struct ranking), compare_rankings);
    const struct ranking *rankings = (const void *)tally->rankings.data;
    size_t right = 0;
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        right += rankings[i].is_right;
        double score = rankings[i].score;
        bool is_last = i + 1 == count;
        if ((is_last || rankings[i + 1].score < score) &&
            (double)right / (double)(i + 1) >= precision) {
            /* Clear of the last score that is let in, so that rounding cannot shut it out. */
            *min_score = is_last ? fmax(0, score - 1e-6) : (score + rankings[i + 1].score) / 2;
            found = true;
        }
    }
    return found;
}

void tally_free(struct tally *tally)
{
    buffer_free(&tally->label_scores);
    buffer_free(&tally->mistakes);
    buffer_free(&tally->memberships);
    buffer_free(&tally->rankings);
    labels_release(tally->labels);
}
