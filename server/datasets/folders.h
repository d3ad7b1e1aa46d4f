/* Labels from the names of folders, where the folders can mean only one thing. */
#ifndef SERVER_DATASETS_FOLDERS_H
#define SERVER_DATASETS_FOLDERS_H

#include "server/datasets/catalog.h"

/*
 * Sets the `label` of the pictures in `split`, which may be NO_SPLIT. One that lies beside the
 * folders of labels gets none. No picture gets one unless the code of `*why_not` is then NONE: it
 * is NO_INPUTS if the folders give no labels, and MISSING_LABEL if they could give other ones.
 */
bool folders_label(struct dataset *dataset, unsigned split, struct error *why_not,
                   struct error *error);

/* The index of the folder at the options' level above a picture, or 0 if there is none. */
uint32_t folders_at_level(const struct dataset *dataset, const struct file *picture);

#endif
