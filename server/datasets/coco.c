/*
 * COCO: one JSON file for many pictures. A bbox is x, y, width and height, in pixels from 0. A
 * picture that is listed and has no annotation shows nothing. The three lists may come in any order
 * and be too large to hold, so the text is read once for each.
 */
#include "server/datasets/formats.h"

enum {
    ITEM_DEPTH = 3 /* of the inner braces of {"images": [{}]} */
};

/* In the order of `paths`. */
enum member {
    OTHER,
    CATEGORIES,
    IMAGES,
    ANNOTATIONS,
    CATEGORY_ID,
    NAME,
    IMAGE_ID,
    FILE_NAME,
    WIDTH,
    HEIGHT,
    ITS_IMAGE,
    ITS_CATEGORY,
    ISCROWD,
    BBOX_MODE, /* Detectron2's */
    ROTATION,
    CVAT_ROTATION,
    BBOX,
    SEGMENTATION,
};

static const char *const *const paths =
    NAMES("categories", "images", "annotations", "categories/id", "categories/name", "images/id",
          "images/file_name", "images/width", "images/height", "annotations/image_id",
          "annotations/category_id", "annotations/iscrowd", "annotations/bbox_mode",
          "annotations/rotation", "annotations/attributes/rotation", "annotations/bbox",
          "annotations/segmentation");

/* What the id of a category or an image stands for. */
struct meaning {
    bool is_listed;
    uint32_t number; /* of the label; or of the annotation, which is 0 if the picture is missing */
};

struct coco_reader {
    struct dataset *dataset;
    struct file *file;
    enum member list;       /* that this pass reads */
    struct string_set ids;  /* each under its list */
    struct buffer meanings; /* by the number of an id */
    bool needs_outlines; /* some annotation has no bbox; they are most of a file, so slow to read */
    bool has_list[ANNOTATIONS + 1];
    size_t orphans, objects; /* annotations of an image that is not listed, and of one that is */

    /* The current item. Tools differ on whether ids and numbers are quoted, so all are text. */
    struct buffer values[BBOX];
    double bbox[4];
    size_t bbox_count;
    struct box outline; /* around the polygons of its segmentation */
    size_t outline_count;
};

static struct span value_of(const struct coco_reader *coco, enum member member)
{
    return buffer_span(&coco->values[member]);
}

/* What the id under `member` means in `list`. It lasts until the next is asked for. */
static struct meaning *look_up(struct coco_reader *coco, enum member list, enum member member,
                               struct error *error)
{
    uint32_t number = 0;
    if (!string_set_add_under(&coco->ids, list, value_of(coco, member), &number, error)) {
        return NULL;
    }
    if (number > LIMIT_DATASET_OBJECTS) {
        error_set(error, ERROR_ARCHIVE_TOO_LARGE, "it has more than %d ids; split the dataset up",
                  LIMIT_DATASET_OBJECTS);
        return NULL;
    }
    if (number > BUFFER_COUNT(&coco->meanings, struct meaning) &&
        !buffer_append(&coco->meanings, &(struct meaning){0}, sizeof(struct meaning))) {
        error_no_memory(error);
        return NULL;
    }
    return &BUFFER_ITEMS(&coco->meanings, struct meaning)[number - 1];
}

static bool define_id(struct coco_reader *coco, enum member list, uint32_t number,
                      struct error *error)
{
    enum member id = list == IMAGES ? IMAGE_ID : CATEGORY_ID;
    struct meaning *meaning = look_up(coco, list, id, error);
    if (meaning && meaning->is_listed && meaning->number != number) {
        return REFUSE(error, "two %s have the id %.*s", paths[list - 1],
                      QUOTED(value_of(coco, id)));
    }
    if (meaning) {
        *meaning = (struct meaning){true, number};
    }
    return meaning != NULL;
}

static bool read_category(struct coco_reader *coco, struct error *error)
{
    uint32_t label = 0;
    if (value_of(coco, CATEGORY_ID).size == 0 || value_of(coco, NAME).size == 0) {
        return REFUSE(error, "a category needs an id and a name");
    }
    return catalog_label(coco->dataset, value_of(coco, NAME), &label, error) &&
           define_id(coco, CATEGORIES, label, error);
}

