#include "server/datasets/coco_parse.h"

#include "server/datasets/formats.h"
#include "server/media/json_events.h"

#include <math.h>

enum {
    MOST_DEPTH = 32,
    LIST_DEPTH = 1, /* as in {"images": [{"id": 1}]}: of the list, an item, and its members */
    ITEM_DEPTH = 2,
    MEMBER_DEPTH = 3,
};

/* The members of an item, in the order of their names in on_key. */
enum member {
    MEMBER_OTHER,
    MEMBER_ID,
    MEMBER_IMAGE_ID,
    MEMBER_CATEGORY_ID,
    MEMBER_FILE_NAME,
    MEMBER_NAME,
    MEMBER_WIDTH,
    MEMBER_HEIGHT,
    MEMBER_BBOX,
    MEMBER_SEGMENTATION,
    MEMBER_ISCROWD,
    MEMBER_IGNORE,
};

struct coco_parsing {
    struct coco_file *coco;
    struct span text;
    enum coco_list list;
    enum member member;

    struct coco_item item;
    double bbox[4];
    size_t bbox_count;
    struct box outline; /* around the polygons of its segmentation */
    size_t outline_count;
};

static void on_key(struct coco_parsing *parsing, struct span key, size_t depth)
{
    if (depth == LIST_DEPTH) {
        parsing->list =
            (enum coco_list)name_among(key, NAMES("images", "annotations", "categories"));
    }
    parsing->member = MEMBER_OTHER; /* also within a segmentation that is a mask */
    if (depth == MEMBER_DEPTH && parsing->list != COCO_OTHER) {
        parsing->member = (enum member)name_among(
            key, NAMES("id", "image_id", "category_id", "file_name", "name", "width", "height",
                       "bbox", "segmentation", "iscrowd", "ignore"));
    }
}

static bool add_coordinate(struct coco_parsing *parsing, struct span text, struct error *error)
{
    double value = 0;
    if (!formats_number(text, &value)) {
        return FAIL(error, ERROR_INVALID_ANNOTATION, "a coordinate is not a number");
    }
    if (parsing->member == MEMBER_BBOX) {
        parsing->bbox[parsing->bbox_count++ % COUNT_OF(parsing->bbox)] = value;
        return true;
    }
    bool is_x = parsing->outline_count++ % 2 == 0;
    double *low = is_x ? &parsing->outline.x1 : &parsing->outline.y1;
    double *high = is_x ? &parsing->outline.x2 : &parsing->outline.y2;
    *low = fmin(*low, value);
    *high = fmax(*high, value);
    return true;
}

static bool keep_text(struct coco_parsing *parsing, struct span text, uint32_t *number,
                      struct error *error)
{
    if (text.size > LIMIT_PATH_BYTES) {
        return FAIL(error, ERROR_INVALID_ANNOTATION, "an id or a name may have at most %d bytes",
                    LIMIT_PATH_BYTES);
    }
    return string_set_add(&parsing->coco->texts, text, number, error);
}

/* Tools differ on whether ids and numbers are quoted, so every value is taken as text. */
static bool on_value(struct coco_parsing *parsing, struct span text, size_t depth,
                     struct error *error)
{
    struct coco_item *item = &parsing->item;
    bool is_annotation = parsing->list == COCO_ANNOTATIONS;
    enum member member = parsing->member;
    if (depth != MEMBER_DEPTH) {
        bool is_coordinate = is_annotation && depth > MEMBER_DEPTH &&
                             (member == MEMBER_BBOX || member == MEMBER_SEGMENTATION);
        return !is_coordinate || add_coordinate(parsing, text, error);
    }
    if (member == (is_annotation ? MEMBER_IMAGE_ID : MEMBER_ID)) {
        return keep_text(parsing, text, &item->id, error);
    }
    if (member == (is_annotation                  ? MEMBER_CATEGORY_ID
                   : parsing->list == COCO_IMAGES ? MEMBER_FILE_NAME
                                                  : MEMBER_NAME)) {
        return keep_text(parsing, text, &item->name, error);
    }
    if (member == MEMBER_WIDTH || member == MEMBER_HEIGHT) {
        double *side = member == MEMBER_WIDTH ? &item->box.x2 : &item->box.y2;
        *side = formats_number(text, side) ? *side : 0;
    }
    item->is_crowd |= member >= MEMBER_ISCROWD && name_among(text, NAMES("1", "1.0", "true"));
    return true;
}

