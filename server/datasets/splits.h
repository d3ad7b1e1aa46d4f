/* Which pictures belong to the training, validation and test parts of a dataset. */
#ifndef SERVER_DATASETS_SPLITS_H
#define SERVER_DATASETS_SPLITS_H

#include "server/datasets/catalog.h"

/* "train", "val" or "test"; NULL for anything but one split. */
const char *split_name(unsigned split);

/* Finds which split each folder's name stands for, alone or with those beside it. */
void splits_name_folders(struct dataset *dataset);

/* Then decides which of those are splits, and not labels. Reading annotations may change that. */
void splits_mark_folders(struct dataset *dataset);

/* Reads train.txt and its like, as Darknet and Pascal VOC have them: a picture to a line. */
bool splits_read_lists(struct dataset *dataset, struct error *error);

/* Each puts pictures in `split`: those of one list, or of the folder that fits `path` best. */
bool splits_read_list(struct dataset *dataset, struct file *list, enum split split,
                      struct error *error);
bool splits_add_folder(struct dataset *dataset, struct span path, enum split split,
                       struct error *error);

#endif
