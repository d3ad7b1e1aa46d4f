#include <engram/bits.h>
#include <engram/random.h>

#include "tests/unit/support/unit.h"

static void the_sequence_is_splitmix64(void **state)
{
    (void)state;
    struct engram_random random = {0};
    assert_int_equal(engram_random_next(&random), UINT64_C(0xe220a8397b1dcdaf));
    assert_int_equal(engram_random_next(&random), UINT64_C(0x6e789e6aa1b965f4));
    assert_int_equal(engram_random_next(&random), UINT64_C(0x06c45d188009454f));
}

static void flipping_is_exact_and_even(void **state)
{
    (void)state;
    struct engram_random random = {7};
    int times_flipped[100] = {0};
    for (int trial = 0; trial < 2000; trial++) {
        uint64_t bits[2] = {0};
        engram_random_flip(&random, bits, 100, 30);
        assert_int_equal(__builtin_popcountll(bits[0]) + __builtin_popcountll(bits[1]), 30);
        for (size_t i = 0; i < 100; i++) {
            times_flipped[i] += engram_bits_get(bits, i);
        }
    }
    for (size_t i = 0; i < 100; i++) {
        assert_in_range(times_flipped[i], 520, 680);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sequence_is_splitmix64),
        cmocka_unit_test(flipping_is_exact_and_even),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
