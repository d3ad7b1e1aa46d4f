/* An annotated frame in the form that a model keeps: a JPEG, with none of its file's metadata. */
#ifndef SERVER_MODELS_FRAME_H
#define SERVER_MODELS_FRAME_H

#include "server/base/buffer.h"
#include "server/base/error.h"
#include "server/store/records.h"

#include <engram/image.h>

/* The data of a frame is this, and then its picture. */
struct frame_header {
    int64_t width;
    int64_t height;
    struct digest pixels;
    int64_t sample;
    struct digest file;    /* that it came in, which may be a picture that we gave out */
    struct digest picture; /* that follows */
};

/* What tells a frame that is sent again. */
struct digest frame_digest(const struct engram_image *image);

/* A hash of a few rows, from 1 to 2^32. Frames whose samples differ have different digests. */
int64_t frame_sample(const struct engram_image *image);

/* Fills `data`, which is empty. `file` may be empty. */
bool frame_encode(const struct engram_image *image, struct span file, struct buffer *data,
                  struct error *error);

/* Appends to `erased` the picture, painted over wherever the grey `mask` of its size is not 0. */
bool frame_erase(struct span picture, const struct engram_image *mask, struct buffer *erased,
                 struct error *error);

/* Whether most of this part of a frame looks painted over. */
bool frame_looks_erased(const struct engram_image *part);

#endif
