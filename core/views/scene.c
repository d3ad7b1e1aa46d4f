/*
 * Made-up scenes. A picture of "dead leaves", shapes of all sizes dropped on one another, has much
 * the same statistics of edges as a photograph.
 */
#include "core/views/chance.h"
#include "core/views/views.h"

#include <math.h>
#include <string.h>

enum {
    PIXELS_TO_A_LEAF = 160,
    PATCH_SIDE = 128,      /* in pixels: each patch of a scene has a style of its own */
    CLUTTER_DOUBLINGS = 7, /* a crop of clutter has fewer than 2 to this power of leaves */
};

/* What the leaves of one picture have in common. */
struct style {
    float light;      /* the mean grey */
    float contrast;   /* how far a leaf's grey may differ from it, as a share */
    float saturation; /* of most leaves; a few are vivid */
    float tint[3];    /* that all of them share, as under a blue sky or in a wood */
    float crowding;   /* the size of the largest leaves, as a share of the picture's */
    float grain;      /* the share that are long, and lie one way, like boards or branches */
    float slope;      /* that way, as a tangent */
    bool is_steep;    /* whether that is measured from the upright */
    float upright;    /* the share that lie level or upright, as so much does in a street */
};

enum shape {
    ELLIPSE,
    RECTANGLE,
    TRIANGLE,
    SHAPES
};

struct leaf {
    enum shape shape;
    float x;
    float y;
    float cosine; /* of the angle of its length */
    float sine;
    float length; /* from the centre, like the width */
    float width;
    uint8_t colour[3];
};

/* A stretch of one row, measured from a leaf's centre. It is empty unless `from` is below `to`. */
struct span {
    float from;
    float to;
};

static struct style pick_style(struct engram_random *random)
{
    struct style style = {0};
    style.light = between(random, 60, 170);
    style.contrast = between(random, 0.3F, 1);
    style.saturation = between(random, 0.02F, 0.2F);
    style.crowding = between(random, 0.08F, 0.3F);
    style.upright = between(random, 0.1F, 0.8F);
    float strength = happens(random, 0.5) ? 0.4F : 0.05F;
    for (size_t c = 0; c < 3; c++) {
        style.tint[c] = 1 + within(random, c == 1 ? strength / 2 : strength);
    }
    return style;
}

static struct leaf pick_leaf(struct engram_random *random, const struct style *style, float size)
{
    struct leaf leaf = {.shape = (enum shape)engram_random_below(random, SHAPES)};
    float tilt = within(random, happens(random, style->upright) ? 0.04F : 1);
    bool is_in_grain = style->grain > 0 && happens(random, style->grain);
    tilt = is_in_grain ? style->slope + tilt / 8 : tilt;
    float sides[2] = {1 / sqrtf(1 + tilt * tilt), tilt / sqrtf(1 + tilt * tilt)};
    size_t is_steep = is_in_grain ? style->is_steep : engram_random_below(random, 2);
    leaf.cosine = sides[is_steep];
    leaf.sine = sides[!is_steep];
    float stretch = mostly_low(random, 1, happens(random, 0.3) ? 8 : 2);
    stretch = is_in_grain ? between(random, 2, 6) : stretch;
    leaf.length = size * stretch;
    leaf.width = fmaxf(size / stretch, 0.5F);
    float grey = style->light * (1 + within(random, style->contrast));
    float saturation = happens(random, 0.06) ? 0.9F : style->saturation;
    for (size_t c = 0; c < 3; c++) {
        leaf.colour[c] = to_byte(grey * style->tint[c] * (1 + within(random, saturation)));
    }
    return leaf;
}

/* Keeps the part of `span` where slope * x is at most `limit`. */
static void cut(struct span *span, float slope, float limit)
{
    if (slope > 0) {
        span->to = clamped(limit / slope, -INFINITY, span->to);
    } else if (slope < 0) {
        span->from = clamped(limit / slope, span->from, INFINITY);
    } else if (limit < 0) {
        span->to = -INFINITY;
    }
}

/* In the row `y` below its centre, a leaf's own coordinates are along * x + along_0, and so on. */
static struct span span_of(const struct leaf *leaf, float y)
{
    float along = leaf->cosine / leaf->length;
    float along_0 = y * leaf->sine / leaf->length;
    float aside = -leaf->sine / leaf->width;
    float aside_0 = y * leaf->cosine / leaf->width;
    if (leaf->shape == ELLIPSE) {
        float square = along * along + aside * aside;
        float middle = -(along * along_0 + aside * aside_0) / square;
        float rest = middle * middle + (1 - along_0 * along_0 - aside_0 * aside_0) / square;
        float half = rest > 0 ? sqrtf(rest) : 0;
        return (struct span){middle - half, middle + half};
    }
    struct span span = {-INFINITY, INFINITY};
    float taper = leaf->shape == TRIANGLE ? 0.5F : 0;
    cut(&span, along, 1 - along_0);
    cut(&span, -along, 1 + along_0);
    cut(&span, aside + taper * along, 1 - taper - aside_0 - taper * along_0);
    cut(&span, -aside + taper * along, 1 - taper + aside_0 - taper * along_0);
    return span;
}

static void drop_leaf(struct view_canvas scene, const struct leaf *leaf)
{
    float reach = fabsf(leaf->sine) * leaf->length + fabsf(leaf->cosine) * leaf->width;
    size_t bottom = (size_t)clamped(leaf->y + reach + 1, 0, (float)scene.height);
    for (size_t y = (size_t)clamped(leaf->y - reach, 0, (float)scene.height); y < bottom; y++) {
        struct span span = span_of(leaf, (float)y + 0.5F - leaf->y);
        size_t from = (size_t)clamped(leaf->x + span.from + 0.5F, 0, (float)scene.width);
        size_t to = (size_t)clamped(leaf->x + span.to + 0.5F, 0, (float)scene.width);
        uint8_t *row = scene.pixels + y * scene.stride;
        for (size_t x = from; x < to; x++) {
            row[3 * x] = leaf->colour[0];
            row[3 * x + 1] = leaf->colour[1];
            row[3 * x + 2] = leaf->colour[2];
        }
    }
}