static bool read_image(struct coco_reader *coco, struct error *error)
{
    struct dataset *dataset = coco->dataset;
    struct match match;
    if (value_of(coco, IMAGE_ID).size == 0 || value_of(coco, FILE_NAME).size == 0) {
        return REFUSE(error, "an image needs an id and a file_name");
    }
    struct span name = catalog_name(dataset, coco->file);
    uint32_t number = 0;
    struct annotation start = {
        .file = coco->file,
        .width = formats_size(value_of(coco, WIDTH)),
        .height = formats_size(value_of(coco, HEIGHT)),
        .rank = span_has(name, "instances") ? RANK_COCO_INSTANCES : RANK_COCO,
        .splits = (uint8_t)name_mentions_split(name),
    };
    return match_path(dataset, coco->file, value_of(coco, FILE_NAME), &match, error) &&
           match_annotate(dataset, match, start, &number, error) &&
           define_id(coco, IMAGES, number, error);
}

/* Tools that draw polygons may leave the bbox empty, or all zeros. */
static bool lacks_bbox(const struct coco_reader *coco)
{
    return coco->bbox_count == 0 || coco->bbox[2] * coco->bbox[3] == 0;
}

static bool read_box(const struct coco_reader *coco, struct box *box, struct error *error)
{
    const double *v = coco->bbox;
    struct span mode = value_of(coco, BBOX_MODE);
    if (coco->outline_count > 1 && lacks_bbox(coco)) {
        *box = coco->outline;
    } else if (coco->bbox_count != COUNT_OF(coco->bbox)) {
        return REFUSE(error, "an annotation needs a bbox of four numbers, or a polygon");
    } else if (mode.size == 0 || name_among(mode, NAMES("1", "XYWH_ABS", "BoxMode.XYWH_ABS"))) {
        *box = (struct box){v[0], v[1], v[0] + v[2], v[1] + v[3]};
    } else if (name_among(mode, NAMES("0", "XYXY_ABS", "BoxMode.XYXY_ABS"))) {
        *box = (struct box){v[0], v[1], v[2], v[3]};
    } else {
        return REFUSE(error,
                      "bbox_mode is %.*s; only 0 (corners) and 1 (sizes), in pixels, are read",
                      QUOTED(mode));
    }
    return true;
}

static bool read_annotation(struct coco_reader *coco, struct error *error)
{
    struct stored_object object = {.kind = formats_flag(value_of(coco, ISCROWD)) ? MARK_CROWD
                                                                                 : MARK_OBJECT};
    double degrees = 0;
    if (value_of(coco, ITS_IMAGE).size == 0 || value_of(coco, ITS_CATEGORY).size == 0) {
        return REFUSE(error, "an annotation needs an image_id and a category_id");
    }
    if (value_of(coco, ROTATION).size > 0 && !formats_number(value_of(coco, ROTATION), &degrees)) {
        return REFUSE(error, "a rotation is a number of degrees");
    }
    const struct meaning *category = look_up(coco, CATEGORIES, ITS_CATEGORY, error);
    if (!category || !read_box(coco, &object.box, error)) {
        return false;
    }
    object.label = category->number;
    if (!object.label && object.kind != MARK_CROWD) {
        return REFUSE(error, "no category has the id %.*s", QUOTED(value_of(coco, ITS_CATEGORY)));
    }
    const struct meaning *image = look_up(coco, IMAGES, ITS_IMAGE, error);
    if (!image) {
        return false;
    }
    ++*(image->is_listed ? &coco->objects : &coco->orphans);
    if (!image->is_listed) {
        catalog_note(coco->dataset, NOTE_MISSING_PICTURE, coco->file);
    }
    return !image->number ||
           catalog_add_object(coco->dataset, image->number, object, degrees, error);
}

