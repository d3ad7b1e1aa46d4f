/* The geometry of boxes. */
#ifndef CORE_DETECT_BOX_H
#define CORE_DETECT_BOX_H

#include <engram/detector.h>

#include <math.h>

static inline float box_width(struct engram_box box)
{
    return box.right - box.left;
}

static inline float box_height(struct engram_box box)
{
    return box.bottom - box.top;
}

static inline float box_area(struct engram_box box)
{
    return box_width(box) * box_height(box);
}

static inline float box_size(struct engram_box box)
{
    return sqrtf(box_area(box));
}

/* The box of these sides with the same centre. */
static inline struct engram_box box_resized(struct engram_box box, float width, float height)
{
    float x = (box.left + box.right) / 2;
    float y = (box.top + box.bottom) / 2;
    return (struct engram_box){x - width / 2, y - height / 2, x + width / 2, y + height / 2};
}

static inline struct engram_box box_scaled(struct engram_box box, float factor)
{
    return box_resized(box, box_width(box) * factor, box_height(box) * factor);
}

static inline struct engram_box box_moved(struct engram_box box, float right, float down)
{
    return (struct engram_box){box.left + right, box.top + down, box.right + right,
                               box.bottom + down};
}

/* The box in whole pixels, cut to a picture of these sides. It may then be empty or inverted. */
static inline struct engram_box box_clipped(struct engram_box box, size_t width, size_t height)
{
    return (struct engram_box){fmaxf(roundf(box.left), 0), fmaxf(roundf(box.top), 0),
                               fminf(roundf(box.right), (float)width),
                               fminf(roundf(box.bottom), (float)height)};
}

/* The part of `image` in a clipped box that is not empty. */
static inline struct engram_image box_crop(struct engram_image image, struct engram_box box)
{
    return engram_image_crop(image, (size_t)box.left, (size_t)box.top, (size_t)box_width(box),
                             (size_t)box_height(box));
}

/* The area that two boxes share. */
static inline float box_shared(struct engram_box a, struct engram_box b)
{
    float width = (a.right < b.right ? a.right : b.right) - (a.left > b.left ? a.left : b.left);
    float height = (a.bottom < b.bottom ? a.bottom : b.bottom) - (a.top > b.top ? a.top : b.top);
    return width > 0 && height > 0 ? width * height : 0;
}

/* Whether two boxes overlap so much, or one lies so far in the other, that they hold one thing. */
static inline bool boxes_show_the_same(struct engram_box a, struct engram_box b)
{
    return engram_box_overlap(a, b) >= 0.4F ||
           box_shared(a, b) >= 0.7F * fminf(box_area(a), box_area(b));
}

#endif
