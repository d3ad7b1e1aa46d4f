#include "core/detect/subjects.h"

#include "core/detect/margins.h"
#include "core/views/chance.h"

#include <engram/resize.h>

#include <stdlib.h>
#include <string.h>

enum {
    CUT_BYTES = VIEW_SIDE * VIEW_SIDE * 4,
    FAINT = 32, /* a difference of less than one part in this many does not show */
    TRIES = 3,  /* at a view that shows something */
};

/* An object is cut this much larger than its box, and a view shows some of that context. */
static const float MOST_CONTEXT = 1.6F;
static const float LEAST_CONTEXT = 1.05F;

enum engram_status engram_frame_read(const struct engram_detector_source *source, size_t index,
                                     struct view_canvas *canvas)
{
    const struct engram_frame *frame = &source->frames[index];
    *canvas = (struct view_canvas){malloc(frame->width * frame->height * 3), frame->width,
                                   frame->height, 3 * frame->width};
    return canvas->pixels ? source->read_frame(source->context, index, canvas->pixels)
                          : ENGRAM_NO_MEMORY;
}

static bool is_crop(const struct subject *subject)
{
    return subject->frame == NO_FRAME && !engram_image_is_drawing(&subject->image);
}

static void place_crops(const struct margins *margins, struct lesson *lesson)
{
    for (size_t i = 0; i < lesson->subject_count; i++) {
        if (is_crop(&lesson->subjects[i])) {
            lesson->subjects[i].box = engram_margins_inside(margins, &lesson->subjects[i].image);
        }
    }
}

enum engram_status engram_subjects_place(struct plan *plan)
{
    struct engram_image *crops = malloc(MAX_SUBJECTS * sizeof *crops);
    if (!crops) {
        return ENGRAM_NO_MEMORY;
    }
    size_t count = 0;
    for (size_t i = 0; i < plan->settled.subject_count; i++) {
        if (is_crop(&plan->settled.subjects[i])) {
            crops[count++] = plan->settled.subjects[i].image;
        }
    }
    struct margins margins = {0};
    enum engram_status status =
        count > 0 ? engram_margins_measure(crops, count, &margins) : ENGRAM_OK;
    free(crops);
    place_crops(&margins, &plan->settled);
    place_crops(&margins, &plan->late);
    return status;
}

struct cutting {
    const struct engram_detector_source *source;
    const struct lesson *lesson;
    uint8_t *pixels; /* CUT_BYTES for each subject */
};

static enum engram_status cut_object(struct subject *subject, const struct engram_image *frame,
                                     uint8_t *pixels)
{
    struct engram_box around =
        box_clipped(box_scaled(subject->box, MOST_CONTEXT), frame->width, frame->height);
    struct engram_image part = box_crop(*frame, around);
    float shrink = fminf(VIEW_SIDE / fmaxf(box_width(around), box_height(around)), 1);
    size_t width = (size_t)fmaxf(box_width(around) * shrink, 1);
    size_t height = (size_t)fmaxf(box_height(around) * shrink, 1);
    float across = (float)width / box_width(around);
    float down = (float)height / box_height(around);
    struct engram_box box = box_moved(subject->box, -around.left, -around.top);
    subject->box = (struct engram_box){box.left * across, box.top * down, box.right * across,
                                       box.bottom * down};
    subject->image = (struct engram_image){pixels, width, height, 3, 3 * width};
    return engram_resize(&part, pixels, width, height);
}

static enum engram_status cut_from_frame(void *argument, size_t place)
{
    const struct cutting *cutting = argument;
    const struct lesson *lesson = cutting->lesson;
    struct view_canvas canvas = {0};
    enum engram_status status = ENGRAM_OK;
    for (size_t i = 0; status == ENGRAM_OK && i < lesson->subject_count; i++) {
        if (lesson->subjects[i].frame != lesson->frames[place]) {
            continue;
        }
        if (!canvas.pixels) {
            status = engram_frame_read(cutting->source, lesson->frames[place], &canvas);
        }
        if (status == ENGRAM_OK) {
            struct engram_image frame = view_canvas_image(canvas);
            status = cut_object(&lesson->subjects[i], &frame, cutting->pixels + i * CUT_BYTES);
        }
    }
    free(canvas.pixels);
    return status;
}

