/*
 * What the files of an upload mean together: which pictures to use, and what each one shows.
 * Annotations may come after their pictures, so the caller goes over the files twice:
 *
 *     for each file: dataset_add_picture, dataset_add_text or dataset_add_other
 *     dataset_resolve
 *     for each file, in the same order: dataset_describe
 *
 * Paths and texts wait in spools. Memory holds a few dozen bytes for each file and object.
 */
#ifndef SERVER_DATASETS_DATASET_H
#define SERVER_DATASETS_DATASET_H

#include "server/base/spool.h"
#include "server/datasets/markup.h"

#include <engram/work.h>

/* Bits, since a picture may be listed in several. */
enum split {
    SPLIT_TRAIN = 1,
    SPLIT_VAL = 2,
    SPLIT_TEST = 4,
    SPLIT_ALL = 7,
};

enum dataset_labels {
    LABELS_UNNEEDED,     /* pictures that have no annotation are used too */
    LABELS_FROM_DATASET, /* from annotations, or else from folders */
    LABELS_FROM_LEVEL,   /* from the folder at `label_level`; annotations are not read */
    LABELS_FROM_CALLER,  /* annotations are not read */
};

struct dataset_options {
    const struct engram_work *work; /* that may cancel it; may be NULL */
    struct spool empty_spool;       /* which its own spools start as */
    const char *charset;            /* of its texts; may be NULL */
    const char *label_column;       /* of a CSV; may be NULL */
    enum dataset_labels labels;
    size_t label_level;       /* 1 is a picture's own folder */
    enum split split;         /* that was asked for, or 0 */
    enum split default_split; /* SPLIT_TEST falls back on SPLIT_VAL */
    struct readings readings;
    bool takes_drawings;
};

struct dataset_file {
    const char *path; /* with '/' between names */
    size_t part;      /* tells the archives of one form apart */
    bool is_loose;    /* it came in no archive, so its own name may be its label */
};

enum file_use {
    USE_SKIP,    /* to be listed as skipped */
    USE_NONE,    /* an annotation that was read, or a picture that was counted as left out */
    USE_PICTURE, /* with no label from the dataset */
    USE_DRAWING, /* a picture whose file name is its label, provided that it is a drawing */
    USE_FOLDER,  /* a picture whose label is the name of a folder, which is still to be checked */
    USE_LABEL,   /* a picture with a label from an annotation */
    USE_FRAME,   /* a picture with objects, or with none if it shows nothing */
};

/* Its pointers last until the next file is described. */
struct dataset_entry {
    enum file_use use;
    struct span label;
    struct markup markup;
};

struct dataset_summary {
    const char *split; /* the one that was picked, or NULL; static */
    struct {
        size_t count;
        const char *first; /* a path, which lasts as long as the dataset */
    } notes[NOTE_COUNT];
};

struct dataset;

/* The options' strings must outlive it. Returns NULL if there is no memory. */
struct dataset *dataset_create(const struct dataset_options *options);

/* Reads "train", "val", "test" or "all". NULL gives 0. */
bool dataset_parse_split(const char *text, enum split *split, struct error *error);

/* Whether a file that is no picture, and starts so, may hold annotations that are asked for. */
bool dataset_wants_text(const struct dataset *dataset, const char *path, struct span start);

bool dataset_add_picture(struct dataset *dataset, struct dataset_file file, struct error *error);
bool dataset_add_other(struct dataset *dataset, struct error *error);

/*
 * Adds a file of `size` bytes, which the caller then appends to `*text`. That is NULL for one that
 * is past the limit, which is an error only if the file turns out to be needed.
 */
bool dataset_add_text(struct dataset *dataset, struct dataset_file file, uint64_t size,
                      struct spool **text, struct error *error);

/* Reads the annotations, and picks the split. Fails if there are pictures, but none to use. */
bool dataset_resolve(struct dataset *dataset, struct dataset_summary *summary, struct error *error);

/* `index` counts the files in the order in which they were added. */
bool dataset_describe(struct dataset *dataset, size_t index, struct dataset_entry *entry,
                      struct error *error);

/* Takes NULL too. */
void dataset_free(struct dataset *dataset);

#endif
