/* A source is a file, a JSON element, a table's row or a video's frame. It gives a task's inputs.
 */
#ifndef SERVER_API_INPUTS_SOURCE_H
#define SERVER_API_INPUTS_SOURCE_H

#include "server/base/buffer.h"
#include "server/base/error.h"
#include "server/base/limits.h"
#include "server/datasets/markup.h"
#include "server/media/exif.h"
#include "server/media/video.h"

#include <engram/image.h>

#include <jansson.h>

/* The table that a row is in, so that a message can point at a cell. */
struct row_origin {
    const char *unit;      /* "line" or "row" */
    const size_t *columns; /* of each element of the vector, from 0 */
};

/* What was sent. Its bytes outlive the reader, or lie in `owned`. */
struct content {
    enum {
        CONTENT_FILE,   /* of a picture */
        CONTENT_PIXELS, /* grey, RGB, or RGB and alpha */
        CONTENT_JSON,   /* an element of {"inputs": [...]} */
        CONTENT_ROW,    /* of a table; its vector is in `owned` */
        CONTENT_FAULT,  /* a video that does not play; `owned` holds the struct error */
    } form;
    union {
        struct span bytes; /* of a file, or of JSON */
        struct {
            struct engram_image image;
            bool is_bgr;
        } pixels;
        struct {
            const struct row_origin *origin;
            size_t line;
        } row;
    };
    struct buffer owned;
};

/* The parts of a picture that were pointed out: plain boxes, or labelled objects. */
struct marks {
    bool has_boxes;
    struct buffer boxes; /* of struct box; NaN marks one that was malformed */

    bool is_annotated; /* what its objects leave out is background; it may have none */
    bool is_from_file; /* of annotations, which may hold any number of objects, and a few bad */
    struct drawn_on drawn_on; /* by that file */
    struct buffer objects;    /* see source_add_object */
    struct buffer labels;     /* of char *: owns the labels of the objects */
};

/* Whether a picture is a drawing. */
enum drawing_choice {
    DRAWING_UNSTATED, /* the picture tells */
    DRAWING_YES,
    DRAWING_NO,
};

/* A zeroed source is empty. */
struct source {
    size_t index;                      /* its place in the request */
    json_t *id;                        /* owned: a string, a number or NULL */
    char id_digits[32];                /* the text of an id that is a number */
    char label[LIMIT_LABEL_BYTES + 1]; /* empty if it has none */
    bool is_negative;
    bool is_named_if_drawing; /* its label is its file name, which holds only for a drawing */
    bool has_own_name;        /* its folder gave its label unasked, though its file name might */
    enum drawing_choice drawing;
    struct content content;
    struct marks marks;
    struct exif exif; /* of its picture, once that is decoded */

    /* Only for a frame of a video. The frames share its index and id. */
    const struct video_facts *video;
    size_t frame; /* among all the frames, from 0 */
    double time;  /* in seconds from the first */
};

/* What a task takes: a whole source, one of its boxes or objects, or an annotated frame. */
struct input {
    const struct source *source;
    const char *label; /* NULL if it has none, or is negative */
    bool is_negative;
    bool is_frame;      /* the whole of an annotated picture; see source_objects */
    bool is_background; /* a frame that nobody has annotated, which may show subjects */
    bool is_drawing;    /* its pixels have alpha: see media/drawing.h */
    bool has_box;
    struct box box;   /* clamped to the picture */
    size_t box_index; /* among the boxes or objects that the source was given */
    size_t width;     /* of its picture or box, in pixels; 0 for bits and vectors */
    size_t height;
    struct span file;      /* of its picture, if it had one; only while it is encoded */
    struct buffer data;    /* what the reader's `encode` made of it */
    struct error *failure; /* in place of the data; only if the reader is tolerant */
};

bool source_set_label(struct source *source, struct span label, struct error *error);

/* Checks and copies the object's label, and marks the source as annotated. */
bool source_add_object(struct source *source, struct mark object, struct error *error);

/* Once the source is decoded, they are in pixels, and clamped if they touch the picture. */
static inline const struct mark *source_objects(const struct source *source)
{
    return (const void *)source->marks.objects.data;
}

static inline size_t source_object_count(const struct source *source)
{
    return source->marks.objects.size / sizeof(struct mark);
}

/* Its id as text, or NULL if it has none. */
const char *source_id_text(const struct source *source);

/* Frees what it owns. */
void source_free(struct source *source);

/* Whether the fault lies in what was sent, and not in the daemon or its being interrupted. */
static inline bool error_is_of_input(const struct error *error)
{
    return error_http_status(error->code) < 500 && error->code != ERROR_CANCELLED;
}

/* Each puts the number and name of what failed before the message, and returns false. */
bool source_blame(const struct source *source, struct error *error);
bool input_blame(const struct input *input, struct error *error);

#endif
