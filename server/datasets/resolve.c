/* Picks the split, and decides what becomes of each picture. */
#include "server/datasets/annotations.h"
#include "server/datasets/folders.h"
#include "server/datasets/splits.h"

/* The pictures of one split, or those that are in none. */
struct group {
    bool has_pictures;
    bool has_annotations;
    bool has_labels;
    struct error why_not; /* its folders give no labels: see folders_label */
};

struct resolving {
    struct dataset *dataset;
    struct group groups[SPLIT_TEST + 1]; /* by split; 0 for none */
    unsigned splits;                     /* that have pictures */
    unsigned chosen;                     /* one split, or SPLIT_ALL */
};

static const unsigned group_splits[] = {0, SPLIT_TRAIN, SPLIT_VAL, SPLIT_TEST};

static bool is_chosen(const struct resolving *resolving, unsigned splits)
{
    return resolving->chosen == SPLIT_ALL || (splits & resolving->chosen) != 0;
}

static const struct group *group_of(const struct resolving *resolving, const struct file *picture)
{
    return &resolving->groups[picture->splits & -picture->splits]; /* the first of its splits */
}

static void note_picture(struct resolving *resolving, struct file *picture)
{
    const struct dataset *dataset = resolving->dataset;
    const struct annotation *annotation = catalog_annotation(dataset, picture->annotation);
    bool has_label = annotation && (annotation->label || annotation->last_object);
    if (!picture->splits) {
        picture->splits = catalog_folder(dataset, picture->folder)->split;
    }
    if (dataset->options.labels == LABELS_FROM_LEVEL) {
        picture->label = folders_at_level(dataset, picture);
        has_label = picture->label && !catalog_folder(dataset, picture->label)->is_split;
    }
    resolving->splits |= picture->splits;
    for (size_t i = 0; i < COUNT_OF(group_splits); i++) {
        struct group *group = &resolving->groups[group_splits[i]];
        if (file_is_in_split(picture, group_splits[i])) {
            group->has_pictures = true;
            group->has_annotations |= annotation != NULL;
            group->has_labels |= has_label || dataset->options.labels == LABELS_FROM_CALLER;
        }
    }
}

/* Where only the held-out pictures are marked, the other annotated ones are for training. */
static void note_pictures(struct resolving *resolving)
{
    struct dataset *dataset = resolving->dataset;
    FOR_EACH_PICTURE (picture, dataset) {
        note_picture(resolving, picture);
    }
    const struct group *train = &resolving->groups[SPLIT_TRAIN];
    bool lacks_train = dataset->has_boxes ? !train->has_annotations : !train->has_pictures;
    if (resolving->splits && resolving->groups[0].has_annotations && lacks_train) {
        *resolving = (struct resolving){.dataset = dataset};
        FOR_EACH_PICTURE (picture, dataset) {
            picture->splits |= !picture->splits && picture->annotation ? SPLIT_TRAIN : 0;
            note_picture(resolving, picture);
        }
    }
}

/* Folders never stand in for annotations: only a split that has none is labelled by them. */
static bool label_by_folders(struct resolving *resolving, struct error *error)
{
    struct dataset *dataset = resolving->dataset;
    bool is_asked = dataset->options.labels == LABELS_FROM_DATASET && !dataset->has_boxes;
    for (size_t i = 0; is_asked && i < COUNT_OF(group_splits); i++) {
        unsigned split = group_splits[i];
        struct group *group = &resolving->groups[split];
        if (group->has_pictures && !group->has_annotations && (split || !resolving->splits)) {
            if (!folders_label(dataset, split, &group->why_not, error)) {
                return false;
            }
            group->has_labels = group->why_not.code != ERROR_NO_INPUTS;
        }
    }
    return true;
}

static bool refuse_split(const struct resolving *resolving, enum error_code code, const char *lack,
                         struct error *error)
{
    unsigned has = resolving->splits;
    return FAIL(error, code, "the dataset has no %s; ask for one that it has: %s%s%s?split=all",
                lack, has & SPLIT_TRAIN ? "?split=train, " : "",
                has & SPLIT_VAL ? "?split=val, " : "", has & SPLIT_TEST ? "?split=test, " : "");
}

