/* Picks the split, and decides what becomes of each picture. */
#include "server/datasets/annotations.h"
#include "server/datasets/folders.h"
#include "server/datasets/formats.h"
#include "server/datasets/splits.h"

enum {
    GROUP_COUNT = 4, /* the splits, and NO_SPLIT */
    ALL_GROUPS = SPLIT_ALL | NO_SPLIT,
};

/* Each set of groups has the bits that file_groups gives. */
struct resolving {
    struct dataset *dataset;
    unsigned with_pictures, with_annotations, with_labels;
    unsigned chosen;                   /* one split, or ALL_GROUPS */
    struct error why_not[GROUP_COUNT]; /* its folders give no labels: see folders_label */
};

static void note_pictures(struct resolving *resolving)
{
    struct dataset *dataset = resolving->dataset;
    resolving->with_pictures = resolving->with_annotations = resolving->with_labels = 0;
    FOR_EACH_PICTURE (picture, dataset) {
        const struct annotation *annotation = catalog_annotation(dataset, picture->annotation);
        bool has_label = annotation ? annotation->label || annotation->last_object
                                    : dataset->options.labels == LABELS_FROM_CALLER;
        if (!picture->splits) {
            picture->splits = catalog_folder(dataset, picture->folder)->split;
        }
        if (dataset->options.labels == LABELS_FROM_LEVEL) {
            picture->label = folders_at_level(dataset, picture);
            has_label = picture->label && !catalog_folder(dataset, picture->label)->is_split;
        }
        resolving->with_pictures |= file_groups(picture);
        resolving->with_annotations |= annotation ? file_groups(picture) : 0;
        resolving->with_labels |= has_label ? file_groups(picture) : 0;
    }
}

/* Where only the held-out pictures are marked, the other annotated ones are for training. */
static void complete_splits(struct resolving *resolving)
{
    struct dataset *dataset = resolving->dataset;
    unsigned usable = dataset->has_boxes ? resolving->with_annotations : resolving->with_pictures;
    if (resolving->with_pictures & SPLIT_ALL && !(usable & SPLIT_TRAIN)) {
        FOR_EACH_PICTURE (picture, dataset) {
            picture->splits |= !picture->splits && picture->annotation ? SPLIT_TRAIN : 0;
        }
        note_pictures(resolving);
    }
}

/* Folders never stand in for annotations: only a split that has none is labelled by them. */
static bool label_by_folders(struct resolving *resolving, struct error *error)
{
    struct dataset *dataset = resolving->dataset;
    unsigned splits = resolving->with_pictures & SPLIT_ALL;
    unsigned groups = (splits ? splits : NO_SPLIT) & ~resolving->with_annotations;
    bool is_asked = dataset->options.labels == LABELS_FROM_DATASET && !dataset->has_boxes;
    for (unsigned i = 0; is_asked && i < GROUP_COUNT; i++) {
        if (groups >> i & 1) {
            if (!folders_label(dataset, 1U << i, &resolving->why_not[i], error)) {
                return false;
            }
            resolving->with_labels |= resolving->why_not[i].code != ERROR_NO_INPUTS ? 1U << i : 0;
        }
    }
    return true;
}

static bool refuse_split(unsigned has, enum error_code code, const char *lack, struct error *error)
{
    return FAIL(error, code,
                "the dataset has no %s split; ask for one that it has: %s%s%s?split=all", lack,
                has & SPLIT_TRAIN ? "?split=train, " : "", has & SPLIT_VAL ? "?split=val, " : "",
                has & SPLIT_TEST ? "?split=test, " : "");
}

