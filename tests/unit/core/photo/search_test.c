#include "core/photo/search.h"

#include <engram/random.h>

#include "tests/unit/core/photo/blank.h"
#include "tests/unit/support/unit.h"

#include <string.h>

enum {
    AXES = 128,
    FEW = 1000,  /* few enough that a search sees them all */
    MANY = 9000, /* too many for that */
    DEEPEST = ENGRAM_PHOTO_MAX_TOP_K,
};

/* Codes near their label's own, in so few places that distances often tie. */
static struct photo_code draw_code(const struct engram_photo *photo, struct engram_random *random,
                                   uint32_t labels)
{
    uint32_t label = (uint32_t)engram_random_below(random, labels);
    struct engram_random of_label = {label};
    struct photo_code code = {.parts = {40}};
    for (size_t i = 1; i < AXES; i += 8) {
        code.parts[i] = (int8_t)(10 * (int)engram_random_below(random, 3) - 10);
        code.parts[i + 1] = (int8_t)((int)engram_random_below(&of_label, 56) - 28);
    }
    assert_true(engram_photo_code_complete(&photo->projection, &code));
    code.label = engram_random_below(random, 20) == 0 ? ENGRAM_NO_LABEL : 64 * label;
    return code;
}

static int32_t distance_between(const struct photo_code *a, const struct photo_code *b)
{
    int32_t sum = 0;
    for (size_t i = 0; i < AXES; i++) {
        sum += (a->parts[i] - b->parts[i]) * (a->parts[i] - b->parts[i]);
    }
    return sum;
}

static void store(struct engram_photo *photo, const struct photo_code *code)
{
    struct photo_place place = engram_photo_place(photo, &(struct engram_image){0}, code);
    assert_int_equal(engram_photo_store(photo, code, place), ENGRAM_OK);
}

static struct engram_photo *draw_model(struct engram_random *random, uint32_t labels, size_t count)
{
    struct engram_photo *photo = blank_photo(AXES, 1 + count / 128);
    assert_non_null(photo);
    for (size_t i = 0; i < photo->centres.count; i++) {
        struct photo_code code = draw_code(photo, random, labels);
        memcpy(engram_rows_edit(&photo->centres, i), &code, photo->centres.row_size);
    }
    for (size_t i = 0; i < count; i++) {
        struct photo_code code = draw_code(photo, random, labels);
        store(photo, &code);
    }
    return photo;
}

/* The last of the nearest examples with this label. */
static size_t nearest(const struct engram_photo *photo, const struct photo_code *query,
                      uint32_t label)
{
    size_t best = SIZE_MAX;
    int32_t least = INT32_MAX;
    for (size_t i = 0; i < photo->count; i++) {
        const struct photo_code *code = engram_photo_stored(photo, i);
        if (code->label == label && distance_between(query, code) <= least) {
            least = distance_between(query, code);
            best = i;
        }
    }
    return best;
}

static void assert_searches(const struct engram_photo *photo, const struct photo_code *query,
                            size_t wanted)
{
    struct photo_ranking ranking;
    engram_photo_search(photo, query, wanted, &ranking);
    size_t labels = photo->prototypes.count;
    assert_int_equal(ranking.count, wanted < labels ? wanted : labels);
    int32_t farthest = 0;
    for (size_t i = 0; i < ranking.count; i++) {
        const struct photo_candidate *candidate = &ranking.candidates[i];
        assert_int_equal(engram_photo_index(photo, candidate->example.code->serial),
                         nearest(photo, query, candidate->best.code->label));
        assert_true(candidate->best.distance >= farthest);
        farthest = candidate->best.distance;
    }
    size_t nearer = 0;
    for (size_t i = 0; i < labels; i++) {
        nearer += distance_between(query, engram_rows_at(&photo->prototypes, i)) < farthest;
    }
    assert_true(nearer < ranking.count);
    assert_int_equal(engram_photo_index(photo, ranking.negative.code->serial),
                     nearest(photo, query, ENGRAM_NO_LABEL));
}

static void the_search_of_a_small_model_equals_a_plain_one(void **state)
{
    (void)state;
    struct engram_random random = {1};
    static const size_t depths[] = {1, 1, 2, 3, 3, 10, DEEPEST};
    for (uint32_t labels = 1; labels < 1000; labels *= 5) {
        struct engram_photo *photo = draw_model(&random, labels, FEW);
        for (size_t i = 0; i < sizeof depths / sizeof depths[0]; i++) {
            struct photo_code query = draw_code(photo, &random, labels);
            assert_searches(photo, &query, depths[i]);
        }
        engram_photo_free(photo);
    }
}

