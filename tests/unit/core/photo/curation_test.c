/* Audit and discovery, and the memory that they and a fit may take. */
#include "tests/unit/core/photo/fixtures.h"
#include "tests/unit/support/work.h"

static struct engram_photo_suspect suspects[ALBUM_CAPACITY];
static size_t group_of[ALBUM_CAPACITY];
static struct engram_group groups[ALBUM_CAPACITY];

static enum engram_status audit(struct album *album, size_t *found, const struct engram_work *work)
{
    struct engram_photo_source source = album_source(album);
    return engram_photo_audit(engram_kernels_best(), &source, suspects, found, work);
}

static enum engram_status discover(struct album *album, size_t *found,
                                   const struct engram_work *work)
{
    struct engram_photo_source source = album_source(album);
    return engram_photo_discover(engram_kernels_best(), &source, group_of, groups, found, work);
}

static void a_wrong_label_is_the_first_suspect_in_either_half(void **state)
{
    (void)state;
    for (size_t wrong = 1; wrong < 24; wrong += 21) {
        struct album *album = album_create(3, 8);
        album->labels[wrong] = 2;
        size_t found = 0;
        allocation_peak();
        assert_int_equal(audit(album, &found, NULL), ENGRAM_OK);
        assert_true(allocation_peak() <= engram_photo_fit_memory(album->count, 0, 3));
        assert_int_equal(found, album->count);
        assert_int_equal(suspects[0].index, wrong);
        assert_int_equal(album->labels[suspects[0].rival], 1);
        assert_true(suspects[0].doubt > 0.5);
        free(album);
    }
}

static void each_sign_gets_one_group_however_many_there_are(void **state)
{
    (void)state;
    static const uint32_t shapes[][2] = {{1, 1}, {1, 6}, {2, 6}, {7, 4}};
    for (size_t i = 0; i < sizeof shapes / sizeof shapes[0]; i++) {
        struct album *album = album_create(shapes[i][0], shapes[i][1]);
        size_t found = 0;
        allocation_peak();
        assert_int_equal(discover(album, &found, NULL), ENGRAM_OK);
        assert_true(allocation_peak() <= engram_photo_discover_memory(album->count));
        assert_int_equal(found, shapes[i][0]);
        for (size_t shot = 0; shot < album->count; shot++) {
            assert_int_equal(groups[group_of[shot]].count, shapes[i][1]);
            assert_int_equal(album->labels[groups[group_of[shot]].typical], album->labels[shot]);
        }
        free(album);
    }
}

/* The counts grow by half each time, since each try costs a part of a fit. */
static void both_stop_cleanly_when_cancelled_or_starved(void **state)
{
    (void)state;
    struct album *album = album_create(2, 1);
    for (size_t kind = 0; kind < 4; kind++) {
        bool is_starved = kind % 2;
        bool was_stopped = true;
        for (long allowed = 0; was_stopped; allowed += 1 + allowed / 2) {
            long asks = allowed;
            struct engram_work work = cancel_after(&asks);
            size_t found = 0;
            allocation_fail_after(is_starved ? allowed : -1);
            enum engram_status status =
                (kind < 2 ? audit : discover)(album, &found, is_starved ? NULL : &work);
            was_stopped = allocation_restore() || asks < 0;
            enum engram_status failure = is_starved ? ENGRAM_NO_MEMORY : ENGRAM_CANCELLED;
            assert_int_equal(status, was_stopped ? failure : ENGRAM_OK);
            assert_int_equal(found == 0, was_stopped);
        }
    }
    free(album);
}

static void a_fit_takes_most_of_the_memory_that_it_states_and_no_more(void **state)
{
    (void)state;
    struct album *album = album_create(30, 2);
    allocation_peak();
    engram_photo_free(album_fit(album));
    size_t stated = engram_photo_fit_memory(album->count, 0, 30);
    assert_in_range(allocation_peak(), stated * 3 / 4, stated);
    free(album);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_label_is_the_first_suspect_in_either_half),
        cmocka_unit_test(each_sign_gets_one_group_however_many_there_are),
        cmocka_unit_test(both_stop_cleanly_when_cancelled_or_starved),
        cmocka_unit_test(a_fit_takes_most_of_the_memory_that_it_states_and_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