static bool end_item(struct coco_reader *coco, enum member list, struct error *error)
{
    bool ok = list != coco->list || (list == CATEGORIES ? read_category(coco, error)
                                     : list == IMAGES   ? read_image(coco, error)
                                                        : read_annotation(coco, error));
    coco->needs_outlines |= list == ANNOTATIONS && lacks_bbox(coco);
    coco->bbox_count = coco->outline_count = 0;
    for (size_t i = 0; i < COUNT_OF(coco->values); i++) {
        buffer_truncate(&coco->values[i], 0);
    }
    return ok;
}

static bool keep_value(struct coco_reader *coco, enum member member, struct span text,
                       struct error *error)
{
    struct buffer *value = &coco->values[member];
    if (member != NAME && text.size > 2 && !memcmp(text.data + text.size - 2, ".0", 2)) {
        text.size -= 2; /* pandas writes the id 7 as 7.0 */
    }
    if (text.size > LIMIT_PATH_BYTES) {
        return REFUSE(error, "an id or a name may have at most %d bytes", LIMIT_PATH_BYTES);
    }
    return value->size == 0 ? buffer_append(value, text.data, text.size) || error_no_memory(error)
                            : text.size == 0 || span_equals(text, buffer_span(value)) ||
                                  REFUSE(error, "%s has two values", paths[member - 1]);
}

static bool on_node(void *context, const struct tree_node *node, struct error *error)
{
    struct coco_reader *coco = context;
    size_t member = node->path == CVAT_ROTATION ? ROTATION : node->path;
    struct span text = node->text;
    double value = 0;
    if (member <= ANNOTATIONS) {
        coco->has_list[member] = true;
        return member == OTHER || node->depth != ITEM_DEPTH ||
               end_item(coco, (enum member)member, error);
    }
    if (member < BBOX) {
        return keep_value(coco, (enum member)member, text, error);
    }
    bool is_number = formats_number(text, &value);
    if (is_number && member == BBOX) {
        coco->bbox[coco->bbox_count++ % COUNT_OF(coco->bbox)] = value;
    } else if (is_number) {
        formats_add_coordinate(&coco->outline, coco->outline_count++, value);
    }
    return true;
}

static bool read_file(struct coco_reader *coco, struct span text, struct error *error)
{
    struct tree_reader tree = {paths, on_node, .context = coco};
    for (coco->list = CATEGORIES; coco->list <= ANNOTATIONS; coco->list++) {
        tree.skipped = coco->list == IMAGES ? ANNOTATIONS : SEGMENTATION;
        tree.skipped = coco->list == ANNOTATIONS && coco->needs_outlines ? OTHER : tree.skipped;
        if (!tree_read_json(&tree, text, error)) {
            return catalog_blame(coco->dataset, coco->file, tree.line, error);
        }
        if (!coco->has_list[ANNOTATIONS] ||
            !(coco->has_list[CATEGORIES] || span_has(text, "\"category_id\""))) {
            return true; /* it only lists test images, gives captions, or is not COCO's */
        }
    }
    formats_take_boxes(coco->dataset, coco->file);
    return coco->objects > 0 || coco->orphans == 0 ||
           REFUSE(error, "no annotation of \"%.300s\" has the image_id of one of its \"images\"",
                  catalog_path(coco->dataset, coco->file));
}

bool coco_read(struct dataset *dataset, struct error *error)
{
    FOR_EACH_TEXT (file, dataset, NAMES(".json")) {
        struct coco_reader coco = {.dataset = dataset, .file = file};
        struct span text;
        /* It goes by words, so that a damaged file is still known for what it is. */
        bool ok = catalog_text(dataset, file, LIMIT_ANNOTATION_BYTES, &text, error) &&
                  (!(span_has(text, "\"file_name\"") || span_has(text, "\"category_id\"")) ||
                   span_has(text, "\"segments_info\"") || read_file(&coco, text, error));
        string_set_free(&coco.ids);
        buffer_free(&coco.meanings);
        for (size_t i = 0; i < COUNT_OF(coco.values); i++) {
            buffer_free(&coco.values[i]);
        }
        if (!ok) {
            return false;
        }
    }
    return true;
}
