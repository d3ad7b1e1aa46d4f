#include "core/photo/model.h"

#include "tests/unit/core/photo/fixtures.h"

enum {
    SIGNS = 3,
    AXES = 64,
    HEADER = 32,       /* bytes */
    RECORD = 6 + AXES, /* the bytes for each example */
};

static const uint32_t LABELS[SIGNS] = {900, 5, 70};

struct saved {
    struct engram_photo *photo;
    uint8_t *bytes;
    size_t size;
};

static int save_once(void **state)
{
    static struct saved saved;
    saved.photo = fit_signs(SIGNS, 1);
    saved.bytes = saved_bytes(saved.photo);
    saved.size = engram_photo_saved_size(saved.photo);
    *state = &saved;
    return 0;
}

static int free_once(void **state)
{
    struct saved *saved = *state;
    engram_photo_free(saved->photo);
    free(saved->bytes);
    return 0;
}

static void a_loaded_model_recalls_alike_under_every_kernel_set(void **state)
{
    const struct saved *saved = *state;
    for (size_t set = 0; engram_kernels_at(set); set++) {
        struct engram_photo *photo = NULL;
        assert_int_equal(engram_photo_load(&photo, engram_kernels_at(set), saved->bytes,
                                           saved->size, LABELS, SIGNS),
                         ENGRAM_OK);
        assert_same_state(photo, saved->photo);
        for (uint64_t sign = 0; sign < 3 * SIGNS; sign++) {
            struct shot shot = photograph(sign, 1);
            struct engram_match expected = best_match(saved->photo, shot_image(&shot));
            struct engram_match match = best_match(photo, shot_image(&shot));
            assert_int_equal(match.label, LABELS[expected.label]);
            assert_true(match.score == expected.score);
        }
        engram_photo_free(photo);
    }
}

static enum engram_status try_to_load(const uint8_t *bytes, size_t size, size_t count)
{
    struct engram_photo *photo = NULL;
    enum engram_status status =
        engram_photo_load(&photo, engram_kernels_best(), bytes, size, LABELS, count);
    assert_int_equal(photo != NULL, status == ENGRAM_OK);
    engram_photo_free(photo);
    return status;
}

static void another_size_or_count_is_refused(void **state)
{
    const struct saved *saved = *state;
    assert_int_equal(try_to_load(NULL, 0, 0), ENGRAM_INVALID);
    assert_int_equal(try_to_load(saved->bytes, saved->size - 1, SIGNS), ENGRAM_INVALID);
    assert_int_equal(try_to_load(saved->bytes, saved->size, SIGNS - 1), ENGRAM_INVALID);
    assert_int_equal(try_to_load(saved->bytes, saved->size - RECORD, SIGNS - 1), ENGRAM_INVALID);
    assert_int_equal(try_to_load(saved->bytes, saved->size, SIZE_MAX), ENGRAM_INVALID);
}

static void numbers_unsafe_to_compute_with_are_refused(void **state)
{
    const struct saved *saved = *state;
    size_t codes = saved->size - SIGNS * RECORD;
    size_t centres = codes - AXES;
    size_t axis = HEADER + sizeof(struct photo_axis);
    const struct {
        size_t offset;
        size_t length;
        int byte;
    } damages[] = {
        {0, 1, ENGRAM_PHOTO_VERSION + 1},
        {HEADER - sizeof(struct photo_thresholds), sizeof(uint32_t), 0xff},
        {axis, 1, 65},
        {axis + offsetof(struct photo_axis, scale), sizeof(float), 0xff},
        {axis + offsetof(struct photo_axis, origin), sizeof(float), 0xff},
        {centres, 2, 100},
        {codes, 1, 1},        /* the cell */
        {codes + 2, 1, 0},    /* the weight */
        {codes + 4, 2, 0x7f}, /* the group */
        {codes + 6, 1, 0x80},
        {codes + 6, AXES, 20},
    };
    for (size_t i = 0; i < sizeof damages / sizeof damages[0]; i++) {
        uint8_t *bytes = saved_bytes(saved->photo);
        memset(bytes + damages[i].offset, damages[i].byte, damages[i].length);
        assert_int_equal(try_to_load(bytes, saved->size, SIGNS), ENGRAM_INVALID);
        free(bytes);
    }
}

static void loading_survives_each_failed_allocation(void **state)
{
    const struct saved *saved = *state;
    bool failed = true;
    for (long successes = 0; failed; successes++) {
        allocation_fail_after(successes);
        enum engram_status status = try_to_load(saved->bytes, saved->size, SIGNS);
        failed = allocation_restore();
        assert_int_equal(status, failed ? ENGRAM_NO_MEMORY : ENGRAM_OK);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loaded_model_recalls_alike_under_every_kernel_set),
        cmocka_unit_test(another_size_or_count_is_refused),
        cmocka_unit_test(numbers_unsafe_to_compute_with_are_refused),
        cmocka_unit_test(loading_survives_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, save_once, free_once);
}
