/* Keeping score of a model's detections in frames whose objects are known. */
#ifndef SERVER_MODELS_DETECTION_CARD_H
#define SERVER_MODELS_DETECTION_CARD_H

#include "server/base/buffer.h"
#include "server/models/detection.h"
#include "server/models/labels.h"

/* Set `min_score`, and zero the rest. */
struct detection_card {
    double min_score; /* the detections below it count only towards average precision */
    size_t frames;
    size_t coco_frames; /* those of them that have RULES_COCO */
    size_t objects;
    size_t named; /* these two are of the detections from `min_score` up */
    size_t right;
    struct labels *labels;
    struct buffer events; /* one for each object and each detection */
};

/* An object that was missed, or a detection that was false. */
struct detection_mistake {
    struct box box;
    const char *expected;              /* NULL if no object is there */
    const struct detection *detection; /* NULL if nothing was named there */
};

typedef void detection_mistake_visitor(void *context, const struct detection_mistake *mistake);

/* A frame's truth, and all that the model can find in it, the best first. */
struct scored_frame {
    const struct model *model;
    enum scoring_rules rules;
    const struct mark *objects;
    size_t object_count;
    const struct detection *detections;
    size_t detection_count;
};

/* `visit` may be NULL. Fails only for want of memory. */
bool detection_card_add(struct detection_card *card, const struct scored_frame *frame,
                        detection_mistake_visitor *visit, void *context);

void detection_card_write(struct detection_card *card, struct fields *fields);

void detection_card_free(struct detection_card *card);

#endif
