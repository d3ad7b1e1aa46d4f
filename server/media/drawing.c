#include "server/media/drawing.h"

#include "server/media/canvas.h"
#include "server/media/format.h"

#include <stdlib.h>

enum {
    RGBA = 4,
    ALPHA = 3,
    FAINT = 16,     /* an alpha that does not show */
    TOLERANCE = 32, /* between shades of one background, as JPEG leaves it */
    LEAST_SIDE = 4,
    SHARP_SIDE = 128, /* an SVG whose subject comes out smaller is rendered again */
    LARGE_SVG_SIDE = 2048,
};

static uint8_t *pixel_at(const struct picture *picture, size_t x, size_t y)
{
    const struct engram_image *image = &picture->image;
    return picture->pixels + (image->pixels - picture->pixels) + y * image->stride + x * RGBA;
}

static const uint8_t *corner(const struct picture *picture, unsigned index)
{
    return pixel_at(picture, index & 1 ? picture->image.width - 1 : 0,
                    index & 2 ? picture->image.height - 1 : 0);
}

/* A triangle may reach into two corners. */
static bool has_clear_surround(const struct picture *picture)
{
    unsigned clear = 0;
    for (unsigned i = 0; picture->image.channels == RGBA && i < 4; i++) {
        clear += corner(picture, i)[ALPHA] < 128;
    }
    return clear >= 2;
}

static bool is_alike(const uint8_t *a, const uint8_t *b)
{
    return abs(a[0] - b[0]) <= TOLERANCE && abs(a[1] - b[1]) <= TOLERANCE &&
           abs(a[2] - b[2]) <= TOLERANCE;
}

/* The colour that half the corners or more share, and of those the one that most do; or NULL. */
static const uint8_t *find_background(const struct picture *picture)
{
    const uint8_t *background = NULL;
    for (unsigned i = 0, most = 1; i < 4; i++) {
        unsigned count = 0;
        for (unsigned j = 0; j < 4; j++) {
            count += is_alike(corner(picture, i), corner(picture, j));
        }
        background = count > most ? corner(picture, i) : background;
        most = count > most ? count : most;
    }
    return background;
}

struct flood {
    struct picture *picture;
    uint8_t colour[RGBA];
    struct buffer edge; /* of uint32_t: pixels that were cleared in the latest round */
};

/* A place outside the picture is passed over; -1 wraps to one. */
static void flood_pixel(struct flood *flood, size_t x, size_t y)
{
    const struct engram_image *image = &flood->picture->image;
    uint8_t *pixel = x < image->width && y < image->height ? pixel_at(flood->picture, x, y) : NULL;
    if (pixel && pixel[ALPHA] > 0 && is_alike(pixel, flood->colour)) {
        pixel[ALPHA] = 0;
        buffer_append(&flood->edge, &(uint32_t){(uint32_t)(y * image->width + x)},
                      sizeof(uint32_t));
    }
}

/* Clears all of this colour that can be reached from the border, so white within a sign stays. */
static bool clear_background(struct picture *picture, const uint8_t *colour, struct error *error)
{
    const size_t width = picture->image.width;
    const size_t height = picture->image.height;
    struct flood flood = {picture, {colour[0], colour[1], colour[2]}, {0}};
    for (size_t i = 0; i < width || i < height; i++) {
        flood_pixel(&flood, i, 0);
        flood_pixel(&flood, i, height - 1);
        flood_pixel(&flood, 0, i);
        flood_pixel(&flood, width - 1, i);
    }
    while (flood.edge.size > 0 && !flood.edge.failed) {
        struct buffer edge = flood.edge;
        flood.edge = (struct buffer){0};
        for (size_t i = 0; i < BUFFER_COUNT(&edge, uint32_t); i++) {
            size_t x = BUFFER_ITEMS(&edge, uint32_t)[i] % width;
            size_t y = BUFFER_ITEMS(&edge, uint32_t)[i] / width;
            flood_pixel(&flood, x - 1, y);
            flood_pixel(&flood, x + 1, y);
            flood_pixel(&flood, x, y - 1);
            flood_pixel(&flood, x, y + 1);
        }
        buffer_free(&edge);
    }
    bool ok = !flood.edge.failed || error_no_memory(error);
    buffer_free(&flood.edge);
    return ok;
}

