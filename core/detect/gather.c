#include "core/detect/gather.h"

#include "core/detect/boost.h"
#include "core/detect/examine.h"
#include "core/detect/subjects.h"
#include "core/views/chance.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_MISTAKES = 96, /* for one family, from one scan */
    MAX_UNMARKED = 16, /* subjects without a box that one frame is thought to hold */
    /* From this score of a cascade, a place in a frame is taken for such a subject. */
    UNMARKED_SCORE = 7 * BOOST_UNIT / 2,
    UNANNOTATED_SCORE = 2 * BOOST_UNIT,
    SCENE_MIN_SIZE = 2 * WINDOW_SIZE,
    HAZARDS = VIEW_NOISY | VIEW_INTERLACED | VIEW_SMEARED | VIEW_BLURRED,
};

/* Of the views and the scenes. Colour tells so much that it takes many grey ones to do without. */
static const double HAZARD_SHARE = 0.3;
static const double GREY_SHARE = 0.2;

struct gathering {
    const struct training *training;
    const struct pass *pass;
    struct samples *samples; /* by picture, and then by family, so that no threads share any */
    atomic_size_t done;
};

/* One frame or scene of a pass. */
struct picture {
    const struct training *training;
    const struct pass *pass;
    size_t index;
    const struct engram_frame *frame; /* NULL for a scene */
    struct samples *samples;          /* for each family */
    bool is_out_of_memory;
    struct engram_random random;
    struct view_canvas canvas;
    struct pyramid pyramid; /* of the canvas or of the view */
    struct examiner examiner;
    struct subject_view view;
    size_t unmarked_count;
    struct engram_box unmarked[MAX_UNMARKED];
    struct proposals proposals[]; /* for each family */
};

static size_t picture_count(const struct pass *pass)
{
    return pass->frames + pass->scenes;
}

/* Returns a new sample of what `box` shows, with targets of 0, or NULL. */
static struct sample *add_sample(struct picture *picture, size_t family, enum sample_list list,
                                 struct engram_box box, bool is_mirrored)
{
    if (list == SAMPLES_VERIFIER && picture->pass->holds_out && picture->index % HELD_OUT == 0) {
        list = SAMPLES_HELD_OUT;
    }
    struct shape shape = picture->training->families[family].shape;
    struct sample *sample =
        engram_sample_add(&picture->samples[family].lists[list],
                          list == SAMPLES_CASCADE ? shape_features(shape) : LOOK_FEATURES);
    struct window_scratch *scratch = &picture->examiner.scratch;
    if (!sample) {
        picture->is_out_of_memory = true;
    } else if (list == SAMPLES_CASCADE) {
        engram_window_describe(&picture->pyramid, box, is_mirrored, shape, scratch,
                               sample->features);
    } else {
        engram_window_look(&picture->pyramid, box, is_mirrored, scratch, sample->features);
    }
    return sample;
}

static void add_example(struct picture *picture, size_t family, enum sample_list list,
                        struct engram_box box, bool is_subject)
{
    struct sample *sample = add_sample(picture, family, list, box, happens(&picture->random, 0.5));
    if (sample) {
        sample->targets[0] = is_subject;
    }
}

/* Moves, scales and stretches a box, each by up to the given share. */
static struct engram_box shake(struct engram_random *random, struct engram_box box, float move,
                               float scale, float stretch)
{
    float right = within(random, move) * box_size(box);
    float down = within(random, move) * box_size(box);
    float factor = 1 + within(random, scale);
    float widen = 1 + within(random, stretch);
    return box_moved(
        box_resized(box, box_width(box) * factor * widen, box_height(box) * factor / widen), right,
        down);
}

/* Adds a window as a scan might propose it for `subject`, and how far out its sides are. */
static void add_misplaced(struct picture *picture, size_t family, struct engram_box subject)
{
    struct engram_box box = shape_over(picture->training->families[family].shape, subject);
    /* The refiners also see boxes that they have moved, and must leave a right one alone. */
    box = happens(&picture->random, 0.5) ? subject : box;
    box = shake(&picture->random, box, 0.1F, 0.22F, 0.06F);
    bool is_mirrored = happens(&picture->random, 0.5);
    float left = (subject.left - box.left) / box_width(box);
    float right = (subject.right - box.right) / box_width(box);
    float moves[BOX_SIDES] = {
        is_mirrored ? -right : left,
        (subject.top - box.top) / box_height(box),
        is_mirrored ? -left : right,
        (subject.bottom - box.bottom) / box_height(box),
    };
    struct sample *sample = add_sample(picture, family, SAMPLES_REFINER, box, is_mirrored);
    for (size_t side = 0; sample && side < BOX_SIDES; side++) {
        sample->targets[side] = (int16_t)(moves[side] * REFINER_UNIT);
    }
}

