/* A pass over taught frames and made-up scenes, which gathers samples for the trees. */
#ifndef CORE_DETECT_GATHER_H
#define CORE_DETECT_GATHER_H

#include "core/detect/plan.h"
#include "core/detect/samples.h"

enum {
    SCENE_SIDE = 512, /* of a made-up scene, in pixels */
    HELD_OUT = 8,     /* one picture in this many, in a pass that holds some out */
};

struct pass {
    uint64_t seed;
    bool makes_views; /* of the subjects, beside random background; otherwise it scans for mistakes
                       */
    bool holds_out;
    size_t frames;     /* to take from the lesson, spread over all of them */
    size_t variants;   /* in which each is scanned: as it is, and then flipped and recoloured */
    size_t scenes;     /* to make up */
    size_t background; /* about how many samples of it to gather for each family */
};

/* Families in the course of being fitted. */
struct training {
    const struct engram_detector_source *source;
    const struct lesson *lesson;
    const struct engram_scan_kernels *kernels;
    const struct engram_work *work;
    struct family *families;
    size_t family_count;
    struct samples samples[MAX_FAMILIES];
    size_t steps_done, steps; /* for the progress; each picture of a pass is a step */
};

/* Adds to the samples of each family. */
enum engram_status engram_gather(struct training *training, const struct pass *pass);

#endif
