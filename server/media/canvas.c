#include "server/media/canvas.h"

#include "server/base/pages.h"

#include <math.h>

enum {
    FULL = 255,
    RGBA = 4,
    FAINT = 8, /* shades that differ by no more look alike; lossy formats stray so far */
    /* Samples that span less than this part of their range would keep under 32 shades. */
    NARROW = 8,
};

/* The brightest sample of masks and of floats, and of cameras of 8 to 16 bits. */
static const double usual_whites[] = {1, 255, 1023, 4095, 16383, 65535};

static double full_scale(const struct canvas_plan *plan)
{
    static const double scales[] = {
        [SAMPLE_UINT8] = UINT8_MAX,   [SAMPLE_UINT16] = UINT16_MAX, [SAMPLE_INT16] = INT16_MAX,
        [SAMPLE_UINT32] = UINT32_MAX, [SAMPLE_INT32] = INT32_MAX,   [SAMPLE_FLOAT] = 1};
    return plan->stated_white > 0 ? plan->stated_white : scales[plan->type];
}

/* Decoding, turning upright and the picture's use come one after another. */
static size_t spare_bytes(const struct canvas *canvas, size_t channels)
{
    const struct canvas_plan *plan = &canvas->plan;
    size_t turning = canvas->exif.orientation > 1 ? plan->width * plan->height * channels : 0;
    size_t using = picture_use_bytes(&canvas->use, plan->width, plan->height);
    size_t most = turning > using ? turning : using;
    return most > plan->scratch_bytes ? most : plan->scratch_bytes;
}

bool canvas_open(struct canvas *canvas, struct canvas_plan plan, struct error *error)
{
    if (!picture_check_size(plan.width, plan.height, error)) {
        return false;
    }
    canvas->plan = plan;
    canvas->white = canvas->white > canvas->black ? canvas->white : full_scale(&plan);
    canvas->seen = (struct canvas_survey){
        .darkest = FULL, .least_alpha = FULL, .least = INFINITY, .most = -INFINITY};

    struct picture *picture = canvas->picture;
    bool is_for_alpha = canvas->use.alpha == ALPHA_ALWAYS;
    canvas->keeps_alpha |= is_for_alpha && plan.has_alpha;
    size_t channels = canvas->keeps_alpha ? RGBA : plan.colours;
    size_t room = is_for_alpha ? RGBA : channels; /* for canvas_add_alpha */
    size_t stride = plan.width * channels;
    picture->cost += plan.width * plan.height;
    if (!budget_take(&picture->share, room * plan.width * plan.height + spare_bytes(canvas, room),
                     canvas->use.work, error)) {
        return false;
    }
    picture->pixels = pages_allocate(room * plan.width * plan.height);
    picture->image =
        (struct engram_image){picture->pixels, plan.width, plan.height, channels, stride};
    return picture->pixels || error_no_memory(error);
}

static inline void note_alpha(struct canvas_survey *seen, unsigned alpha)
{
    seen->least_alpha = alpha < seen->least_alpha ? alpha : seen->least_alpha;
    seen->most_alpha = alpha > seen->most_alpha ? alpha : seen->most_alpha;
}

static inline uint8_t blend(unsigned shade, unsigned alpha, unsigned ground,
                            struct canvas_survey *seen)
{
    unsigned blended = (shade * alpha + ground * (FULL - alpha) + FULL / 2) / FULL;
    seen->darkest = blended < seen->darkest ? blended : seen->darkest;
    return (uint8_t)blended;
}

/* The common case, with no floating point. */
static void paint_bytes(struct canvas *canvas, struct canvas_run run, const uint8_t *from)
{
    const size_t colours = canvas->plan.colours;
    const bool has_alpha = canvas->plan.has_alpha;
    const unsigned ground = canvas->is_on_black ? 0 : FULL;
    struct canvas_survey seen = canvas->seen;
    uint8_t *to = canvas_pixel(canvas, run.x, run.y);
    for (size_t i = 0; i < run.count; i++) {
        const uint8_t *pixel = from + i * run.pixel_step;
        uint8_t *target = to + i * run.x_step * colours;
        unsigned alpha = has_alpha ? pixel[(ptrdiff_t)colours * run.channel_step] : FULL;
        note_alpha(&seen, alpha);
        target[0] = blend(pixel[0], alpha, ground, &seen);
        if (colours == 3) {
            target[1] = blend(pixel[run.channel_step], alpha, ground, &seen);
            target[2] = blend(pixel[2 * run.channel_step], alpha, ground, &seen);
        }
    }
    canvas->seen = seen;
}

static double sample_at(enum sample_type type, const void *samples, ptrdiff_t index)
{
    switch (type) {
    case SAMPLE_UINT8:
        return ((const uint8_t *)samples)[index];
    case SAMPLE_UINT16:
        return ((const uint16_t *)samples)[index];
    case SAMPLE_INT16:
        return ((const int16_t *)samples)[index];
    case SAMPLE_UINT32:
        return ((const uint32_t *)samples)[index];
    case SAMPLE_INT32:
        return ((const int32_t *)samples)[index];
    default:
        return ((const float *)samples)[index];
    }
}

/* NaN, which marks a missing measurement, gives 0. */
static unsigned shade_of(double share)
{
    return share >= 1 ? FULL : share > 0 ? (unsigned)(share * FULL + 0.5) : 0;
}

