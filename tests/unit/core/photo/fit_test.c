#include "tests/unit/core/photo/fixtures.h"

#include <pthread.h>

enum {
    UNSEEN_TAKE = 1000
};

static void assert_names_new_takes(const struct engram_photo *photo, uint32_t signs)
{
    for (uint32_t i = 0; i < 4 * signs; i++) {
        assert_int_equal(name_of(photo, photograph(i % signs, UNSEEN_TAKE + i)), i % signs);
    }
}

static void assert_knows_no_blank_or_noise(const struct engram_photo *photo)
{
    struct engram_random random = {1};
    for (int level = 0; level <= 255; level += 51) {
        struct shot shot;
        memset(shot.pixels, level, sizeof shot.pixels);
        assert_int_equal(name_of(photo, shot), ENGRAM_NO_LABEL);
        for (size_t i = 0; i < sizeof shot.pixels; i++) {
            shot.pixels[i] = (uint8_t)engram_random_next(&random);
        }
        assert_int_equal(name_of(photo, shot), ENGRAM_NO_LABEL);
    }
}

static void few_examples_name_new_takes_and_nothing_else(void **state)
{
    (void)state;
    static const uint32_t shapes[][2] = {{1, 1}, {2, 3}, {8, 1}};
    for (size_t i = 0; i < sizeof shapes / sizeof shapes[0]; i++) {
        struct engram_photo *photo = fit_signs(shapes[i][0], shapes[i][1]);
        assert_names_new_takes(photo, shapes[i][0]);
        assert_knows_no_blank_or_noise(photo);
        engram_photo_free(photo);
    }
}

/* More labels than the shortest code has parts, and more views than a block has rows. */
static void many_labels_are_told_apart(void **state)
{
    (void)state;
    struct engram_photo *photo = fit_signs(70, 3);
    assert_names_new_takes(photo, 70);
    assert_knows_no_blank_or_noise(photo);
    engram_photo_free(photo);
}

static void colour_alone_tells_labels_apart(void **state)
{
    (void)state;
    struct album *album = album_create(1, 4);
    for (size_t i = 0; i < 2 * sizeof(struct shot); i += 3) {
        uint8_t *pixel = album->shots[1 + i / sizeof(struct shot)].pixels + i % sizeof(struct shot);
        uint8_t red = pixel[0];
        pixel[0] = pixel[2];
        pixel[2] = red;
    }
    album->count = 2;
    album->labels[1] = 1;
    struct engram_photo *photo = album_fit(album);
    assert_int_equal(name_of(photo, album->shots[2]), 1);
    assert_int_equal(name_of(photo, album->shots[3]), 0);
    engram_photo_free(photo);
    free(album);
}

static void twins_and_blanks_can_be_taught(void **state)
{
    (void)state;
    struct album *album = album_create(5, 1);
    album->shots[1] = album->shots[0];
    memset(&album->shots[2], 0, sizeof(struct shot));
    memset(&album->shots[3], 255, sizeof(struct shot));
    struct engram_photo *photo = album_fit(album);
    for (size_t i = 1; i < album->count; i++) {
        assert_int_equal(name_of(photo, album->shots[i]), i);
    }
    assert_int_equal(name_of(photo, photograph(4, UNSEEN_TAKE)), 4);
    engram_photo_free(photo);
    free(album);
}

static void taught_negatives_turn_a_lookalike_away(void **state)
{
    (void)state;
    struct album *album = album_create(3, 3);
    for (size_t i = 2; i < album->count; i += 3) {
        album->labels[i] = ENGRAM_NO_LABEL;
    }
    struct engram_photo *photo = album_fit(album);
    assert_names_new_takes(photo, 2);
    assert_int_equal(name_of(photo, photograph(2, UNSEEN_TAKE)), ENGRAM_NO_LABEL);
    engram_photo_free(photo);
    free(album);
}

static struct engram_photo *fit_drawings(uint32_t signs, struct album *crops)
{
    static struct drawing drawings[8];
    for (uint32_t i = 0; i < signs; i++) {
        drawings[i] = draw_sign(i);
        crops->drawings[crops->count] = &drawings[i];
        crops->labels[crops->count++] = i;
    }
    struct engram_photo *photo = album_fit(crops);
    free(crops);
    return photo;
}

