#include "core/photo/training_set.h"

#include "tests/unit/support/unit.h"

enum {
    EXAMPLES = 400000,
    MOST_STUDIES = 120000,
};

static uint32_t labels[EXAMPLES];

static uint32_t pixels[EXAMPLES]; /* a picture of one pixel for each */

static struct engram_image example(void *channels, size_t index)
{
    pixels[index] = (uint32_t)index;
    return (struct engram_image){(uint8_t *)&pixels[index], 1, 1, *(size_t *)channels, 4};
}

/* Plans for `labels`, and checks that each group is one run of views, of one label. */
static struct photo_training_set checked_plan(size_t channels)
{
    struct engram_photo_source source = {&channels, EXAMPLES, labels, example};
    struct photo_training_set set;
    assert_int_equal(engram_photo_training_set_plan(&set, &source, NULL, SIZE_MAX), ENGRAM_OK);
    assert_in_range(set.view_count, 1, MOST_STUDIES);
    size_t runs = 1;
    for (const struct photo_view *view = set.views + 1; view < set.views + set.view_count; view++) {
        runs += view->group != view[-1].group;
        if (view->group > 0 && view->group == view[-1].group) {
            assert_int_equal(labels[view->example->index], labels[view[-1].example->index]);
        }
    }
    assert_int_equal(runs, set.group_count);
    return set;
}

static void the_work_is_bounded_however_many_labels_there_are(void **state)
{
    (void)state;
    static const uint32_t counts[] = {1000, EXAMPLES};
    for (size_t c = 0; c < 2; c++) {
        for (uint32_t i = 0; i < EXAMPLES; i++) {
            labels[i] = i % counts[c];
        }
        struct photo_training_set set = checked_plan(c == 0 ? 4 : 3);
        engram_photo_training_set_release(&set);
    }
}

static void a_rare_label_is_taken_whole_and_a_common_one_evenly(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < EXAMPLES; i++) {
        labels[i] = i < 10;
    }
    struct photo_training_set set = checked_plan(3);
    size_t rare = 0;
    size_t late = 0;
    for (size_t i = 0; i < set.view_count; i++) {
        if (set.views[i].number == 0 && set.views[i].example) {
            rare += labels[set.views[i].example->index];
            late += set.views[i].example->index >= EXAMPLES / 2;
        }
    }
    assert_int_equal(rare, 10);
    assert_in_range(100 * late / set.studied, 48, 52);
    engram_photo_training_set_release(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_work_is_bounded_however_many_labels_there_are),
        cmocka_unit_test(a_rare_label_is_taken_whole_and_a_common_one_evenly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
