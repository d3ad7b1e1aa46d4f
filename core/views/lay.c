/*
 * Laying a subject on a scene. The subject is first copied to a texture of about the size that it
 * will have. Each pixel of the scene is then traced back to a point of that texture. On the way,
 * points are measured from the middle of the box, whose sides lie at -1 and 1.
 */
#include "core/views/chance.h"
#include "core/views/views.h"

#include <math.h>
#include <string.h>

enum {
    TEXTURE_STRIDE = VIEW_SIDE + 4,
    ROW_BYTES = 4 * TEXTURE_STRIDE,
};

static const uint64_t LANES = UINT64_C(0x00ff00ff00ff00ff);

/*
 * From its lowest byte, a texel has red, green and blue, each times the opacity, and the opacity.
 * The subject starts at row 1 and column 1, and all around it is clear.
 */
struct texture {
    uint32_t texels[VIEW_SIDE + 3][TEXTURE_STRIDE];
    size_t width;
    size_t height;
    float scale[2]; /* texels to a unit, across and down */
};

struct point {
    float x;
    float y;
};

/* How the subject stands, and how its make differs from the picture of it. */
struct pose {
    struct point turn;  /* how much x takes of y, and y of x */
    struct point slant; /* the perspective */
    struct point swell; /* how much smaller its middle is, while its outline stays */
    struct point slip;  /* how far its middle lies aside, likewise */
};

/* A disc of the subject whose contents are mirrored or turned. */
struct alteration {
    struct point centre;
    float radius;
    unsigned turn; /* bits 0 and 1 mirror x and y, and bit 2 swaps them */
};

/* The part of the subject where normal . point lies between two bounds. */
struct band {
    struct point normal;
    float from;
    float to;
};

struct lighting {
    float gain;
    float saturation;
    float lift;         /* of black, as a share of white */
    struct point slope; /* of the light across the subject */
    struct band shadow;
    float shade; /* what the shadow leaves of the light */
};

static uint32_t texel_of(const uint8_t *pixel, size_t channels)
{
    uint32_t opacity = channels == 4 ? pixel[3] : UINT8_MAX;
    size_t next = channels > 1;
    uint32_t outer = (pixel[0] | (uint32_t)pixel[2 * next] << 16) * (opacity + 1) >> 8 & 0xff00ff;
    return outer | (pixel[next] * (opacity + 1) & 0xff00) | opacity << 24;
}

/* Gives each byte of a texel 16 bits, so that all four are added or multiplied at once. */
static uint64_t widen(uint32_t texel)
{
    return (texel | (uint64_t)texel << 24) & LANES;
}

/* The mean of a square of pixels, from at most 16 by 16 of them. Beyond the subject is clear. */
static uint32_t mean_texel(const struct engram_image *subject, size_t left, size_t top, size_t side)
{
    size_t step = (side + 15) / 16;
    uint64_t sum = 0;
    for (size_t y = top; y < top + side && y < subject->height; y += step) {
        for (size_t x = left; x < left + side && x < subject->width; x += step) {
            const uint8_t *pixel = subject->pixels + y * subject->stride + x * subject->channels;
            sum += widen(texel_of(pixel, subject->channels));
        }
    }
    uint32_t read = (uint32_t)((side + step - 1) / step);
    uint32_t share = (65536 + read * read - 1) / (read * read);
    return (uint32_t)((sum & 0xffff) * share >> 16 | ((sum >> 32 & 0xffff) * share >> 16) << 8 |
                      ((sum >> 16 & 0xffff) * share >> 16) << 16 |
                      ((sum >> 48) * share >> 16) << 24);
}

/* Shrinks the subject by a whole factor, as far as leaves it no smaller than the box. */
static void fill_texture(struct texture *texture, const struct engram_image *subject,
                         struct point size)
{
    size_t longest = subject->width > subject->height ? subject->width : subject->height;
    float ratio = fminf((float)subject->width / size.x, (float)subject->height / size.y);
    size_t least = (longest + VIEW_SIDE - 1) / VIEW_SIDE;
    size_t factor = (size_t)clamped(ratio + 0.25F, (float)least, (float)longest);
    texture->width = (subject->width + factor - 1) / factor;
    texture->height = (subject->height + factor - 1) / factor;
    texture->scale[0] = (float)subject->width / (float)(2 * factor);
    texture->scale[1] = (float)subject->height / (float)(2 * factor);
    memset(texture->texels, 0, (texture->height + 3) * ROW_BYTES);
    for (size_t y = 0; y < texture->height; y++) {
        const uint8_t *row = subject->pixels + y * subject->stride;
        for (size_t x = 0; x < texture->width; x++) {
            texture->texels[y + 1][x + 1] =
                factor == 1 ? texel_of(row + x * subject->channels, subject->channels)
                            : mean_texel(subject, x * factor, y * factor, factor);
        }
    }
}

