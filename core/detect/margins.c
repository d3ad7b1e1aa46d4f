#include "core/detect/margins.h"

#include "core/detect/box.h"

#include <engram/resize.h>

#include <math.h>
#include <stdlib.h>

enum {
    SIDE = 40,  /* of a crop, as its margin is measured */
    DEPTH = 12, /* how far in a margin is looked for */
    CORNER = 3, /* the side of the square that stands for the background */
    MIDDLE = 4, /* the pixels at the middle of a side */
    GROUP_LEAST = 64,
};

/* A sample of a square, at a depth from one of its sides and a distance along it. */
static int sample_at(const struct engram_image *square, size_t side, size_t depth, size_t along,
                     size_t channel)
{
    size_t inwards = side / 2 ? SIDE - 1 - depth : depth;
    size_t pixel = side % 2 ? along * SIDE + inwards : inwards * SIDE + along;
    return square->pixels[pixel * square->channels + channel];
}

/* How much the middle of a side, at this depth, differs from the more alike of its corners. */
static float unlikeness(const struct engram_image *square, size_t side, size_t depth)
{
    float differences[2] = {0, 0};
    for (size_t c = 0; c < square->channels; c++) {
        int middle = 0;
        int corners[2] = {0, 0};
        for (size_t i = 0; i < MIDDLE; i++) {
            middle += sample_at(square, side, depth, (SIDE - MIDDLE) / 2 + i, c);
        }
        for (size_t i = 0; i < (size_t)CORNER * CORNER; i++) {
            corners[0] += sample_at(square, side, i / CORNER, i % CORNER, c);
            corners[1] += sample_at(square, side, i / CORNER, SIDE - 1 - i % CORNER, c);
        }
        for (size_t i = 0; i < 2; i++) {
            differences[i] += fabsf((float)middle / MIDDLE - (float)corners[i] / (CORNER * CORNER));
        }
    }
    return fminf(differences[0], differences[1]);
}

static enum engram_status add_profile(const struct engram_image *crop, float *profile)
{
    uint8_t pixels[SIDE * SIDE * 3];
    enum engram_status status = engram_resize(crop, pixels, SIDE, SIDE);
    struct engram_image square = {pixels, SIDE, SIDE, crop->channels, SIDE * crop->channels};
    float own[DEPTH] = {0};
    float most = 1;
    for (size_t depth = 0; status == ENGRAM_OK && depth < DEPTH; depth++) {
        for (size_t side = 0; side < 4; side++) {
            own[depth] += unlikeness(&square, side, depth);
        }
        most = fmaxf(most, own[depth]);
    }
    for (size_t depth = 0; depth < DEPTH; depth++) {
        profile[depth] += own[depth] / most;
    }
    return status;
}

/* The profile is level across a margin and rises where subjects begin. */
static float margin_of(const float *profile)
{
    float most = 0;
    for (size_t depth = 0; depth < DEPTH; depth++) {
        most = fmaxf(most, profile[depth]);
    }
    if (profile[0] >= 0.75F * most) {
        return 0;
    }
    size_t depth = 1;
    while (profile[depth] < profile[0] + 0.06F * (most - profile[0])) {
        depth++;
    }
    return depth > 1 ? fminf((float)depth / SIDE, 0.2F) : 0;
}

static int compare_areas(const void *left, const void *right)
{
    const struct engram_image *a = left;
    const struct engram_image *b = right;
    return (a->width * a->height > b->width * b->height) -
           (a->width * a->height < b->width * b->height);
}

static size_t group_of(const struct margins *margins, const struct engram_image *crop)
{
    size_t group = 0;
    while (group + 1 < MARGIN_GROUPS && crop->width * crop->height > margins->largest[group]) {
        group++;
    }
    return group;
}

enum engram_status engram_margins_measure(struct engram_image *crops, size_t count,
                                          struct margins *margins)
{
    qsort(crops, count, sizeof *crops, compare_areas);
    for (size_t group = 0; group < MARGIN_GROUPS; group++) {
        const struct engram_image *last = &crops[(group + 1) * (count - 1) / MARGIN_GROUPS];
        margins->largest[group] =
            count < (size_t)MARGIN_GROUPS * GROUP_LEAST ? SIZE_MAX : last->width * last->height;
    }
    float profiles[MARGIN_GROUPS][DEPTH] = {0};
    enum engram_status status = ENGRAM_OK;
    for (size_t i = 0; status == ENGRAM_OK && i < count; i++) {
        status = add_profile(&crops[i], profiles[group_of(margins, &crops[i])]);
    }
    for (size_t group = 0; group < MARGIN_GROUPS; group++) {
        bool is_empty = group > 0 && margins->largest[group] == margins->largest[group - 1];
        margins->shares[group] = is_empty ? margins->shares[group - 1] : margin_of(profiles[group]);
    }
    return status;
}

struct engram_box engram_margins_inside(const struct margins *margins,
                                        const struct engram_image *crop)
{
    struct engram_box whole = {0, 0, (float)crop->width, (float)crop->height};
    return box_scaled(whole, 1 - 2 * margins->shares[group_of(margins, crop)]);
}
