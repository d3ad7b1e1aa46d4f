/* SVG through rsvg-convert, as a converter that makes a PNG of it. */
#include "server/base/limits.h"
#include "server/media/canvas.h"
#include "server/media/converter.h"

#include <stdio.h>

/* docs/limits.md states these for users. */
enum {
    MOST_BYTES = 32 * MEBIBYTE,
    MOST_SECONDS = 3,
    USUAL_SIDE = 512,
    PIXELS_FOR_A_SECOND = 8 * MEBIBYTE, /* that its time counts as, toward a request's limit */
};

bool svg_render(struct picture_use use, struct span svg, struct buffer *png, uint64_t *cost,
                struct error *error)
{
    size_t side = use.svg_side ? use.svg_side : USUAL_SIDE;
    char size[24];
    snprintf(size, sizeof size, "%zu", side);
    size_t pixel_bytes = 4 * side * side;
    struct converter_job job = {
        NAMES("rsvg-convert", "--keep-aspect-ratio", "--width", size, "--height", size),
        "librsvg2-bin",
        "SVG",
        ERROR_INVALID_PICTURE,
        svg,
        .memory = MOST_BYTES,
        .cpu_seconds = MOST_SECONDS,
        .work = use.work,
    };
    struct converter converter = {0};
    struct budget_share share;
    bool ok = budget_take(&share, job.memory, use.work, error) &&
              converter_run(&converter, &job, 2 * pixel_bytes, png, error);
    budget_release(&share);
    *cost += (uint64_t)(converter.cpu_seconds * PIXELS_FOR_A_SECOND);
    return ok;
}
