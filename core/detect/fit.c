/*
 * A fit has two parts, as plan.h explains. The settled part is most of the work, and is taken over
 * from the previous detector if its lesson is the same. The late subjects that it misses then get
 * families of their own, and the late frames add their exceptions.
 */
#include "core/detect/examine.h"
#include "core/detect/exceptions.h"
#include "core/detect/families.h"
#include "core/detect/subjects.h"
#include "core/detect/train.h"

#include <stdlib.h>

enum {
    TRIAL_VIEWS = 8, /* of a late subject, which are plain and near */
    TRIAL_SIZE = 32,
    TRIAL_MISSES = 3,     /* from which it must be learnt */
    BYTES_TO_A_PIXEL = 8, /* of a frame: as it is read, as it is kept, and its pyramid */
};

struct fit {
    struct engram_detector *detector;
    const struct engram_detector_source *source;
    const struct engram_work *work;
    struct plan plan;
};

static enum engram_status fit_settled(struct fit *fit)
{
    const struct engram_detector *previous = fit->source->previous;
    if (previous && previous->header.digest == fit->plan.digest) {
        return engram_detector_append(fit->detector, previous->header.settled, previous->families,
                                      previous->exceptions);
    }
    struct lesson *lesson = &fit->plan.settled;
    uint8_t *pixels = NULL;
    enum engram_status status = engram_subjects_cut(fit->source, lesson, fit->work, &pixels);
    if (status == ENGRAM_OK && lesson->subject_count > 0) {
        status = engram_train(fit->detector, fit->source, lesson, fit->work);
    }
    free(pixels);
    return status == ENGRAM_OK
               ? engram_exceptions_learn(fit->detector, fit->source, lesson, fit->work)
               : status;
}

struct trial {
    struct view_buffer scene;
    struct subject_view view;
    struct finds finds;
};

static enum engram_status count_miss(const struct fit *fit, struct trial *trial, size_t *misses)
{
    struct pyramid pyramid;
    struct size_range sizes = {TRIAL_SIZE / 1.5F, TRIAL_SIZE * 1.5F};
    enum engram_status status =
        engram_pyramid_build(&pyramid, fit->detector->kernels, &trial->view.image)
            ? engram_examine_frame(fit->detector, &pyramid, sizes, NULL, &trial->finds)
            : ENGRAM_NO_MEMORY;
    engram_pyramid_release(&pyramid);
    const struct find *best = trial->finds.items;
    *misses += status != ENGRAM_OK || trial->finds.count == 0 || best->odds < 0 ||
               engram_box_overlap(best->box, trial->view.box) < 0.6F;
    return status;
}

/* Shows the settled families some views of a late subject, and leaves the misses in `views`. */
static enum engram_status try_subject(void *argument, size_t index)
{
    const struct fit *fit = argument;
    struct subject *subject = &fit->plan.late.subjects[index];
    struct trial *trial = malloc(sizeof *trial);
    struct engram_random random = {subject->key};
    enum engram_status status = trial ? ENGRAM_OK : ENGRAM_NO_MEMORY;
    for (size_t i = 0; status == ENGRAM_OK && i < TRIAL_VIEWS; i++) {
        struct view_canvas scene = {trial->scene.pixels, VIEW_SIDE, VIEW_SIDE,
                                    (size_t)3 * VIEW_SIDE};
        engram_view_scene(scene, &random);
        struct engram_image scenery = view_canvas_image(scene);
        engram_subject_view(subject, TRIAL_SIZE, 0, &scenery, &random, &trial->view);
        status = count_miss(fit, trial, &subject->views);
    }
    free(trial);
    return status;
}

static enum engram_status fit_late(struct fit *fit)
{
    struct lesson *late = &fit->plan.late;
    uint8_t *pixels = NULL;
    enum engram_status status = engram_subjects_cut(fit->source, late, fit->work, &pixels);
    if (status == ENGRAM_OK) {
        status = engram_parallel_try(fit->work, late->subject_count, try_subject, fit);
    }
    struct lesson missed = fit->plan.settled; /* for its frames */
    missed.smallest = late->smallest;
    missed.subjects = late->subjects;
    missed.subject_count = 0;
    for (size_t i = 0; i < late->subject_count; i++) {
        if (late->subjects[i].views >= TRIAL_MISSES) {
            late->subjects[i].views = 0;
            missed.subjects[missed.subject_count++] = late->subjects[i];
        }
    }
    if (status == ENGRAM_OK && missed.subject_count > 0) {
        status = engram_train(fit->detector, fit->source, &missed, fit->work);
    }
    free(pixels);
    return status == ENGRAM_OK
               ? engram_exceptions_learn(fit->detector, fit->source, late, fit->work)
               : status;
}

static enum engram_status fit_both(struct fit *fit)
{
    struct detector_header *header = &fit->detector->header;
    header->digest = fit->plan.digest;
    header->smallest = fit->plan.late.smallest;
    enum engram_status status = engram_subjects_place(&fit->plan);
    status = status == ENGRAM_OK ? fit_settled(fit) : status;
    header->settled = header->counts;
    return status == ENGRAM_OK ? fit_late(fit) : status;
}

enum engram_status engram_detector_fit(struct engram_detector **out,
                                       const struct engram_kernels *kernels,
                                       const struct engram_detector_source *source,
                                       const struct engram_work *work)
{
    struct fit fit = {.source = source, .work = work};
    enum engram_status status = engram_plan(source, &fit.plan);
    if (status == ENGRAM_OK) {
        fit.detector = engram_detector_create(kernels);
        status = fit.detector ? fit_both(&fit) : ENGRAM_NO_MEMORY;
    }
    engram_plan_release(&fit.plan);
    if (status != ENGRAM_OK) {
        engram_detector_free(fit.detector);
    }
    *out = status == ENGRAM_OK ? fit.detector : NULL;
    return status;
}

size_t engram_detector_fit_memory(size_t drawings, size_t photographs, size_t frame_pixels)
{
    return engram_train_memory(drawings, photographs) + frame_pixels * BYTES_TO_A_PIXEL +
           (drawings + photographs) * 4 * sizeof(struct subject);
}
