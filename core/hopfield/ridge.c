/*
 * This does not call BLAS, whose rounding differs from one CPU to the next.
 *
 * Nothing is centred, so there is no bias: noise shrinks the rest of a field but not its bias,
 * which then decides rare pixels wrongly in the first sweep.
 *
 * A large lambda keeps noise out of the field, but shrinks what sets similar patterns apart, until
 * some are no longer fixed points. So lambda stays large, and a pattern that is left with a weak
 * field has its target raised by what it lacks.
 */
#include "core/hopfield/ridge.h"

#include "core/dot.h"
#include "core/kernels/count.h"
#include "core/kernels/set.h"
#include "core/kernels/sweep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LAMBDA 24.0
#define WEAK_FIELD 0.6          /* where a perfect fit gives 1 */
#define COEFFICIENT_UNIT 0x1p28 /* what stands for 1 in a coefficient */

enum {
    MOST_RAISES = 16
};

/* The factor is U' U. Both triangles are kept, without the diagonal, so all work goes by rows. */
struct engram_ridge {
    const struct engram_training *training;
    size_t width; /* of a row, padded with 0 */
    double *upper;
    double *lower;
    double *reciprocals; /* of the diagonal */
    double storage[];
};

struct engram_ridge *engram_ridge_create(const struct engram_training *training)
{
    size_t width = engram_sweep_width(training->count);
    size_t matrix = training->count * width;
    struct engram_ridge *ridge = calloc(1, sizeof *ridge + (2 * matrix + width) * sizeof(double));
    if (ridge) {
        ridge->training = training;
        ridge->width = width;
        ridge->upper = ridge->storage;
        ridge->lower = ridge->upper + matrix;
        ridge->reciprocals = ridge->lower + matrix;
    }
    return ridge;
}

void engram_ridge_free(struct engram_ridge *ridge)
{
    free(ridge);
}

/* Writes the upper triangle of A A' + lambda I. */
static void write_system(struct engram_ridge *ridge, const uint64_t *rows, size_t length)
{
    size_t count = ridge->training->count;
    size_t words = engram_bits_words(length);
    for (size_t i = 0; i < count; i++) {
        uint32_t distances[ENGRAM_MOST_PATTERNS];
        const uint64_t *row = rows + i * words;
        ridge->training->kernels->count->differing(row, row, words, count - i, distances + i);
        for (size_t j = i; j < count; j++) {
            ridge->upper[i * ridge->width + j] = (double)length - 2.0 * distances[j];
        }
        ridge->upper[i * ridge->width + i] += LAMBDA;
    }
}

/* The start of the vector that holds `index`. */
static size_t vector_start(size_t index)
{
    return index - index % ENGRAM_SWEEP_LANES;
}

void engram_ridge_factor(struct engram_ridge *ridge, const uint64_t *rows, size_t length)
{
    write_system(ridge, rows, length);
    size_t count = ridge->training->count;
    size_t width = ridge->width;
    for (size_t i = 0; i < count; i++) {
        double *row = ridge->upper + i * width;
        size_t start = vector_start(i);
        ridge->training->kernels->sweep->subtract_rows(
            row + start, width - start, ridge->upper + start, width, ridge->lower + i * width, i);
        double reciprocal = 1 / sqrt(row[i]);
        ridge->reciprocals[i] = reciprocal;
        memset(row + start, 0, (i + 1 - start) * sizeof *row);
        for (size_t j = i + 1; j < count; j++) {
            row[j] *= reciprocal;
            ridge->lower[j * width + i] = row[j];
        }
    }
}

/* Solves the factored system in place. `values` is padded to the width. */
static void solve(const struct engram_ridge *ridge, double *values)
{
    const struct engram_sweep_kernels *kernels = ridge->training->kernels->sweep;
    size_t count = ridge->training->count;
    size_t width = ridge->width;
    for (size_t i = 0; i < count; i++) {
        double known = values[i] * ridge->reciprocals[i];
        size_t start = vector_start(i);
        kernels->subtract_rows(values + start, width - start, ridge->upper + i * width + start,
                               width, &known, 1);
    }
    for (size_t i = 0; i < count; i++) {
        values[i] *= ridge->reciprocals[i];
    }
    for (size_t i = count; i-- > 0;) {
        double known = values[i] * ridge->reciprocals[i];
        kernels->subtract_rows(values, engram_sweep_width(i), ridge->lower + i * width, width,
                               &known, 1);
    }
    for (size_t i = 0; i < count; i++) {
        values[i] *= ridge->reciprocals[i];
    }
}

/*
 * The factor includes the neuron's own column y, so that a whole group can share it. The
 * Sherman-Morrison formula takes y out again, given `own`, the solution for y, and `slack`.
 */
struct fit {
    const struct engram_ridge *ridge;
    const uint64_t *profile;
    double slack; /* 1 - y . own */
    double own[ENGRAM_MOST_PATTERNS];
    double targets[ENGRAM_MOST_PATTERNS];
    double solution[ENGRAM_MOST_PATTERNS];
};

static void start_fit(struct fit *fit)
{
    size_t count = fit->ridge->training->count;
    memset(fit->own, 0, fit->ridge->width * sizeof *fit->own);
    for (size_t i = 0; i < count; i++) {
        fit->own[i] = fit->targets[i] = engram_value(fit->profile, i);
    }
    solve(fit->ridge, fit->own);
    fit->slack = 1 - dot(fit->targets, fit->own, count);
    for (size_t i = 0; i < count; i++) {
        fit->solution[i] = fit->own[i] / fit->slack;
    }
}

/* Returns false if no pattern had a weak field. */
static bool raise_weak_targets(struct fit *fit)
{
    size_t count = fit->ridge->training->count;
    double raises[ENGRAM_MOST_PATTERNS];
    memset(raises, 0, fit->ridge->width * sizeof *raises);
    bool weak = false;
    for (size_t i = 0; i < count; i++) {
        double field = fit->targets[i] - LAMBDA * fit->solution[i];
        if (field * engram_value(fit->profile, i) < WEAK_FIELD) {
            raises[i] = engram_value(fit->profile, i) - field;
            fit->targets[i] += raises[i];
            weak = true;
        }
    }
    if (!weak) {
        return false;
    }
    double along_own = dot(fit->own, raises, count) / fit->slack;
    solve(fit->ridge, raises);
    for (size_t i = 0; i < count; i++) {
        fit->solution[i] += raises[i] + along_own * fit->own[i];
    }
    return true;
}

void engram_ridge_fit(const struct engram_ridge *ridge, size_t neuron, int32_t *coefficients)
{
    struct fit fit;
    fit.ridge = ridge;
    fit.profile = engram_training_profile(ridge->training, neuron);
    start_fit(&fit);
    int raises = 0;
    while (raises < MOST_RAISES && raise_weak_targets(&fit)) {
        raises++;
    }
    for (size_t i = 0; i < ridge->training->count; i++) {
        double scaled = fit.solution[i] * COEFFICIENT_UNIT;
        coefficients[i] = (int32_t)lrint(fmax(-INT32_MAX, fmin(scaled, INT32_MAX)));
    }
}
