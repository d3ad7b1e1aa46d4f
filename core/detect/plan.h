/*
 * What a fit learns from, chosen without reading a frame.
 *
 * Boosted trees come out quite different after the least change to what they learn from. So most of
 * them learn from a part of the source that seldom changes, the settled part: the drawings, crops
 * and frames up to a round count of each, a sample of their subjects that is picked by hash, and of
 * the other boxes only masks on a coarse grid. What came after the round count is late.
 */
#ifndef CORE_DETECT_PLAN_H
#define CORE_DETECT_PLAN_H

#include "core/detect/model.h"

enum {
    MAX_SUBJECTS = 1024 /* drawings in a lesson, and as many photographs */
};

#define NO_FRAME SIZE_MAX

/* A drawing, a crop or an object. */
struct subject {
    uint64_t key;              /* a hash of what it shows */
    size_t frame;              /* of an object; otherwise NO_FRAME */
    struct engram_image image; /* an object has none until it is cut from its frame */
    struct engram_box box;     /* where it lies in the image, or until then in the frame */
    float aspect;              /* the width over the height with which it is to be found */
    bool keeps_frame;          /* a drawing that is to be found with its margin, as a crop is */
    size_t family;             /* these two are set by engram_families_form() */
    size_t views;
};

/* Subjects and frames to learn from. */
struct lesson {
    struct subject *subjects;
    size_t subject_count;
    size_t *frames; /* indices into the source's */
    size_t frame_count;
    struct smallest smallest;
};

struct plan {
    struct lesson settled;
    struct lesson late; /* its `smallest` counts the settled subjects too */
    uint64_t digest;    /* of all that is read of the settled lesson */
};

/*
 * Returns ENGRAM_INVALID if the source has nothing to learn from, or a frame of no valid size.
 * Release the plan either way.
 */
enum engram_status engram_plan(const struct engram_detector_source *source, struct plan *plan);
void engram_plan_release(struct plan *plan);

/* A frame has a mask for each object and ignored region. What lies under none is background. */
static inline size_t frame_mask_count(const struct engram_frame *frame)
{
    return frame->object_count + frame->ignored_count;
}

/* The box, widened to a grid of at least half its size, and clipped. It may be empty. */
struct engram_box engram_plan_mask(const struct engram_frame *frame, size_t index);

#endif
