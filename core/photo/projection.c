#include "core/photo/projection.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_WEIGHT = 64,            /* so that two features times their weights fit 16 bits */
    LONGEST = PHOTO_RADIUS + 17, /* rounding every part may lengthen a code so far */
};

void engram_photo_projection_init(struct photo_projection *projection,
                                  const struct engram_kernels *kernels)
{
    engram_photo_encoder_init(&projection->encoder, kernels);
    engram_rows_init(&projection->axes, sizeof(struct photo_axis));
}

void engram_photo_axis_set(struct photo_axis *axis, const float *weights, const float *origin)
{
    float largest = 0;
    for (size_t i = 0; i < PHOTO_FEATURES; i++) {
        largest = fabsf(weights[i]) > largest ? fabsf(weights[i]) : largest;
    }
    double sum = 0;
    for (size_t i = 0; i < PHOTO_FEATURES; i++) {
        axis->weights[i] = (int8_t)(largest > 0 ? lrintf(weights[i] / largest * MOST_WEIGHT) : 0);
        sum += (double)axis->weights[i] * origin[i];
    }
    axis->scale = largest / MOST_WEIGHT;
    axis->origin = (float)sum;
}

bool engram_photo_axis_is_sound(const struct photo_axis *axis)
{
    bool sound = fabsf(axis->scale) < 1e9F && fabsf(axis->origin) < 1e9F;
    for (size_t i = 0; i < PHOTO_FEATURES; i++) {
        sound &= abs(axis->weights[i]) <= MOST_WEIGHT;
    }
    return sound;
}

static void add_up(const struct photo_projection *projection, struct photo_code *code)
{
    int32_t square = 0;
    int32_t sum = 0;
    for (size_t first = 0; first < projection->axes.count; first += VISION_LANES) {
        for (size_t i = 0; i < VISION_LANES; i++) {
            square += code->parts[first + i] * code->parts[first + i];
            sum += code->parts[first + i];
        }
    }
    code->square = square;
    code->sum = sum;
}

/* The kernels add the products of two neighbouring parts in 16 bits, so each pair is bounded. */
bool engram_photo_code_complete(const struct photo_projection *projection, struct photo_code *code)
{
    add_up(projection, code);
    bool sound = code->square <= LONGEST * LONGEST;
    for (size_t i = 0; i < projection->axes.count; i += 2) {
        const int8_t *pair = code->parts + i;
        sound &= pair[0] * pair[0] + pair[1] * pair[1] < (PHOTO_RADIUS + 1) * (PHOTO_RADIUS + 1);
    }
    return sound;
}

void engram_photo_round(const struct photo_projection *projection, const float *direction,
                        struct photo_code *code)
{
    double square = 0;
    for (size_t i = 0; i < projection->axes.count; i++) {
        square += (double)direction[i] * direction[i];
    }
    double gain = square > 0 ? PHOTO_RADIUS / sqrt(square) : 0;
    for (size_t i = 0; i < projection->axes.count; i++) {
        code->parts[i] = (int8_t)lrint(gain * direction[i]);
    }
    add_up(projection, code);
}

void engram_photo_project(const struct photo_projection *projection, const uint8_t *features,
                          struct photo_code *code)
{
    int32_t products[PHOTO_MOST_AXES];
    float direction[PHOTO_MOST_AXES];
    for (size_t first = 0, run = 0; first < projection->axes.count; first += run) {
        const struct photo_axis *axes = engram_rows_at(&projection->axes, first);
        run = engram_rows_run(&projection->axes, first);
        projection->encoder.vision->multiply_bytes(features, PHOTO_FEATURES, axes->weights,
                                                   sizeof *axes, run, products);
        for (size_t i = 0; i < run; i++) {
            direction[first + i] = axes[i].scale * ((float)products[i] - axes[i].origin);
        }
    }
    engram_photo_round(projection, direction, code);
}

void engram_photo_code(const struct photo_projection *projection, const struct engram_image *stored,
                       struct photo_code *code)
{
    _Alignas(64) uint8_t features[PHOTO_FEATURES];
    engram_photo_encode(&projection->encoder, stored, features);
    engram_photo_project(projection, features, code);
}

/* The kernel takes unsigned bytes, so each part of `code` is raised, and the excess taken back. */
static void measure(const struct photo_projection *projection, const struct photo_code *code,
                    const uint8_t *others, size_t count, int32_t *distances)
{
    uint8_t raised[PHOTO_MOST_AXES];
    for (size_t first = 0; first < projection->axes.count; first += VISION_LANES) {
        for (size_t i = 0; i < VISION_LANES; i++) {
            raised[first + i] = (uint8_t)(code->parts[first + i] + PHOTO_RADIUS);
        }
    }
    size_t size = photo_code_size(projection);
    projection->encoder.vision->multiply_bytes(
        raised, projection->axes.count, (const int8_t *)others + offsetof(struct photo_code, parts),
        size, count, distances);
    int32_t square = code->square;
    for (size_t i = 0; i < count; i++) {
        const struct photo_code *other = (const void *)(others + i * size);
        distances[i] = square + other->square - 2 * (distances[i] - PHOTO_RADIUS * other->sum);
    }
}

int32_t engram_photo_distance(const struct photo_projection *projection, const struct photo_code *a,
                              const struct photo_code *b)
{
    int32_t distance = 0;
    measure(projection, a, (const uint8_t *)b, 1, &distance);
    return distance;
}

size_t engram_photo_measure(const struct photo_projection *projection,
                            const struct photo_code *code, const struct engram_rows *table,
                            size_t first, int32_t *distances)
{
    size_t run = engram_rows_run(table, first);
    run = run < PHOTO_BATCH ? run : PHOTO_BATCH;
    measure(projection, code, engram_rows_at(table, first), run, distances);
    return run;
}

size_t engram_photo_nearest(const struct photo_projection *projection,
                            const struct photo_code *code, const void *codes, size_t count)
{
    size_t nearest = 0;
    int32_t least = INT32_MAX;
    for (size_t first = 0; first < count; first += PHOTO_BATCH) {
        size_t run = count - first < PHOTO_BATCH ? count - first : PHOTO_BATCH;
        int32_t distances[PHOTO_BATCH];
        measure(projection, code, (const uint8_t *)codes + first * photo_code_size(projection), run,
                distances);
        for (size_t i = 0; i < run; i++) {
            nearest = distances[i] < least ? first + i : nearest;
            least = distances[i] < least ? distances[i] : least;
        }
    }
    return nearest;
}
