/*
 * COCO: one JSON file for many pictures. A bbox is x, y, width and height, in pixels from 0. A
 * picture that is listed and has no annotation shows nothing.
 */
#include "server/base/text.h"
#include "server/datasets/coco_parse.h"
#include "server/datasets/formats.h"
#include "server/datasets/match.h"

#include <stdlib.h>

/* What an id stands for. Images and categories count their ids apart. */
struct meaning {
    uint32_t annotation; /* of the image; 0 if its picture is missing */
    uint32_t label;
    bool is_image;
};

struct coco_join {
    struct dataset *dataset;
    struct file *file;
    struct coco_file coco;
    struct meaning *ids; /* by their numbers in coco.texts */
    enum grade best;
    size_t offset; /* of what is being read */
};

typedef bool item_reader(struct coco_join *join, const struct coco_item *item, struct error *error);

static const char *text_of(const struct coco_join *join, uint32_t number)
{
    return string_set_text(&join->coco.texts, number);
}

static bool read_category(struct coco_join *join, const struct coco_item *item, struct error *error)
{
    if (!item->id || !item->name) {
        return FAIL(error, ERROR_INVALID_ANNOTATION, "a category needs an id and a name");
    }
    uint32_t *label = &join->ids[item->id].label;
    uint32_t earlier = *label;
    return catalog_label(join->dataset, span_of_text(text_of(join, item->name)), label, error) &&
           (!earlier || earlier == *label ||
            FAIL(error, ERROR_INVALID_ANNOTATION, "two categories have the id %.50s",
                 text_of(join, item->id)));
}

static bool match_image(struct coco_join *join, const struct coco_item *item, struct match *match,
                        struct error *error)
{
    if (!item->id || !item->name) {
        return FAIL(error, ERROR_INVALID_ANNOTATION, "an image needs an id and a file_name");
    }
    return match_path(join->dataset, join->file, span_of_text(text_of(join, item->name)),
                      (struct span){0}, match, error);
}

static bool grade_image(struct coco_join *join, const struct coco_item *item, struct error *error)
{
    struct match match = {0};
    bool ok = join->best == GRADE_PATH || match_image(join, item, &match, error);
    join->best = match.grade > join->best ? match.grade : join->best;
    return ok;
}

static bool read_image(struct coco_join *join, const struct coco_item *item, struct error *error)
{
    struct dataset *dataset = join->dataset;
    struct match match;
    if (!match_image(join, item, &match, error) ||
        !match_accept_path(dataset, join->file, &match, join->best, error)) {
        return false;
    }
    struct span name = catalog_name(dataset, join->file);
    struct annotation start = {
        .width = formats_size(item->box.x2),
        .height = formats_size(item->box.y2),
        .rank = formats_text_has(name, "instances") ? RANK_COCO_INSTANCES : RANK_COCO,
        .grade = (uint8_t)match.grade,
        .splits = (uint8_t)name_mentions_split(name),
    };
    struct meaning *meaning = &join->ids[item->id];
    struct meaning earlier = *meaning;
    meaning->is_image = true;
    meaning->annotation = 0;
    return (!match.picture || catalog_annotate(dataset, join->file, match.picture, start,
                                               &meaning->annotation, error)) &&
           (!earlier.is_image || earlier.annotation == meaning->annotation ||
            FAIL(error, ERROR_INVALID_ANNOTATION, "two images have the id %.50s",
                 text_of(join, item->id)));
}

static bool read_annotation(struct coco_join *join, const struct coco_item *item,
                            struct error *error)
{
    if (!item->id || !item->name || !item->has_box) {
        return FAIL(error, ERROR_INVALID_ANNOTATION,
                    "an annotation needs an image_id, a category_id, and a bbox of four numbers or "
                    "a polygon");
    }
    const struct meaning *image = &join->ids[item->id];
    uint32_t label = join->ids[item->name].label;
    if (!label && !item->is_crowd) {
        return FAIL(error, ERROR_INVALID_ANNOTATION, "no category has the id %.50s",
                    text_of(join, item->name));
    }
    if (!image->is_image) {
        catalog_leave_out(join->dataset, OMIT_MISSING_PICTURE, join->file);
    }
    struct stored_object object = {item->box, .label = item->is_crowd ? 0 : label,
                                   .omission = OMIT_CROWD};
    return !image->annotation ||
           catalog_add_object(join->dataset, image->annotation, object, error);
}

static bool read_list(struct coco_join *join, enum coco_list list, item_reader *read,
                      struct error *error)
{
    const struct buffer *items = &join->coco.lists[list];
    for (size_t i = 0; i < BUFFER_COUNT(items, struct coco_item); i++) {
        const struct coco_item *item = &BUFFER_ITEMS(items, struct coco_item)[i];
        join->offset = item->offset;
        if (!read(join, item, error)) {
            return false;
        }
    }
    return true;
}

/* The files that only list test images, or give captions, annotate nothing. */
static bool read_lists(struct coco_join *join, struct span text, struct error *error)
{
    const struct coco_file *coco = &join->coco;
    if (coco->has_list[COCO_ANNOTATIONS] && coco->has_list[COCO_CATEGORIES] &&
        !coco->has_list[COCO_IMAGES]) {
        join->offset = 0;
        return FAIL(error, ERROR_INVALID_ANNOTATION, "it has no list of \"images\"");
    }
    if (!coco->has_list[COCO_IMAGES] || !coco->has_list[COCO_ANNOTATIONS] ||
        (!coco->has_list[COCO_CATEGORIES] && !formats_text_has(text, "\"bbox\""))) {
        return true;
    }
    formats_take_boxes(join->dataset, join->file);
    join->ids = calloc(string_set_count(&coco->texts) + 1, sizeof *join->ids);
    return (join->ids || error_no_memory(error)) &&
           read_list(join, COCO_CATEGORIES, read_category, error) &&
           read_list(join, COCO_IMAGES, grade_image, error) &&
           read_list(join, COCO_IMAGES, read_image, error) &&
           read_list(join, COCO_ANNOTATIONS, read_annotation, error);
}

static bool read_file(struct dataset *dataset, struct file *file, struct span text,
                      struct error *error)
{
    struct coco_join join = {.dataset = dataset, .file = file};
    bool ok = coco_parse(text, &join.coco, &join.offset, error) && read_lists(&join, text, error);
    if (!ok && error_http_status(error->code) < 500) {
        error_prefix(error, "at byte %zu", join.offset); /* it is often all one line */
        catalog_blame(dataset, file, text_line_at(text, join.offset), error);
    }
    free(join.ids);
    coco_file_free(&join.coco);
    return ok;
}

/* It goes by words, so that a damaged file is still known for what it is. */
static bool looks_like_coco(struct span name, struct span text)
{
    if (formats_text_has(name, "panoptic") || formats_text_has(name, "captions")) {
        return false;
    }
    return formats_text_has(name, "coco") || formats_text_has(name, "instances") ||
           formats_text_has(name, "nnotations") || formats_text_has(text, "\"file_name\"") ||
           formats_text_has(text, "\"category_id\"") || formats_text_has(text, "'file_name'");
}

bool coco_read(struct dataset *dataset, struct error *error)
{
    FOR_EACH_TEXT (file, dataset, NAMES(".json")) {
        struct span text;
        if (!catalog_text(dataset, file, LIMIT_ANNOTATION_BYTES, &text, error) ||
            (looks_like_coco(catalog_name(dataset, file), text) &&
             !read_file(dataset, file, text, error))) {
            return false;
        }
    }
    return true;
}
