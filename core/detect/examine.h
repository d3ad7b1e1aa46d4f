/* A close look at each proposal: where its sides really are, and whether it is a subject. */
#ifndef CORE_DETECT_EXAMINE_H
#define CORE_DETECT_EXAMINE_H

#include "core/detect/propose.h"

enum {
    MAX_FINDS = 2 * MAX_PROPOSALS
};

/* Zero it before its first use. */
struct examiner {
    struct window_scratch scratch;
    int8_t look[LOOK_FEATURES];
};

struct find {
    struct engram_box box;
    float odds; /* the log odds that it holds a subject */
};

/* One for each thing in a frame that might be a subject, the likeliest first. */
struct finds {
    size_t count;
    struct find items[MAX_FINDS];
};

/* The score that the verifier gives a close look, before it is turned into log odds. */
float engram_examine_score(const struct family *family, const int8_t *look);

/* Moves the sides of `box` to those of the subject in it. */
struct engram_box engram_examine_sides(const struct family *family, const struct pyramid *pyramid,
                                       struct engram_box box, struct examiner *examiner);

/* Scans a frame by all of the detector's families, and examines what they propose. */
enum engram_status engram_examine_frame(const struct engram_detector *detector,
                                        const struct pyramid *pyramid, struct size_range sizes,
                                        const struct engram_work *work, struct finds *finds);

/* The most bytes that it holds. */
size_t engram_examine_memory(const struct engram_detector *detector, size_t threads);

#endif
