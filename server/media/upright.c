/* Turning a picture by its EXIF orientation. */
#include "server/base/pages.h"
#include "server/media/canvas.h"

enum {
    UPRIGHT = 1,
    STRIP_WIDTH = 64, /* so many stored rows stay in the cache while a picture is turned */
};

/* For each orientation, where an upright pixel is stored: swap x and y, then count from the end. */
static const struct turn {
    bool swap;
    bool from_right;
    bool from_bottom;
} turns[] = {
    [2] = {.from_right = true},
    [3] = {.from_right = true, .from_bottom = true},
    [4] = {.from_bottom = true},
    [5] = {.swap = true},
    [6] = {.swap = true, .from_bottom = true},
    [7] = {.swap = true, .from_right = true, .from_bottom = true},
    [8] = {.swap = true, .from_right = true},
};

static void copy_turned(const struct engram_image *stored, struct turn turn,
                        struct picture *upright)
{
    const struct engram_image size = upright->image;
    const uint8_t *corner = stored->pixels +
                            (turn.from_right ? (stored->width - 1) * size.channels : 0) +
                            (turn.from_bottom ? (stored->height - 1) * stored->stride : 0);
    ptrdiff_t across = (turn.from_right ? -1 : 1) * (ptrdiff_t)size.channels;
    ptrdiff_t down = (turn.from_bottom ? -1 : 1) * (ptrdiff_t)stored->stride;
    ptrdiff_t x_step = turn.swap ? down : across;
    ptrdiff_t y_step = turn.swap ? across : down;
    size_t strip_width = turn.swap ? STRIP_WIDTH : size.width;

    for (size_t left = 0; left < size.width; left += strip_width) {
        size_t right = left + strip_width < size.width ? left + strip_width : size.width;
        for (size_t y = 0; y < size.height; y++) {
            uint8_t *to = upright->pixels + y * size.stride + left * size.channels;
            for (size_t x = left; x < right; x++, to += size.channels) {
                const uint8_t *from = corner + (ptrdiff_t)y * y_step + (ptrdiff_t)x * x_step;
                if (size.channels == 1) {
                    *to = *from;
                } else if (size.channels == 3) {
                    memcpy(to, from, 3);
                } else {
                    memcpy(to, from, 4);
                }
            }
        }
    }
}

bool picture_turn_upright(struct picture *picture, struct error *error)
{
    unsigned orientation = picture->exif.orientation;
    if (orientation <= UPRIGHT || orientation >= COUNT_OF(turns)) {
        return true;
    }
    struct turn turn = turns[orientation];
    const struct engram_image *stored = &picture->image;
    struct picture upright = *picture;
    upright.pixels = pages_allocate(stored->height * stored->stride);
    if (!upright.pixels) {
        return error_no_memory(error);
    }
    size_t width = turn.swap ? stored->height : stored->width;
    size_t height = turn.swap ? stored->width : stored->height;
    upright.image = (struct engram_image){upright.pixels, width, height, stored->channels,
                                          width * stored->channels};
    copy_turned(stored, turn, &upright);
    pages_free(picture->pixels);
    *picture = upright;
    return true;
}