static bool choose_split(struct resolving *resolving, struct error *error)
{
    struct dataset *dataset = resolving->dataset;
    unsigned asked = dataset->options.split;
    unsigned splits = resolving->with_pictures & SPLIT_ALL;
    unsigned chosen = asked ? asked : dataset->options.default_split;
    resolving->chosen = ALL_GROUPS;
    if (chosen == SPLIT_ALL) {
        return true;
    }
    if (!asked && (!splits || (split_name(splits) && !(resolving->with_annotations & NO_SPLIT)))) {
        /* Whoever sends one split means it, whatever its name. */
        dataset->summary.split = resolving->with_pictures & NO_SPLIT ? NULL : split_name(splits);
        return true;
    }
    bool falls_back = !asked && chosen == SPLIT_TEST && !(resolving->with_labels & SPLIT_TEST);
    resolving->chosen = falls_back ? SPLIT_VAL : chosen;
    dataset->summary.split = split_name(resolving->chosen);
    return splits & resolving->chosen ||
           (falls_back ? refuse_split(splits, ERROR_MISSING_LABEL,
                                      "val split, and no labels in its test", error)
                       : refuse_split(splits, ERROR_INVALID_PARAMETER, split_name(chosen), error));
}

static enum file_use leave_out(struct dataset *dataset, enum note note, const struct file *picture)
{
    catalog_note(dataset, note, picture);
    return USE_NONE;
}

static enum file_use use_annotated(struct dataset *dataset, const struct file *picture,
                                   const struct annotation *annotation)
{
    if (annotation_is_frame(annotation)) {
        return USE_FRAME;
    }
    if (annotation->has_several_labels) {
        return leave_out(dataset, NOTE_SEVERAL_LABELS, picture);
    }
    return annotation->label ? USE_LABEL : leave_out(dataset, NOTE_NO_LABEL, picture);
}

/*
 * To Ultralytics a picture with no text shows nothing, and we score it so. We do not teach it so
 * unasked, since other tools leave no text for a picture that is still to be annotated.
 */
static enum file_use use_among_annotated(struct dataset *dataset, const struct file *picture,
                                         bool has_annotations)
{
    const bool *chosen = dataset->options.readings.chosen;
    if (chosen[NOTE_EMPTY_FRAMES] && dataset->has_boxes) {
        return USE_FRAME;
    }
    if (dataset->is_yolo && has_annotations && dataset->options.default_split == SPLIT_TEST &&
        !chosen[NOTE_UNANNOTATED_FRAMES]) {
        catalog_note(dataset, NOTE_EMPTY_FRAMES, picture);
        return USE_FRAME;
    }
    return leave_out(dataset, NOTE_NO_ANNOTATION, picture);
}

static enum file_use use_unannotated(const struct resolving *resolving, const struct file *picture)
{
    struct dataset *dataset = resolving->dataset;
    unsigned splits = resolving->with_pictures & SPLIT_ALL;
    bool has_annotations = resolving->with_annotations & file_groups(picture);
    enum dataset_labels labels = dataset->options.labels;
    bool has_others = resolving->with_labels & resolving->chosen;
    /* A split's name is a label only where ?label_level= can mean nothing else. */
    if (picture->label && !(catalog_folder(dataset, picture->label)->is_split && has_others)) {
        return USE_FOLDER;
    }
    if (labels == LABELS_FROM_CALLER || (labels == LABELS_FROM_LEVEL && !has_others)) {
        return USE_PICTURE; /* for the caller to label, or to refuse */
    }
    if (dataset->has_boxes || has_annotations) {
        return use_among_annotated(dataset, picture, has_annotations);
    }
    if (picture->use == USE_DRAWING ||
        (dataset->options.takes_drawings && dataset->picture_count > 1 &&
         !dataset->has_several_folders)) {
        return USE_DRAWING;
    }
    /* A form's file may still be labelled by its own name, unless splits show a dataset. */
    if (picture->is_loose &&
        (picture->folder == 0 || !(resolving->with_labels & file_groups(picture))) &&
        (!splits || split_name(splits))) {
        return USE_PICTURE;
    }
    leave_out(dataset, NOTE_NO_LABEL, picture);
    return USE_SKIP;
}

