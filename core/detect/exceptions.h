/*
 * What the trees still take for a subject in an annotated frame is remembered as an exception,
 * together with its surroundings. So it hides that one place, also in a copy of the frame or in the
 * next of a video, and no look-alike elsewhere.
 */
#ifndef CORE_DETECT_EXCEPTIONS_H
#define CORE_DETECT_EXCEPTIONS_H

#include "core/detect/plan.h"

/* Scans the lesson's annotated frames, the newest first, and appends their exceptions. */
enum engram_status engram_exceptions_learn(struct engram_detector *detector,
                                           const struct engram_detector_source *source,
                                           const struct lesson *lesson,
                                           const struct engram_work *work);

/* Whether `box` shows one of the detector's exceptions. */
bool engram_exceptions_hide(const struct engram_detector *detector, const struct pyramid *pyramid,
                            struct engram_box box, struct window_scratch *scratch);

#endif