static void start_item(struct coco_parsing *parsing, struct span token)
{
    parsing->item = (struct coco_item){.offset = (uint32_t)(token.data - parsing->text.data)};
    parsing->outline = (struct box){INFINITY, INFINITY, -INFINITY, -INFINITY};
    parsing->outline_count = 0;
    parsing->bbox_count = 0;
}

static bool end_item(struct coco_parsing *parsing, struct error *error)
{
    struct coco_item *item = &parsing->item;
    const double *v = parsing->bbox;
    if (parsing->bbox_count == COUNT_OF(parsing->bbox)) {
        item->box = (struct box){v[0], v[1], v[0] + v[2], v[1] + v[3]};
        item->has_box = true;
    } else if (parsing->bbox_count == 0 && parsing->outline_count > 1) {
        item->box = parsing->outline;
        item->has_box = true;
    }
    struct buffer *list = &parsing->coco->lists[parsing->list];
    if (BUFFER_COUNT(list, struct coco_item) == LIMIT_DATASET_OBJECTS) {
        return FAIL(error, ERROR_ARCHIVE_TOO_LARGE,
                    "a list may have at most %d elements; split the dataset up",
                    LIMIT_DATASET_OBJECTS);
    }
    return buffer_append(list, item, sizeof *item) || error_no_memory(error);
}

/* pandas writes the id 7 as 7.0. */
static struct span without_zero_fraction(struct span number)
{
    bool is_whole = number.size > 2 && memcmp(number.data + number.size - 2, ".0", 2) == 0;
    return span_of(number.data, is_whole ? number.size - 2 : number.size);
}

static bool on_event(void *context, const struct json_event *event, struct error *error)
{
    struct coco_parsing *parsing = context;
    size_t depth = event->depth;
    switch (event->type) {
    case EVENT_OBJECT:
    case EVENT_LIST:
        if (depth == LIST_DEPTH) {
            parsing->list = event->type == EVENT_LIST ? parsing->list : COCO_OTHER;
            parsing->coco->has_list[parsing->list] = true;
        } else if (depth == ITEM_DEPTH) {
            start_item(parsing, event->token);
        }
        return depth < MOST_DEPTH ||
               FAIL(error, ERROR_INVALID_ANNOTATION, "JSON may be nested %d deep", MOST_DEPTH);
    case EVENT_END:
        return depth != ITEM_DEPTH || parsing->list == COCO_OTHER || end_item(parsing, error);
    case EVENT_KEY:
        on_key(parsing, event->text, depth);
        return true;
    case EVENT_STRING:
        return on_value(parsing, event->text, depth, error);
    case EVENT_NULL:
        return true;
    default:
        return on_value(parsing, without_zero_fraction(event->token), depth, error);
    }
}

bool coco_parse(struct span text, struct coco_file *coco, size_t *offset, struct error *error)
{
    if (json_events_read(text, on_event, &(struct coco_parsing){coco, .text = text}, offset,
                         error)) {
        return true;
    }
    if (error->code == ERROR_INVALID_JSON) {
        error_prefix(error, "it is not valid JSON");
    }
    return false;
}

void coco_file_free(struct coco_file *coco)
{
    string_set_free(&coco->texts);
    for (size_t i = 0; i < COCO_LIST_COUNT; i++) {
        buffer_free(&coco->lists[i]);
    }
}
