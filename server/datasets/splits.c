#include "server/datasets/splits.h"

#include "server/base/text.h"
#include "server/datasets/match.h"

#include <stdlib.h>

const char *split_name(unsigned split)
{
    static const char *const names[SPLIT_ALL + 1] = {
        [SPLIT_TRAIN] = "train", [SPLIT_VAL] = "val", [SPLIT_TEST] = "test"};
    return names[split];
}

bool dataset_parse_split(const char *text, enum split *split, struct error *error)
{
    *split = 0;
    if (text) {
        *split = strcmp(text, "all") == 0 ? SPLIT_ALL : name_as_split(span_of_text(text));
    }
    return !text || *split ||
           FAIL(error, ERROR_INVALID_PARAMETER,
                "split must be train, val, test or all, not \"%.50s\"", text);
}

static void count_children(struct dataset *dataset)
{
    for (size_t i = catalog_folder_count(dataset) - 1; i > 0; i--) {
        struct folder *folder = catalog_folder(dataset, i);
        struct folder *parent = catalog_folder(dataset, folder->parent);
        unsigned split = name_as_split(folder->name);
        folder->named_split = (uint8_t)split;
        if (folder->leads_to_pictures) {
            parent->leads_to_pictures = true;
            parent->children++;
            parent->child_splits |= (uint8_t)split;
            parent->holds_held_out |= split > SPLIT_TRAIN || folder->holds_held_out;
            parent->has_plain_child |= !split;
            parent->has_nested_split |= split && folder->children > 0;
        }
    }
}

/* How likely a folder is to hold the training split, should a held-out one lie beside it. */
static int training_rank(const struct folder *folder)
{
    if (!folder->leads_to_pictures || folder->holds_held_out) {
        return 0;
    }
    if (folder->named_split) {
        return folder->named_split == SPLIT_TRAIN ? 3 : 0;
    }
    return name_mentions_training(folder->name) ? 2 : name_is_filler(folder->name);
}

/* signs_train/ and signs_test/ are splits together, as are obj/ and test/, but not alone. */
static void pair_folders(struct dataset *dataset)
{
    for (uint32_t i = 1; i < catalog_folder_count(dataset); i++) {
        const struct folder *folder = catalog_folder(dataset, i);
        uint32_t *best = &catalog_folder(dataset, folder->parent)->training_child;
        int to_beat = *best ? training_rank(catalog_folder(dataset, *best)) : 0;
        *best = training_rank(folder) > to_beat ? i : *best;
    }
    for (size_t i = 1; i < catalog_folder_count(dataset); i++) {
        struct folder *folder = catalog_folder(dataset, i);
        struct folder *parent = catalog_folder(dataset, folder->parent);
        struct folder *training = catalog_folder(dataset, parent->training_child);
        bool may_pair = parent->training_child && folder->leads_to_pictures;
        unsigned split = may_pair ? name_held_out_from(training->name, folder->name) : 0;
        if (split) {
            folder->named_split = (uint8_t)split;
            training->named_split = SPLIT_TRAIN;
            parent->child_splits |= (uint8_t)(split | SPLIT_TRAIN);
            parent->has_nested_split |= training->children > 0;
        }
    }
}

/*
 * Two splits side by side are splits, but train/ beside bus/ is a label. Where there are boxes, no
 * folder is a label, so test/ is held out whatever lies beside it.
 */
static void mark_folder(const struct dataset *dataset, struct folder *folder)
{
    const struct dataset_options *options = &dataset->options;
    const struct folder *parent = catalog_folder(dataset, folder->parent);
    unsigned split = folder->named_split;
    bool may_be_labels = options->labels == LABELS_FROM_LEVEL && parent->has_plain_child &&
                         !parent->has_nested_split;
    bool is_clear = split && !may_be_labels &&
                    ((parent->child_splits & ~split) != 0 || split == options->split);
    if (parent->is_split_clear) {
        folder->is_split = split == parent->split && parent->children == 1;
    } else {
        folder->is_split = is_clear || (split && !parent->has_plain_child) ||
                           (split > SPLIT_TRAIN && dataset->has_boxes);
    }
    folder->split = folder->is_split ? (uint8_t)split : parent->split;
    folder->is_split_clear = parent->is_split_clear || is_clear;
}