static void drawings_alone_name_photographs_and_recall_as_themselves(void **state)
{
    (void)state;
    struct engram_photo *photo = fit_drawings(4, album_create(0, 0));
    assert_names_new_takes(photo, 4);
    assert_knows_no_blank_or_noise(photo);
    struct drawing drawing = draw_sign(2);
    assert_int_equal(best_match(photo, drawing_image(&drawing)).index, 2);
    assert_true(best_match(photo, drawing_image(&drawing)).score == 1);

    drawing = draw_sign(4); /* one more needs no fit */
    struct engram_image image = drawing_image(&drawing);
    assert_int_equal(engram_photo_add(photo, &image, 4), ENGRAM_OK);
    struct shot shot = photograph(4, UNSEEN_TAKE);
    assert_int_equal(best_match(photo, shot_image(&shot)).label, 4);
    engram_photo_free(photo);
}

static void many_crops_of_one_label_drown_no_drawing_of_another(void **state)
{
    (void)state;
    struct engram_photo *photo = fit_drawings(3, album_create(1, 200));
    assert_names_new_takes(photo, 3);
    engram_photo_free(photo);
}

/* Sign 9 is another make of sign 1: nothing like its other examples. */
static void one_correction_mends_other_takes_at_once_and_after_a_fit(void **state)
{
    (void)state;
    struct album *album = album_create(3, 20);
    struct engram_photo *photos[2] = {album_fit(album)};
    assert_int_not_equal(name_of(photos[0], photograph(9, UNSEEN_TAKE)), 1);
    album->shots[album->count] = photograph(9, 0);
    album->labels[album->count] = 1;
    struct engram_image correction = shot_image(&album->shots[album->count++]);
    assert_int_equal(engram_photo_add(photos[0], &correction, 1), ENGRAM_OK);
    photos[1] = album_fit(album);
    for (size_t i = 0; i < 2; i++) {
        size_t mended = 0;
        for (uint64_t take = UNSEEN_TAKE; take < UNSEEN_TAKE + 20; take++) {
            mended += name_of(photos[i], photograph(9, take)) == 1;
        }
        assert_in_range(mended, 18, 20);
        assert_names_new_takes(photos[i], 3);
        engram_photo_free(photos[i]);
    }
    free(album);
}

static void a_wrong_label_misleads_no_other_take(void **state)
{
    (void)state;
    struct album *album = album_create(6, 20);
    album->labels[0] = 1;
    struct engram_photo *photo = album_fit(album);
    for (uint64_t take = UNSEEN_TAKE; take < UNSEEN_TAKE + 50; take++) {
        assert_int_equal(name_of(photo, photograph(0, take)), 0);
    }
    engram_photo_free(photo);
    free(album);
}

static void the_axes_owe_nothing_to_order_or_to_negative_examples(void **state)
{
    (void)state;
    struct album *album = album_create(2, 2);
    struct engram_photo *photo = album_fit(album);
    album->shots[album->count] = album->shots[0];
    album->labels[album->count++] = 0;
    album->shots[0] = photograph(7, 0);
    album->labels[0] = ENGRAM_NO_LABEL;
    struct engram_photo *other = album_fit(album);
    assert_int_equal(engram_photo_fingerprint(other), engram_photo_fingerprint(photo));
    assert_true(engram_photo_min_score(other) == engram_photo_min_score(photo));
    engram_photo_free(other);
    engram_photo_free(photo);
    free(album);
}

struct half {
    engram_task *task;
    void *argument;
    size_t first;
    size_t count;
};

static void *run_half(void *argument)
{
    const struct half *half = argument;
    for (size_t i = half->first; i < half->count; i += 2) {
        half->task(half->argument, half->count - 1 - i);
    }
    return NULL;
}

static void run_backwards(void *context, size_t count, engram_task *task, void *argument)
{
    (void)context;
    pthread_t thread;
    struct half odd = {task, argument, 1, count};
    assert_int_equal(pthread_create(&thread, NULL, run_half, &odd), 0);
    run_half(&(struct half){task, argument, 0, count});
    pthread_join(thread, NULL);
}

