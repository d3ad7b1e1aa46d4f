/*
 * Finds the picture that an annotation means. Tools write its path from another root, with another
 * extension or case, or not at all. But a loose match must not hand a missing picture's boxes to
 * its namesake elsewhere, so only the best grade that a file or its folder reaches is kept.
 */
#ifndef SERVER_DATASETS_MATCH_H
#define SERVER_DATASETS_MATCH_H

#include "server/datasets/catalog.h"

enum grade {
    GRADE_NONE,
    GRADE_OTHER_SPLIT, /* the name agrees, but the annotation is that of another split */
    GRADE_STATED,      /* only a name in its text agrees, where its own should have */
    GRADE_NAME,
    GRADE_FOLDER, /* so does the last folder, if the annotation gives one */
    GRADE_PATH,   /* it lies where the annotation says, but for generic folders */
};

struct match {
    enum grade grade;
    struct file *picture; /* NULL for GRADE_NONE */
    struct file *rival;   /* another that fits as well, or NULL */
};

/* Indexes the pictures, once their folders have splits. */
bool match_prepare(struct dataset *dataset, struct error *error);

/* For a `path` that the file `from` holds. */
bool match_path(struct dataset *dataset, const struct file *from, struct span path,
                struct match *match, struct error *error);

/* For a file that is named after its picture. */
bool match_namesake(struct dataset *dataset, const struct file *from, struct match *match,
                    struct error *error);

/*
 * Gives the `number` of the annotation that the file of `start` makes by a match; a new one begins
 * as `start`. It is 0, and noted, if the picture is missing.
 */
bool match_annotate(struct dataset *dataset, struct match match, struct annotation start,
                    uint32_t *number, struct error *error);

/* Drops and notes the annotations that match too loosely. A path that fits two is an error. */
bool match_settle(struct dataset *dataset, struct error *error);

/* The text that the file `from` means by `path`, which may be from another root; or NULL. */
struct file *match_text(const struct dataset *dataset, const struct file *from, struct span path);

#endif
