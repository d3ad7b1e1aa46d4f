#include "server/models/scorecard.h"

#include "tests/unit/support/unit.h"

#include <math.h>

static void add(struct scorecard *card, size_t times, struct scored_result result)
{
    for (size_t i = 0; i < times; i++) {
        assert_true(scorecard_add(card, &result));
    }
}

static void right_wrong_and_unknown_answers_are_told_apart(void **state)
{
    (void)state;
    struct scorecard card = {0};
    add(&card, 1, (struct scored_result){.truth = "a", .best = "a"});
    add(&card, 2, (struct scored_result){.truth = "a", .best = "a", .is_unknown = true});
    add(&card, 4, (struct scored_result){.truth = "a", .best = "b"});
    add(&card, 8, (struct scored_result){.best = "a", .is_unknown = true});
    add(&card, 16, (struct scored_result){.best = "a"});
    add(&card, 32, (struct scored_result){.entry = 0}); /* in a cluster with no name */
    assert_int_equal(card.count, 63);
    assert_int_equal(card.correct, 1 + 8);
    assert_int_equal(card.unknown, 2 + 8);
    assert_int_equal(card.named_rightly, 1);
    assert_int_equal(card.best_is_right, 1 + 2);
    assert_int_equal(card.negatives, 8 + 16 + 32);

    const struct label_score *scores = (const void *)card.label_scores.data;
    assert_int_equal(card.label_scores.size, 2 * sizeof *scores);
    assert_memory_equal(&scores[0], (&(struct label_score){scores[0].label, 7, 1, 2, 17}),
                        sizeof *scores);
    assert_string_equal(scores[1].label, "b");
    assert_int_equal(scores[1].named, 4);
    scorecard_free(&card);
}

static void the_commonest_confusions_come_first(void **state)
{
    (void)state;
    struct scorecard card = {0};
    struct confusion found[2];
    assert_int_equal(scorecard_confusions(&card, found, 2), 0);
    add(&card, 1, (struct scored_result){.truth = "a", .best = "b"});
    add(&card, 2, (struct scored_result){.truth = "b", .best = "a"});
    add(&card, 3, (struct scored_result){.best = "c"});
    add(&card, 9, (struct scored_result){.truth = "c", .best = "c"});
    assert_int_equal(scorecard_confusions(&card, found, 2), 2);
    assert_true(!found[0].truth && strcmp(found[0].named, "c") == 0 && found[0].count == 3);
    assert_true(strcmp(found[1].truth, "b") == 0 && found[1].count == 2);
    scorecard_free(&card);
}

static void purity_counts_each_clusters_commonest_label(void **state)
{
    (void)state;
    struct scorecard card = {0};
    add(&card, 2, (struct scored_result){.truth = "a", .entry = 7});
    add(&card, 4, (struct scored_result){.truth = "a", .entry = 0});
    add(&card, 3, (struct scored_result){.truth = "b", .entry = 7});
    add(&card, 1, (struct scored_result){.truth = "b", .entry = 0});
    add(&card, 9, (struct scored_result){.truth = "b", .is_unknown = true});
    size_t clusters;
    assert_int_equal(scorecard_purity(&card, &clusters), 4 + 3);
    assert_int_equal(clusters, 2);
    scorecard_free(&card);
}

static void the_suggested_score_is_the_lowest_that_is_precise_enough(void **state)
{
    (void)state;
    struct scorecard card = {0};
    double score;
    add(&card, 1, (struct scored_result){.truth = "a", .best = "b", .score = 0.2});
    assert_false(scorecard_min_score_for(&card, 0.5, 1, &score));
    add(&card, 2, (struct scored_result){.truth = "a", .best = "a", .score = 0.9});
    add(&card, 1, (struct scored_result){.truth = "a", .best = "a", .score = 0.5});
    add(&card, 1, (struct scored_result){.truth = "a", .best = "b", .score = 0.5}); /* a tie */
    assert_true(scorecard_min_score_for(&card, 1, 1, &score) && fabs(score - 0.7) < 1e-9);
    assert_true(scorecard_min_score_for(&card, 0.75, 1, &score) && fabs(score - 0.35) < 1e-9);
    assert_true(scorecard_min_score_for(&card, 0.6, 1, &score) && score < 0.2 && score > 0.19);
    assert_true(scorecard_min_score_for(&card, 0.6, 0.1, &score) && score == 0.1);
    assert_true(scorecard_min_score_for(&card, 1, 0.55, &score) && score == 0.55);
    scorecard_free(&card);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_wrong_and_unknown_answers_are_told_apart),
        cmocka_unit_test(the_commonest_confusions_come_first),
        cmocka_unit_test(purity_counts_each_clusters_commonest_label),
        cmocka_unit_test(the_suggested_score_is_the_lowest_that_is_precise_enough),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
