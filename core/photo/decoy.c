/*
 * A "dead leaves" picture, of opaque shapes of all sizes dropped on one another, has much the same
 * statistics of edges as a photograph. With few leaves or none it is a blank, a slope or noise.
 */
#include "core/photo/decoy.h"

#include <engram/random.h>

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum {
    SIDE = PHOTO_DECOY_SIDE,
    LEAF_DOUBLINGS = 7, /* a decoy has fewer than 2 to this power of leaves */
};

struct leaf {
    float x;
    float y;
    float cosine;
    float sine;
    float length; /* from the centre, like the width */
    float width;
    bool round;
    uint8_t colour[3];
};

static float draw(struct engram_random *random, float low, float high)
{
    return low + (high - low) * (float)engram_random_unit(random);
}

static uint8_t to_byte(float value)
{
    return (uint8_t)(value < 0 ? 0 : value > 255 ? 255 : value);
}

static void draw_colour(struct engram_random *random, float saturation, uint8_t *colour)
{
    float grey = draw(random, 0, 255);
    for (size_t c = 0; c < 3; c++) {
        colour[c] = to_byte(grey * (1 + draw(random, -saturation, saturation)));
    }
}

/* Half of the leaves lie level or upright, as so much does in a street. */
static struct leaf draw_leaf(struct engram_random *random, float size, float saturation)
{
    struct leaf leaf;
    leaf.x = draw(random, 0, SIDE);
    leaf.y = draw(random, 0, SIDE);
    float most_tilt = engram_random_below(random, 2) ? 1 : 0.05F;
    float tilt = draw(random, -most_tilt, most_tilt);
    leaf.cosine = 1 / sqrtf(1 + tilt * tilt);
    leaf.sine = tilt * leaf.cosine;
    leaf.length = size / draw(random, 0.1F, 2);
    leaf.width = size / draw(random, 0.1F, 2);
    leaf.round = engram_random_below(random, 2);
    draw_colour(random, saturation, leaf.colour);
    return leaf;
}

static void drop_leaf(struct photo_decoy *decoy, const struct leaf *leaf)
{
    for (int y = 0; y < SIDE; y++) {
        int covered[SIDE];
        for (int x = 0; x < SIDE; x++) {
            float right = (float)x - leaf->x;
            float below = (float)y - leaf->y;
            float along = (right * leaf->cosine + below * leaf->sine) / leaf->length;
            float aside = (below * leaf->cosine - right * leaf->sine) / leaf->width;
            float corner = (float)!leaf->round * along * along * aside * aside;
            covered[x] = (along * along + aside * aside - corner < 1) & (corner < 1);
        }
        for (int x = 0; x < SIDE; x++) {
            if (covered[x]) {
                memcpy(decoy->pixels[y][x], leaf->colour, 3);
            }
        }
    }
}

/* Adds uneven light and a sensor's noise, either of which may be absent. */
static void expose(struct photo_decoy *decoy, struct engram_random *random)
{
    float most_slope = (float)engram_random_below(random, 3);
    float slope_x = draw(random, -most_slope, most_slope);
    float slope_y = draw(random, -most_slope, most_slope);
    float noise = (float)((1U << engram_random_below(random, 7)) - 1) / 128;
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            float light = slope_x * ((float)x - SIDE / 2.0F) + slope_y * ((float)y - SIDE / 2.0F);
            light += noise * ((float)(engram_random_next(random) & 255) - 128);
            for (size_t c = 0; c < 3; c++) {
                decoy->pixels[y][x][c] = to_byte((float)decoy->pixels[y][x][c] + light);
            }
        }
    }
}

struct engram_image engram_photo_decoy(struct photo_decoy *decoy, uint64_t number)
{
    struct engram_random random = {number};
    float saturation = draw(&random, 0, 0.6F);
    uint8_t ground[3];
    draw_colour(&random, saturation, ground);
    for (size_t i = 0; i < SIDE * SIDE; i++) {
        memcpy(decoy->pixels[i / SIDE][i % SIDE], ground, 3);
    }
    unsigned leaves = (1U << engram_random_below(&random, LEAF_DOUBLINGS)) - 1;
    for (unsigned i = 0; i < leaves; i++) {
        struct leaf leaf = draw_leaf(&random, 0.3F * SIDE / sqrtf((float)(i + 1)), saturation);
        drop_leaf(decoy, &leaf);
    }
    expose(decoy, &random);
    return (struct engram_image){decoy->pixels[0][0], SIDE, SIDE, 3, SIDE * 3};
}
