/* Made-up photographs of made-up signs, and models of them. */
#ifndef TESTS_UNIT_CORE_PHOTO_FIXTURES_H
#define TESTS_UNIT_CORE_PHOTO_FIXTURES_H

#include <engram/photo.h>
#include <engram/random.h>

#include "tests/unit/support/unit.h"

#include <math.h>
#include <string.h>

enum {
    SHOT_SIDE = 36,
    ALBUM_CAPACITY = 400,
    EMBLEM_SIDE = 4,
    DRAWING_SIDE = 64,
};

struct shot {
    uint8_t pixels[SHOT_SIDE * SHOT_SIDE * 3];
};

struct drawing {
    uint8_t pixels[DRAWING_SIDE][DRAWING_SIDE][4];
};

struct album {
    size_t count;
    struct shot shots[ALBUM_CAPACITY];
    const struct drawing *drawings[ALBUM_CAPACITY]; /* each stands for its shot, unless NULL */
    uint32_t labels[ALBUM_CAPACITY];
};

static inline struct engram_image shot_image(const struct shot *shot)
{
    return (struct engram_image){shot->pixels, SHOT_SIDE, SHOT_SIDE, 3, SHOT_SIDE * 3};
}

/* A white disc with a red rim and an emblem of black squares, in the square from -1 to 1. */
static inline double sign_sample(uint64_t emblem, double x, double y, size_t channel)
{
    double radius = sqrt(x * x + y * y);
    if (radius > 0.68) {
        return radius > 0.85 ? 90 : channel == 0 ? 200 : 30;
    }
    if (fabs(x) >= 0.48 || fabs(y) >= 0.48) {
        return 220;
    }
    int square = (int)((y + 0.48) / 0.24) * EMBLEM_SIDE + (int)((x + 0.48) / 0.24);
    return emblem >> square & 1 ? 20 : 220;
}

/* Each take of a sign has its own framing, light and noise. */
static inline struct shot photograph(uint64_t sign, uint64_t take)
{
    uint64_t emblem = engram_random_next(&(struct engram_random){sign});
    struct engram_random random = {sign << 32 | take};
    double left = -0.95 - 0.1 * engram_random_unit(&random);
    double top = -0.95 - 0.1 * engram_random_unit(&random);
    double step = (1.9 + 0.2 * engram_random_unit(&random)) / SHOT_SIDE;
    double light = 0.3 + 0.7 * engram_random_unit(&random);
    struct shot shot;
    for (size_t i = 0; i < sizeof shot.pixels; i++) {
        size_t row = i / 3 / SHOT_SIDE;
        size_t column = i / 3 % SHOT_SIDE;
        double sample =
            sign_sample(emblem, left + step * (double)column, top + step * (double)row, i % 3);
        shot.pixels[i] = (uint8_t)(light * sample + 12 * engram_random_unit(&random));
    }
    return shot;
}

static inline struct drawing draw_sign(uint64_t sign)
{
    uint64_t emblem = engram_random_next(&(struct engram_random){sign});
    struct drawing drawing;
    for (size_t row = 0; row < DRAWING_SIDE; row++) {
        for (size_t column = 0; column < DRAWING_SIDE; column++) {
            double x = 0.85 * ((2 * (double)column + 1) / DRAWING_SIDE - 1);
            double y = 0.85 * ((2 * (double)row + 1) / DRAWING_SIDE - 1);
            for (size_t c = 0; c < 3; c++) {
                drawing.pixels[row][column][c] = (uint8_t)sign_sample(emblem, x, y, c);
            }
            drawing.pixels[row][column][3] = sqrt(x * x + y * y) > 0.85 ? 0 : 255;
        }
    }
    return drawing;
}

static inline struct engram_image drawing_image(const struct drawing *drawing)
{
    return (struct engram_image){drawing->pixels[0][0], DRAWING_SIDE, DRAWING_SIDE, 4,
                                 sizeof drawing->pixels[0]};
}

/* Example i is take i / signs of sign i % signs, whose number is its label. Free with free(). */
static inline struct album *album_create(uint32_t signs, size_t takes)
{
    struct album *album = calloc(1, sizeof *album);
    assert_non_null(album);
    album->count = signs * takes;
    assert_true(album->count <= ALBUM_CAPACITY);
    for (size_t i = 0; i < album->count; i++) {
        album->shots[i] = photograph(i % signs, i / signs);
        album->labels[i] = (uint32_t)(i % signs);
    }
    return album;
}

static inline struct engram_image album_example(void *context, size_t index)
{
    const struct album *album = context;
    return album->drawings[index] ? drawing_image(album->drawings[index])
                                  : shot_image(&album->shots[index]);
}

static inline struct engram_photo_source album_source(struct album *album)
{
    return (struct engram_photo_source){album, album->count, album->labels, album_example};
}

static inline struct engram_photo *album_fit(struct album *album)
{
    struct engram_photo_source source = album_source(album);
    struct engram_photo *photo = NULL;
    assert_int_equal(engram_photo_fit(&photo, engram_kernels_best(), &source, NULL), ENGRAM_OK);
    return photo;
}

static inline struct engram_photo *fit_signs(uint32_t signs, size_t takes)
{
    struct album *album = album_create(signs, takes);
    struct engram_photo *photo = album_fit(album);
    free(album);
    return photo;
}

static inline struct engram_match best_match(const struct engram_photo *photo,
                                             struct engram_image image)
{
    struct engram_match match = {.label = ENGRAM_NO_LABEL};
    size_t found = 0;
    assert_int_equal(engram_photo_recall(photo, &image, 1, &match, &found), ENGRAM_OK);
    return match;
}

/* ENGRAM_NO_LABEL for unknown. */
static inline uint32_t name_of(const struct engram_photo *photo, struct shot shot)
{
    struct engram_match match = best_match(photo, shot_image(&shot));
    return match.score >= engram_photo_min_score(photo) ? match.label : ENGRAM_NO_LABEL;
}

/* Free with free(). */
static inline uint8_t *saved_bytes(const struct engram_photo *photo)
{
    uint8_t *bytes = malloc(engram_photo_saved_size(photo));
    assert_non_null(bytes);
    engram_photo_save(photo, bytes);
    return bytes;
}

static inline void assert_same_state(const struct engram_photo *a, const struct engram_photo *b)
{
    assert_int_equal(engram_photo_saved_size(a), engram_photo_saved_size(b));
    uint8_t *first = saved_bytes(a);
    uint8_t *second = saved_bytes(b);
    assert_true(memcmp(first, second, engram_photo_saved_size(a)) == 0);
    free(first);
    free(second);
}

#endif
