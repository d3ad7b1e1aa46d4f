#include "server/datasets/folders.h"

#include <stdlib.h>

/* The folders that may be labels, from the root down to some folder. */
struct chain {
    uint32_t last;   /* the index of the innermost, or 0 */
    uint32_t length; /* how many they are */
    uint32_t names;  /* the same number for the same names, as in train/a/ and test/a/ */
    uint32_t outer;  /* that number for all but the innermost */
};

/* What the pictures of one split show. The deepest sets the level of the labels. */
struct levels {
    const struct file *deepest;
    const struct file *misfit;   /* one whose folders disagree with that one's */
    const struct file *stray;    /* one that lies beside the labels' folders */
    const struct file *unsorted; /* one whose label would be "images", beside masks/ perhaps */
    size_t labelled, strays, misfits;
    size_t catalogued; /* the misfits that lie with the first, and higher than the labels */
    bool has_several_labels;
};

/* A split is no label, and nor is the images/ of stop/images/. */
static bool may_be_label(const struct dataset *dataset, const struct folder *folder)
{
    return folder->leads_to_pictures && !folder->is_split &&
           !(name_is_generic(folder->name) &&
             catalog_folder(dataset, folder->parent)->children == 1);
}

static bool trace_chains(const struct dataset *dataset, struct chain *chains, struct error *error)
{
    struct string_set known = {0};
    bool ok = true;
    for (uint32_t i = 1; ok && i < catalog_folder_count(dataset); i++) {
        const struct folder *folder = catalog_folder(dataset, i);
        struct chain outer = chains[folder->parent];
        chains[i] = outer;
        if (may_be_label(dataset, folder)) {
            chains[i] = (struct chain){i, outer.length + 1, .outer = outer.names};
            ok = string_set_add_under(&known, outer.names, folder->name, &chains[i].names, error);
        }
    }
    string_set_free(&known);
    return ok;
}

/* All the labels must lie in one folder, and any other picture in that or above it. */
static void note_picture(const struct dataset *dataset, const struct chain *chains,
                         struct file *picture, struct levels *levels)
{
    struct chain own = chains[picture->folder];
    struct chain longest = chains[levels->deepest->folder];
    bool fits = own.outer == longest.outer;
    if (own.length > 0 && own.length == longest.length) {
        picture->label = own.last;
        levels->labelled++;
        levels->has_several_labels |= own.names != longest.names;
        if (name_among(catalog_folder(dataset, own.last)->name,
                       NAMES("images", "imgs", "img", "JPEGImages"))) {
            levels->unsorted = picture;
        }
    } else {
        while (longest.length > own.length) {
            longest = chains[catalog_folder(dataset, longest.last)->parent];
        }
        fits = own.names == longest.names;
        levels->strays += !picture->is_loose || picture->folder > 0;
        levels->stray = picture;
    }
    if (!fits) {
        levels->misfit = levels->misfit ? levels->misfit : picture;
        levels->misfits++;
        levels->catalogued += own.length < chains[levels->deepest->folder].length &&
                              picture->folder == levels->misfit->folder;
    }
}

/* A split with one folder has a label only if another split has that label too. */
static bool is_label_elsewhere(const struct dataset *dataset, struct span name)
{
    for (size_t i = 1; i < catalog_folder_count(dataset); i++) {
        const struct folder *folder = catalog_folder(dataset, i);
        if (folder->split && folder->leads_to_pictures && span_equals(folder->name, name) &&
            catalog_folder(dataset, folder->parent)->children > 1) {
            return true;
        }
    }
    return false;
}

/* Says why the folders give no labels, if they do not. */
static void judge(const struct dataset *dataset, const struct levels *levels, struct error *why_not)
{
    const struct file *picture = levels->unsorted ? levels->unsorted : levels->deepest;
    const struct folder *folder = catalog_folder(dataset, picture->label);
    bool is_around_splits = !levels->has_several_labels && !folder->split &&
                            catalog_folder(dataset, picture->folder)->split;
    const struct file *rival = levels->misfit;
    if (!rival && (levels->labelled == 0 || levels->unsorted || is_around_splits)) {
        error_set(why_not, ERROR_NO_INPUTS,
                  "\"%.300s\" has no annotation in YOLO, Pascal VOC, COCO or CSV form, and lies in "
                  "no folder that is a label; add ?label_from=name to label pictures by file name, "
                  "or ?label=NAME for all, or put each in a folder for ?label_from=folder",
                  catalog_path(dataset, picture));
    } else if (!rival && !levels->has_several_labels &&
               !is_label_elsewhere(dataset, folder->name)) {
        error_set(why_not, ERROR_NO_INPUTS,
                  "the only folder that could be a label is \"%.*s\"; add ?label_from=name to "
                  "label each picture by its file name, or ?label_from=folder to give it the name "
                  "of its folder, or put each directly in a folder named by its label",
                  QUOTED(folder->name));
    } else if (rival || levels->strays > levels->labelled) {
        error_set(why_not, ERROR_MISSING_LABEL,
                  "the folders of \"%.250s\" and \"%.250s\" could give labels in more than one "
                  "way; add ?label_level=1 to label each picture by its own folder, or "
                  "?label_level=2 by the one above that; if a folder is a split, name it, as in "
                  "?split=train",
                  catalog_path(dataset, levels->deepest),
                  catalog_path(dataset, rival ? rival : levels->stray));
    }
}

static void label_pictures(struct dataset *dataset, const struct chain *chains, unsigned split,
                           struct error *why_not)
{
    struct levels levels = {0};
    FOR_EACH_PICTURE (picture, dataset) {
        if (file_groups(picture) & split &&
            (!levels.deepest ||
             chains[picture->folder].length > chains[levels.deepest->folder].length)) {
            levels.deepest = picture;
        }
    }
    if (!levels.deepest) {
        return;
    }
    FOR_EACH_PICTURE (picture, dataset) {
        if (file_groups(picture) & split) {
            note_picture(dataset, chains, picture, &levels);
        }
    }
    /* As with main/stop/1.png and more/274.svg: one folder of drawings may lie apart. */
    if (dataset->options.takes_drawings && levels.has_several_labels && levels.misfits > 1 &&
        levels.catalogued == levels.misfits) {
        FOR_EACH_PICTURE (picture, dataset) {
            picture->use = picture->folder == levels.misfit->folder ? USE_DRAWING : picture->use;
        }
        levels.misfit = NULL;
        levels.strays -= levels.misfits;
    }
    judge(dataset, &levels, why_not);
    FOR_EACH_PICTURE (picture, dataset) {
        picture->label = why_not->code && file_groups(picture) & split ? 0 : picture->label;
    }
}

bool folders_label(struct dataset *dataset, unsigned split, struct error *why_not,
                   struct error *error)
{
    struct chain *chains = calloc(catalog_folder_count(dataset), sizeof *chains);
    bool ok = chains ? trace_chains(dataset, chains, error) : error_no_memory(error);
    why_not->code = ERROR_NONE;
    if (ok) {
        label_pictures(dataset, chains, split, why_not);
    }
    free(chains);
    return ok;
}

uint32_t folders_at_level(const struct dataset *dataset, const struct file *picture)
{
    uint32_t index = picture->folder;
    for (size_t level = 1; level < dataset->options.label_level; level++) {
        index = catalog_folder(dataset, index)->parent;
    }
    return index;
}
