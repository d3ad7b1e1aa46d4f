/* SVG through rsvg-convert, as a converter that makes a PNG of it. */
#include "server/base/limits.h"
#include "server/media/canvas.h"
#include "server/media/converter.h"

#include <expat.h>
#include <stdio.h>

/* docs/limits.md states these for users. */
enum {
    MOST_BYTES = 32 * MEBIBYTE,
    MOST_SECONDS = 3,
    USUAL_SIDE = 512,
    PIXELS_FOR_A_SECOND = 8 * MEBIBYTE, /* that its time counts as, toward a request's limit */
};

static bool has_local_name(const char *name, const char *local)
{
    const char *colon = strrchr(name, ':');
    return strcmp(colon ? colon + 1 : name, local) == 0;
}

static void note_link(void *has_link, const char *element, const char **attributes)
{
    for (; has_local_name(element, "image") && attributes[0]; attributes += 2) {
        const char *target = attributes[1] + strspn(attributes[1], " ");
        *(bool *)has_link |= has_local_name(attributes[0], "href") && target[0] &&
                             strncmp(target, "data:", strlen("data:")) != 0;
    }
}

/* The converter cannot reach a linked picture, and would leave it out without a word. */
static bool check_links(struct span svg, struct error *error)
{
    XML_Parser parser = XML_ParserCreate(NULL);
    if (!parser) {
        return error_no_memory(error);
    }
    bool has_link = false;
    XML_SetUserData(parser, &has_link);
    XML_SetStartElementHandler(parser, note_link);
    XML_Parse(parser, (const char *)svg.data, (int)svg.size, true); /* the converter names faults */
    XML_ParserFree(parser);
    return !has_link || FAIL(error, ERROR_INVALID_PICTURE,
                             "the SVG links to a picture that is not in it; embed that picture");
}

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
    struct budget_share share = {0};
    bool ok = check_links(svg, error) && budget_take(&share, job.memory, use.work, error) &&
              converter_run(&converter, &job, 2 * pixel_bytes, png, error);
    budget_release(&share);
    *cost += (uint64_t)(converter.cpu_seconds * PIXELS_FOR_A_SECOND);
    return ok;
}
