/* Learning a lesson: from subjects and frames to families of trees. */
#ifndef CORE_DETECT_TRAIN_H
#define CORE_DETECT_TRAIN_H

#include "core/detect/plan.h"

/* Appends families that find the lesson's subjects, all of which must have their pixels. */
enum engram_status engram_train(struct engram_detector *detector,
                                const struct engram_detector_source *source, struct lesson *lesson,
                                const struct engram_work *work);

/* About the most bytes that it holds beside the frames. */
size_t engram_train_memory(size_t drawings, size_t photographs);

#endif