/* `often` scales the chance of each. */
static unsigned pick_hazards(struct engram_random *random, unsigned allowed, double often)
{
    unsigned hazards = engram_view_pick_hazard(random, allowed, often * HAZARD_SHARE);
    return hazards | engram_view_pick_hazard(random, VIEW_GREY, often * GREY_SHARE);
}

/* Makes a view, and takes samples of it that are a little off, as those of a scan would be. */
static void add_view(struct picture *picture, const struct subject *subject)
{
    struct engram_random *random = &picture->random;
    float size = mostly_low(random, 15, 52);
    if (!engram_image_is_drawing(&subject->image)) {
        size = fmaxf(fminf(1.07F * size, box_size(subject->box)), ENGRAM_DETECTOR_MIN_SIZE);
    }
    unsigned hazards = pick_hazards(random, HAZARDS | VIEW_HIDDEN | VIEW_CUT, 1);
    if (size < 1.5F * SCENE_MIN_SIZE) { /* these would leave nothing of it */
        hazards &= ~(unsigned)(VIEW_BLURRED | VIEW_NOISY | VIEW_HIDDEN);
    }
    struct engram_image scenery = view_canvas_image(picture->canvas);
    engram_subject_view(subject, size, hazards, &scenery, random, &picture->view);
    if (engram_pyramid_build(&picture->pyramid, picture->training->kernels, &picture->view.image)) {
        struct engram_box box = picture->view.box;
        for (size_t i = 0; i < 2; i++) {
            add_example(picture, subject->family, SAMPLES_CASCADE,
                        shake(random, box, 0.5F / WINDOW_SIZE, 0.12F, 0), true);
        }
        add_example(picture, subject->family, SAMPLES_VERIFIER,
                    shake(random, box, 0.04F, 0.1F, 0.04F), true);
        add_misplaced(picture, subject->family, box);
        /* A part of a subject is none. */
        struct engram_box part = shake(random, box_scaled(box, 0.5F), 0.7F, 0.3F, 0);
        if (size > 2 * SCENE_MIN_SIZE && engram_box_overlap(part, box) < 0.35F) {
            add_example(picture, subject->family, SAMPLES_VERIFIER, part, false);
        }
    } else {
        picture->is_out_of_memory = true;
    }
    engram_pyramid_release(&picture->pyramid);
}

/* The views of all subjects are dealt to the pictures in turn. */
static void add_views(struct picture *picture)
{
    const struct lesson *lesson = picture->training->lesson;
    size_t next = picture->index;
    size_t end = 0;
    for (size_t i = 0; i < lesson->subject_count; i++) {
        end += lesson->subjects[i].views;
        for (; next < end; next += picture_count(picture->pass)) {
            add_view(picture, &lesson->subjects[i]);
        }
    }
}

/* One scan's share of the pass's background, rounded at random so that the mean is kept. */
static size_t share_of_background(struct picture *picture, size_t most)
{
    const struct pass *pass = picture->pass;
    double mean = (double)pass->background / (double)(pass->frames * pass->variants + pass->scenes);
    size_t count = (size_t)(mean + engram_random_unit(&picture->random));
    return count < most ? count : most;
}

static float min_size_in(const struct picture *picture)
{
    return picture->frame ? engram_detector_min_size(picture->training->lesson->smallest,
                                                     picture->canvas.width, picture->canvas.height)
                          : SCENE_MIN_SIZE;
}

static void add_random_background(struct picture *picture)
{
    struct engram_random *random = &picture->random;
    for (size_t count = share_of_background(picture, 4 * MAX_MISTAKES); count > 0; count--) {
        float size = min_size_in(picture) / between(random, 0.15F, 1.15F);
        float x = between(random, 0, (float)picture->canvas.width);
        float y = between(random, 0, (float)picture->canvas.height);
        struct engram_box box = box_resized((struct engram_box){x, y, x, y}, size, size);
        for (size_t family = 0; family < picture->training->family_count; family++) {
            add_example(picture, family, SAMPLES_CASCADE, box, false);
        }
    }
}

