/* The task of finding subjects in whole frames. */
#ifndef SERVER_MODELS_DETECTION_H
#define SERVER_MODELS_DETECTION_H

#include "server/base/error.h"
#include "server/base/fields.h"

#include <engram/detector.h>

struct model;

enum {
    DETECT_MOST_RESULTS = ENGRAM_DETECTOR_MAX_FINDS /* for one frame */
};

struct detect_options {
    const struct engram_work *work;
    size_t top_k;
    double min_score;
    double min_size; /* these two are in pixels; 0 leaves one to the model */
    double max_size;
};

static inline struct detect_options detect_defaults(const struct engram_work *work)
{
    return (struct detect_options){
        .work = work, .top_k = 1, .min_score = ENGRAM_DETECTOR_MIN_SCORE};
}

struct detection {
    struct box box;
    double score;
    bool is_known;
    size_t best; /* the index of the entry that it is named after, if it is known */
};

/* Those of one frame, the best first. */
struct detections {
    size_t count;
    bool is_truncated; /* the frame has more */
    struct detection items[DETECT_MOST_RESULTS];
};

struct detect_task {
    /* Refuses a model that has yet to be taught what to find. */
    bool (*check)(const struct model *model, struct error *error);

    /* The most bytes that `run` holds beside a frame of this size. The model can detect. */
    size_t (*memory)(const struct model *model, size_t width, size_t height, size_t threads);

    /* Also writes each detection as an item of `fields`. */
    enum engram_status (*run)(const struct model *model, const struct detect_options *options,
                              const struct engram_image *frame, struct fields *fields,
                              struct detections *detections);
};

/* For a kind that also detects. */
struct survey_task {
    /* The same finds as numbers. `matches` holds `top_k` for each that there may be. */
    enum engram_status (*find)(const struct model *model, const struct detect_options *options,
                               const struct engram_image *frame, struct engram_detections *found,
                               struct engram_match *matches);
};

static inline struct box box_from_core(struct engram_box box)
{
    return (struct box){box.left, box.top, box.right, box.bottom};
}

static inline struct engram_box box_to_core(struct box box)
{
    return (struct engram_box){(float)box.x1, (float)box.y1, (float)box.x2, (float)box.y2};
}

#endif
