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
    ENGRAM_DETECTOR_VERSION = 1,        /* of the saved state; fit again where it differs */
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
};

/* What a detector is fitted to. The callbacks are called from any thread, several at once. */
struct engram_detector_source {
    void *context;

    const struct engram_frame *frames; /* the oldest first */
    size_t frame_count;
    /*
     * Writes frame `index` to `pixels`, as packed rows of red, green and blue, at the size that
     * `frames` states. A frame is read a few times. Any status but ENGRAM_OK ends the fit with it.
     */
    enum engram_status (*read_frame)(void *context, size_t index, uint8_t *pixels);

    /* Labelled pictures of one subject each, other than the frames' objects. There may be none. */
    size_t crop_count;
    struct engram_image (*crop)(void *context, size_t index); /* valid until the fit returns */
};

/* Whether the source has a frame, and a crop or an object of ENGRAM_DETECTOR_MIN_SIZE. */
bool engram_detector_can_fit(const struct engram_detector_source *source);

/*
 * Makes a detector. The result depends on the source alone: not on the kernel set or the threads
 * lent. It holds one frame for each thread at a time, and its work is bounded however many there
 * are. Returns ENGRAM_INVALID unless it can be fitted. On failure `*out` is NULL.
 */
enum engram_status engram_detector_fit(struct engram_detector **out,
                                       const struct engram_kernels *kernels,
                                       const struct engram_detector_source *source,
                                       const struct engram_work *work);

/* About the most bytes that a fit holds, if its threads have `frame_pixels` in hand at once. */
size_t engram_detector_fit_memory(size_t frames, size_t objects, size_t crops, size_t frame_pixels);

/* Accepts NULL. */
void engram_detector_free(struct engram_detector *detector);

struct engram_detector_query {
    double min_size;  /* of the boxes to look for, in pixels; 0 leaves it to the detector */
    double max_size;  /* likewise */
    double min_score; /* from 0 to 1; 0 lists and names every find */
    size_t top_k;     /* the candidates for each detection, from 1 to ENGRAM_PHOTO_MAX_TOP_K */
    double min_match; /* the memory's score for a name, usually engram_photo_min_score() */
};

struct engram_detection {
    struct engram_box box; /* in whole pixels, inside the frame */
    double score;          /* from 0 to 1: that there is a subject here, of the first candidate */
    bool is_named;         /* if not, it is surely a subject, but `score` is below `min_score` */
    const struct engram_match *candidates; /* as engram_photo_recall() gives them for the box */
    size_t candidate_count;
};

/*
 * Finds the subjects in `frame` and names them by `photo`, by descending score. `detections` holds
 * ENGRAM_DETECTOR_MAX_FINDS, and `matches`, into which they point, `top_k` times as many. The
 * result does not depend on the kernel set or the threads lent.
 */
enum engram_status engram_detect(const struct engram_detector *detector,
                                 const struct engram_photo *photo, const struct engram_image *frame,
                                 const struct engram_detector_query *query,
                                 const struct engram_work *work,
                                 struct engram_detection *detections, struct engram_match *matches,
                                 size_t *found);

/* Writes the detector to engram_detector_saved_size() bytes, which is also about its memory. */
size_t engram_detector_saved_size(const struct engram_detector *detector);
void engram_detector_save(const struct engram_detector *detector, void *bytes);

/* Makes a detector equal to the saved one. Returns ENGRAM_INVALID for any other bytes. */
enum engram_status engram_detector_load(struct engram_detector **out,
                                        const struct engram_kernels *kernels, const void *bytes,
                                        size_t size);

#endif
