/*
 * Finds the picture that an annotation means. Tools write its path from another root, with another
 * extension or case, or not at all. But a loose match must not hand a missing picture's boxes to
 * its namesake elsewhere, so a reader uses only the best grade that its file or folder reaches.
 */
#ifndef SERVER_DATASETS_MATCH_H
#define SERVER_DATASETS_MATCH_H

#include "server/datasets/catalog.h"

enum grade {
    GRADE_NONE,
    GRADE_OTHER_SPLIT, /* the name agrees, but the annotation is that of another split */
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

/* For a `path` that the file `from` holds. It raises the `grade` of that file. */
bool match_path(struct dataset *dataset, struct file *from, struct span path, struct match *match,
                struct error *error);

/*
 * The same, once all its paths have been tried: a picture that is missing, or below that grade, is
 * noted and given as NULL. A path that fits two is an error.
 */
bool match_listed(struct dataset *dataset, struct file *from, struct span path, struct match *match,
                  struct error *error);

/* The text that the file `from` means by `path`, which may be from another root; or NULL. */
struct file *match_text(const struct dataset *dataset, const struct file *from, struct span path);

/* Sets each folder's `grade`, from its texts with one of `extensions`. */
bool match_grade_folders(struct dataset *dataset, const char *const *extensions,
                         struct error *error);

/* For a file that is named after its picture, which is `name`. None below its folder's grade. */
bool match_namesake(struct dataset *dataset, const struct file *from, struct span name,
                    struct match *match, struct error *error);

/* The picture of such a match, or NULL once the reason has been noted. */
struct file *match_accept(struct dataset *dataset, const struct file *from, struct match match);

#endif