static bool choose_split(struct resolving *resolving, struct error *error)
{
    const struct dataset_options *options = &resolving->dataset->options;
    const struct group *groups = resolving->groups;
    unsigned splits = resolving->splits;
    unsigned chosen = options->split ? options->split : options->default_split;
    resolving->chosen = chosen;
    if (chosen == SPLIT_ALL) {
        return true;
    }
    if (!options->split && (!splits || (split_name(splits) && !groups[0].has_annotations))) {
        /* Whoever sends one split means it, whatever its name. */
        resolving->chosen = SPLIT_ALL;
        resolving->dataset->summary.split = groups[0].has_pictures ? NULL : split_name(splits);
        return true;
    }
    if (!options->split && chosen == SPLIT_TEST && !groups[SPLIT_TEST].has_labels) {
        resolving->chosen = SPLIT_VAL;
        if (!(splits & SPLIT_VAL)) {
            return refuse_split(resolving, ERROR_MISSING_LABEL,
                                "validation split, and no labels in its test split", error);
        }
    }
    resolving->dataset->summary.split = split_name(resolving->chosen);
    return splits & resolving->chosen || refuse_split(resolving, ERROR_INVALID_PARAMETER,
                                                      chosen == SPLIT_TRAIN ? "training split"
                                                      : chosen == SPLIT_VAL ? "validation split"
                                                                            : "test split",
                                                      error);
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
                                         const struct group *group)
{
    const bool *chosen = dataset->options.readings.chosen;
    if (chosen[NOTE_EMPTY_FRAMES] && dataset->has_boxes) {
        return USE_FRAME;
    }
    if (dataset->is_yolo && group->has_annotations &&
        dataset->options.default_split == SPLIT_TEST && !chosen[NOTE_UNANNOTATED_FRAMES]) {
        catalog_note(dataset, NOTE_EMPTY_FRAMES, picture);
        return USE_FRAME;
    }
    return leave_out(dataset, NOTE_NO_ANNOTATION, picture);
}

static bool has_any_labels(const struct resolving *resolving)
{
    bool has_labels = false;
    for (size_t i = 0; i < COUNT_OF(group_splits); i++) {
        has_labels |=
            resolving->groups[group_splits[i]].has_labels && is_chosen(resolving, group_splits[i]);
    }
    return has_labels;
}

static enum file_use use_unannotated(const struct resolving *resolving, const struct file *picture)
{
    struct dataset *dataset = resolving->dataset;
    const struct group *group = group_of(resolving, picture);
    enum dataset_labels labels = dataset->options.labels;
    bool has_others = has_any_labels(resolving);
    /* A split's name is a label only where ?label_level= can mean nothing else. */
    if (picture->label && !(catalog_folder(dataset, picture->label)->is_split && has_others)) {
        return USE_FOLDER;
    }
    if (labels == LABELS_FROM_CALLER || (labels == LABELS_FROM_LEVEL && !has_others)) {
        return USE_PICTURE; /* for the caller to label, or to refuse */
    }
    if (dataset->has_boxes || group->has_annotations) {
        return use_among_annotated(dataset, picture, group);
    }
    if (picture->use == USE_DRAWING ||
        (dataset->options.takes_drawings && dataset->picture_count > 1 &&
         !dataset->has_several_folders)) {
        return USE_DRAWING;
    }
    /* A form's file may still be labelled by its own name, unless splits show a dataset. */
    if (picture->is_loose && (picture->folder == 0 || !group->has_labels) &&
        (!resolving->splits || split_name(resolving->splits))) {
        return USE_PICTURE;
    }
    leave_out(dataset, NOTE_NO_LABEL, picture);
    return USE_SKIP;
}

static bool decide(const struct resolving *resolving, struct file *picture, struct error *error)
{
    struct dataset *dataset = resolving->dataset;
    const struct annotation *annotation = catalog_annotation(dataset, picture->annotation);
    if (!is_chosen(resolving, picture->splits)) {
        picture->use =
            leave_out(dataset, picture->splits ? NOTE_OTHER_SPLIT : NOTE_NO_SPLIT, picture);
    } else if (dataset->options.labels == LABELS_UNNEEDED && !annotation_is_frame(annotation)) {
        picture->use = USE_PICTURE;
    } else if (annotation) {
        picture->use = use_annotated(dataset, picture, annotation);
        return annotations_check(dataset, picture, error);
    } else {
        picture->use = use_unannotated(resolving, picture);
        uint32_t refusal = picture->refusal;
        if (!refusal && !group_of(resolving, picture)->has_annotations) {
            bool has_label = picture->use >= USE_PICTURE;
            refusal = dataset->doubt || has_label ? dataset->doubt : dataset->emptiness;
        }
        return !refusal || FAIL(error, ERROR_INVALID_ANNOTATION, "%s",
                                string_set_text(&dataset->refusals, refusal));
    }
    return true;
}

/* The first complaint with this code about the folders of a chosen split, or NULL. */
static const struct error *folder_fault(const struct resolving *resolving, enum error_code code)
{
    for (size_t i = 0; i < COUNT_OF(group_splits); i++) {
        const struct error *fault = &resolving->groups[group_splits[i]].why_not;
        if (fault->code == code && is_chosen(resolving, group_splits[i])) {
            return fault;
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
