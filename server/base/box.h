/* Rectangles in a picture, and the objects that an annotation marks with them. */
#ifndef SERVER_BASE_BOX_H
#define SERVER_BASE_BOX_H

#include <engram/image.h>

#include <math.h>
#include <stdbool.h>

/* In pixels of the upright picture, with x2 and y2 exclusive. */
struct box {
    double x1, y1, x2, y2;
};

enum mark_kind {
    MARK_OBJECT,
    MARK_UNUSABLE,  /* an object that is too small or too plain to be an example */
    MARK_LOST,      /* an object whose box covers no part of the picture */
    MARK_DIFFICULT, /* Pascal VOC's: an object that need not be found */
    MARK_CROWD,     /* COCO's: a region that holds any number of them */
};

/* Only a MARK_OBJECT is taught. To a detector, the others that have a place are regions to ignore.
 */
struct mark {
    struct box box;
    const char *label; /* NULL for a crowd of anything */
    enum mark_kind kind;
};

/* Whose rules score the detections in an annotated picture. */
enum scoring_rules {
    RULES_PLAIN, /* COCO's matching, and Pascal VOC's average precision */
    RULES_VOC,
    RULES_COCO,
};

static inline bool box_equals(struct box a, struct box b)
{
    return a.x1 == b.x1 && a.y1 == b.y1 && a.x2 == b.x2 && a.y2 == b.y2;
}

/* Every pixel that a box touches. It must lie within the picture. */
static inline struct engram_image box_crop(struct box box, const struct engram_image *picture)
{
    size_t left = (size_t)box.x1;
    size_t top = (size_t)box.y1;
    return engram_image_crop(*picture, left, top, (size_t)ceil(box.x2) - left,
                             (size_t)ceil(box.y2) - top);
}

#endif