/* Light parts grow by up to one texel if `growth` is positive, and dark ones if it is negative. */
static void change_strokes(struct texture *texture, float growth)
{
    uint8_t flip = growth < 0 ? UINT8_MAX : 0;
    uint16_t share = (uint16_t)(256 * fminf(fabsf(growth), 1));
    uint8_t rows[3][ROW_BYTES + 8] = {0}; /* as they were, with a texel to spare on each side */
    memcpy(rows[2] + 4, texture->texels[1], ROW_BYTES);
    for (size_t y = 1; y <= texture->height; y++) {
        memmove(rows[0], rows[1], 2 * sizeof rows[0]);
        memcpy(rows[2] + 4, texture->texels[y + 1], ROW_BYTES);
        uint8_t changed[ROW_BYTES];
        for (size_t i = 0; i < ROW_BYTES; i++) {
            uint8_t own = rows[1][i + 4] ^ flip;
            uint8_t around[4] = {rows[0][i + 4] ^ flip, rows[1][i] ^ flip, rows[1][i + 8] ^ flip,
                                 rows[2][i + 4] ^ flip};
            uint8_t most = own;
#pragma GCC unroll 4
            for (size_t n = 0; n < 4; n++) {
                most = around[n] > most ? around[n] : most;
            }
            changed[i] = (uint8_t)(own + ((uint16_t)((uint8_t)(most - own) * share) >> 8)) ^ flip;
        }
        memcpy(texture->texels[y], changed, ROW_BYTES);
        texture->texels[y][0] = texture->texels[y][texture->width + 1] = 0;
    }
}

static uint64_t interpolate(uint64_t first, uint64_t second, uint32_t share)
{
    return (first * (256 - share) + second * share + (LANES & ~(LANES << 1)) * 128) >> 8 & LANES;
}

/* The widened texel at a point. */
static uint64_t texel_at(const struct texture *texture, struct point at)
{
    float x = clamped((at.x + 1) * texture->scale[0] + 0.5F, 0, (float)texture->width + 1);
    float y = clamped((at.y + 1) * texture->scale[1] + 0.5F, 0, (float)texture->height + 1);
    uint32_t across = (uint32_t)(256 * x);
    uint32_t down = (uint32_t)(256 * y);
    const uint32_t *above = &texture->texels[down / 256][across / 256];
    const uint32_t *below = &texture->texels[down / 256 + 1][across / 256];
    return interpolate(interpolate(widen(above[0]), widen(above[1]), across % 256),
                       interpolate(widen(below[0]), widen(below[1]), across % 256), down % 256);
}

static struct point pick_point(struct engram_random *random, float most)
{
    float x = within(random, most);
    return (struct point){x, within(random, most)};
}

static struct pose pick_pose(struct engram_random *random, bool is_drawing, struct point size)
{
    struct pose pose = {0};
    float oblong = fmaxf(size.x / size.y, size.y / size.x);
    float turn = within(random, happens(random, 0.2) ? 0.22F : 0.1F) / sqrtf(oblong);
    pose.turn.x = turn * size.y / size.x;
    pose.turn.y = within(random, 0.05F) - turn * size.x / size.y;
    if (is_drawing) {
        pose.slant = pick_point(random, 0.05F);
        float swell = within(random, 0.17F);
        pose.swell.x = swell + within(random, 0.12F);
        pose.swell.y = swell + within(random, 0.12F);
        pose.slip = pick_point(random, 0.05F);
    }
    return pose;
}

static struct point trace_back(const struct pose *pose, struct point at)
{
    float depth = 1 / (1 + pose->slant.x * at.x + pose->slant.y * at.y);
    float x = (at.x + pose->turn.x * at.y) * depth;
    float y = (at.y + pose->turn.y * at.x) * depth;
    float inside = clamped(1 - x * x - y * y, 0, 1);
    return (struct point){x + inside * (pose->swell.x * x + pose->slip.x),
                          y + inside * (pose->swell.y * y + pose->slip.y)};
}

