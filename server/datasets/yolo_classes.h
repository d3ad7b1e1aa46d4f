/* The names of YOLO's class numbers: data.yaml, or a text with one name to a line. */
#ifndef SERVER_DATASETS_YOLO_CLASSES_H
#define SERVER_DATASETS_YOLO_CLASSES_H

#include "server/datasets/catalog.h"

enum {
    YOLO_MOST_CLASS_FILES = 1000,
    YOLO_MOST_YAML_DEPTH = 32,
    YOLO_MOST_SPLIT_PATHS = 100, /* in all YAML files together */
};

struct yolo_classes {
    struct file *file;
    struct buffer labels; /* of uint32_t, by class: a number in `strings`, or 0 for no name */
    bool is_read;
    bool has_keypoints; /* they follow each box */
};

/* A zeroed list is empty. */
struct yolo_class_files {
    struct buffer files; /* of struct yolo_classes */
    size_t split_paths;

    const struct file *asker; /* the last file of boxes that asked, and the answer */
    const struct yolo_classes *nearest;
};

/* Whether a text is named as a list of classes is. */
bool yolo_classes_is_list(struct span name);

/* Lists the files that may name classes. None is read yet. */
bool yolo_classes_list(struct dataset *dataset, struct yolo_class_files *list, struct error *error);

/*
 * Gives the classes for a file of boxes, from the nearest file that names any, or NULL. Reading a
 * YAML file also puts pictures in the splits that it states.
 */
bool yolo_classes_find(struct dataset *dataset, struct yolo_class_files *list,
                       const struct file *boxes, const struct yolo_classes **classes,
                       struct error *error);

void yolo_classes_free(struct yolo_class_files *list);

#endif
