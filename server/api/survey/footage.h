/* What a survey keeps of a request's videos, photographs and GPX files: boxes, and no frames. */
#ifndef SERVER_API_SURVEY_FOOTAGE_H
#define SERVER_API_SURVEY_FOOTAGE_H

#include "server/api/inputs/reader.h"
#include "server/base/spool.h"
#include "server/media/exif.h"
#include "server/models/detection.h"

/* What the request says of the camera. Each may be NaN. */
struct camera {
    double fov;        /* in degrees across the frame */
    double start_time; /* of the first clip, in seconds since 1970 */
};

/* A video or a photograph. */
struct clip {
    json_t *name; /* owned; NULL if it has none */
    size_t index; /* its place in the request */
    bool is_video;
    double clock;    /* when it began by its own account, in seconds since 1970; or NaN */
    double start;    /* and on the clock of the GPX files */
    double duration; /* 0 for a photograph */
    size_t width;
    size_t height;
    struct exif exif; /* of a photograph */
    size_t first_frame;
    size_t frame_count; /* that were looked at */
};

struct clip_frame {
    size_t number; /* these two are within its video */
    double time;
    size_t first_find;
    size_t find_count;
};

struct find {
    struct engram_sighting sighting; /* less its shot and the pointer to its candidates */
    size_t first_candidate;
    size_t png_offset; /* in `crops` */
    size_t png_size;
};

/* Fill in the first four members and the spool's folder, and zero the rest. */
struct footage {
    const struct model *model;
    struct detect_options options;
    struct camera camera;
    bool keeps_crops;
    struct spool crops;

    struct buffer clips;      /* of struct clip; this and the next three are as they arrived */
    struct buffer frames;     /* of struct clip_frame */
    struct buffer finds;      /* of struct find */
    struct buffer candidates; /* of struct engram_match */
    struct buffer fixes;      /* of struct engram_fix, from the GPX files */
    struct input_reader reader;
};

/* Finds the subjects in every photograph of the body, and in some frames a second of each video. */
bool footage_read(struct footage *footage, const struct http_request *request, struct error *error);

/* NULL if it has none. */
static inline const char *clip_name(const struct clip *clip)
{
    return json_string_value(clip->name);
}

void footage_free(struct footage *footage);

#endif
