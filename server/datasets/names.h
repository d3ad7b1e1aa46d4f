/* What the names of files and folders say. Case never matters. */
#ifndef SERVER_DATASETS_NAMES_H
#define SERVER_DATASETS_NAMES_H

#include "server/base/path.h"

bool name_claims_picture(struct span name);

/* Whether a file of this name may speak of pictures, but is known to give them no labels. */
bool name_holds_no_labels(struct span name);

/* Whether a folder is named for the type of its files alone, as "images" and "Annotations" are. */
bool name_is_generic(struct span name);

/* The split that a folder's name stands for, as "Test", "val2017" and "train_images" do; or 0. */
unsigned name_as_split(struct span name);

/* The one split that any word of a name stands for, as in "instances_val2017"; or 0. */
unsigned name_mentions_split(struct span name);

/* Whether it says nothing of what a folder shows, as "data" and "obj" do. */
bool name_is_filler(struct span name);

/* Whether a folder of this name is read as that very label, whatever folders lie beside it. */
bool name_is_plain_label(struct span name);

/* Whether it holds "train", even within a word. */
bool name_mentions_training(struct span name);

/*
 * The held-out split that `name` stands for beside a folder `training`, or 0. That is a filler, or
 * else the two differ in one word, as TrainSet and TestSet or train and dev do.
 */
unsigned name_held_out_from(struct span training, struct span name);

/*
 * Appends the key by which a picture is found: its names from the last to the first, each with a
 * '/', in lower case and NFC, without a picture's extension and the generic words of folders. So
 * images/train/A.JPG and labels/train/a have the key "a/train/". False if out of memory.
 */
bool path_append_key(struct span path, struct buffer *key);

/* Appends that part of it which a path of folders gives. */
bool path_append_folders(struct span folders, struct buffer *key);

#endif
