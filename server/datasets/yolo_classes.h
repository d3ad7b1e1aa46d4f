/*
 * The names of YOLO's class numbers: from the data.yaml of Ultralytics, the .data of Darknet, or a
 * text with one name to a line. The first two also put pictures in splits.
 */
#ifndef SERVER_DATASETS_YOLO_CLASSES_H
#define SERVER_DATASETS_YOLO_CLASSES_H

#include "server/datasets/catalog.h"

struct yolo_classes {
    struct file *file;
    struct buffer labels; /* of uint32_t, by class: a number in `labels`, or 0 for no name */
    bool is_read;
    bool is_numbered;   /* it only says how many there are */
    bool has_keypoints; /* they follow each box */
};

/* A zeroed list is empty. */
struct yolo_class_files {
    struct buffer files;      /* of struct yolo_classes */
    const struct file *asker; /* the last file of boxes that asked, and the answer */
    const struct yolo_classes *nearest;
};

/* Whether a text is named as a list of classes is. */
bool yolo_classes_is_list(struct span name);

/* Lists the files that may name classes. None is read until it is the nearest to some boxes. */
bool yolo_classes_list(struct dataset *dataset, struct yolo_class_files *list, struct error *error);

/* Gives the classes for a file of boxes, or NULL if no file may name any. */
bool yolo_classes_find(struct dataset *dataset, struct yolo_class_files *list,
                       const struct file *boxes, const struct yolo_classes **classes,
                       struct error *error);

/* Gives the label of a class. `classes` may be NULL. */
bool yolo_classes_label(struct dataset *dataset, const struct yolo_classes *classes, double number,
                        uint32_t *label, struct error *error);

void yolo_classes_free(struct yolo_class_files *list);

#endif