static bool decide(const struct resolving *resolving, struct file *picture, struct error *error)
{
    struct dataset *dataset = resolving->dataset;
    const struct annotation *annotation = catalog_annotation(dataset, picture->annotation);
    if (!(file_groups(picture) & resolving->chosen)) {
        picture->use =
            leave_out(dataset, picture->splits ? NOTE_OTHER_SPLIT : NOTE_NO_SPLIT, picture);
    } else if (dataset->options.labels == LABELS_UNNEEDED && !annotation_is_frame(annotation)) {
        picture->use = USE_PICTURE;
    } else if (annotation) {
        picture->use = use_annotated(dataset, picture, annotation);
        return annotations_check(dataset, picture, error);
    } else {
        picture->use = use_unannotated(resolving, picture);
        picture->is_unannotated = true;
    }
    return true;
}

/* The first complaint with this code about the folders of a chosen split, or NULL. */
static const struct error *folder_fault(const struct resolving *resolving, enum error_code code)
{
    for (size_t i = 0; i < GROUP_COUNT; i++) {
        if (resolving->why_not[i].code == code && resolving->chosen >> i & 1) {
            return &resolving->why_not[i];
        }
    }
    return NULL;
}

static bool explain_emptiness(const struct resolving *resolving, struct error *error)
{
    static const char *const words[] = {
        [NOTE_OTHER_SPLIT] = "is in another split, which ?split= can ask for",
        [NOTE_NO_SPLIT] = "is in no split",
        [NOTE_NO_ANNOTATION] = "has no annotation",
        [NOTE_NO_LABEL] = "has no label",
        [NOTE_SEVERAL_LABELS] = "has several labels",
        [NOTE_MISSING_PICTURE] = "annotates a picture that is missing",
        [NOTE_AMBIGUOUS_PICTURE] = "fits several pictures of one name",
    };
    const struct error *fault = folder_fault(resolving, ERROR_NO_INPUTS);
    if (fault) {
        return FAIL(error, ERROR_MISSING_LABEL, "%s", fault->message);
    }
    struct buffer reasons = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *first = resolving->dataset->summary.notes[i].first;
        if (first) {
            buffer_printf(&reasons, "\"%.150s\" %s; ", first, words[i]);
        }
    }
    error_set(error, ERROR_MISSING_LABEL, "no picture is left to use: %s" OR_USE_FOLDERS,
              reasons.data ? (const char *)reasons.data : "");
    buffer_free(&reasons);
    return false;
}

static bool resolve_pictures(struct dataset *dataset, struct error *error)
{
    struct resolving resolving = {.dataset = dataset};
    splits_name_folders(dataset);
    splits_mark_folders(dataset);
    if (!annotations_read(dataset, error)) {
        return false;
    }
    splits_mark_folders(dataset);
    note_pictures(&resolving);
    complete_splits(&resolving);
    if (!label_by_folders(&resolving, error) || !choose_split(&resolving, error)) {
        return false;
    }
    bool is_any_used = false;
    FOR_EACH_PICTURE (picture, dataset) {
        if (!decide(&resolving, picture, error)) {
            return false;
        }
        is_any_used |= picture->use >= USE_PICTURE;
    }
    bool lacks_annotations =
        resolving.with_pictures & resolving.chosen & ~resolving.with_annotations;
    if (dataset->options.labels == LABELS_FROM_DATASET &&
        !unread_check(dataset, lacks_annotations, error)) {
        return false;
    }
    const struct error *ambiguity = folder_fault(&resolving, ERROR_MISSING_LABEL);
    if (ambiguity) {
        *error = *ambiguity;
        return false;
    }
    return is_any_used || explain_emptiness(&resolving, error);
}

bool dataset_resolve(struct dataset *dataset, struct dataset_summary *summary, struct error *error)
{
    bool ok = catalog_seal(dataset, error) &&
              (dataset->picture_count == 0 || resolve_pictures(dataset, error));
    *summary = dataset->summary;
    return ok;
}