static struct alteration pick_alteration(struct engram_random *random)
{
    struct alteration alteration = {.centre = pick_point(random, 0.15F)};
    alteration.radius = between(random, 0.3F, 0.55F);
    alteration.turn = 1 + (unsigned)engram_random_below(random, 7);
    return alteration;
}

static struct point alter(const struct alteration *alteration, struct point at)
{
    float x = (at.x - alteration->centre.x) * (alteration->turn & 1 ? -1.0F : 1);
    float y = (at.y - alteration->centre.y) * (alteration->turn & 2 ? -1.0F : 1);
    if (x * x + y * y >= alteration->radius * alteration->radius) {
        return at;
    }
    return (struct point){alteration->centre.x + (alteration->turn & 4 ? y : x),
                          alteration->centre.y + (alteration->turn & 4 ? x : y)};
}

/* The mean sample of the part of `image` in `box`, from a few of its pixels. */
static float brightness(const struct engram_image *image, struct engram_box box)
{
    enum {
        POINTS = 8 /* along each side */
    };
    float sum = 0;
    for (size_t row = 0; row < POINTS; row++) {
        float y = box.top + (box.bottom - box.top) * ((float)row + 0.5F) / POINTS;
        for (size_t column = 0; column < POINTS; column++) {
            float x = box.left + (box.right - box.left) * ((float)column + 0.5F) / POINTS;
            const uint8_t *pixel = image->pixels +
                                   (size_t)clamped(y, 0, (float)image->height - 1) * image->stride +
                                   (size_t)clamped(x, 0, (float)image->width - 1) * image->channels;
            sum += (float)pixel[(row + column) % 3 % image->channels];
        }
    }
    return sum / (POINTS * POINTS);
}

/* A drawing shows the paint itself, so it must be weathered and lit. */
static struct lighting light_drawing(struct engram_random *random, float behind)
{
    struct lighting lighting = {.shade = 1};
    lighting.gain = clamped((behind + 40) / 190 * mostly_low(random, 0.3F, 1.9F), 0.1F, 1.4F);
    lighting.saturation = between(random, 0.3F, 1.05F);
    lighting.lift = mostly_low(random, 0.03F, 0.4F);
    lighting.slope = pick_point(random, 0.2F);
    if (happens(random, 0.3)) { /* the edge of a shadow, or a branch */
        lighting.shadow.normal = pick_point(random, 1);
        lighting.shadow.from = within(random, 0.6F);
        lighting.shadow.to = lighting.shadow.from + (happens(random, 0.5) ? 9 : 0.08F);
        lighting.shade = between(random, 0.35F, 0.8F);
    }
    return lighting;
}

static struct lighting light_crop(const struct engram_image *crop, float behind)
{
    struct engram_box whole = {0, 0, (float)crop->width, (float)crop->height};
    float gain = (behind + 10) / (brightness(crop, whole) + 10);
    return (struct lighting){.gain = clamped(gain, 0.4F, 2.5F), .saturation = 1, .shade = 1};
}

/* Lights a widened texel, and lays it on `pixel`. A `presence` below 1 fades it. */
static void shade_pixel(uint8_t *pixel, uint64_t texel, const struct lighting *lighting,
                        struct point at, float presence)
{
    float colour[3] = {(float)(texel & 255), (float)(texel >> 32 & 255),
                       (float)(texel >> 16 & 255)};
    float opacity = (float)(texel >> 48);
    float grey = 0.3F * colour[0] + 0.55F * colour[1] + 0.15F * colour[2];
    float light = lighting->gain * (1 + lighting->slope.x * at.x + lighting->slope.y * at.y);
    float across = lighting->shadow.normal.x * at.x + lighting->shadow.normal.y * at.y;
    light *= across > lighting->shadow.from && across < lighting->shadow.to ? lighting->shade : 1;
    light *= presence;
    float own = light * (1 - lighting->lift) * lighting->saturation;
    float shared = light * (lighting->lift * opacity +
                            (1 - lighting->lift) * (1 - lighting->saturation) * grey);
    float behind = 1 - presence * opacity * (1.0F / UINT8_MAX);
#pragma GCC unroll 3
    for (size_t c = 0; c < 3; c++) {
        pixel[c] = to_byte(own * colour[c] + shared + behind * (float)pixel[c]);
    }
}

/* A crop has no outline. It fades out at its rim, and beyond the radius that is `kept`. */
static float presence_in_crop(struct point at, float kept)
{
    float to_rim = 1 - clamped(fabsf(at.x), fabsf(at.y), 1);
    float to_circle = kept - sqrtf(at.x * at.x + at.y * at.y);
    return clamped(12 * to_rim, 0, clamped(7 * to_circle + 0.5F, 0, 1));
}

