/* Frames of coloured blocks, in which red rings and tall three-lamp lights are the subjects. */
#ifndef TESTS_UNIT_CORE_DETECT_SCENES_H
#define TESTS_UNIT_CORE_DETECT_SCENES_H

#include <engram/detector.h>
#include <engram/random.h>

#include <stdlib.h>
#include <string.h>

enum {
    RING,
    LIGHT,
    SUBJECTS
};

struct scene {
    uint64_t seed;
    size_t width, height;
    struct engram_box boxes[SUBJECTS];
};

/* The colour at (x, y), from -1 to 1 across a subject's box, or NULL outside the subject. */
static inline const char *subject_colour(size_t subject, float x, float y)
{
    if (subject == RING) {
        return x * x + y * y > 1 ? NULL : x * x + y * y > 0.5F ? "\xd0\x18\x20" : "\xf0\xf0\xf0";
    }
    static const char *const LAMPS[] = {"\xf0\x30\x20", "\xf0\xc0\x20", "\x20\xe0\x60"};
    size_t lamp = y < -1 / 3.0F ? 0 : y < 1 / 3.0F ? 1 : 2;
    float down = 3 * y - 2 * ((float)lamp - 1);
    return x * x + down * down < 0.55F ? LAMPS[lamp] : "\x14\x14\x14";
}

static inline void paint_block(const struct scene *scene, struct engram_random *random,
                               uint8_t *pixels)
{
    size_t left = engram_random_below(random, scene->width);
    size_t top = engram_random_below(random, scene->height);
    size_t right = left + 2 + engram_random_below(random, 30);
    size_t bottom = top + 2 + engram_random_below(random, 30);
    uint64_t bits = engram_random_next(random);
    for (size_t y = top; y < bottom && y < scene->height; y++) {
        for (size_t i = 3 * left; i < 3 * right && i < 3 * scene->width; i++) {
            pixels[3 * y * scene->width + i] =
                (uint8_t)((bits & 127) + (bits >> (8 + i % 3 * 8) & 127));
        }
    }
}

static inline void paint_scene(const struct scene *scene, uint8_t *pixels)
{
    struct engram_random random = {scene->seed};
    memset(pixels, 120, 3 * scene->width * scene->height);
    for (size_t i = 0; i < scene->width * scene->height / 150; i++) {
        paint_block(scene, &random, pixels);
    }
    for (size_t subject = 0; subject < SUBJECTS; subject++) {
        struct engram_box box = scene->boxes[subject];
        for (size_t y = (size_t)box.top; y < (size_t)box.bottom; y++) {
            for (size_t x = (size_t)box.left; x < (size_t)box.right; x++) {
                const char *colour = subject_colour(
                    subject, (2 * ((float)x - box.left) + 1) / (box.right - box.left) - 1,
                    (2 * ((float)y - box.top) + 1) / (box.bottom - box.top) - 1);
                if (colour) {
                    memcpy(pixels + 3 * (y * scene->width + x), colour, 3);
                }
            }
        }
    }
}

/* Whether two detectors save the same bytes. */
static inline bool are_equal(const struct engram_detector *a, const struct engram_detector *b)
{
    size_t size = engram_detector_saved_size(a);
    char *bytes = size == engram_detector_saved_size(b) ? malloc(2 * size) : NULL;
    if (!bytes) {
        return false;
    }
    engram_detector_save(a, bytes);
    engram_detector_save(b, bytes + size);
    bool is_same = memcmp(bytes, bytes + size, size) == 0;
    free(bytes);
    return is_same;
}

#endif
