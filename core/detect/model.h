/* What a detector holds. All of it is saved as it lies in memory, so nothing here has padding. */
#ifndef CORE_DETECT_MODEL_H
#define CORE_DETECT_MODEL_H

#include "core/detect/window.h"

enum {
    MAX_FAMILIES = 32,
    BOX_SIDES = 4,
    REFINER_TREES = 160,
    REFINER_UNIT = 512, /* a refiner's score moves a side by this part of the box */
    VERIFIER_TREES = 2048,
};

/* The trees that find subjects of like outline and colour. */
struct family {
    struct shape shape; /* of its scanning window */
    uint32_t cascade_count;
    uint32_t refiner_count;
    uint32_t verifier_count;
    float slope, offset; /* turn the verifier's score into log odds, as measured by the fit */
    struct scan_tree cascade[SCAN_MAX_TREES];            /* reads rows of `struct scan_cells` */
    struct scan_tree refiners[BOX_SIDES][REFINER_TREES]; /* these two read a close look */
    struct scan_tree verifier[VERIFIER_TREES];
};

/* A place in a taught frame that has no box, and that the trees take for a subject. */
struct exception {
    uint32_t radius; /* a glance nearer than this shows the same place */
    int8_t glance[LOOK_COARSE];
};

/* The smallest subjects that were taught. */
struct smallest {
    float pixels;
    float share; /* of their frame's size */
};

struct detector_counts {
    uint32_t families;
    uint32_t exceptions;
};

struct detector_header {
    uint64_t digest; /* of the plan that the settled part was fitted to */
    uint64_t version;
    struct smallest smallest;
    struct detector_counts counts;
    struct detector_counts settled; /* how many of each, from the first, owe nothing to late ones */
};

struct engram_detector {
    const struct engram_scan_kernels *kernels;
    struct detector_header header;
    struct family *families;
    struct exception *exceptions;
};

/* Makes a detector that holds nothing, or returns NULL. */
struct engram_detector *engram_detector_create(const struct engram_kernels *kernels);

/* Appends these many families and exceptions. Where their array is NULL, they are zeros. */
enum engram_status engram_detector_append(struct engram_detector *detector,
                                          struct detector_counts more, const void *families,
                                          const void *exceptions);

/* The size, in pixels, from which to look for subjects in a frame with these sides. */
float engram_detector_min_size(struct smallest smallest, size_t width, size_t height);

#endif