static void in_a_large_model_a_correction_wins_and_each_label_has_an_example(void **state)
{
    (void)state;
    struct engram_random random = {2};
    struct engram_photo *photo = draw_model(&random, 30, MANY);
    for (size_t index = 0; index < MANY; index += 311) {
        uint32_t label = 64 * (uint32_t)engram_random_below(&random, 30);
        struct photo_code query;
        memcpy(&query, engram_photo_stored(photo, index), photo_code_size(&photo->projection));
        assert_int_equal(engram_photo_relabel(photo, index, label), ENGRAM_OK);
        struct photo_ranking ranking;
        engram_photo_search(photo, &query, DEEPEST, &ranking);
        assert_int_equal(ranking.count, 30);
        assert_int_equal(ranking.candidates[0].best.code->label, label);
        assert_int_equal(ranking.candidates[0].best.distance, 0);
        for (size_t i = 0; i < ranking.count; i++) {
            size_t example = engram_photo_index(photo, ranking.candidates[i].example.code->serial);
            assert_int_equal(engram_photo_stored(photo, example)->label,
                             ranking.candidates[i].best.code->label);
        }
    }
    engram_photo_free(photo);
}

static uint32_t renumbered(uint32_t label)
{
    return label == ENGRAM_NO_LABEL ? label : 1000000 - label / 64;
}

static void change_at_random(struct engram_photo *photo, struct engram_random *random)
{
    struct photo_code code = draw_code(photo, random, 40);
    size_t index = engram_random_below(random, photo->count - 1);
    switch (engram_random_below(random, 3)) {
    case 0:
        store(photo, &code);
        break;
    case 1:
        assert_int_equal(engram_photo_relabel(photo, index, code.label), ENGRAM_OK);
        break;
    default:
        assert_int_equal(engram_photo_remove(photo, (size_t[]){index, index + 1}, 2), ENGRAM_OK);
    }
}

/* What a restart does: the same examples, stored afresh, with other numbers for their labels. */
static struct engram_photo *reloaded(const struct engram_photo *photo)
{
    static uint32_t labels[2 * MANY];
    for (size_t i = 0; i < photo->count; i++) {
        labels[i] = renumbered(engram_photo_stored(photo, i)->label);
    }
    size_t size = engram_photo_saved_size(photo);
    void *bytes = malloc(size);
    assert_non_null(bytes);
    engram_photo_save(photo, bytes);
    struct engram_photo *copy = NULL;
    assert_int_equal(
        engram_photo_load(&copy, engram_kernels_at(0), bytes, size, labels, photo->count),
        ENGRAM_OK);
    free(bytes);
    return copy;
}

static void answers_owe_nothing_to_the_history_of_changes(void **state)
{
    (void)state;
    struct engram_random random = {3};
    struct engram_photo *photo = draw_model(&random, 30, MANY);
    for (size_t i = 0; i < 300; i++) {
        change_at_random(photo, &random);
    }
    struct engram_photo *fresh = reloaded(photo);
    for (size_t i = 0; i < 200; i++) {
        struct photo_code query = draw_code(photo, &random, 45);
        struct photo_ranking ours;
        struct photo_ranking theirs;
        engram_photo_search(photo, &query, 2 + i % 50, &ours);
        engram_photo_search(fresh, &query, 2 + i % 50, &theirs);
        assert_int_equal(ours.count, theirs.count);
        assert_int_equal(ours.negative.distance, theirs.negative.distance);
        for (size_t j = 0; j < ours.count; j++) {
            assert_int_equal(ours.candidates[j].best.distance, theirs.candidates[j].best.distance);
            assert_int_equal(engram_photo_index(photo, ours.candidates[j].example.code->serial),
                             engram_photo_index(fresh, theirs.candidates[j].example.code->serial));
        }
    }
    engram_photo_free(fresh);
    engram_photo_free(photo);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_search_of_a_small_model_equals_a_plain_one),
        cmocka_unit_test(in_a_large_model_a_correction_wins_and_each_label_has_an_example),
        cmocka_unit_test(answers_owe_nothing_to_the_history_of_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
