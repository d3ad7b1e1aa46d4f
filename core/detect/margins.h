/* How loosely crops were cut: nobody says where in a crop its subject lies, so it is estimated. */
#ifndef CORE_DETECT_MARGINS_H
#define CORE_DETECT_MARGINS_H

#include <engram/image.h>
#include <engram/status.h>

enum {
    MARGIN_GROUPS = 4
};

/* Small crops often have a wider margin, so they are grouped by size. All zeros means no margin. */
struct margins {
    size_t largest[MARGIN_GROUPS]; /* area in each group, ascending */
    float shares[MARGIN_GROUPS];   /* of the crop, on each side */
};

/* There must be at least one crop. They are left sorted by area. */
enum engram_status engram_margins_measure(struct engram_image *crops, size_t count,
                                          struct margins *margins);

/* Where the subject of a crop lies. */
struct engram_box engram_margins_inside(const struct margins *margins,
                                        const struct engram_image *crop);

#endif
