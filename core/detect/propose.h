/* The scan: slides the cascades over a frame at every scale, and merges what each accepts. */
#ifndef CORE_DETECT_PROPOSE_H
#define CORE_DETECT_PROPOSE_H

#include "core/detect/model.h"

enum {
    MAX_PROPOSALS = 256
};

struct proposal {
    struct engram_box box;    /* the mean of the windows that were merged */
    struct engram_box window; /* the best of them */
    int32_t score;            /* its score */
};

/* Those of one family, the best first. */
struct proposals {
    size_t count;
    struct proposal items[MAX_PROPOSALS];
};

/* Of boxes, in pixels. */
struct size_range {
    float least, most;
};

struct scan_goal {
    struct size_range sizes;
    size_t count;  /* of the proposals to make for each family, if it accepts as many */
    int32_t score; /* from which later ones are made too */
};

/* Fills one list of proposals for each family, of which there must be some. */
enum engram_status engram_propose(const struct family *families, size_t family_count,
                                  const struct pyramid *pyramid, struct scan_goal goal,
                                  const struct engram_work *work, struct proposals *proposals);

/* The most bytes that it holds, whatever the frame's size. */
size_t engram_propose_memory(size_t family_count, size_t threads);

#endif
