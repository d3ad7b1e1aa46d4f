/* Settles on one annotation for each picture, and says what it holds. */
#ifndef SERVER_DATASETS_ANNOTATIONS_H
#define SERVER_DATASETS_ANNOTATIONS_H

#include "server/datasets/catalog.h"

/* Reads every format, and leaves each picture its best annotation and the splits that name it. */
bool annotations_read(struct dataset *dataset, struct error *error);

/*
 * For a picture that is used: notes what its annotation leaves out or takes for granted. Fails if
 * that cannot be right, or a file of the same standing says something else.
 */
bool annotations_check(struct dataset *dataset, const struct file *picture, struct error *error);

static inline bool annotation_is_frame(const struct annotation *annotation)
{
    return annotation && annotation->rank >= RANK_CSV_BOXES;
}

#endif