/* Leaves the image without a size if nothing shows. */
static void cut_to_outline(struct picture *picture)
{
    size_t left = SIZE_MAX, top = SIZE_MAX, right = 0, bottom = 0;
    for (size_t y = 0; y < picture->image.height; y++) {
        for (size_t x = 0; x < picture->image.width; x++) {
            if (pixel_at(picture, x, y)[ALPHA] > FAINT) {
                left = x < left ? x : left;
                top = y < top ? y : top;
                right = x >= right ? x + 1 : right;
                bottom = y + 1;
            }
        }
    }
    picture->image = right == 0
                         ? engram_image_crop(picture->image, 0, 0, 0, 0)
                         : engram_image_crop(picture->image, left, top, right - left, bottom - top);
}

/* An SVG of one plate has that plate's colour in its corners, so only white is its background. */
static bool find_outline(struct picture *picture, bool is_svg, struct error *error)
{
    static const uint8_t white[RGBA] = {255, 255, 255};
    const struct engram_image page = picture->image;
    if (is_svg && page.width > 2 && page.height > 2) {
        /* Its outermost pixels lie partly off the page, and so are partly clear. */
        picture->image = engram_image_crop(page, 1, 1, page.width - 2, page.height - 2);
    }
    const uint8_t *background = has_clear_surround(picture) ? NULL : find_background(picture);
    if (background && (!is_svg || is_alike(background, white)) &&
        !clear_background(picture, background, error)) {
        return false;
    }
    cut_to_outline(picture);
    return true;
}

static size_t longer_side(const struct picture *picture)
{
    const struct engram_image *image = &picture->image;
    return image->width > image->height ? image->width : image->height;
}

/* Replaces the picture, and adds up the cost. */
static bool decode_again(struct picture_use use, struct span bytes, struct picture *picture,
                         struct error *error)
{
    uint64_t cost = picture->cost;
    picture_free(picture);
    bool ok = picture_decode_for(use, bytes, picture, error);
    picture->cost += cost;
    return ok;
}

static bool check_not_empty(struct picture *picture, struct error *error)
{
    if (longer_side(picture) >= LEAST_SIDE) {
        return true;
    }
    picture_free(picture);
    return FAIL(error, ERROR_INVALID_PICTURE,
                "the drawing is empty: nothing in it stands out from its background");
}

bool drawing_decode(struct picture_use use, struct span bytes, bool is_stated,
                    struct picture *picture, struct error *error)
{
    bool is_svg = format_is_svg(bytes);
    use.alpha = is_stated || is_svg ? ALPHA_ALWAYS : ALPHA_IF_IT_SHOWS;
    if (!picture_decode_for(use, bytes, picture, error)) {
        return false;
    }
    if (use.alpha == ALPHA_IF_IT_SHOWS && !has_clear_surround(picture)) {
        use.alpha = ALPHA_NEVER;
        return picture->image.channels != RGBA || decode_again(use, bytes, picture, error);
    }
    bool ok = find_outline(picture, is_svg, error);
    if (ok && is_svg && longer_side(picture) < SHARP_SIDE) {
        use.svg_side = LARGE_SVG_SIDE;
        ok = decode_again(use, bytes, picture, error) && find_outline(picture, is_svg, error);
    }
    if (!ok) {
        picture_free(picture);
    }
    return ok && check_not_empty(picture, error);
}

bool drawing_convert(struct picture_use use, const struct engram_image *pixels, bool is_bgr,
                     struct picture *picture, struct error *error)
{
    use.alpha = ALPHA_IF_IT_SHOWS;
    if (!picture_convert(use, pixels, is_bgr, picture, error)) {
        return false;
    }
    if (has_clear_surround(picture)) {
        cut_to_outline(picture);
        return check_not_empty(picture, error);
    }
    if (picture->image.channels != RGBA) {
        return true;
    }
    picture_free(picture);
    use.alpha = ALPHA_NEVER;
    return picture_convert(use, pixels, is_bgr, picture, error);
}
