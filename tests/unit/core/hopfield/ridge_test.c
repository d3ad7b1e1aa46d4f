/* Compares the coefficients with the rule as docs/hopfield.md words it, solved the plain way. */
#include "core/hopfield/network.h"
#include "core/kernels/sweep.h"

#include "tests/unit/core/hopfield/fixtures.h"

#include <math.h>

enum {
    LENGTH = 140,
    COUNT = 35,
};

/* Gauss-Jordan elimination of (gram + 24 I) x = targets. */
static void solve(double gram[COUNT][COUNT], const double *targets, double *x)
{
    double rows[COUNT][COUNT + 1];
    for (size_t i = 0; i < COUNT; i++) {
        memcpy(rows[i], gram[i], sizeof gram[i]);
        rows[i][i] += 24;
        rows[i][COUNT] = targets[i];
    }
    for (size_t pivot = 0; pivot < COUNT; pivot++) {
        for (size_t i = 0; i < COUNT; i++) {
            double factor = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];
            for (size_t j = pivot; j <= COUNT; j++) {
                rows[i][j] -= factor * rows[pivot][j];
            }
        }
    }
    for (size_t i = 0; i < COUNT; i++) {
        x[i] = rows[i][COUNT] / rows[i][i];
    }
}

/* Returns how many times it raised targets. */
static int fit(const struct engram_rows *patterns, size_t neuron, const bool *joined, double *x)
{
    double gram[COUNT][COUNT] = {{0}};
    double targets[COUNT];
    for (size_t a = 0; a < COUNT; a++) {
        const uint64_t *pattern = engram_rows_at(patterns, a);
        targets[a] = engram_value(pattern, neuron);
        for (size_t b = 0; b < COUNT; b++) {
            for (size_t j = 0; j < LENGTH; j++) {
                gram[a][b] += joined[j] * engram_value(pattern, j) *
                              engram_value(engram_rows_at(patterns, b), j);
            }
        }
    }
    for (int raises = 0;; raises++) {
        solve(gram, targets, x);
        bool weak = false;
        for (size_t a = 0; a < COUNT; a++) {
            int value = engram_value(engram_rows_at(patterns, a), neuron);
            double field = 0;
            for (size_t b = 0; b < COUNT; b++) {
                field += gram[a][b] * x[b];
            }
            if (field * value < 0.6) {
                targets[a] += value - field;
                weak = true;
            }
        }
        if (!weak || raises == 16) {
            return raises;
        }
    }
}

static void the_coefficients_follow_the_documented_rule(void **state)
{
    (void)state;
    const struct engram_topology topologies[] = {{ENGRAM_FULL, 0, 0, 1},
                                                 {ENGRAM_NEWMAN_WATTS, 40, 1, 1}};
    struct engram_rows patterns = sign_patterns(LENGTH, COUNT, 1);
    for (size_t i = 0; i < COUNT_OF(topologies); i++) {
        struct engram_hopfield_settings settings = engram_hopfield_defaults(LENGTH);
        settings.topology = topologies[i];
        struct engram_hopfield *network =
            build_network(engram_kernels_best(), &settings, &patterns);
        bool *joined = adjacency_of(topologies[i], LENGTH);
        int raises = 0;
        for (size_t neuron = 0; neuron < LENGTH; neuron += 7) {
            double expected[COUNT];
            raises += fit(&patterns, neuron, joined + neuron * LENGTH, expected);
            const int32_t *found = network->coefficients + neuron * engram_sweep_width(COUNT);
            for (size_t a = 0; a < COUNT; a++) {
                assert_true(fabs(found[a] - expected[a] * 0x1p28) < 0.51);
            }
        }
        assert_true(raises > 0);
        free(joined);
        engram_hopfield_free(network);
    }
    engram_rows_release(&patterns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_coefficients_follow_the_documented_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
