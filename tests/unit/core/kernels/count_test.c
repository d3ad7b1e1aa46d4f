#include "core/kernels/count.h"
#include "core/kernels/set.h"

#include "tests/unit/support/bits.h"
#include "tests/unit/support/unit.h"

enum {
    MOST_ROWS = 17,
    UNTOUCHED = 0x7fffffff,
};

/* The query comes first, then the rows, in a block with nothing to spare, for ASan's sake. */
static void assert_counts(const uint64_t *query, size_t words, size_t count)
{
    const uint64_t *rows = query + words;
    uint32_t differing[MOST_ROWS + 1];
    uint32_t common[MOST_ROWS + 1];
    for (size_t set = 0; engram_kernels_at(set); set++) {
        differing[count] = common[count] = UNTOUCHED;
        uint32_t returned =
            engram_kernels_at(set)->count->differing(query, rows, words, count, differing);
        engram_kernels_at(set)->count->common(query, rows, words, count, common);
        uint32_t least = UINT32_MAX;
        for (size_t i = 0; i < count; i++) {
            least = differing[i] < least ? differing[i] : least;
            assert_int_equal(differing[i], bits_differing(query, rows + i * words, 64 * words));
            assert_int_equal(common[i], bits_common(query, rows + i * words, 64 * words));
        }
        assert_int_equal(returned, least);
        assert_int_equal(differing[count], UNTOUCHED);
        assert_int_equal(common[count], UNTOUCHED);
    }
}

static void every_set_counts_random_rows_of_any_shape(void **state)
{
    (void)state;
    struct engram_random random = {1};
    for (size_t words = 1; words <= 1024; words += words < 34 ? 1 : 45) {
        for (size_t count = 0; count <= MOST_ROWS; count++) {
            uint64_t *block = calloc((count + 1) * words, sizeof *block);
            assert_non_null(block);
            for (size_t i = 0; i < (count + 1) * words; i++) {
                block[i] = engram_random_next(&random);
            }
            assert_counts(block, words, count);
            free(block);
        }
    }
}

static void no_counter_overflows_on_solid_rows(void **state)
{
    (void)state;
    static const size_t sizes[] = {123, 124, 125, 128, 1023, 1024};
    static uint64_t block[(MOST_ROWS + 1) * 1024];
    for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; i++) {
        for (size_t blank = 0; blank < 3; blank++) {
            for (size_t row = 0; row <= MOST_ROWS; row++) {
                memset(block + row * sizes[i], row % 3 == blank ? 0 : 0xff,
                       sizes[i] * sizeof *block);
            }
            assert_counts(block, sizes[i], MOST_ROWS);
        }
    }
}

/* Without this, a run under emulation could pass with none of the kernels that it is for. */
static void the_best_set_is_the_one_expected(void **state)
{
    (void)state;
    const char *expected = getenv("BEST_KERNELS");
    if (expected) {
        assert_string_equal(engram_kernels_name(engram_kernels_best()), expected);
    } else {
        skip();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_set_counts_random_rows_of_any_shape),
        cmocka_unit_test(no_counter_overflows_on_solid_rows),
        cmocka_unit_test(the_best_set_is_the_one_expected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