static bool is_unmarked(const struct picture *picture, struct engram_box box)
{
    for (size_t i = 0; i < picture->unmarked_count; i++) {
        if (box_shared(box, picture->unmarked[i]) >= box_area(box) / 4) {
            return true;
        }
    }
    return false;
}

/* Real annotations leave many subjects out, and those must not be learnt as background. */
static void note_unmarked(struct picture *picture)
{
    int32_t least = picture->frame->is_unannotated ? UNANNOTATED_SCORE : UNMARKED_SCORE;
    for (size_t rank = 0; rank < MAX_UNMARKED; rank++) {
        for (size_t family = 0; family < picture->training->family_count; family++) {
            const struct proposal *proposal = &picture->proposals[family].items[rank];
            if (rank < picture->proposals[family].count && proposal->score >= least &&
                picture->unmarked_count < MAX_UNMARKED && !is_unmarked(picture, proposal->box)) {
                picture->unmarked[picture->unmarked_count++] = proposal->box;
            }
        }
    }
}

/* Adds the background that a family's cascade scores best. */
static void add_mistakes(struct picture *picture, size_t family, size_t wanted)
{
    const struct proposals *proposals = &picture->proposals[family];
    for (size_t i = 0; i < proposals->count && wanted > 0; i++) {
        const struct proposal *proposal = &proposals->items[i];
        if (!is_unmarked(picture, proposal->window)) {
            wanted--;
            add_example(picture, family, SAMPLES_CASCADE, proposal->window, false);
            add_example(picture, family, SAMPLES_VERIFIER,
                        engram_examine_sides(&picture->training->families[family],
                                             &picture->pyramid, proposal->box, &picture->examiner),
                        false);
        }
    }
}

/* Adds the background of the canvas as it now is. */
static enum engram_status add_background(struct picture *picture, bool may_show_subjects)
{
    const struct training *training = picture->training;
    struct engram_image image = view_canvas_image(picture->canvas);
    enum engram_status status = ENGRAM_OK;
    if (!engram_pyramid_build(&picture->pyramid, training->kernels, &image)) {
        status = ENGRAM_NO_MEMORY;
    } else if (picture->pass->makes_views) {
        add_random_background(picture);
    } else {
        size_t wanted = share_of_background(picture, MAX_MISTAKES);
        struct engram_work alone = engram_work_alone(training->work);
        struct scan_goal goal = {{min_size_in(picture), ENGRAM_DETECTOR_MAX_SIDE},
                                 wanted + (may_show_subjects ? MAX_UNMARKED : 0),
                                 INT32_MAX};
        status = engram_propose(training->families, training->family_count, &picture->pyramid, goal,
                                &alone, picture->proposals);
        if (status == ENGRAM_OK && may_show_subjects) {
            note_unmarked(picture);
        }
        for (size_t family = 0; status == ENGRAM_OK && family < training->family_count; family++) {
            add_mistakes(picture, family, wanted);
        }
    }
    engram_pyramid_release(&picture->pyramid);
    return status;
}

/* Paints a box plain grey. */
static void paint_over(struct view_canvas canvas, struct engram_box box)
{
    box = box_clipped(box, canvas.width, canvas.height);
    if (box_width(box) > 0 && box_height(box) > 0) {
        canvas.pixels += (size_t)box.top * canvas.stride + 3 * (size_t)box.left;
        canvas.width = (size_t)box_width(box);
        canvas.height = (size_t)box_height(box);
        for (size_t y = 0; y < canvas.height; y++) {
            memset(canvas.pixels + y * canvas.stride, 110, 3 * canvas.width);
        }
    }
}

static void swap_bytes(uint8_t *a, uint8_t *b)
{
    uint8_t held = *a;
    *a = *b;
    *b = held;
}

/* Makes new background of a frame: in turn, it is flipped, and its red and blue are swapped. */
static void vary(struct view_canvas canvas, size_t turn)
{
    for (size_t i = 0; turn % 2 == 0 && i < canvas.stride * canvas.height; i += 3) {
        swap_bytes(canvas.pixels + i, canvas.pixels + i + 2);
    }
    for (size_t y = 0; turn % 2 == 1 && y < canvas.height / 2; y++) {
        uint8_t *upper = canvas.pixels + y * canvas.stride;
        uint8_t *lower = canvas.pixels + (canvas.height - 1 - y) * canvas.stride;
        for (size_t i = 0; i < canvas.stride; i++) {
            swap_bytes(upper + i, lower + i);
        }
    }
}

