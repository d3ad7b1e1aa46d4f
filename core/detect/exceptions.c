#include "core/detect/exceptions.h"

#include "core/detect/examine.h"
#include "core/detect/subjects.h"

#include <stdlib.h>

enum {
    FRAME_EXCEPTIONS = 8, /* at most */
    MAX_FRAMES = 512,
};

static const float SURROUNDINGS = 2; /* the size of what is remembered, over that of the box */
static const float SLIP = 0.08F;     /* a box may lie this share of its size aside, and match */
static const float LEAST_ODDS = -3;  /* from which a find might be reported */

struct frame_exceptions {
    uint32_t count;
    struct exception items[FRAME_EXCEPTIONS];
};

struct review {
    const struct engram_detector *detector;
    const struct engram_detector_source *source;
    const struct lesson *lesson;
    struct engram_work alone;
    size_t frames[MAX_FRAMES];      /* the annotated ones, from the newest */
    struct frame_exceptions *found; /* for each of those */
};

static bool is_masked(const struct engram_frame *frame, struct engram_box box)
{
    for (size_t i = 0; i < frame_mask_count(frame); i++) {
        struct engram_box mask = engram_plan_mask(frame, i);
        if (box_shared(box, mask) > fminf(box_area(box), box_area(mask)) / 4) {
            return true;
        }
    }
    return false;
}

static void describe(const struct pyramid *pyramid, struct engram_box box,
                     struct window_scratch *scratch, struct exception *exception)
{
    float slip = SLIP * box_size(box);
    box = box_scaled(box, SURROUNDINGS);
    int8_t slipped[LOOK_COARSE];
    engram_window_glance(pyramid, box, false, scratch, exception->glance);
    engram_window_glance(pyramid, box_moved(box, slip, slip), false, scratch, slipped);
    exception->radius = engram_window_distance(exception->glance, slipped);
}

static enum engram_status review_pixels(const struct review *review,
                                        const struct engram_frame *frame,
                                        const struct engram_image *image,
                                        struct frame_exceptions *found)
{
    struct {
        struct finds finds;
        struct window_scratch scratch;
    } *room = calloc(1, sizeof *room);
    struct size_range sizes = {
        engram_detector_min_size(review->lesson->smallest, frame->width, frame->height),
        ENGRAM_DETECTOR_MAX_SIDE};
    struct pyramid pyramid;
    enum engram_status status =
        engram_pyramid_build(&pyramid, review->detector->kernels, image) && room
            ? engram_examine_frame(review->detector, &pyramid, sizes, &review->alone, &room->finds)
            : ENGRAM_NO_MEMORY;
    for (size_t i = 0; status == ENGRAM_OK && i < room->finds.count; i++) {
        struct find find = room->finds.items[i];
        if (find.odds >= LEAST_ODDS && found->count < FRAME_EXCEPTIONS &&
            !is_masked(frame, find.box)) {
            describe(&pyramid, find.box, &room->scratch, &found->items[found->count++]);
        }
    }
    engram_pyramid_release(&pyramid);
    free(room);
    return status;
}

static enum engram_status review_frame(void *argument, size_t age)
{
    const struct review *review = argument;
    size_t index = review->frames[age];
    const struct engram_frame *frame = &review->source->frames[index];
    struct view_canvas canvas;
    enum engram_status status = engram_frame_read(review->source, index, &canvas);
    if (status == ENGRAM_OK) {
        struct engram_image image = view_canvas_image(canvas);
        status = review_pixels(review, frame, &image, &review->found[age]);
    }
    free(canvas.pixels);
    return status;
}

enum engram_status engram_exceptions_learn(struct engram_detector *detector,
                                           const struct engram_detector_source *source,
                                           const struct lesson *lesson,
                                           const struct engram_work *work)
{
    struct review review = {detector, source, lesson, .alone = engram_work_alone(work)};
    size_t count = 0;
    for (size_t i = lesson->frame_count; i-- > 0 && count < MAX_FRAMES;) {
        if (!source->frames[lesson->frames[i]].is_unannotated) {
            review.frames[count++] = lesson->frames[i];
        }
    }
    review.found = calloc(count + 1, sizeof *review.found);
    enum engram_status status =
        review.found ? engram_parallel_try(work, count, review_frame, &review) : ENGRAM_NO_MEMORY;
    for (size_t i = 0; status == ENGRAM_OK && i < count; i++) {
        struct detector_counts more = {.exceptions = review.found[i].count};
        status = engram_detector_append(detector, more, NULL, review.found[i].items);
    }
    free(review.found);
    return status;
}

bool engram_exceptions_hide(const struct engram_detector *detector, const struct pyramid *pyramid,
                            struct engram_box box, struct window_scratch *scratch)
{
    int8_t glance[LOOK_COARSE];
    engram_window_glance(pyramid, box_scaled(box, SURROUNDINGS), false, scratch, glance);
    for (size_t i = 0; i < detector->header.counts.exceptions; i++) {
        const struct exception *exception = &detector->exceptions[i];
        if (engram_window_distance(exception->glance, glance) < exception->radius) {
            return true;
        }
    }
    return false;
}
