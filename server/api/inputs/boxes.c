#include "server/api/inputs/boxes.h"

#include "server/api/query.h"
#include "server/base/text.h"

#include <math.h>
#include <stdio.h>

static struct box parse_box(const char *text)
{
    char parts[4][32];
    int end = 0;
    struct box box;
    bool ok = sscanf(text, " %31[^, ] , %31[^, ] , %31[^, ] , %31[^, ] %n", parts[0], parts[1],
                     parts[2], parts[3], &end) == 4 &&
              text[end] == '\0' && text_to_real(parts[0], &box.x1) &&
              text_to_real(parts[1], &box.y1) && text_to_real(parts[2], &box.x2) &&
              text_to_real(parts[3], &box.y2);
    return ok ? box : (struct box){.x1 = NAN};
}

void boxes_add_from_query(const struct http_request *request, struct source *source)
{
    for (size_t i = 0; http_query_at(request, "box", i); i++) {
        struct box box = parse_box(http_query_at(request, "box", i));
        buffer_append(&source->marks.boxes, &box, sizeof box);
        source->marks.has_boxes = true;
    }
}

bool boxes_forbid_in_query(const struct http_request *request, struct error *error)
{
    return query_forbid(request, NAMES("box"),
                        "is for a lone picture; in JSON, give each image its own \"boxes\"", error);
}

bool box_clamp(struct box *box, const struct engram_image *picture, struct error *error)
{
    if (isnan(box->x1) || isnan(box->y1) || isnan(box->x2) || isnan(box->y2)) {
        return FAIL(error, ERROR_INVALID_BOX, "a box is four numbers: x1, y1, x2, y2");
    }
    if (box->x2 <= box->x1 || box->y2 <= box->y1) {
        return FAIL(error, ERROR_INVALID_BOX,
                    "[%g, %g, %g, %g] is empty; boxes are in pixels, as x1, y1, x2, y2, with x2 "
                    "above x1 and y2 above y1",
                    box->x1, box->y1, box->x2, box->y2);
    }
    struct box inside = {fmax(0, box->x1), fmax(0, box->y1), fmin((double)picture->width, box->x2),
                         fmin((double)picture->height, box->y2)};
    if (inside.x2 <= inside.x1 || inside.y2 <= inside.y1) {
        return FAIL(error, ERROR_INVALID_BOX,
                    "[%g, %g, %g, %g] lies outside the frame of %zu by %zu pixels", box->x1,
                    box->y1, box->x2, box->y2, picture->width, picture->height);
    }
    *box = inside;
    return true;
}

static size_t pixels_touched(double from, double to)
{
    return (size_t)(ceil(to) - floor(from));
}

bool box_check_size(struct box box, struct error *error)
{
    return (pixels_touched(box.x1, box.x2) >= LEAST_BOX_SIDE &&
            pixels_touched(box.y1, box.y2) >= LEAST_BOX_SIDE) ||
           FAIL(error, ERROR_INVALID_BOX,
                "[%g, %g, %g, %g], its part within the frame, is under %d pixels a side; boxes are "
                "in pixels, so multiply fractions by the frame's width and height",
                box.x1, box.y1, box.x2, box.y2, LEAST_BOX_SIDE);
}
