/*
 * The readers of annotations. Each goes over the texts that no reader has taken, marks those of its
 * format as USE_NONE, and adds what they say to the catalog. An error names the file and line.
 */
#ifndef SERVER_DATASETS_FORMATS_H
#define SERVER_DATASETS_FORMATS_H

#include "server/base/text.h"
#include "server/datasets/match.h"
#include "server/media/delimited.h"
#include "server/media/tree.h"

#include <strings.h>

bool voc_read(struct dataset *dataset, struct error *error);
bool coco_read(struct dataset *dataset, struct error *error);
bool yolo_read(struct dataset *dataset, struct error *error);
bool csv_read(struct dataset *dataset, struct error *error);

/* For a text that `is_table`, this fails, and says why it cannot be read. */
bool csv_read_file(struct dataset *dataset, struct file *file, struct error *error);

/*
 * Comes once the pictures' uses are decided. Refuses a text that no reader took, if it speaks of a
 * picture that `is_unannotated`; or, if a whole split `lacks_annotations`, may be meant as those.
 */
bool unread_check(struct dataset *dataset, bool lacks_annotations, struct error *error);

/* For `return REFUSE(error, "...")`. */
#define REFUSE(error, ...) FAIL(error, ERROR_INVALID_ANNOTATION, __VA_ARGS__)

/* Marks a file as read, in a format that has boxes. */
static inline void formats_take_boxes(struct dataset *dataset, struct file *file)
{
    file->use = USE_NONE;
    dataset->has_boxes = true;
}

/* Whether `text` is a finite number, with a decimal point or comma. */
static inline bool formats_number(struct span text, double *value)
{
    char copy[64] = {0};
    return text.size > 0 && text.size < sizeof copy && !memchr(text.data, 0, text.size) &&
           delimited_number(memcpy(copy, text.data, text.size), value);
}

/* How many runs of digits it has, where a decimal point continues one. */
static inline size_t formats_count_numbers(struct span text)
{
    size_t count = 0;
    bool is_within = false;
    for (size_t i = 0; i < text.size; i++) {
        bool is_digit = text.data[i] >= '0' && text.data[i] <= '9';
        count += is_digit && !is_within;
        is_within = is_digit || (is_within && text.data[i] == '.');
    }
    return count;
}

/* Widens the bounds of a polygon by its coordinate `index`, in the order x, y, x, y... */
static inline void formats_add_coordinate(struct box *bounds, size_t index, double value)
{
    double *low = index % 2 == 0 ? &bounds->x1 : &bounds->y1;
    double *high = index % 2 == 0 ? &bounds->x2 : &bounds->y2;
    *low = index < 2 ? value : fmin(*low, value);
    *high = index < 2 ? value : fmax(*high, value);
}

/* A side of a picture as an annotation states it, or 0 if no picture could have it. */
static inline float formats_size(struct span text)
{
    double side = 0;
    bool is_side = formats_number(text, &side) && side >= 1 && side <= (double)LIMIT_PICTURE_PIXELS;
    return is_side ? (float)side : 0;
}

/* Whether a flag such as `difficult` is set. */
static inline bool formats_flag(struct span text)
{
    double value = 0;
    return formats_number(text, &value) ? value > 0 : name_among(text, NAMES("true", "yes")) > 0;
}

#endif
