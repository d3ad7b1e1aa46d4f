/* What the files of the photo kind share. */
#ifndef SERVER_MODELS_KINDS_PHOTO_H
#define SERVER_MODELS_KINDS_PHOTO_H

#include "server/models/detection.h"
#include "server/models/model.h"

#include <engram/photo.h>

enum photo_state {
    PHOTO_MEMORY,   /* a struct engram_photo */
    PHOTO_DETECTOR, /* a struct engram_detector, once there are drawings, or frames and subjects */
};

extern const struct state_type photo_memory_state;
extern const struct state_type photo_detector_state;
extern const struct detect_task photo_detect_task;
extern const struct audit_task photo_audit_task;
extern const struct discover_task photo_discover_task;

/* The score from which the model names a crop, unless a request says otherwise. */
double photo_min_score(const struct model *model);

/* What detect finds in a frame. `matches` holds `top_k` for each find that there can be. */
enum engram_status photo_find(const struct model *model, const struct detect_options *options,
                              const struct engram_image *frame, struct engram_detections *found,
                              struct engram_match *matches);

/* The examples, whose data has been read. Free its labels, which are NULL if out of memory. */
struct engram_photo_source photo_source(const struct examples *examples);

/* The peak of a fit of the memory. The pixels do not count, being mapped from a file. */
size_t photo_fit_bytes(const struct model *model);

static inline const struct engram_photo *photo_memory_of(const struct model *model)
{
    return model_state(model, PHOTO_MEMORY);
}

#endif
