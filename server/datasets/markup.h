/* What an annotation marks in one picture, and where that lies once the picture is decoded. */
#ifndef SERVER_DATASETS_MARKUP_H
#define SERVER_DATASETS_MARKUP_H

#include "server/base/box.h"
#include "server/datasets/notes.h"

struct frame_size {
    double width, height;
};

/* The picture as an annotation knew it. A zeroed one is the upright picture itself. */
struct drawn_on {
    bool in_fractions;        /* the boxes are fractions of it; else they are in pixels */
    struct frame_size stated; /* its size, or 0 */
    enum scoring_rules rules;
};

struct markup {
    struct mark *marks;
    size_t count;
    struct drawn_on drawn_on;
};

/*
 * Moves the marks into pixels of the `upright` picture, which its EXIF `orientation` has turned,
 * and counts in `notes` what that takes for granted. With NOTE_CROPS, the picture is no frame.
 * Returns false, with NOTE_WRONG_SIZE, if nothing says where the marks lie.
 */
bool markup_place(struct markup *markup, struct frame_size upright, unsigned orientation,
                  const struct readings *readings, size_t notes[NOTE_COUNT]);

/*
 * Whether all that lies outside the marks is background. It is not if an object is lost; and where
 * none is usable, the boxes are likelier to be wrong than the objects tiny.
 */
bool markup_is_complete(const struct markup *markup);

#endif
