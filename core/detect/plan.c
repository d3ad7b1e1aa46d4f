#include "core/detect/plan.h"

#include "core/views/views.h"

#include <stdlib.h>
#include <string.h>

enum {
    ROUNDING = 12 /* a count is rounded down by less than 2 parts in this many */
};

static const float MAX_ASPECT = 12;

/* Drawings and crops say little about how large subjects are in a frame. */
static const struct smallest USUAL_SMALLEST = {2 * WINDOW_SIZE, 1 / 56.0F};

/*
 * Datasets are often exported with every frame squeezed into a square. Their objects are also shown
 * this much wider: between what a frame of 4:3 and one of 16:9 would need.
 */
static const float UNSQUEEZED = 1.6F;

static uint64_t hash_in(uint64_t hash, uint64_t value)
{
    struct engram_random random = {hash ^ value};
    return engram_random_next(&random);
}

static uint64_t hash_floats(uint64_t hash, float first, float second)
{
    uint64_t bits;
    memcpy(&bits, (float[]){first, second}, sizeof bits);
    return hash_in(hash, bits);
}

static uint64_t hash_box(uint64_t hash, struct engram_box box)
{
    return hash_floats(hash_floats(hash, box.left, box.top), box.right, box.bottom);
}

/* How many of `count` things are settled. */
static size_t round_count(size_t count)
{
    size_t step = 1;
    while (ROUNDING * step <= count) {
        step *= 2;
    }
    return count / step * step;
}

struct engram_box engram_plan_mask(const struct engram_frame *frame, size_t index)
{
    struct engram_box box = index < frame->object_count
                                ? frame->objects[index]
                                : frame->ignored[index - frame->object_count];
    float grid = 4;
    while (2 * grid < fminf(box_width(box), box_height(box))) {
        grid *= 2;
    }
    box = (struct engram_box){floorf(box.left / grid) * grid, floorf(box.top / grid) * grid,
                              ceilf(box.right / grid) * grid, ceilf(box.bottom / grid) * grid};
    return box_clipped(box, frame->width, frame->height);
}

/* Whether the box is large enough, not too thin, and mostly in its frame. */
static bool can_learn(const struct engram_frame *frame, struct engram_box box)
{
    struct engram_box whole = {0, 0, (float)frame->width, (float)frame->height};
    return box_width(box) > 0 && box_size(box) >= ENGRAM_DETECTOR_MIN_SIZE &&
           box_shared(box, whole) > box_area(box) / 2 &&
           box_width(box) <= MAX_ASPECT * box_height(box) &&
           box_height(box) <= MAX_ASPECT * box_width(box);
}

bool engram_detector_can_fit(const struct engram_detector_source *source)
{
    for (size_t f = 0; f < source->frame_count; f++) {
        for (size_t i = 0; i < source->frames[f].object_count; i++) {
            if (can_learn(&source->frames[f], source->frames[f].objects[i])) {
                return true;
            }
        }
    }
    return source->crop_count > 0;
}

/* Annotated and unannotated frames are counted apart, so that neither pushes the other out. */
static void deal_frames(const struct engram_detector_source *source, struct plan *plan)
{
    size_t totals[2] = {0};
    for (size_t f = 0; f < source->frame_count; f++) {
        totals[source->frames[f].is_unannotated]++;
    }
    size_t dealt[2] = {0};
    for (size_t f = 0; f < source->frame_count; f++) {
        bool sort = source->frames[f].is_unannotated;
        struct lesson *lesson =
            dealt[sort]++ < round_count(totals[sort]) ? &plan->settled : &plan->late;
        lesson->frames[lesson->frame_count++] = f;
    }
}