static bool has_first_colour(const struct engram_image *crop, size_t x, size_t y)
{
    return memcmp(engram_image_crop(*crop, x, y, 1, 1).pixels, crop->pixels, crop->channels) == 0;
}

/*
 * A crop whose corners have one exact colour is a drawing on a plain backdrop. That is made clear
 * from both ends of each row. It keeps its frame, since the memory knows it so.
 */
static void clear_backdrop(struct subject *subject, uint8_t *pixels)
{
    const struct engram_image crop = subject->image;
    size_t last = crop.width - 1;
    if (crop.width * crop.height * 4 > CUT_BYTES || !has_first_colour(&crop, last, 0) ||
        !has_first_colour(&crop, 0, crop.height - 1) ||
        !has_first_colour(&crop, last, crop.height - 1)) {
        return;
    }
    subject->image = (struct engram_image){pixels, crop.width, crop.height, 4, 4 * crop.width};
    subject->keeps_frame = true;
    for (size_t y = 0; y < crop.height; y++) {
        size_t from = 0;
        size_t to = crop.width;
        while (from < to && has_first_colour(&crop, from, y)) {
            from++;
        }
        while (from < to && has_first_colour(&crop, to - 1, y)) {
            to--;
        }
        for (size_t x = 0; x < crop.width; x++, pixels += 4) {
            for (size_t c = 0; c < 3; c++) {
                pixels[c] = engram_image_crop(crop, x, y, 1, 1).pixels[c % crop.channels];
            }
            pixels[3] = x >= from && x < to ? UINT8_MAX : 0;
        }
    }
}

enum engram_status engram_subjects_cut(const struct engram_detector_source *source,
                                       struct lesson *lesson, const struct engram_work *work,
                                       uint8_t **pixels)
{
    *pixels = malloc(lesson->subject_count * CUT_BYTES + 1);
    if (!*pixels) {
        return ENGRAM_NO_MEMORY;
    }
    for (size_t i = 0; i < lesson->subject_count; i++) {
        if (is_crop(&lesson->subjects[i])) {
            clear_backdrop(&lesson->subjects[i], *pixels + i * CUT_BYTES);
        }
    }
    struct cutting cutting = {source, lesson, *pixels};
    return engram_parallel_try(work, lesson->frame_count, cut_from_frame, &cutting);
}

/* Fills the canvas from a random place of `scenery`, wrapping around. */
static void copy_scenery(struct view_canvas canvas, const struct engram_image *scenery,
                         struct engram_random *random)
{
    size_t left = engram_random_below(
        random, scenery->width > canvas.width ? scenery->width - canvas.width : 1);
    size_t top = engram_random_below(
        random, scenery->height > canvas.height ? scenery->height - canvas.height : 1);
    for (size_t y = 0; y < canvas.height; y++) {
        const uint8_t *row = scenery->pixels + (top + y) % scenery->height * scenery->stride;
        for (size_t x = 0; x < canvas.width; x += scenery->width) {
            size_t run = canvas.width - x < scenery->width ? canvas.width - x : scenery->width;
            memcpy(canvas.pixels + y * canvas.stride + 3 * x, row + 3 * left, 3 * run);
        }
    }
}

/* Lays a photograph so that its subject fills `box`, and some of its context lies around that. */
static void lay_photograph(struct view_canvas canvas, const struct subject *subject,
                           struct engram_box box, unsigned hazards, struct engram_random *random)
{
    struct engram_box own = subject->box;
    struct engram_box shown =
        box_clipped(box_scaled(own, between(random, LEAST_CONTEXT, MOST_CONTEXT)),
                    subject->image.width, subject->image.height);
    struct engram_image part = box_crop(subject->image, shown);
    float across = box_width(box) / box_width(own);
    float down = box_height(box) / box_height(own);
    struct engram_box place = {box.left + (shown.left - own.left) * across,
                               box.top + (shown.top - own.top) * down,
                               box.right + (shown.right - own.right) * across,
                               box.bottom + (shown.bottom - own.bottom) * down};
    engram_view_lay(canvas, &part, place, hazards, random);
}