static void note_sample(struct canvas *canvas, double sample)
{
    struct canvas_survey *seen = &canvas->seen;
    if (isfinite(sample)) {
        seen->least = sample < seen->least ? sample : seen->least;
        seen->most = sample > seen->most ? sample : seen->most;
        seen->has_fine_steps = seen->has_fine_steps || canvas->plan.type != SAMPLE_UINT16 ||
                               ((unsigned)sample % 257 != 0 && (unsigned)sample % 256 != 0);
    }
}

static void paint_any(struct canvas *canvas, struct canvas_run run, const void *from)
{
    const struct canvas_plan *plan = &canvas->plan;
    const unsigned ground = canvas->is_on_black ? 0 : FULL;
    const double scale = 1 / (canvas->white - canvas->black);
    for (size_t i = 0; i < run.count; i++) {
        ptrdiff_t at = (ptrdiff_t)(i * run.pixel_step);
        ptrdiff_t alpha_at = at + (ptrdiff_t)plan->colours * run.channel_step;
        double opacity =
            plan->has_alpha ? sample_at(plan->type, from, alpha_at) / full_scale(plan) : 1;
        unsigned alpha = shade_of(opacity);
        note_alpha(&canvas->seen, alpha);
        uint8_t *to = canvas_pixel(canvas, run.x + i * run.x_step, run.y);
        for (size_t channel = 0; channel < plan->colours; channel++, at += run.channel_step) {
            double sample = sample_at(plan->type, from, at);
            if (alpha > 0) {
                sample /= plan->is_premultiplied ? opacity : 1;
                note_sample(canvas, sample);
            }
            unsigned shade = shade_of((sample - canvas->black) * scale);
            to[channel] = blend(plan->is_inverted ? FULL - shade : shade,
                                canvas->keeps_alpha ? FULL : alpha, ground, &canvas->seen);
        }
        if (canvas->keeps_alpha) {
            memset(to + plan->colours, to[0], 3 - plan->colours);
            to[3] = (uint8_t)alpha;
        }
    }
}

void canvas_paint(struct canvas *canvas, struct canvas_run run, const void *samples)
{
    const struct canvas_plan *plan = &canvas->plan;
    run.x_step = run.x_step ? run.x_step : 1;
    run.pixel_step = run.pixel_step ? run.pixel_step : plan->colours + plan->has_alpha;
    run.channel_step = run.channel_step ? run.channel_step : 1;
    size_t channels = canvas->picture->image.channels;
    if (plan->type == SAMPLE_UINT8 && !plan->is_premultiplied && run.x_step == 1 &&
        run.channel_step == 1 && run.pixel_step == channels &&
        plan->colours + plan->has_alpha == channels) {
        memcpy(canvas_pixel(canvas, run.x, run.y), samples, run.count * channels);
    } else if (plan->type != SAMPLE_UINT8 || plan->is_premultiplied || canvas->keeps_alpha) {
        paint_any(canvas, run, samples);
    } else {
        paint_bytes(canvas, run, samples);
    }
}

void canvas_clear(struct canvas *canvas)
{
    const struct engram_image *image = &canvas->picture->image;
    memset(canvas->picture->pixels, canvas->is_on_black || canvas->keeps_alpha ? 0 : FULL,
           image->height * image->stride);
    note_alpha(&canvas->seen, 0);
}

/* Takes the bit depth that the samples seem to have or, if they are narrow even so, their range. */
static bool adjust_range(struct canvas *canvas)
{
    const struct canvas_survey *seen = &canvas->seen;
    if (canvas->plan.type == SAMPLE_UINT8 || !seen->has_fine_steps || seen->most <= seen->least) {
        return false;
    }
    double white = full_scale(&canvas->plan);
    for (size_t i = COUNT_OF(usual_whites); canvas->plan.stated_white == 0 && i-- > 0;) {
        white = seen->most <= usual_whites[i] ? usual_whites[i] : white;
    }
    bool fits =
        seen->least >= 0 && seen->most <= white && NARROW * (seen->most - seen->least) >= white;
    canvas->black = fits ? 0 : seen->least;
    canvas->white = fits ? white : seen->most;
    return canvas->black != 0 || canvas->white != full_scale(&canvas->plan);
}

bool canvas_adjust(struct canvas *canvas)
{
    const struct canvas_survey *seen = &canvas->seen;
    bool alpha_shows = canvas->use.alpha == ALPHA_IF_IT_SHOWS && seen->least_alpha < FULL / 2;
    canvas->keeps_alpha |= alpha_shows;
    canvas->is_on_black = canvas->plan.has_alpha && !canvas->keeps_alpha &&
                          seen->darkest >= FULL - FAINT &&
                          seen->most_alpha > seen->least_alpha + FAINT;
    bool is_adjusted = canvas->is_on_black || adjust_range(canvas) || alpha_shows;
    if (is_adjusted) {
        picture_free(canvas->picture);
    }
    return is_adjusted;
}

void canvas_add_alpha(struct canvas *canvas)
{
    struct engram_image *image = &canvas->picture->image;
    uint8_t *pixels = canvas->picture->pixels;
    if (canvas->use.alpha != ALPHA_ALWAYS || canvas->keeps_alpha) {
        return;
    }
    size_t step = image->channels == 3;
    for (size_t i = image->width * image->height; i-- > 0;) {
        const uint8_t *from = pixels + i * image->channels;
        memcpy(pixels + RGBA * i, (uint8_t[]){from[0], from[step], from[2 * step], FULL}, RGBA);
    }
    image->channels = RGBA;
    image->stride = RGBA * image->width;
}
