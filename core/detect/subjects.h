/* The pixels of a lesson's subjects, and views of them amid scenery. */
#ifndef CORE_DETECT_SUBJECTS_H
#define CORE_DETECT_SUBJECTS_H

#include "core/detect/plan.h"
#include "core/views/views.h"

enum {
    SUBJECT_VIEW_SIDE = 128
};

/* A subject, with half of its width and height of scenery on each side. */
struct subject_view {
    struct engram_image image;
    struct engram_box box;
    uint8_t pixels[SUBJECT_VIEW_SIDE * SUBJECT_VIEW_SIDE * 3];
};

/* Reads a frame into a new canvas. Free its pixels either way. */
enum engram_status engram_frame_read(const struct engram_detector_source *source, size_t index,
                                     struct view_canvas *canvas);

/* Finds where the subject lies in each crop of the plan. */
enum engram_status engram_subjects_place(struct plan *plan);

/* Cuts each object from its frame, and each flattened drawing from its backdrop, into new memory at
 * `*pixels`. Free that either way. */
enum engram_status engram_subjects_cut(const struct engram_detector_source *source,
                                       struct lesson *lesson, const struct engram_work *work,
                                       uint8_t **pixels);

/* Exposes a canvas of packed rows as views are. */
void engram_subject_expose(struct view_canvas canvas, struct engram_random *random);

/* Shows a subject at `size` pixels, from 8 to 56, on a random piece of `scenery`. */
void engram_subject_view(const struct subject *subject, float size, unsigned hazards,
                         const struct engram_image *scenery, struct engram_random *random,
                         struct subject_view *view);

#endif