void engram_subject_expose(struct view_canvas canvas, struct engram_random *random)
{
    if (happens(random, 0.3)) { /* deep shade, or glare */
        float gain =
            happens(random, 0.75) ? between(random, 0.12F, 0.55F) : between(random, 1.2F, 2);
        unsigned factor = (unsigned)(256 * gain);
        for (size_t i = 0; i < canvas.height * canvas.stride; i++) {
            unsigned value = canvas.pixels[i] * factor / 256;
            canvas.pixels[i] = (uint8_t)(value < UINT8_MAX ? value : UINT8_MAX);
        }
    }
    engram_view_expose(canvas, random);
}

/* Moves one edge of the picture in, so that up to a quarter of the subject lies beyond it. */
static void cut_edge(struct subject_view *view, struct engram_random *random)
{
    struct engram_box kept = {0, 0, (float)view->image.width, (float)view->image.height};
    struct engram_box inner = box_scaled(view->box, between(random, 0.45F, 1));
    uint64_t side = engram_random_below(random, BOX_SIDES);
    kept = (struct engram_box){side == 0 ? inner.left : 0, side == 1 ? inner.top : 0,
                               side == 2 ? inner.right : kept.right,
                               side == 3 ? inner.bottom : kept.bottom};
    kept = box_clipped(kept, view->image.width, view->image.height);
    view->image = box_crop(view->image, kept);
    view->box = box_moved(view->box, -kept.left, -kept.top);
}

static void make_view(const struct subject *subject, float size, unsigned hazards,
                      const struct engram_image *scenery, struct engram_random *random,
                      struct subject_view *view)
{
    bool is_drawing = engram_image_is_drawing(&subject->image);
    /* A flat thing that is seen from aside is narrower. A photograph shows that already. */
    float aspect = subject->aspect * (1.04F - mostly_low(random, 0, is_drawing ? 0.3F : 0.1F));
    float width = size * sqrtf(aspect);
    float height = size / sqrtf(aspect);
    struct view_canvas canvas = {view->pixels, (size_t)(2 * width) + 2, (size_t)(2 * height) + 2,
                                 0};
    canvas.stride = 3 * canvas.width;
    copy_scenery(canvas, scenery, random);
    float left = width / 2 + between(random, 0, 1);
    float top = height / 2 + between(random, 0, 1);
    view->box = (struct engram_box){left, top, left + width, top + height};
    if (is_drawing) {
        struct engram_box outline =
            engram_view_lay(canvas, &subject->image, view->box, hazards, random);
        view->box = subject->keeps_frame ? view->box : outline;
        engram_view_soften(canvas, between(random, 0.3F, 1));
    } else {
        lay_photograph(canvas, subject, view->box, hazards, random);
    }
    engram_subject_expose(canvas, random);
    engram_view_spoil(canvas, hazards, random);
    view->image = view_canvas_image(canvas);
    if (hazards & VIEW_CUT) {
        cut_edge(view, random);
    }
}

/* Shade or glare may leave nothing of a subject: no difference between pixels a little apart. */
static bool is_blank(const struct subject_view *view)
{
    struct engram_image part =
        box_crop(view->image,
                 box_clipped(box_scaled(view->box, 0.8F), view->image.width, view->image.height));
    size_t apart = (part.width + 3) / 4;
    int contrast = 0;
    for (size_t y = 0; y < part.height; y++) {
        const uint8_t *green = part.pixels + y * part.stride + 1;
        for (size_t x = apart; x < part.width; x++) {
            contrast += FAINT * (abs(green[3 * x] - green[3 * (x - apart)]) - 1) - green[3 * x];
        }
    }
    return contrast < 0;
}

void engram_subject_view(const struct subject *subject, float size, unsigned hazards,
                         const struct engram_image *scenery, struct engram_random *random,
                         struct subject_view *view)
{
    for (size_t tries = 0; tries == 0 || (tries < TRIES && is_blank(view)); tries++) {
        make_view(subject, size, hazards, scenery, random, view);
    }
}
