#include "server/models/tally.h"

#include "tests/unit/support/unit.h"

#include <math.h>

static void add(struct tally *tally, size_t times, struct verdict verdict)
{
    for (size_t i = 0; i < times; i++) {
        assert_true(tally_add(tally, &verdict));
    }
}

static void right_wrong_and_unknown_answers_are_told_apart(void **state)
{
    (void)state;
    struct tally tally = {0};
    add(&tally, 1, (struct verdict){.truth = "a", .best = "a"});
    add(&tally, 2, (struct verdict){.truth = "a", .best = "a", .is_unknown = true});
    add(&tally, 4, (struct verdict){.truth = "a", .best = "b"});
    add(&tally, 8, (struct verdict){.best = "a", .is_unknown = true});
    add(&tally, 16, (struct verdict){.best = "a"});
    add(&tally, 32, (struct verdict){.has_cluster = true}); /* in a cluster with no name */
    assert_int_equal(tally.count, 63);
    assert_int_equal(tally.correct, 1 + 8);
    assert_int_equal(tally.unknown, 2 + 8);
    assert_int_equal(tally.named_rightly, 1);
    assert_int_equal(tally.best_is_right, 1 + 2);
    assert_int_equal(tally.negatives, 8 + 16 + 32);

    const struct label_score *scores = (const void *)tally.label_scores.data;
    assert_int_equal(tally.label_scores.size, 2 * sizeof *scores);
    assert_memory_equal(&scores[0], (&(struct label_score){scores[0].label, 7, 1, 2, 17}),
                        sizeof *scores);
    assert_string_equal(scores[1].label, "b");
    assert_int_equal(scores[1].named, 4);
    tally_free(&tally);
}

static void the_commonest_confusions_come_first(void **state)
{
    (void)state;
    struct tally tally = {0};
    struct confusion found[2];
    assert_int_equal(tally_confusions(&tally, found, 2), 0);
    add(&tally, 1, (struct verdict){.truth = "a", .best = "b"});
    add(&tally, 2, (struct verdict){.truth = "b", .best = "a"});
    add(&tally, 3, (struct verdict){.best = "c"});
    add(&tally, 9, (struct verdict){.truth = "c", .best = "c"});
    assert_int_equal(tally_confusions(&tally, found, 2), 2);
    assert_true(!found[0].truth && strcmp(found[0].named, "c") == 0 && found[0].count == 3);
    assert_true(strcmp(found[1].truth, "b") == 0 && found[1].count == 2);
    tally_free(&tally);
}

static void purity_counts_each_clusters_commonest_label(void **state)
{
    (void)state;
    struct tally tally = {0};
    add(&tally, 2, (struct verdict){.truth = "a", .has_cluster = true, .cluster = 7});
    add(&tally, 4, (struct verdict){.truth = "a", .has_cluster = true, .cluster = 0});
    add(&tally, 3, (struct verdict){.truth = "b", .has_cluster = true, .cluster = 7});
    add(&tally, 1, (struct verdict){.truth = "b", .has_cluster = true, .cluster = 0});
    add(&tally, 9, (struct verdict){.truth = "b", .is_unknown = true});
    size_t clusters;
    assert_int_equal(tally_purity(&tally, &clusters), 4 + 3);
    assert_int_equal(clusters, 2);
    tally_free(&tally);
}

static void the_suggested_score_is_the_lowest_that_is_precise_enough(void **state)
{
    (void)state;
    struct tally tally = {0};
    double score;
    add(&tally, 1, (struct verdict){.truth = "a", .best = "b", .score = 0.2});
    assert_false(tally_min_score_for(&tally, 0.5, &score));
    add(&tally, 2, (struct verdict){.truth = "a", .best = "a", .score = 0.9});
    add(&tally, 1, (struct verdict){.truth = "a", .best = "a", .score = 0.5});
    add(&tally, 1, (struct verdict){.truth = "a", .best = "b", .score = 0.5}); /* a tie */
    assert_true(tally_min_score_for(&tally, 1, &score) && fabs(score - 0.7) < 1e-9);
    assert_true(tally_min_score_for(&tally, 0.75, &score) && fabs(score - 0.35) < 1e-9);
    assert_true(tally_min_score_for(&tally, 0.6, &score) && score < 0.2 && score > 0.19);
    tally_free(&tally);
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