/* Leaf 0 covers everything. Later ones are mostly smaller: leaf n by the root of n. */
static void drop_leaves(struct view_canvas scene, const struct style *style, size_t first,
                        size_t last, struct engram_random *random)
{
    float side = sqrtf((float)(scene.width * scene.height));
    for (size_t i = first; i <= last; i++) {
        float rank = between(random, 0.1F, 1) * (float)i;
        float size = i == 0 ? 100 * (float)(scene.width + scene.height)
                            : style->crowding * side / sqrtf(rank);
        struct leaf leaf = pick_leaf(random, style, size);
        leaf.x = between(random, 0, (float)scene.width);
        leaf.y = between(random, 0, (float)scene.height);
        drop_leaf(scene, &leaf);
    }
}

/* Mottles a patch in two colours, like a thicket: random heights on a grid, joined by slopes. */
static void mottle(struct view_canvas patch, const struct style *style,
                   struct engram_random *random)
{
    struct leaf dark = pick_leaf(random, style, 1);
    struct leaf light = pick_leaf(random, style, 1);
    float contrast = between(random, 1, 4);
    float level = between(random, 0.3F, 0.7F);
    uint8_t tones[UINT8_MAX + 1][3];
    for (int height = 0; height <= UINT8_MAX; height++) {
        float share = clamped(0.5F + contrast * ((float)height / UINT8_MAX - level), 0, 1);
        for (size_t c = 0; c < 3; c++) {
            tones[height][c] = to_byte(0.5F * (float)dark.colour[c] * (1 - share) +
                                       1.5F * (float)light.colour[c] * share);
        }
    }
    size_t across = (size_t)(256 / mostly_low(random, 1.5F, 8)); /* 256ths of the grid to a pixel */
    size_t down = (size_t)(256 / mostly_low(random, 1.5F, 8));
    if (happens(random, 0.3)) { /* stripes, as of a wall or a fence */
        *(happens(random, 0.6) ? &across : &down) /= 16;
    }
    size_t shear = engram_random_below(random, across);
    uint8_t heights[PATCH_SIDE][2 * PATCH_SIDE];
    for (size_t y = 0; y < patch.height * down / 256 + 2; y++) {
        for (size_t x = 0; x < 2 * PATCH_SIDE; x += sizeof(uint64_t)) {
            uint64_t bytes = engram_random_next(random);
            memcpy(&heights[y][x], &bytes, sizeof bytes);
        }
    }
    for (size_t y = 0; y < patch.height; y++) {
        uint8_t row[2 * PATCH_SIDE];
        const uint8_t *above = heights[y * down / 256];
        const uint8_t *below = heights[y * down / 256 + 1];
        uint16_t share = y * down % 256;
        for (size_t x = 0; x < 2 * PATCH_SIDE; x++) {
            row[x] = (uint8_t)((uint16_t)(above[x] * (256 - share) + below[x] * share) >> 8);
        }
        for (size_t x = 0, at = y * shear; x < patch.width; x++, at += across) {
            size_t height =
                (row[at / 256] * (256 - at % 256) + row[at / 256 + 1] * (at % 256)) / 256;
            memcpy(patch.pixels + y * patch.stride + 3 * x, tones[height], 3);
        }
    }
}

void engram_view_scene(struct view_canvas scene, struct engram_random *random)
{
    for (size_t top = 0; top < scene.height; top += PATCH_SIDE) {
        for (size_t left = 0; left < scene.width; left += PATCH_SIDE) {
            struct view_canvas patch = {
                scene.pixels + top * scene.stride + 3 * left,
                scene.width - left < PATCH_SIDE ? scene.width - left : PATCH_SIDE,
                scene.height - top < PATCH_SIDE ? scene.height - top : PATCH_SIDE, scene.stride};
            struct style style = pick_style(random);
            bool is_mottled = happens(random, 0.4);
            if (is_mottled) {
                mottle(patch, &style, random);
                style.crowding /= 2;
            }
            size_t count = patch.width * patch.height / PIXELS_TO_A_LEAF;
            drop_leaves(patch, &style, is_mottled, is_mottled ? count / 2 : count, random);
        }
    }
    engram_view_soften(scene, 0.6F);
}

void engram_view_clutter(struct view_canvas canvas, struct engram_random *random)
{
    size_t side = canvas.width < canvas.height ? canvas.width : canvas.height;
    struct style style = pick_style(random);
    style.grain = happens(random, 0.4) ? 0.9F : 0;
    style.slope = within(random, 1);
    style.is_steep = happens(random, 0.5);
    drop_leaves(canvas, &style, 0, (1U << engram_random_below(random, CLUTTER_DOUBLINGS)) - 1,
                random);
    /* A search for subjects tends to put a blob in the middle, often with another inside it. */
    float size = 0.4F * (float)side;
    while (size > 2 && happens(random, 0.5)) {
        struct leaf blob = pick_leaf(random, &style, size);
        blob.length = size * between(random, 0.7F, 1.1F);
        blob.x = (float)canvas.width * between(random, 0.45F, 0.55F);
        blob.y = (float)canvas.height * between(random, 0.45F, 0.55F);
        drop_leaf(canvas, &blob);
        size *= 0.7F;
    }
}