/* And so are drawings and crops. */
static void deal_crops(const struct engram_detector_source *source, struct plan *plan)
{
    size_t totals[2] = {0};
    for (size_t i = 0; i < source->crop_count; i++) {
        struct engram_image image = source->crop(source->context, i);
        totals[engram_image_is_drawing(&image)]++;
    }
    size_t dealt[2] = {0};
    for (size_t i = 0; i < source->crop_count; i++) {
        struct engram_image image = source->crop(source->context, i);
        bool sort = engram_image_is_drawing(&image);
        struct lesson *lesson =
            dealt[sort]++ < round_count(totals[sort]) ? &plan->settled : &plan->late;
        struct engram_box whole = {0, 0, (float)image.width, (float)image.height};
        lesson->subjects[lesson->subject_count++] = (struct subject){
            .key = hash_in(0, engram_view_seed(&image)),
            .frame = NO_FRAME,
            .image = image,
            .box = whole,
            .aspect = fminf(fmaxf(whole.right / whole.bottom, 1 / MAX_ASPECT), MAX_ASPECT),
        };
    }
}

static void add_objects(const struct engram_detector_source *source, float stretch,
                        struct lesson *lesson)
{
    for (size_t f = 0; f < lesson->frame_count; f++) {
        const struct engram_frame *frame = &source->frames[lesson->frames[f]];
        for (size_t i = 0; i < frame->object_count; i++) {
            struct engram_box box = frame->objects[i];
            if (can_learn(frame, box)) {
                lesson->subjects[lesson->subject_count++] = (struct subject){
                    .key =
                        hash_floats(hash_box(frame->key, engram_plan_mask(frame, i)), stretch, 0),
                    .frame = lesson->frames[f],
                    .box = box,
                    .aspect = fminf(stretch * box_width(box) / box_height(box), MAX_ASPECT),
                };
            }
        }
    }
}

static int compare_floats(const void *left, const void *right)
{
    float a = *(const float *)left;
    float b = *(const float *)right;
    return (a > b) - (a < b);
}

/* Rounds down to four binary digits. */
static float coarsened(float value)
{
    int exponent;
    float digits = floorf(16 * frexpf(value, &exponent));
    return ldexpf(digits / 16, exponent);
}

/*
 * Lowers `smallest` to the lesson's objects. It passes over a few strays, and goes further where
 * the objects are few, since smaller ones are then likely to come. `sizes` is scratch.
 */
static void reach_down(const struct engram_detector_source *source, const struct lesson *lesson,
                       size_t others, float *sizes, struct smallest *smallest)
{
    float *shares = sizes + lesson->subject_count;
    size_t count = 0;
    for (size_t i = 0; i < lesson->subject_count; i++) {
        const struct subject *subject = &lesson->subjects[i];
        if (subject->frame == NO_FRAME) {
            smallest->pixels = fminf(smallest->pixels, USUAL_SMALLEST.pixels);
            smallest->share = fminf(smallest->share, USUAL_SMALLEST.share);
            continue;
        }
        const struct engram_frame *frame = &source->frames[subject->frame];
        sizes[count] = box_size(subject->box);
        shares[count] = sizes[count] / sqrtf((float)frame->width * (float)frame->height);
        count++;
    }
    if (count > 0) {
        qsort(sizes, count, sizeof *sizes, compare_floats);
        qsort(shares, count, sizeof *shares, compare_floats);
        float further = (float)(count + others + 8) / (float)(count + others + 24);
        smallest->pixels = fminf(smallest->pixels, coarsened(sizes[count / 200] * further));
        smallest->share = fminf(smallest->share, coarsened(shares[count / 200] * further));
    }
}

static int compare_subjects(const void *left, const void *right)
{
    const struct subject *a = left;
    const struct subject *b = right;
    int order = (a->key > b->key) - (a->key < b->key);
    uint64_t boxes[2] = {hash_box(0, a->box), hash_box(0, b->box)};
    return order ? order : (boxes[0] > boxes[1]) - (boxes[0] < boxes[1]);
}