/* Frees the album. */
static void assert_every_way_fits_alike(struct album *album)
{
    struct engram_photo *expected = album_fit(album);
    for (size_t i = 0; i < album->count; i++) {
        if (album->labels[i] != ENGRAM_NO_LABEL) {
            album->labels[i] = 4000000000U - 256 * album->labels[i];
        }
    }
    struct engram_photo_source source = album_source(album);
    struct engram_work work = {.parallel_for = run_backwards};
    for (size_t set = 0; engram_kernels_at(set); set++) {
        struct engram_photo *photo = NULL;
        assert_int_equal(engram_photo_fit(&photo, engram_kernels_at(set), &source, &work),
                         ENGRAM_OK);
        assert_same_state(photo, expected);
        engram_photo_free(photo);
    }
    engram_photo_free(expected);
    free(album);
}

static void a_fit_owes_nothing_to_numbering_threads_or_kernels(void **state)
{
    (void)state;
    assert_every_way_fits_alike(album_create(3, 2));
}

static bool count_down(void *context, const char *stage, size_t done, size_t total)
{
    assert_non_null(stage);
    assert_true(done <= total);
    return (*(long *)context)-- > 0;
}

static void a_fit_stops_cleanly_wherever_it_is_cancelled_or_starved(void **state)
{
    (void)state;
    struct album *album = album_create(1, 1);
    struct engram_photo_source source = album_source(album);
    const enum engram_status failures[] = {ENGRAM_CANCELLED, ENGRAM_NO_MEMORY};
    for (size_t kind = 0; kind < 2; kind++) {
        struct engram_photo *photo = NULL;
        long allowed = 0;
        for (; !photo; allowed++) {
            long left = allowed;
            struct engram_work work = {.context = &left, .proceed = kind == 0 ? count_down : NULL};
            allocation_fail_after(kind == 0 ? -1 : allowed);
            enum engram_status status =
                engram_photo_fit(&photo, engram_kernels_best(), &source, &work);
            bool was_stopped = allocation_restore() || left < 0;
            assert_int_equal(status, was_stopped ? failures[kind] : ENGRAM_OK);
            assert_int_equal(photo == NULL, was_stopped);
        }
        assert_true(allowed > 2);
        engram_photo_free(photo);
    }
    free(album);
}

static struct engram_image unreduced(void *album, size_t index)
{
    return (struct engram_image){album_example(album, index).pixels, ENGRAM_PHOTO_SIDE + 1, 1, 1,
                                 0};
}

static void an_example_must_be_reduced(void **state)
{
    (void)state;
    struct album *album = album_create(1, 1);
    struct engram_photo_source source = {album, 1, album->labels, unreduced};
    struct engram_photo *photo = NULL;
    assert_int_equal(engram_photo_fit(&photo, engram_kernels_best(), &source, NULL),
                     ENGRAM_INVALID);
    assert_null(photo);
    free(album);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(few_examples_name_new_takes_and_nothing_else),
        cmocka_unit_test(many_labels_are_told_apart),
        cmocka_unit_test(colour_alone_tells_labels_apart),
        cmocka_unit_test(twins_and_blanks_can_be_taught),
        cmocka_unit_test(taught_negatives_turn_a_lookalike_away),
        cmocka_unit_test(drawings_alone_name_photographs_and_recall_as_themselves),
        cmocka_unit_test(many_crops_of_one_label_drown_no_drawing_of_another),
        cmocka_unit_test(one_correction_mends_other_takes_at_once_and_after_a_fit),
        cmocka_unit_test(a_wrong_label_misleads_no_other_take),
        cmocka_unit_test(the_axes_owe_nothing_to_order_or_to_negative_examples),
        cmocka_unit_test(a_fit_owes_nothing_to_numbering_threads_or_kernels),
        cmocka_unit_test(a_fit_stops_cleanly_wherever_it_is_cancelled_or_starved),
        cmocka_unit_test(an_example_must_be_reduced),
    };
    /* An emulated CPU takes seconds over each fit, and only this test depends on the CPU. */
    if (getenv("BEST_KERNELS")) {
        cmocka_set_test_filter("*_kernels");
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
