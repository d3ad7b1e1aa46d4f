#include "server/models/scorecard.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define MARGIN 0.001 /* below the lowest score, where nothing has to be refused */

enum {
    MOST_CONFUSIONS = 20
};

struct pair {
    uint32_t first;
    uint32_t second;
};

struct ranking {
    double score;
    bool is_right;
};

static struct label_score *score_of(const struct scorecard *card, uint32_t label)
{
    return (struct label_score *)(void *)card->label_scores.data + label;
}

/* Labels are numbered from 0 as they appear, so a number is also a place in label_scores. */
static bool number_label(struct scorecard *card, const char *text, uint32_t *number)
{
    const struct label *label;
    size_t known = labels_count(card->labels);
    if (!labels_intern(card->labels, text, &label)) {
        return false;
    }
    *number = label_number(label);
    struct label_score fresh = {.label = label_text(label)};
    return labels_count(card->labels) == known ||
           buffer_append(&card->label_scores, &fresh, sizeof fresh);
}

static void count_result(struct scorecard *card, uint32_t truth, uint32_t named, bool is_unknown)
{
    bool is_right = truth == named && (truth != ENGRAM_NO_LABEL || is_unknown);
    card->count++;
    card->correct += is_right;
    card->unknown += is_unknown;
    if (truth == ENGRAM_NO_LABEL) {
        card->negatives++;
    } else {
        card->named_rightly += is_right;
        score_of(card, truth)->count++;
        score_of(card, truth)->correct += is_right;
        score_of(card, truth)->unknown += is_unknown;
    }
    if (named != ENGRAM_NO_LABEL) {
        score_of(card, named)->named++;
        if (!is_right) {
            buffer_append(&card->wrong_names, &(struct pair){truth, named}, sizeof(struct pair));
        }
    }
}

bool scorecard_add(struct scorecard *card, const struct scored_result *result)
{
    uint32_t truth;
    uint32_t best;
    card->labels = card->labels ? card->labels : labels_create(NULL);
    if (!card->labels || !number_label(card, result->truth, &truth) ||
        !number_label(card, result->best, &best)) {
        return false;
    }
    count_result(card, truth, result->is_unknown ? ENGRAM_NO_LABEL : best, result->is_unknown);
    if (result->best) {
        card->best_is_right += best == truth;
        buffer_append(&card->rankings, &(struct ranking){result->score, best == truth},
                      sizeof(struct ranking));
    }
    if (!result->is_unknown) {
        card->clustered++;
        buffer_append(&card->memberships, &(struct pair){(uint32_t)result->entry, truth},
                      sizeof(struct pair));
    }
    if (result->has_overlap) {
        card->overlaps++;
        card->overlap_sum += result->overlap;
        card->restored += result->overlap == 1;
    }
    return !card->wrong_names.failed && !card->rankings.failed && !card->memberships.failed;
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

size_t scorecard_confusions(struct scorecard *card, struct confusion *confusions, size_t most)
{
    size_t count = sort(&card->wrong_names, sizeof(struct pair), compare_pairs);
    const struct pair *pairs = (const void *)card->wrong_names.data;
    size_t kept = 0;
    for (size_t i = 0; i < count;) {
        struct confusion next = {
            .truth =
                pairs[i].first == ENGRAM_NO_LABEL ? NULL : score_of(card, pairs[i].first)->label,
            .named = score_of(card, pairs[i].second)->label,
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

size_t scorecard_purity(struct scorecard *card, size_t *clusters_used)
{
    size_t count = sort(&card->memberships, sizeof(struct pair), compare_pairs);
    const struct pair *pairs = (const void *)card->memberships.data;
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

/* A number above `low` and at most `high`: the middle, in as few decimals as keep it there. */
static double round_number_between(double low, double high)
{
    for (int decimals = 2; decimals < DBL_DIG; decimals++) {
        double scale = pow(10, decimals);
        double middle = round((low + high) / 2 * scale) / scale;
        if (middle > low && middle < high) {
            return middle;
        }
    }
    return high;
}

bool scorecard_min_score_for(struct scorecard *card, double precision, double in_force,
                             double *min_score)
{
    size_t count = sort(&card->rankings, sizeof(struct ranking), compare_rankings);
    const struct ranking *rankings = (const void *)card->rankings.data;
    size_t right = 0;
    bool found = false;
    double admitted = 0;
    double refused = 0;
    for (size_t i = 0; i < count; i++) {
        right += rankings[i].is_right;
        double score = rankings[i].score;
        bool is_last = i + 1 == count;
        if ((is_last || rankings[i + 1].score < score) &&
            (double)right / (double)(i + 1) >= precision) {
            admitted = score;
            refused = is_last ? fmin(score, in_force) - MARGIN : rankings[i + 1].score;
            found = true;
        }
    }
    bool does_as_well = in_force > refused && in_force <= admitted;
    *min_score = does_as_well ? in_force : fmax(0, round_number_between(refused, admitted));
    return found;
}

void scorecard_write_totals(const struct scorecard *card, struct fields *fields)
{
    fields_count(fields, "count", card->count);
    fields_share(fields, "accuracy", card->correct, card->count);
    fields_share(fields, "unknown_rate", card->unknown, card->count);
    fields_count(fields, "negative_count", card->negatives);
    fields_share(fields, "negative_unknown_rate", card->correct - card->named_rightly,
                 card->negatives);
}

void scorecard_write_naming(struct scorecard *card, double precision, double min_score,
                            struct fields *fields)
{
    double suggestion = 0;
    bool has_suggestion = scorecard_min_score_for(card, precision, min_score, &suggestion);
    fields_share(fields, "top1_accuracy", card->best_is_right, card->count - card->negatives);
    fields_share(fields, "precision", card->named_rightly, card->count - card->unknown);
    fields_value(fields, "suggested_min_score",
                 has_suggestion ? value_real(suggestion) : value_text(NULL));
    fields_real(fields, "min_score", min_score);
}

static void write_confusions(struct scorecard *card, struct fields *fields)
{
    struct confusion confusions[MOST_CONFUSIONS];
    size_t count = scorecard_confusions(card, confusions, MOST_CONFUSIONS);
    fields_open_list(fields, "confusions");
    for (size_t i = 0; i < count; i++) {
        fields_open_object(fields, NULL);
        fields_text(fields, "label", confusions[i].truth);
        fields_text(fields, "predicted", confusions[i].named);
        fields_count(fields, "count", confusions[i].count);
        fields_close(fields);
    }
    fields_close(fields);
}

void scorecard_write_lists(struct scorecard *card, struct fields *fields)
{
    write_confusions(card, fields);
    fields_open_list(fields, "labels");
    for (size_t i = 0; i < BUFFER_COUNT(&card->label_scores, struct label_score); i++) {
        const struct label_score *score = &BUFFER_ITEMS(&card->label_scores, struct label_score)[i];
        if (score->count > 0) {
            fields_open_object(fields, NULL);
            fields_text(fields, "label", score->label);
            fields_count(fields, "count", score->count);
            fields_share(fields, "accuracy", score->correct, score->count);
            fields_share(fields, "precision", score->correct, score->named);
            fields_share(fields, "unknown_rate", score->unknown, score->count);
            fields_close(fields);
        }
    }
    fields_close(fields);
}

void scorecard_free(struct scorecard *card)
{
    buffer_free(&card->label_scores);
    buffer_free(&card->wrong_names);
    buffer_free(&card->memberships);
    buffer_free(&card->rankings);
    labels_release(card->labels);
}
