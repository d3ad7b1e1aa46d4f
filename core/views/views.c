/* Views that are made as crops, and the choice of their seeds and hazards. */
#include "core/views/views.h"

#include "core/views/chance.h"

#include <math.h>
#include <string.h>

enum {
    SMALLEST_VIEW = 22 /* in pixels */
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

/* Copies a piece of `scenery`, which wraps around, enlarged by up to four times. */
static void copy_scenery(struct view_canvas canvas, const struct engram_image *scenery,
                         struct engram_random *random)
{
    size_t step = (size_t)between(random, 64, 256); /* in 256ths of a pixel */
    size_t left = engram_random_below(random, scenery->width);
    size_t top = engram_random_below(random, scenery->height);
    size_t columns[VIEW_SIDE];
    for (size_t x = 0; x < canvas.width; x++) {
        columns[x] = 3 * ((left + x * step / 256) % scenery->width);
    }
    for (size_t y = 0; y < canvas.height; y++) {
        const uint8_t *row =
            scenery->pixels + (top + y * step / 256) % scenery->height * scenery->stride;
        for (size_t x = 0; x < canvas.width; x++) {
            memcpy(canvas.pixels + y * canvas.stride + 3 * x, row + columns[x], 3);
        }
    }
}

/* A drawing may be seen from any distance. A crop holds no more detail than it has. */
static struct view_canvas pick_canvas(struct view_buffer *buffer,
                                      const struct engram_image *subject, unsigned hazards,
                                      struct engram_random *random)
{
    float sides[2] = {(float)subject->width, (float)subject->height};
    float size = sqrtf(sides[0] * sides[1]);
    float largest = engram_image_is_drawing(subject) ? 64 : clamped(size, SMALLEST_VIEW, 64);
    float least = engram_image_is_drawing(subject) ? SMALLEST_VIEW : (SMALLEST_VIEW + largest) / 2;
    float scale = between(random, least, largest) / size;
    if (hazards & VIEW_SQUEEZED) {
        size_t axis = engram_random_below(random, 2);
        sides[axis] *= between(random, 0.5F, 0.75F);
    }
    size_t width = (size_t)clamped(sides[0] * scale, 8, VIEW_SIDE);
    size_t height = (size_t)clamped(sides[1] * scale, 8, VIEW_SIDE);
    return (struct view_canvas){buffer->pixels, width, height, 3 * width};
}

/* A drawing is cut to its outline, and gets a margin. A crop has its own already. */
static struct engram_box pick_box(struct view_canvas canvas, bool is_drawing, unsigned hazards,
                                  struct engram_random *random)
{
    float fill = is_drawing ? between(random, 0.62F, 1) : between(random, 0.83F, 1.22F);
    float edges[4]; /* as in a box, but as shares of the canvas */
    for (size_t i = 0; i < 4; i++) {
        edges[i] = 0.5F + (i < 2 ? -fill : fill) / 2 + within(random, 0.045F);
    }
    if (hazards & VIEW_CUT) {
        size_t edge = engram_random_below(random, 4);
        float beyond = between(random, 0.1F, 0.33F);
        edges[edge] = edge < 2 ? -beyond : 1 + beyond;
    }
    return (struct engram_box){edges[0] * (float)canvas.width, edges[1] * (float)canvas.height,
                               edges[2] * (float)canvas.width, edges[3] * (float)canvas.height};
}

struct engram_image engram_view_crop(struct view_buffer *buffer, const struct engram_image *subject,
                                     const struct engram_image *scenery, unsigned hazards,
                                     struct engram_random *random)
{
    bool is_drawing = engram_image_is_drawing(subject);
    struct view_canvas canvas = pick_canvas(buffer, subject, hazards, random);
    copy_scenery(canvas, scenery, random);
    struct engram_box box = pick_box(canvas, is_drawing, hazards, random);
    engram_view_lay(canvas, subject, box, hazards, random);
    engram_view_soften(canvas, mostly_low(random, is_drawing ? 0.3F : 0, 1.1F));
    engram_view_expose(canvas, random);
    engram_view_spoil(canvas, hazards, random);
    return view_canvas_image(canvas);
}
