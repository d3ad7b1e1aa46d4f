/* The inside of a dataset: its files, their folders, and the annotations that have been read. */
#ifndef SERVER_DATASETS_CATALOG_H
#define SERVER_DATASETS_CATALOG_H

#include "server/base/limits.h"
#include "server/base/string_set.h"
#include "server/datasets/dataset.h"
#include "server/datasets/names.h"

/* Ends the message about an annotation that may not be meant as one. */
#define OR_USE_FOLDERS "?label_from=folder or name, or ?label=NAME, passes over annotations"

enum {
    NO_SPLIT =
        SPLIT_ALL + 1 /* a bit beside those of the splits, for the pictures that are in none */
};

enum file_type {
    FILE_OTHER,
    FILE_PICTURE,
    FILE_TEXT,
};

struct file {
    uint32_t path;       /* an offset in `paths` */
    uint32_t folder;     /* an index in `folders` */
    uint32_t text, size; /* of a text: its place in `texts` */
    uint32_t annotation; /* of a picture: its latest, and in the end its best; from 1, or 0 */
    uint32_t label;      /* of USE_FOLDER: the index of that folder */
    float farthest;      /* of a text: the largest coordinate of its boxes */
    enum file_use use;
    uint16_t part;
    uint8_t type;   /* enum file_type */
    uint8_t splits; /* a picture is in these; a text lists pictures of them */
    uint8_t grade;  /* of a text: the best that its paths reach; see match.h */
    bool is_loose;
    bool is_table;       /* a text that has a column of pictures, but cannot be read */
    bool is_unannotated; /* a picture of the chosen split that no annotation speaks of */
};

/* A folder comes after its parent. The first is the root, which is its own parent. */
struct folder {
    struct span name;
    uint32_t parent;
    uint32_t depth;
    uint32_t children; /* that have pictures in or below them; only those count below too */
    bool leads_to_pictures;
    uint8_t voc_grade, yolo_grade; /* the best that its texts of that format reach */

    uint32_t training_child; /* the one that is likeliest to be a training split, or 0 */
    uint8_t named_split;     /* that its name stands for, or 0 */
    uint8_t child_splits;    /* that the names of its children stand for */
    bool has_plain_child;    /* whose name stands for no split */
    bool has_nested_split;   /* a child whose name stands for a split has children */
    bool holds_held_out;     /* a name at any depth below it stands for val or test */
    uint8_t split;           /* that it is in, or 0 */
    bool is_split;           /* its own name gives that */
    bool is_split_clear;     /* that split lies beside another */
};

/* Where a picture has several annotations, the last of these formats is used. */
enum rank {
    RANK_CSV_LABEL,
    RANK_CSV_BOXES,
    RANK_YOLO,
    RANK_COCO,
    RANK_COCO_INSTANCES,
    RANK_VOC,
};

/* What one file says of one picture. */
struct annotation {
    struct file *file;
    const struct file *rival;           /* another picture that it fits as well, or NULL */
    uint32_t previous;                  /* of the same picture; from 1, or 0 */
    uint32_t first_object, last_object; /* from 1, or 0 */
    uint32_t label;                     /* of the whole picture: a number in `labels`, or 0 */
    float width, height;                /* that it states, or 0 */
    uint8_t rank;                       /* enum rank */
    uint8_t grade;                      /* enum grade: how well it named the picture */
    uint8_t splits;                     /* that it puts the picture in */
    bool has_several_labels;
    uint32_t assumed; /* a bit for each enum note that reading it took for granted */
};

struct stored_object {
    struct box box;
    uint32_t label; /* a number in `labels`, or 0 */
    enum mark_kind kind;
    uint32_t next; /* of the same annotation; from 1, or 0 */
};

struct dataset {
    struct dataset_options options;
    struct spool path_spool, text_spool;
    struct span paths, texts; /* their views, once every file has been added */

    struct buffer files, folders, annotations, objects; /* each of its struct */
    struct string_set folder_keys; /* each name under its parent, numbered as the folders are */
    struct string_set labels;
    size_t picture_count;
    bool has_several_folders; /* that pictures lie in */
    uint64_t effort;          /* see catalog_spend */

    struct spool key_spool; /* these three are for match.h */
    struct buffer keys;
    struct buffer sought;

