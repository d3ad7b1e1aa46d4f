/*
 * One set of trees cannot learn every sort of subject, so they are divided into families: first by
 * their proportions, and then by their looks.
 */
#ifndef CORE_DETECT_FAMILIES_H
#define CORE_DETECT_FAMILIES_H

#include "core/detect/plan.h"

enum {
    MAX_LESSON_FAMILIES = MAX_FAMILIES / 2,
    PHOTOGRAPHS_TO_A_DRAWING = 16, /* are as varied, since they mostly repeat one another */
};

static inline float subject_variety(const struct subject *subject)
{
    return engram_image_is_drawing(&subject->image) && !subject->keeps_frame
               ? 1
               : 1.0F / PHOTOGRAPHS_TO_A_DRAWING;
}

/*
 * Appends to the detector a family without trees for each that the subjects need. Gives each
 * subject its family, counted from the first of these, and how many views of it to learn from.
 */
enum engram_status engram_families_form(struct engram_detector *detector, struct lesson *lesson,
                                        const struct engram_work *work);

#endif