/* Keeps the drawings, and the photographs, that have the lowest keys. */
static void sample_subjects(struct lesson *lesson)
{
    qsort(lesson->subjects, lesson->subject_count, sizeof *lesson->subjects, compare_subjects);
    size_t counts[2] = {0};
    size_t kept = 0;
    for (size_t i = 0; i < lesson->subject_count; i++) {
        if (counts[engram_image_is_drawing(&lesson->subjects[i].image)]++ < MAX_SUBJECTS) {
            lesson->subjects[kept++] = lesson->subjects[i];
        }
    }
    lesson->subject_count = kept;
}

static uint64_t digest_of(const struct engram_detector_source *source, const struct lesson *lesson)
{
    uint64_t hash = hash_floats(0, lesson->smallest.pixels, lesson->smallest.share);
    for (size_t i = 0; i < lesson->subject_count; i++) {
        hash = hash_box(hash_in(hash, lesson->subjects[i].key), lesson->subjects[i].box);
    }
    for (size_t f = 0; f < lesson->frame_count; f++) {
        const struct engram_frame *frame = &source->frames[lesson->frames[f]];
        uint64_t masks = frame->is_unannotated; /* a sum, since their order does not count */
        for (size_t i = 0; i < frame_mask_count(frame); i++) {
            masks += hash_box(0, engram_plan_mask(frame, i));
        }
        hash = hash_in(hash_in(hash, frame->key), masks);
    }
    return hash;
}

static void fill_plan(const struct engram_detector_source *source, float *scratch,
                      struct plan *plan)
{
    deal_frames(source, plan);
    deal_crops(source, plan);
    bool are_square = true;
    for (size_t f = 0; f < plan->settled.frame_count; f++) {
        const struct engram_frame *frame = &source->frames[plan->settled.frames[f]];
        are_square &= frame->width == frame->height || frame->object_count == 0;
    }
    struct smallest smallest = {ENGRAM_DETECTOR_MAX_SIDE, 1};
    size_t others = 0;
    for (size_t i = 0; i < 2; i++) {
        struct lesson *lesson = i == 0 ? &plan->settled : &plan->late;
        add_objects(source, 1, lesson);
        reach_down(source, lesson, others, scratch, &smallest);
        lesson->smallest = smallest;
        others = lesson->subject_count;
        if (are_square && others > 0 && lesson == &plan->settled) {
            add_objects(source, UNSQUEEZED, lesson);
        }
        sample_subjects(lesson);
    }
    plan->digest = digest_of(source, &plan->settled);
}

static bool allocate(struct lesson *lesson, size_t subjects, size_t frames)
{
    lesson->subjects = calloc(subjects, sizeof *lesson->subjects);
    lesson->frames = calloc(frames + 1, sizeof *lesson->frames);
    return lesson->subjects && lesson->frames;
}

enum engram_status engram_plan(const struct engram_detector_source *source, struct plan *plan)
{
    *plan = (struct plan){0};
    size_t most = source->crop_count;
    for (size_t f = 0; f < source->frame_count; f++) {
        const struct engram_frame *frame = &source->frames[f];
        if (frame->width - 1 >= ENGRAM_DETECTOR_MAX_SIDE ||
            frame->height - 1 >= ENGRAM_DETECTOR_MAX_SIDE) {
            return ENGRAM_INVALID;
        }
        most += 2 * frame->object_count;
    }
    if (most == 0 || !engram_detector_can_fit(source)) {
        return ENGRAM_INVALID;
    }
    float *scratch = malloc(2 * most * sizeof *scratch);
    bool ok = scratch && allocate(&plan->settled, most, source->frame_count) &&
              allocate(&plan->late, most, source->frame_count);
    if (ok) {
        fill_plan(source, scratch, plan);
    }
    free(scratch);
    return ok ? ENGRAM_OK : ENGRAM_NO_MEMORY;
}

void engram_plan_release(struct plan *plan)
{
    free(plan->settled.subjects);
    free(plan->settled.frames);
    free(plan->late.subjects);
    free(plan->late.frames);
}