    bool has_boxes; /* a file in a format that has boxes was read */
    bool is_yolo;
    struct dataset_summary summary;
    struct buffer decoded; /* the last text, if it was not in UTF-8 */
    struct buffer marks;   /* those of the last file that was described */
};

static inline size_t catalog_file_count(const struct dataset *dataset)
{
    return BUFFER_COUNT(&dataset->files, struct file);
}

static inline struct file *catalog_file(const struct dataset *dataset, size_t index)
{
    return &BUFFER_ITEMS(&dataset->files, struct file)[index];
}

static inline size_t catalog_folder_count(const struct dataset *dataset)
{
    return BUFFER_COUNT(&dataset->folders, struct folder);
}

static inline struct folder *catalog_folder(const struct dataset *dataset, size_t index)
{
    return &BUFFER_ITEMS(&dataset->folders, struct folder)[index];
}

/* Each gives NULL for the number 0. */
static inline struct annotation *catalog_annotation(const struct dataset *dataset, uint32_t number)
{
    return number ? &BUFFER_ITEMS(&dataset->annotations, struct annotation)[number - 1] : NULL;
}

static inline struct stored_object *catalog_object(const struct dataset *dataset, uint32_t number)
{
    return number ? &BUFFER_ITEMS(&dataset->objects, struct stored_object)[number - 1] : NULL;
}

static inline const char *catalog_path(const struct dataset *dataset, const struct file *file)
{
    return (const char *)dataset->paths.data + file->path;
}

static inline struct span catalog_name(const struct dataset *dataset, const struct file *file)
{
    return path_last(span_of_text(catalog_path(dataset, file)));
}

/* Its splits, or NO_SPLIT. */
static inline unsigned file_groups(const struct file *picture)
{
    return picture->splits ? picture->splits : NO_SPLIT;
}

/* Ends the adding of files: makes the views, and the tree of folders. */
bool catalog_seal(struct dataset *dataset, struct error *error);

/*
 * The first file of a type after `file`, which may be NULL; NULL at the end. If there are
 * `extensions`, it has one of them, and no reader has taken it yet.
 */
struct file *catalog_next(const struct dataset *dataset, enum file_type type,
                          const char *const *extensions, const struct file *file);

#define FOR_EACH_FILE(each, dataset, type, extensions)                                             \
    for (struct file * (each) = catalog_next(dataset, type, extensions, NULL); (each);             \
         (each) = catalog_next(dataset, type, extensions, each))
#define FOR_EACH_PICTURE(each, dataset) FOR_EACH_FILE (each, dataset, FILE_PICTURE, NULL)
#define FOR_EACH_TEXT(each, dataset, extensions)                                                   \
    FOR_EACH_FILE (each, dataset, FILE_TEXT, extensions)
#define FOR_EACH_OBJECT(each, dataset, annotation)                                                 \
    for (const struct stored_object *(each) = catalog_object(dataset, (annotation)->first_object); \
         (each); (each) = catalog_object(dataset, (each)->next))

/* The depth of the deepest folder that holds both files. */
uint32_t catalog_shared_depth(const struct dataset *dataset, const struct file *a,
                              const struct file *b);

/* A file's text, as charset_to_utf8 leaves it. It lasts until the next is asked for. */
bool catalog_text(struct dataset *dataset, const struct file *file, size_t most_bytes,
                  struct span *text, struct error *error);

/* Checks and trims a label, and gives its number in `labels`. */
bool catalog_label(struct dataset *dataset, struct span text, uint32_t *label, struct error *error);

/* Makes it the picture's latest. */
bool catalog_annotate(struct dataset *dataset, struct file *picture, struct annotation annotation,
                      struct error *error);

/* Its corners may be in any order. It is stored as the bounds of its box, turned as in CVAT. */
bool catalog_add_object(struct dataset *dataset, uint32_t annotation, struct stored_object object,
                        double degrees, struct error *error);

/* Counts work, as bytes of paths that are compared. Fails past a limit, or once cancelled. */
bool catalog_spend(struct dataset *dataset, size_t bytes, struct error *error);

void catalog_note(struct dataset *dataset, enum note note, const struct file *file);

/* Puts the file, and the line unless it is 0, before the message. Returns false. */
bool catalog_blame(const struct dataset *dataset, const struct file *file, size_t line,
                   struct error *error);

#endif
