#include "core/photo/encoder.h"

#include <engram/random.h>

#include "tests/unit/support/unit.h"

static uint64_t digest_of_features(const struct engram_kernels *kernels)
{
    struct photo_encoder encoder;
    engram_photo_encoder_init(&encoder, kernels);
    struct engram_random random = {1};
    uint64_t digest = 0;
    for (unsigned number = 0; number < 50; number++) {
        uint8_t pixels[30 * 20 * 3];
        for (size_t i = 0; i < sizeof pixels; i++) {
            pixels[i] = (uint8_t)(i * number / 7 + engram_random_below(&random, 40));
        }
        struct photo_picture picture;
        engram_photo_picture_init(&picture, &(struct engram_image){pixels, 30, 20, 3, 90});
        struct photo_look look = {{0.01F * (float)number}, .turn = 0.1F, .blur = number % 3};
        uint8_t features[PHOTO_FEATURES];
        engram_photo_look(&encoder, &picture, &look, features);
        for (size_t i = 0; i < PHOTO_FEATURES; i++) {
            digest = digest * 31 + features[i];
        }
    }
    return digest;
}

/* Saved weights fit only the features they were fitted to: a new digest needs a new version. */
static void the_features_of_a_version_are_the_same_on_every_cpu(void **state)
{
    (void)state;
    assert_int_equal(ENGRAM_PHOTO_VERSION, 3);
    for (size_t set = 0; engram_kernels_at(set); set++) {
        assert_int_equal(digest_of_features(engram_kernels_at(set)), 0x1b710921271185ce);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_features_of_a_version_are_the_same_on_every_cpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
