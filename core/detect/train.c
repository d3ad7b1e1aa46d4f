/*
 * Training alternates between gathering and boosting. The first round gathers views of the subjects
 * and random background. Each later one gathers the background that the newest cascades accept, and
 * longer cascades are then grown afresh. The verifiers learn from all of it at the end.
 */
#include "core/detect/train.h"

#include "core/detect/families.h"
#include "core/detect/gather.h"
#include "core/detect/grow.h"

/* The work of a round at full effort. */
struct round {
    double megapixels; /* to scan */
    size_t variants;   /* of a frame, at most */
    size_t background; /* samples for each family */
    size_t trees;      /* in each cascade */
};

static const struct round ROUNDS[] = {
    {60, 1, 4000, 16},
    {20, 1, 2000, 48},
    {70, 2, 3000, 96},
    {340, 4, 8000, 256},
};

enum {
    ROUND_COUNT = sizeof ROUNDS / sizeof ROUNDS[0],
    FULL_EFFORT_VARIETY = 48,
    FAMILY_MEGABYTES = 85, /* of samples, at full effort */
    LEAST_MEGABYTES = 32,
    FAMILY_STEPS = 100, /* growing a family's verifier takes about as long as this many pictures */
};

/* A scene costs its painting as well as its scan, and is worth less than a photograph. */
static const double SCENE_MEGAPIXELS = 0.4;

/*
 * The share of a round that scenes have at least. Unannotated frames leave them more, since what is
 * most like a subject there may be one, and so teaches nothing.
 */
static const double LEAST_SCENES = 0.15;
static const double LEAST_SCENES_UNANNOTATED = 0.6;

/*
 * The scores are meant for footage with about one subject in a frame. A frame is as large as four
 * scenes, and has about three times as many look-alikes for its size.
 */
static const double SCENES_TO_A_FRAME = 12;

/* Each family adds to the time of a scan, so the more there are, the sooner each gives up. */
static const double HASTE = 0.07;

/* From near 0 to 1. A few subjects are quickly told from everything else. */
static double effort_for(double variety)
{
    return fmin((variety + 1) / FULL_EFFORT_VARIETY, 1);
}

size_t engram_train_memory(size_t drawings, size_t photographs)
{
    double variety = fmin((double)drawings, MAX_SUBJECTS) +
                     fmin((double)photographs, MAX_SUBJECTS) / PHOTOGRAPHS_TO_A_DRAWING;
    double families = fmin(1 + 0.7 * sqrt(variety), MAX_LESSON_FAMILIES);
    return (size_t)(1e6 *
                    (LEAST_MEGABYTES + families * FAMILY_MEGABYTES * sqrt(effort_for(variety))));
}

/* What it costs to scan one of the lesson's frames: more if its subjects are small. */
static double frame_megapixels(const struct training *training)
{
    const struct lesson *lesson = training->lesson;
    double total = 0;
    for (size_t i = 0; i < lesson->frame_count; i++) {
        const struct engram_frame *frame = &training->source->frames[lesson->frames[i]];
        double least = engram_detector_min_size(lesson->smallest, frame->width, frame->height);
        double zoom = fmax(2 * WINDOW_SIZE / least, 0.7);
        total += (double)(frame->width * frame->height) * zoom * zoom / 1e6;
    }
    return fmin(fmax(total / ((double)lesson->frame_count + 1e-9), SCENE_MEGAPIXELS), 4);
}

static double least_scenes(const struct training *training)
{
    const struct lesson *lesson = training->lesson;
    double unannotated = 0;
    for (size_t i = 0; i < lesson->frame_count; i++) {
        unannotated += training->source->frames[lesson->frames[i]].is_unannotated;
    }
    unannotated /= fmax((double)lesson->frame_count, 1);
    return LEAST_SCENES + unannotated * (LEAST_SCENES_UNANNOTATED - LEAST_SCENES);
}

/* Frames come first, since they show what the detector will meet. Scenes make up the rest. */
static struct pass plan_pass(const struct training *training, size_t index)
{
    const struct round *round = &ROUNDS[index];
    double variety = 0;
    for (size_t i = 0; i < training->lesson->subject_count; i++) {
        variety += subject_variety(&training->lesson->subjects[i]);
    }
    double effort = effort_for(variety);
    double each = frame_megapixels(training);
    double least = least_scenes(training);
    size_t scans = (size_t)(round->megapixels * (1 - least) * sqrt(effort) / each) + 1;
    size_t frames = scans < training->lesson->frame_count ? scans : training->lesson->frame_count;
    size_t variants = frames > 0 ? (scans + frames / 2) / frames : 1;
    variants = variants < round->variants ? variants : round->variants;
    double rest = fmax(round->megapixels * effort - each * (double)(frames * variants),
                       round->megapixels * effort * least);
    return (struct pass){
        .seed = index,
        .makes_views = index == 0,
        .holds_out = index == 0 || index + 1 == ROUND_COUNT,
        .frames = frames,
        .variants = variants,
        .scenes = (size_t)(rest / SCENE_MEGAPIXELS) + 2,
        .background = (size_t)((double)round->background * sqrt(effort)),
    };
}

static enum engram_status grow_family(struct training *training, size_t index, size_t round,
                                      const struct pass *pass)
{
    struct family *family = &training->families[index];
    struct samples *samples = &training->samples[index];
    enum engram_status status =
        engram_grow_cascade(family, samples, ROUNDS[round].trees,
                            HASTE * (double)training->family_count, training->work);
    if (status == ENGRAM_OK && round == 0) {
        status = engram_grow_refiners(family, samples, training->work);
        engram_samples_free(&samples->lists[SAMPLES_REFINER]);
    }
    if (status != ENGRAM_OK || round + 1 < ROUND_COUNT) {
        return status;
    }
    double scans =
        (double)(pass->frames * pass->variants) + (double)pass->scenes / SCENES_TO_A_FRAME;
    double expected = scans / (double)(HELD_OUT * training->family_count);
    status = engram_grow_verifier(family, samples, expected, training->work);
    training->steps_done += FAMILY_STEPS;
    return status != ENGRAM_OK || engram_work_proceed(training->work, "detector",
                                                      training->steps_done, training->steps)
               ? status
               : ENGRAM_CANCELLED;
}

enum engram_status engram_train(struct engram_detector *detector,
                                const struct engram_detector_source *source, struct lesson *lesson,
                                const struct engram_work *work)
{
    size_t first = detector->header.counts.families;
    enum engram_status status = engram_families_form(detector, lesson, work);
    if (status != ENGRAM_OK) {
        return status;
    }
    struct training training = {
        .source = source,
        .lesson = lesson,
        .kernels = detector->kernels,
        .work = work,
        .families = detector->families + first,
        .family_count = detector->header.counts.families - first,
    };
    struct pass passes[ROUND_COUNT];
    training.steps = FAMILY_STEPS * training.family_count;
    for (size_t round = 0; round < ROUND_COUNT; round++) {
        passes[round] = plan_pass(&training, round);
        training.steps += passes[round].frames + passes[round].scenes;
    }
    for (size_t round = 0; status == ENGRAM_OK && round < ROUND_COUNT; round++) {
        status = engram_gather(&training, &passes[round]);
        for (size_t i = 0; status == ENGRAM_OK && i < training.family_count; i++) {
            status = grow_family(&training, i, round, &passes[round]);
        }
    }
    for (size_t i = 0; i < training.family_count * SAMPLE_LISTS; i++) {
        engram_samples_free(&training.samples[i / SAMPLE_LISTS].lists[i % SAMPLE_LISTS]);
    }
    return status;
}
