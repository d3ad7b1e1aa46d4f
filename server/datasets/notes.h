/* What a reply tells of a dataset: what was left out of it, and what was taken for granted. */
#ifndef SERVER_DATASETS_NOTES_H
#define SERVER_DATASETS_NOTES_H

#include "server/base/error.h"

/* X(constant, reason in replies) */
#define NOTES(X)                                                                                   \
    X(OTHER_SPLIT, "other_split")                                                                  \
    X(NO_SPLIT, "no_split")                                                                        \
    X(NO_ANNOTATION, "no_annotation")                                                              \
    X(NO_LABEL, "no_label")                                                                        \
    X(SEVERAL_LABELS, "several_labels")                                                            \
    X(MISSING_PICTURE, "missing_picture")                                                          \
    X(AMBIGUOUS_PICTURE, "ambiguous_picture")                                                      \
    X(SECOND_ANNOTATION, "second_annotation")                                                      \
    X(UNREAD_FILE, "unread_file")                                                                  \
    X(DIFFICULT, "difficult")                                                                      \
    X(CROWD, "crowd")                                                                              \
    X(WRONG_SIZE, "wrong_size")                                                                    \
    X(SMALL_BOX, "small_box")                                                                      \
    X(BOX_OUTSIDE, "box_outside")                                                                  \
    X(BLANK_BOX, "blank_box")                                                                      \
    X(INCOMPLETE_FRAME, "incomplete_frame")                                                        \
    /* The rest are assumptions. */                                                                \
    X(FILE_NAMES, "file_names")                                                                    \
    X(FOLDER_NAMES, "folder_names")                                                                \
    X(CLASS_NUMBERS, "class_numbers")                                                              \
    X(REVERSED_CORNERS, "reversed_corners")                                                        \
    /* The rest come in pairs, of which ?assume= may choose one. */                                \
    X(UPRIGHT_BOXES, "upright_boxes")                                                              \
    X(STORED_BOXES, "stored_boxes")                                                                \
    X(SCALED_BOXES, "scaled_boxes")                                                                \
    X(UNSCALED_BOXES, "unscaled_boxes")                                                            \
    X(POLYGONS, "polygons")                                                                        \
    X(EXTRA_NUMBERS, "extra_numbers")                                                              \
    X(CROPS, "crops")                                                                              \
    X(FRAMES, "frames")                                                                            \
    X(EMPTY_FRAMES, "empty_frames")                                                                \
    X(UNANNOTATED_FRAMES, "unannotated_frames")

enum note {
#define X(constant, reason) NOTE_##constant,
    NOTES(X)
#undef X
    NOTE_COUNT
};

/* A static word such as "small_box". */
const char *note_reason(enum note note);

static inline bool note_is_assumption(enum note note)
{
    return note >= NOTE_FILE_NAMES;
}

/* The readings that a request chose. What it chose is no assumption, and is not noted. */
struct readings {
    bool chosen[NOTE_COUNT];
};

/* Adds those of one ?assume=, which has commas between them. */
bool readings_add(struct readings *readings, const char *text, struct error *error);

#endif