/* Something flat stands before a corner, a side or any part of the box. */
static void hide(struct view_canvas scene, struct engram_box box, float light,
                 struct engram_random *random)
{
    struct point share = {between(random, 0.25F, 1), 0};
    share.x = happens(random, 0.5) ? 0.5F : share.x;
    share.y = clamped(between(random, 0.12F, 0.3F) / share.x, 0, 1);
    struct point start = pick_point(random, 0.7F);
    float width = box.right - box.left;
    float height = box.bottom - box.top;
    float left = box.left + width * (1 - share.x) * clamped(start.x + 0.5F, 0, 1);
    float top = box.top + height * (1 - share.y) * clamped(start.y + 0.5F, 0, 1);
    float grey = light * between(random, 0, 2);
    uint8_t colour[3];
    for (size_t c = 0; c < 3; c++) {
        colour[c] = to_byte(grey * (1 + within(random, 0.5F)));
    }
    size_t right = (size_t)clamped(left + width * share.x, 0, (float)scene.width);
    size_t bottom = (size_t)clamped(top + height * share.y, 0, (float)scene.height);
    for (size_t y = (size_t)clamped(top, 0, (float)bottom); y < bottom; y++) {
        for (size_t x = (size_t)clamped(left, 0, (float)right); x < right; x++) {
            memcpy(scene.pixels + y * scene.stride + 3 * x, colour, 3);
        }
    }
}

static void include(struct engram_box *box, float x, float y)
{
    *box = (struct engram_box){clamped(x, 0, box->left), clamped(y, 0, box->top),
                               clamped(x + 1, box->right, INFINITY), y + 1};
}

struct engram_box engram_view_lay(struct view_canvas scene, const struct engram_image *subject,
                                  struct engram_box box, unsigned hazards,
                                  struct engram_random *random)
{
    bool is_drawing = engram_image_is_drawing(subject);
    struct point size = {fmaxf(box.right - box.left, 1), fmaxf(box.bottom - box.top, 1)};
    struct texture texture;
    fill_texture(&texture, subject, size);
    if (is_drawing && happens(random, 0.6)) {
        change_strokes(&texture, within(random, 0.03F) * fmaxf(texture.scale[0], texture.scale[1]));
    }
    struct pose pose = pick_pose(random, is_drawing, size);
    /* Picked even if unused, so that a seed gives the same view with and without it. */
    struct alteration alteration = pick_alteration(random);
    struct engram_image backdrop = view_canvas_image(scene);
    float behind = brightness(&backdrop, box);
    struct lighting lighting =
        is_drawing ? light_drawing(random, behind) : light_crop(subject, behind);

    struct point reach = {size.x * (0.05F + fabsf(pose.turn.x) / 2) + 1,
                          size.y * (0.05F + fabsf(pose.turn.y) / 2) + 1};
    size_t left = (size_t)clamped(box.left - reach.x, 0, (float)scene.width);
    size_t right = (size_t)clamped(box.right + reach.x, 0, (float)scene.width);
    size_t bottom = (size_t)clamped(box.bottom + reach.y, 0, (float)scene.height);
    float kept = hazards & VIEW_UPROOTED ? between(random, 0.4F, 0.9F) : 2;
    struct engram_box outline = {INFINITY, INFINITY, 0, 0};
    struct point step = {2 / size.x, 2 / size.y};
    for (size_t y = (size_t)clamped(box.top - reach.y, 0, (float)scene.height); y < bottom; y++) {
        for (size_t x = left; x < right; x++) {
            struct point at =
                trace_back(&pose, (struct point){((float)x + 0.5F - box.left) * step.x - 1,
                                                 ((float)y + 0.5F - box.top) * step.y - 1});
            uint64_t texel =
                texel_at(&texture, hazards & VIEW_ALTERED ? alter(&alteration, at) : at);
            if (is_drawing && texel >> 48 > UINT8_MAX / 2) {
                include(&outline, (float)x, (float)y);
            }
            if (texel != 0) {
                shade_pixel(scene.pixels + y * scene.stride + 3 * x, texel, &lighting, at,
                            is_drawing ? 1 : presence_in_crop(at, kept));
            }
        }
    }
    if (hazards & VIEW_HIDDEN) {
        hide(scene, box, behind, random);
    }
    return outline.right > 0 ? outline : box;
}
