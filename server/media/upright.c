/* EXIF orientation. */
#include "server/base/pages.h"
#include "server/media/canvas.h"

#include <libexif/exif-data.h>

#include <stdlib.h>

enum {
    UPRIGHT = 1,
    MOST_EXIF_BYTES = 65535, /* libexif reads no further */
    STRIP_WIDTH = 64,        /* so many stored rows stay in the cache while a picture is turned */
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

static void note_no_memory(ExifLog *log, ExifLogCode code, const char *domain, const char *format,
                           va_list arguments, void *context)
{
    (void)log, (void)domain, (void)format, (void)arguments;
    bool *no_memory = context;
    *no_memory |= code == EXIF_LOG_CODE_NO_MEMORY;
}

static uint32_t orientation_in(ExifData *data)
{
    const ExifEntry *entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    ExifByteOrder order = exif_data_get_byte_order(data);
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= sizeof(ExifShort)) {
        return exif_get_short(entry->data, order);
    }
    if (entry && entry->format == EXIF_FORMAT_LONG && entry->size >= sizeof(ExifLong)) {
        return exif_get_long(entry->data, order);
    }
    return UPRIGHT;
}

bool exif_read_orientation(struct span exif, unsigned *orientation, struct error *error)
{
    if (exif.size == 0) {
        return true;
    }
    struct buffer block = {0};
    buffer_append(&block, "Exif\0", sizeof "Exif\0");
    buffer_append(&block, exif.data, exif.size < MOST_EXIF_BYTES ? exif.size : MOST_EXIF_BYTES);
    ExifData *data = exif_data_new();
    ExifLog *log = exif_log_new();
    bool no_memory = block.failed || !data || !log;
    if (!no_memory) {
        exif_log_set_func(log, note_no_memory, &no_memory);
        exif_data_log(data, log);
        exif_data_unset_option(data, EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
        exif_data_load_data(data, block.data, (unsigned)block.size);
        *orientation = orientation_in(data);
    }
    exif_data_unref(data);
    exif_log_unref(log);
    buffer_free(&block);
    return !no_memory || error_no_memory(error);
}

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
                } else {
                    memcpy(to, from, 3);
                }
            }
        }
    }
}

bool picture_turn_upright(struct picture *picture, unsigned orientation, struct error *error)
{
    if (orientation <= UPRIGHT || orientation >= COUNT_OF(turns)) {
        return true;
    }
    struct turn turn = turns[orientation];
    const struct engram_image *stored = &picture->image;
    struct picture upright = *picture;
    upright.pixels = malloc(stored->height * stored->stride);
    pages_prefer_huge(upright.pixels);
    if (!upright.pixels) {
        return error_no_memory(error);
    }
    size_t width = turn.swap ? stored->height : stored->width;
    size_t height = turn.swap ? stored->width : stored->height;
    upright.image = (struct engram_image){upright.pixels, width, height, stored->channels,
                                          width * stored->channels};
    copy_turned(stored, turn, &upright);
    upright.orientation = orientation;
    free(picture->pixels);
    *picture = upright;
    return true;
}
