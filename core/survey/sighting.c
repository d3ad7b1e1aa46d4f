#include "core/survey/sighting.h"

#include <math.h>

enum {
    CELLS = 4,    /* of a look, across and down */
    SAMPLES = 32, /* across and down, from which a look is made */
    COLOURS = 3,
};

_Static_assert(ENGRAM_SURVEY_LOOK == CELLS * CELLS * COLOURS, "a look is its cells' colours");

/* How far a detector's boxes stray: by a share of their size, and by some pixels. */
static const double BOX_ERROR = 0.04;
static const double BOX_ERROR_PIXELS = 0.7;
static const double DOUBTFUL_BOX_ERROR = 0.3; /* of one that is not at all sure */
static const double CUT_BOX_ERROR = 0.25;

bool engram_sighting_is_whole(const struct engram_drive *drive, size_t sighting)
{
    struct engram_box box = drive->sightings[sighting].box;
    const struct engram_shot *shot = &drive->shots[drive->sightings[sighting].shot];
    float margin = 1 + (float)BOX_ERROR * (box.bottom - box.top);
    return box.left >= margin && box.top >= margin && box.right <= shot->width - margin &&
           box.bottom <= shot->height - margin;
}

struct ray engram_sighting_ray(const struct engram_drive *drive, size_t sighting)
{
    struct engram_box box = drive->sightings[sighting].box;
    const struct engram_shot *shot = &drive->shots[drive->sightings[sighting].shot];
    double height = box.bottom - box.top;
    double error = (engram_sighting_is_whole(drive, sighting) ? BOX_ERROR : CUT_BOX_ERROR) +
                   BOX_ERROR_PIXELS / height +
                   DOUBTFUL_BOX_ERROR * (1 - drive->sightings[sighting].subject);
    return (struct ray){
        .right = (box.left + box.right - shot->width) / 2 / shot->focal_length,
        .down = (box.top + box.bottom - shot->height) / 2 / shot->focal_length,
        .height = height / shot->focal_length,
        .blur = error * height / shot->focal_length,
        .height_error = error,
    };
}

/* Of a grid of SAMPLES by SAMPLES over the crop. */
static double sample(const struct engram_image *crop, size_t x, size_t y, size_t colour)
{
    size_t column = (2 * x + 1) * crop->width / (2 * SAMPLES);
    size_t row = (2 * y + 1) * crop->height / (2 * SAMPLES);
    return crop->pixels[row * crop->stride + column * crop->channels +
                        (crop->channels >= COLOURS ? colour : 0)];
}

/* The energy of short steps over that of long ones. Blur spreads an edge, which lowers it. */
static float sharpness_of(const struct engram_image *crop)
{
    const size_t far = 4;
    const size_t green = 1;
    double fine = 0;
    double coarse = 1;
    for (size_t y = 0; y + far < SAMPLES; y++) {
        for (size_t x = 0; x + far < SAMPLES; x++) {
            double here = sample(crop, x, y, green);
            fine += pow(sample(crop, x + 1, y, green) - here, 2) +
                    pow(sample(crop, x, y + 1, green) - here, 2);
            coarse += pow(sample(crop, x + far, y, green) - here, 2) +
                      pow(sample(crop, x, y + far, green) - here, 2);
        }
    }
    return (float)fmin(1, fine / coarse);
}

struct engram_look engram_survey_look(const struct engram_image *crop)
{
    double cells[ENGRAM_SURVEY_LOOK] = {0};
    double mean = 0;
    for (size_t y = 0; y < SAMPLES; y++) {
        for (size_t x = 0; x < SAMPLES; x++) {
            size_t cell = y * CELLS / SAMPLES * CELLS + x * CELLS / SAMPLES;
            for (size_t colour = 0; colour < COLOURS; colour++) {
                double value = sample(crop, x, y, colour);
                cells[cell * COLOURS + colour] += value;
                mean += value / ENGRAM_SURVEY_LOOK;
            }
        }
    }
    double range = 1;
    for (size_t i = 0; i < ENGRAM_SURVEY_LOOK; i++) {
        range = fmax(range, fabs(cells[i] - mean));
    }
    struct engram_look look = {.sharpness = sharpness_of(crop)};
    for (size_t i = 0; i < ENGRAM_SURVEY_LOOK; i++) {
        look.colours[i] = (int8_t)lround(INT8_MAX * (cells[i] - mean) / range);
    }
    return look;
}

double engram_look_likeness(const struct engram_look *a, const struct engram_look *b)
{
    int32_t product = 0;
    int32_t a_square = 1;
    int32_t b_square = 1;
    for (size_t i = 0; i < ENGRAM_SURVEY_LOOK; i++) {
        product += a->colours[i] * b->colours[i];
        a_square += a->colours[i] * a->colours[i];
        b_square += b->colours[i] * b->colours[i];
    }
    return product / sqrt((double)a_square * b_square);
}