static void spoil(struct picture *picture, double often)
{
    engram_view_spoil(picture->canvas, pick_hazards(&picture->random, HAZARDS, often),
                      &picture->random);
}

static enum engram_status gather_from_frame(struct picture *picture)
{
    const struct lesson *lesson = picture->training->lesson;
    const struct pass *pass = picture->pass;
    size_t place = (picture->index * lesson->frame_count / pass->frames + pass->seed);
    size_t index = lesson->frames[place % lesson->frame_count];
    picture->frame = &picture->training->source->frames[index];
    enum engram_status status =
        engram_frame_read(picture->training->source, index, &picture->canvas);
    if (status != ENGRAM_OK) {
        return status;
    }
    for (size_t i = 0; i < frame_mask_count(picture->frame); i++) {
        paint_over(picture->canvas, engram_plan_mask(picture->frame, i));
    }
    if (pass->makes_views) {
        add_views(picture);
    }
    status = add_background(picture, true);
    for (; picture->unmarked_count > 0; picture->unmarked_count--) {
        paint_over(picture->canvas,
                   box_scaled(picture->unmarked[picture->unmarked_count - 1], 1.3F));
    }
    for (size_t turn = 1; status == ENGRAM_OK && turn < pass->variants; turn++) {
        vary(picture->canvas, turn);
        spoil(picture, turn + 1 == pass->variants ? 2 : 0);
        status = add_background(picture, false);
    }
    return status;
}

static enum engram_status gather_from_scene(struct picture *picture)
{
    picture->canvas = (struct view_canvas){malloc((size_t)SCENE_SIDE * SCENE_SIDE * 3), SCENE_SIDE,
                                           SCENE_SIDE, (size_t)3 * SCENE_SIDE};
    if (!picture->canvas.pixels) {
        return ENGRAM_NO_MEMORY;
    }
    engram_view_scene(picture->canvas, &picture->random);
    if (picture->pass->makes_views) {
        add_views(picture);
    }
    engram_view_soften(picture->canvas, between(&picture->random, 0.3F, 1));
    engram_subject_expose(picture->canvas, &picture->random);
    spoil(picture, 1);
    return add_background(picture, false);
}

static enum engram_status gather_from_picture(void *argument, size_t index)
{
    struct gathering *gathering = argument;
    const struct training *training = gathering->training;
    size_t done = training->steps_done + atomic_fetch_add(&gathering->done, 1);
    if (!engram_work_proceed(training->work, "detector", done, training->steps)) {
        return ENGRAM_CANCELLED;
    }
    struct picture *picture =
        calloc(1, sizeof *picture + training->family_count * sizeof *picture->proposals);
    if (!picture) {
        return ENGRAM_NO_MEMORY;
    }
    picture->training = training;
    picture->pass = gathering->pass;
    picture->index = index;
    picture->samples = gathering->samples + index * training->family_count;
    picture->random.state = gathering->pass->seed << 32 | index;
    enum engram_status status =
        index < picture->pass->frames ? gather_from_frame(picture) : gather_from_scene(picture);
    status = picture->is_out_of_memory ? ENGRAM_NO_MEMORY : status;
    free(picture->canvas.pixels);
    free(picture);
    return status;
}

enum engram_status engram_gather(struct training *training, const struct pass *pass)
{
    size_t count = picture_count(pass) * training->family_count;
    struct gathering gathering = {training, pass, calloc(count, sizeof *gathering.samples), 0};
    if (!gathering.samples) {
        return ENGRAM_NO_MEMORY;
    }
    enum engram_status status =
        engram_parallel_try(training->work, picture_count(pass), gather_from_picture, &gathering);
    for (size_t i = 0; i < count; i++) {
        for (size_t list = 0; list < SAMPLE_LISTS; list++) {
            engram_samples_move(&gathering.samples[i].lists[list],
                                &training->samples[i % training->family_count].lists[list]);
        }
    }
    free(gathering.samples);
    training->steps_done += picture_count(pass);
    return status;
}
