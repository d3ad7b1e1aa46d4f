/*
 * The detector: finds, in a whole frame, the things that look like what it was taught. It knows
 * no labels. A photo memory names its finds, so a change of labels needs no new detector.
 * docs/pipeline.md gives the method.
 *
 * A detector never changes once it is made, and any number of threads may use it at once.
 */
#ifndef ENGRAM_DETECTOR_H
#define ENGRAM_DETECTOR_H

#include <engram/image.h>
#include <engram/kernels.h>
#include <engram/match.h>
#include <engram/photo.h>
#include <engram/status.h>
#include <engram/work.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    ENGRAM_DETECTOR_VERSION = 2,        /* of the saved state; fit again where it differs */
    ENGRAM_DETECTOR_MAX_FINDS = 100,    /* in one frame */
    ENGRAM_DETECTOR_MIN_SIZE = 8,       /* in pixels: nothing smaller is learnt or looked for */
    ENGRAM_DETECTOR_MAX_SIDE = 1 << 16, /* of a frame, in pixels */
};

/* The score from which a detection is more likely right than wrong. */
#define ENGRAM_DETECTOR_MIN_SCORE 0.5

struct engram_detector;

/* The area that two boxes share, over the area that they cover: from 0 to 1. */
float engram_box_overlap(struct engram_box a, struct engram_box b);

/* What is known of a frame without its pixels. Whatever lies in no box is background. */
struct engram_frame {
    size_t width;
    size_t height;
    const struct engram_box *objects;
    size_t object_count;
    const struct engram_box *ignored; /* neither objects nor background */
    size_t ignored_count;
    bool is_unannotated; /* it has no boxes, and yet may show subjects */
    uint64_t key;        /* a hash that changes whenever its pixels do */
};

/*
 * What a detector is fitted to. Frames and crops come in the order in which they were first taught.
 * The callbacks are called from any thread, several at once.
 */
struct engram_detector_source {
    void *context;

    const struct engram_frame *frames; /* there may be none */
    size_t frame_count;
    /*
     * Writes frame `index` to `pixels`, as packed rows of red, green and blue, at the size that
     * `frames` states. A frame is read a few times. Any status but ENGRAM_OK ends the fit with it.
     */
    enum engram_status (*read_frame)(void *context, size_t index, uint8_t *pixels);

    /* Drawings and crops of one subject each, other than the frames' objects. */
    size_t crop_count;
    struct engram_image (*crop)(void *context, size_t index); /* valid until the fit returns */

    /* Optional: an earlier fit. Most of it is taken over if the source has changed little. */
    const struct engram_detector *previous;
};

/* Whether the source has a drawing, a crop or an object of ENGRAM_DETECTOR_MIN_SIZE. */
bool engram_detector_can_fit(const struct engram_detector_source *source);

/*
 * Makes a detector. The result depends on the frames and crops alone: not on `previous`, the kernel
 * set or the threads lent. It holds one frame for each thread at a time, and its work is bounded
 * however many there are. Returns ENGRAM_INVALID unless it can be fitted. On failure `*out` is
 * NULL.
 */
enum engram_status engram_detector_fit(struct engram_detector **out,
                                       const struct engram_kernels *kernels,
                                       const struct engram_detector_source *source,
                                       const struct engram_work *work);

/*
 * About the most bytes that a fit holds, if its threads have `frame_pixels` in hand at once.
 * Photographs are crops and objects.
 */
size_t engram_detector_fit_memory(size_t drawings, size_t photographs, size_t frame_pixels);

/* Accepts NULL. */
void engram_detector_free(struct engram_detector *detector);

struct engram_detector_query {
    double min_size;  /* of the boxes to look for, in pixels; 0 leaves it to the detector */
    double max_size;  /* likewise */
    double min_score; /* from 0 to 1; 0 lists and names every find */
    size_t top_k;     /* the candidates for each detection, from 1 to ENGRAM_PHOTO_MAX_TOP_K */
    double min_match; /* the memory's score for a name, usually engram_photo_min_score() */
    /* If this very frame was taught with boxes, then those: they overrule the detector. */
    const struct engram_frame *taught;
};

struct engram_detection {
    struct engram_box box; /* in whole pixels, inside the frame */
    double presence;       /* the chance that there is a subject here */
    double score;          /* and that it also has the first candidate's label */
    bool is_named;         /* if not, it is surely a subject, but `score` is below `min_score` */
    const struct engram_match *candidates; /* as engram_photo_recall() gives them for the box */
    size_t candidate_count;
};

struct engram_detections {
    size_t count;
    bool is_truncated; /* the frame has more than are listed */
    struct engram_detection items[ENGRAM_DETECTOR_MAX_FINDS];
};

/*
 * Finds the subjects in `frame` and names them by `photo`, by descending score. The candidates
 * point into `matches`, which holds `top_k` times ENGRAM_DETECTOR_MAX_FINDS. The result does not
 * depend on the kernel set or the threads lent.
 */
enum engram_status engram_detect(const struct engram_detector *detector,
                                 const struct engram_photo *photo, const struct engram_image *frame,
                                 const struct engram_detector_query *query,
                                 const struct engram_work *work,
                                 struct engram_detections *detections,
                                 struct engram_match *matches);

/* The most bytes that it holds beside the frame, whose pixels are not read. */
size_t engram_detect_memory(const struct engram_detector *detector,
                            const struct engram_image *frame, size_t threads);

/* Writes the detector to engram_detector_saved_size() bytes, which is also about its memory. */
size_t engram_detector_saved_size(const struct engram_detector *detector);
void engram_detector_save(const struct engram_detector *detector, void *bytes);

/* Makes a detector equal to the saved one. Returns ENGRAM_INVALID for any other bytes. */
enum engram_status engram_detector_load(struct engram_detector **out,
                                        const struct engram_kernels *kernels, const void *bytes,
                                        size_t size);

#endif
