/*
 * From the sources of a request to the inputs of a task. The sources are decoded and encoded a
 * window at a time, on the request's threads, and their inputs go to the consumer in order. So
 * memory does not grow with the request.
 */
#ifndef SERVER_API_INPUTS_READER_H
#define SERVER_API_INPUTS_READER_H

#include "server/api/inputs/labelling.h"
#include "server/api/inputs/report.h"
#include "server/media/picture.h"
#include "server/models/kind.h"

#define VIDEO_ROUTES "a video is for survey, detect and train?background=true"

/* Chooses the default split of a dataset. To train or evaluate, every input needs a label. */
enum input_purpose {
    PURPOSE_OTHER,
    PURPOSE_TRAIN,
    PURPOSE_EVALUATE,
};

/* The inputs that an annotated source gives. */
enum annotation_mode {
    ANNOTATIONS_OBJECTS,            /* one for each labelled object */
    ANNOTATIONS_FRAMES_AND_OBJECTS, /* one with `is_frame`, and then the same */
    ANNOTATIONS_IGNORED,            /* one for the whole picture; boxes are refused */
};

/*
 * Fills `data`, which is empty. It runs on several of the request's threads at once, and must not
 * decode a picture. `raw` has the full-size pixels of the picture or box, and lasts for the call.
 */
typedef bool input_encoder(void *context, const struct input *input, const struct raw_input *raw,
                           struct buffer *data, struct error *error);

/* Gets the inputs in order, those of some whole sources at a time. They last until it returns. */
typedef bool input_consumer(void *context, const struct input *inputs, size_t count,
                            struct error *error);

/* Gets a whole file, whose bytes last until it returns. */
typedef bool side_file_reader(void *context, const char *path, struct span bytes,
                              struct error *error);

struct input_options {
    const struct engram_work *work;
    const struct settings *settings; /* of the model; may be NULL for a route of whole pictures */
    enum input_purpose purpose;
    enum annotation_mode annotations;
    bool is_tolerant;      /* a bad input gets a `failure`, and the request goes on */
    bool knows_drawings;   /* the model has some, so a drawing is recalled as one would be taught */
    input_encoder *encode; /* NULL for the data that the model keeps */
    input_consumer *consume;
    void *context;          /* of all the callbacks */
    struct picture_use use; /* its `bytes` are those that `encode` takes */

    const struct headings *headings; /* of the model; may be NULL */
    struct model *learner; /* its draft, if it learns from the inputs, and so their headings */

    bool takes_videos;
    double fps; /* unless ?fps= is given; 0 for every frame */

    /* Optional. Files whose names end so, in any case, go to the callback, before any input. */
    const char *side_extension;
    side_file_reader *read_side_file;
};

/* Of the vectors that the model takes; 0 if it takes only pictures. */
static inline size_t input_options_vector_length(const struct input_options *options)
{
    return options->settings ? options->settings->shape.length : 0;
}

static inline bool input_options_need_labels(const struct input_options *options)
{
    return options->purpose != PURPOSE_OTHER;
}

/* Fill in `options`, and zero the rest. */
struct input_reader {
    struct input_options options;
    struct report report;

    /* Set by the code that adds sources. */
    struct labelling labelling;
    struct readings readings; /* of annotation files */
    bool skips_damaged;
    bool is_background;          /* every picture is a frame that nobody has annotated */
    enum drawing_choice drawing; /* for the sources that do not say */
    size_t body_bytes;
    struct span json;   /* the body, if it is JSON */
    size_t done, total; /* its progress, in any unit */

    size_t video_count; /* in an archive or a form; known before any is played */
    size_t source_count;
    struct buffer window; /* of struct decoded_source: those that await their decoding */
    size_t window_bytes;

    /* Compression and boxes multiply the work that a small body asks for, so these have limits. */
    struct {
        atomic_size_t pixels;
        atomic_size_t boxes;
        atomic_size_t box_pixels;
        atomic_size_t encoded_bytes; /* of the inputs that are not yet consumed */
    } spent;
};

/* Takes over what `source` owns, even if it fails. */
bool input_reader_add(struct input_reader *reader, struct source *source, struct error *error);

/* Passes on the inputs of the sources so far. */
bool input_reader_flush(struct input_reader *reader, struct error *error);

/* Forgets those sources instead. */
void input_reader_drop(struct input_reader *reader);

/*
 * Passes on the last inputs. Fails if there were no sources, damaged ones that are not to be
 * skipped, or none with the negative label.
 */
bool input_reader_finish(struct input_reader *reader, struct error *error);

void input_reader_free(struct input_reader *reader);

#endif
