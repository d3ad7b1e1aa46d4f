/* Views that are made as crops, and the choice of their seeds and hazards. */
#include "core/views/views.h"

#include "core/views/chance.h"

#include <math.h>
#include <string.h>

enum {
    /* The root of a view's area, in pixels. */
    SMALLEST_VIEW = 22,
    LARGEST_VIEW = 64,
    NEAR_VIEW = 48,
};

uint64_t engram_view_seed(const struct engram_image *image)
{
    struct engram_random hash = {image->width << 32 ^ image->height << 8 ^ image->channels};
    size_t length = image->width * image->channels;
    for (size_t y = 0; y < image->height; y++) {
        for (size_t done = 0; done < length; done += sizeof(uint64_t)) {
            uint64_t word = 0;
            memcpy(&word, image->pixels + y * image->stride + done,
                   length - done < sizeof word ? length - done : sizeof word);
            hash.state = engram_random_next(&hash) ^ word;
        }
    }
    return engram_random_next(&hash);
}

unsigned engram_view_pick_hazard(struct engram_random *random, unsigned allowed, double chance)
{
    if (allowed == 0 || !happens(random, chance)) {
        return 0;
    }
    uint64_t skipped = engram_random_below(random, (uint64_t)__builtin_popcount(allowed));
    for (; skipped > 0; skipped--) {
        allowed &= allowed - 1;
    }
    return allowed & ~(allowed - 1);
}

/* Most views are small, as far subjects are. */
static struct view_canvas pick_canvas(struct view_buffer *buffer,
                                      const struct engram_image *subject, unsigned hazards,
                                      struct engram_random *random)
{
    float sides[2] = {(float)subject->width, (float)subject->height};
    float size = hazards & VIEW_NEAR ? NEAR_VIEW : mostly_low(random, SMALLEST_VIEW, LARGEST_VIEW);
    float scale = size / sqrtf(sides[0] * sides[1]);
    size_t width = (size_t)clamped(sides[0] * scale, 8, VIEW_SIDE);
    size_t height = (size_t)clamped(sides[1] * scale, 8, VIEW_SIDE);
    return (struct view_canvas){buffer->pixels, width, height, 3 * width};
}

/* A drawing is cut to its outline, and gets a margin. A crop has its own already. */
static struct engram_box pick_box(struct view_canvas canvas, bool is_drawing, unsigned hazards,
                                  struct engram_random *random)
{
    float fill = is_drawing ? between(random, 0.56F, 1) : between(random, 0.83F, 1.22F);
    float middle[2] = {0.5F + within(random, 0.055F)};
    middle[1] = 0.5F + within(random, 0.055F);
    float edges[4]; /* as in a box, but as shares of the canvas */
    for (size_t i = 0; i < 4; i++) {
        edges[i] = middle[i % 2] + (i < 2 ? -fill : fill) / 2 + within(random, 0.03F);
    }
    if (hazards & VIEW_CUT) {
        size_t edge = engram_random_below(random, 4);
        float beyond = between(random, 0.1F, 0.33F);
        edges[edge] = edge < 2 ? -beyond : 1 + beyond;
    }
    return (struct engram_box){edges[0] * (float)canvas.width, edges[1] * (float)canvas.height,
                               edges[2] * (float)canvas.width, edges[3] * (float)canvas.height};
}

static struct engram_image photograph(struct view_canvas canvas, float least_blur, unsigned hazards,
                                      struct engram_random *random)
{
    engram_view_soften(canvas, mostly_low(random, least_blur, 1.3F));
    engram_view_expose(canvas, random);
    engram_view_spoil(canvas, hazards, random);
    return view_canvas_image(canvas);
}

struct engram_image engram_view_crop(struct view_buffer *buffer, const struct engram_image *subject,
                                     unsigned hazards, struct engram_random *random)
{
    bool is_drawing = engram_image_is_drawing(subject);
    struct view_canvas canvas = pick_canvas(buffer, subject, hazards, random);
    engram_view_clutter(canvas, random);
    struct engram_box box = pick_box(canvas, is_drawing, hazards, random);
    engram_view_lay(canvas, subject, box, hazards, random);
    return photograph(canvas, is_drawing ? 0.4F : 0, hazards, random);
}

struct engram_image engram_view_nothing(struct view_buffer *buffer, unsigned hazards,
                                        struct engram_random *random)
{
    size_t side = (size_t)mostly_low(random, SMALLEST_VIEW, LARGEST_VIEW);
    struct view_canvas canvas = {buffer->pixels, side, side, 3 * side};
    engram_view_clutter(canvas, random);
    return photograph(canvas, 0.4F, hazards, random);
}
