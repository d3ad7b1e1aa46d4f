#include "core/photo/search.h"

#include "tests/unit/support/unit.h"

#include <math.h>

enum {
    EXAMPLES = 1100
}; /* more than a page */

/* Codes near one another, in so few places that distances often tie. */
static struct vision_code draw_code(struct engram_random *random, uint32_t labels)
{
    struct vision_code code = {.parts = {100}};
    for (size_t i = 1; i < VISION_CODE; i += 8) {
        code.parts[i] = (int8_t)(10 * (int)engram_random_below(random, 4) - 15);
    }
    code.square = vision_product(&code, &code);
    bool is_negative = engram_random_below(random, 20) == 0;
    code.label = is_negative ? ENGRAM_NO_LABEL : 64 * (uint32_t)engram_random_below(random, labels);
    return code;
}

static int32_t distance_to(const struct engram_photo *photo, const struct vision_code *query,
                           size_t index)
{
    const struct vision_code *code = engram_rows_at(&photo->codes, index);
    return query->square + code->square - 2 * vision_product(query, code);
}

/* The nearest example that is negative, or else has a label not yet `listed`. SIZE_MAX if none. */
static size_t nearest(const struct engram_photo *photo, const struct vision_code *query,
                      bool negative, const struct engram_match *listed, size_t count)
{
    size_t best = SIZE_MAX;
    int32_t least = INT32_MAX;
    for (size_t i = 0; i < photo->codes.count; i++) {
        uint32_t label = ((const struct vision_code *)engram_rows_at(&photo->codes, i))->label;
        bool counts = (label == ENGRAM_NO_LABEL) == negative;
        for (size_t j = 0; counts && j < count; j++) {
            counts = listed[j].label != label;
        }
        if (counts && distance_to(photo, query, i) <= least) {
            least = distance_to(photo, query, i);
            best = i;
        }
    }
    return best;
}

static void assert_searches(const struct engram_photo *photo, const struct vision_code *query,
                            size_t top_k)
{
    struct engram_match matches[ENGRAM_PHOTO_MAX_TOP_K] = {0};
    size_t found = engram_photo_search(photo, query, SIZE_MAX, top_k, matches);
    assert_true(found == top_k || nearest(photo, query, false, matches, found) == SIZE_MAX);
    for (size_t i = 0; i < found; i++) {
        assert_int_equal(matches[i].index, nearest(photo, query, false, matches, i));
        assert_true(matches[i].score >= 0 && matches[i].score <= (i ? matches[i - 1].score : 1));
    }
    double best = distance_to(photo, query, matches[0].index);
    double negative = distance_to(photo, query, nearest(photo, query, true, NULL, 0));
    double cosine = 1 - best / (2 * PHOTO_RADIUS * PHOTO_RADIUS);
    double trust = best > 0 ? fmin(1, pow(negative / best / 1.5, 4)) : 1;
    assert_true(fabs(matches[0].score - cosine * trust) < 1e-9);
}

static struct engram_photo *draw_model(struct engram_random *random, uint32_t labels)
{
    struct photo_projection *unused = NULL;
    struct engram_photo *photo = engram_photo_create(engram_kernels_best(), &unused);
    assert_non_null(photo);
    for (size_t i = 0; i < EXAMPLES; i++) {
        struct vision_code *code = engram_rows_append(&photo->codes);
        assert_non_null(code);
        *code = draw_code(random, labels);
    }
    return photo;
}

static void the_search_equals_a_plain_one(void **state)
{
    (void)state;
    struct engram_random random = {1};
    static const size_t depths[] = {1, 1, 1, 2, 3, 3, 10, ENGRAM_PHOTO_MAX_TOP_K};
    for (uint32_t labels = 1; labels < 1000; labels *= 5) {
        struct engram_photo *photo = draw_model(&random, labels);
        for (size_t i = 0; i < sizeof depths / sizeof depths[0]; i++) {
            struct vision_code query = draw_code(&random, 1);
            assert_searches(photo, &query, depths[i]);
        }
        engram_photo_free(photo);
    }
}

static void a_skipped_example_is_as_good_as_removed(void **state)
{
    (void)state;
    struct engram_random random = {2};
    struct engram_photo *photo = draw_model(&random, 5);
    for (size_t index = EXAMPLES - 1; index > 100; index -= 100) {
        struct vision_code query =
            *(const struct vision_code *)engram_rows_at(&photo->codes, index);
        struct engram_match skipping;
        struct engram_match removed;
        assert_int_equal(engram_photo_search(photo, &query, index, 1, &skipping), 1);
        assert_int_equal(engram_photo_remove(photo, &index, 1), ENGRAM_OK);
        assert_int_equal(engram_photo_search(photo, &query, SIZE_MAX, 1, &removed), 1);
        assert_int_equal(skipping.label, removed.label);
        assert_true(skipping.score == removed.score);
    }
    engram_photo_free(photo);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_search_equals_a_plain_one),
        cmocka_unit_test(a_skipped_example_is_as_good_as_removed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