void splits_name_folders(struct dataset *dataset)
{
    count_children(dataset);
    pair_folders(dataset);
}

void splits_mark_folders(struct dataset *dataset)
{
    for (size_t i = 1; i < catalog_folder_count(dataset); i++) {
        mark_folder(dataset, catalog_folder(dataset, i));
    }
}

/* Caffe's lists have a class number after each path, and Keras's have boxes. */
static struct span listed_path(struct span line)
{
    for (size_t end = 0, start = 0; end < line.size; end++) {
        if (line.data[end] == ' ' || line.data[end] == '\t') {
            bool is_end = name_claims_picture(span_of(line.data + start, end - start));
            line.size = is_end ? end : line.size;
            start = end;
        }
    }
    return line;
}

/* The first pass finds the list's grade. */
bool splits_read_list(struct dataset *dataset, struct file *list, enum split split,
                      struct error *error)
{
    struct span text;
    if (!catalog_text(dataset, list, LIMIT_ANNOTATION_BYTES, &text, error)) {
        return false;
    }
    for (int pass = 0; pass < 2; pass++) {
        for (struct span rest = text; rest.size > 0;) {
            struct span path = listed_path(text_trim(text_take_line(&rest)));
            struct match match;
            if (!match_path(dataset, list, path, &match, error)) {
                return false;
            }
            list->grade = match.grade > list->grade ? (uint8_t)match.grade : list->grade;
            if (pass == 1 && match.picture && match.grade == list->grade && !match.rival) {
                match.picture->splits |= (uint8_t)split;
                list->splits |= (uint8_t)split;
            }
        }
    }
    return true;
}

bool splits_read_lists(struct dataset *dataset, struct error *error)
{
    struct file *both = NULL; /* trainval.txt */
    unsigned listed = 0;
    FOR_EACH_TEXT (list, dataset, NAMES(".txt")) {
        struct span stem = name_stem(catalog_name(dataset, list));
        unsigned split = list->splits ? 0 : name_mentions_split(stem);
        /* Pascal VOC has lists of other tasks beside those in ImageSets/Main. */
        if (name_among(catalog_folder(dataset, list->folder)->name,
                       NAMES("Segmentation", "Layout", "Action"))) {
            continue;
        }
        if (split && !splits_read_list(dataset, list, split, error)) {
            return false;
        }
        listed |= list->splits;
        both = name_among(stem, NAMES("trainval")) ? list : both;
    }
    return !both || listed & SPLIT_TRAIN || splits_read_list(dataset, both, SPLIT_TRAIN, error);
}

/* How many last names a folder shares with `path`; 0 if that is only a part of "x/images". */
static uint16_t folder_fit(const struct dataset *dataset, const struct folder *folder,
                           struct span path)
{
    uint16_t names = 0;
    bool is_telling = false;
    for (; folder->depth > 0; folder = catalog_folder(dataset, folder->parent), names++) {
        struct span rest = path;
        if (!span_equals(folder->name, path_take_last(&rest))) {
            break;
        }
        is_telling |= !name_is_generic(folder->name);
        path = rest;
    }
    return is_telling ? names : 0;
}

bool splits_add_folder(struct dataset *dataset, struct span path, enum split split,
                       struct error *error)
{
    size_t count = catalog_folder_count(dataset);
    uint16_t *fits = calloc(count, sizeof *fits); /* of each folder, or of the best above it */
    if (!fits) {
        return error_no_memory(error);
    }
    uint16_t best = 1;
    path.size -= path_last(path).size == 0;
    for (size_t i = 1; i < count; i++) {
        const struct folder *folder = catalog_folder(dataset, i);
        uint16_t own = folder->leads_to_pictures ? folder_fit(dataset, folder, path) : 0;
        fits[i] = own > fits[folder->parent] ? own : fits[folder->parent];
        best = own > best ? own : best;
    }
    FOR_EACH_PICTURE (picture, dataset) {
        picture->splits |= fits[picture->folder] == best ? (uint8_t)split : 0;
    }
    free(fits);
    return true;
}
