/* BMP, a row at a time: palettes, run lengths and bit fields, under any version of its header. */
#include "server/media/canvas.h"

#include <stdlib.h>

enum {
    /* Places in the file. */
    PIXELS_OFFSET_AT = 10,
    HEADER_AT = 14, /* it starts with its own size */
    MASKS_AT = 54,  /* in a long header, or after a short one */

    OS2_HEADER = 12,
    ALPHA_HEADER = 56,
    RGBA = 4,
};

enum compression {
    UNCOMPRESSED,
    RUNS_OF_8_BITS,
    RUNS_OF_4_BITS,
    BIT_FIELDS,
};

/* What a run of length 0 stands for. Any other value counts the literal pixels that follow. */
enum escape {
    END_OF_ROW,
    END_OF_PICTURE,
    JUMP,
};

struct bitmap {
    size_t width, height;
    bool is_top_down;
    uint32_t depth; /* bits of a pixel */
    uint32_t compression;
    uint32_t masks[RGBA]; /* of a pixel of more than 8 bits; 0 for no alpha */
    struct span palette;  /* blue, green, red */
    size_t colour_bytes;
    struct span rest;            /* of the pixels */
    size_t blank_rows, resume_x; /* where the runs go on after a jump */
};

/* Little-endian, and 0 past the end. */
static uint32_t number_at(struct span bytes, size_t at, size_t size)
{
    uint32_t value = 0;
    if (at + size <= bytes.size) {
        memcpy(&value, bytes.data + at, size);
    }
    return value;
}

static bool read_header(struct span bytes, struct bitmap *bitmap, struct error *error)
{
    size_t size = number_at(bytes, HEADER_AT, 4);
    size_t pixels_at = number_at(bytes, PIXELS_OFFSET_AT, 4);
    if (pixels_at < HEADER_AT + size || pixels_at > bytes.size) {
        return picture_damaged(error, "BMP",
                               pixels_at > bytes.size ? PICTURE_TRUNCATED
                                                      : "its pixels overlap its header");
    }
    struct span header = span_of(bytes.data + HEADER_AT, size);
    bool is_os2 = size == OS2_HEADER;
    size_t side_bytes = is_os2 ? 2 : 4;
    int32_t height = (int32_t)number_at(header, 4 + side_bytes, side_bytes);
    *bitmap = (struct bitmap){
        .width = number_at(header, 4, side_bytes),
        .height = (size_t)llabs(height),
        .is_top_down = height < 0,
        .depth = number_at(header, 6 + 2 * side_bytes, 2),
        .compression = number_at(header, 16, 4),
        .palette = span_of(header.data + size, pixels_at - HEADER_AT - size),
        .colour_bytes = is_os2 ? 3 : 4,
        .rest = span_after(bytes, pixels_at),
    };
    /* Without bit fields, the bits that are left over are unused, whatever they hold. */
    uint32_t bits = bitmap->depth == 16 ? 5 : 8;
    for (size_t i = 0; i < RGBA; i++) {
        uint32_t usual = i < 3 ? ((1U << bits) - 1) << (2 - i) * bits : 0;
        bool is_stated = bitmap->compression == BIT_FIELDS && (i < 3 || size >= ALPHA_HEADER);
        bitmap->masks[i] = is_stated ? number_at(bytes, MASKS_AT + 4 * i, 4) : usual;
    }
    static const uint64_t depths[] = {
        [UNCOMPRESSED] = 1 << 1 | 1 << 2 | 1 << 4 | 1 << 8 | 1 << 16 | 1 << 24 | 1ULL << 32,
        [RUNS_OF_8_BITS] = 1 << 8,
        [RUNS_OF_4_BITS] = 1 << 4,
        [BIT_FIELDS] = 1 << 16 | 1ULL << 32,
    };
    return (bitmap->compression < COUNT_OF(depths) && bitmap->depth <= 32 &&
            depths[bitmap->compression] >> bitmap->depth & 1) ||
           FAIL(error, ERROR_UNSUPPORTED_FORMAT,
                "a BMP that is compressed in this way, or of this depth, is not supported; save "
                "it as a PNG");
}

/* The value of one of the pixels that are packed at `bytes`. */
static uint32_t unpack(const uint8_t *bytes, size_t index, uint32_t depth)
{
    size_t bit = index * depth;
    return depth > 8 ? number_at(span_of(bytes + bit / 8, depth / 8), 0, depth / 8)
                     : (uint32_t)bytes[bit / 8] >> (8 - depth - bit % 8) & ((1U << depth) - 1);
}

/* Passes `size` bytes of the pixels. Returns them, or NULL if there are fewer. */
static const uint8_t *take(struct bitmap *bitmap, size_t size)
{
    const uint8_t *start = bitmap->rest.data;
    if (size > bitmap->rest.size) {
        return NULL;
    }
    bitmap->rest = span_after(bitmap->rest, size);
    return start;
}

/* What the runs jump over has the palette's first colour. False if the file ends early. */
static bool read_runs(struct bitmap *bitmap, uint32_t *row)
{
    memset(row, 0, bitmap->width * sizeof *row);
    size_t x = bitmap->blank_rows == 0 ? bitmap->resume_x : 0;
    while (bitmap->blank_rows == 0) {
        const uint8_t *run = take(bitmap, 2);
        bool is_literal = run && run[0] == 0 && run[1] > JUMP;
        bool jumps = run && run[0] == 0 && run[1] == JUMP;
        const uint8_t *more = is_literal ? take(bitmap, (run[1] * bitmap->depth + 15) / 16 * 2)
                              : jumps    ? take(bitmap, 2)
                                         : run;
        if (!more) {
            return false;
        }
        for (size_t i = 0; i < run[is_literal] && x < bitmap->width; i++) {
            row[x++] = is_literal ? unpack(more, i, bitmap->depth)
                                  : unpack(run + 1, i % (8 / bitmap->depth), bitmap->depth);
        }
        if (run[0] == 0 && !is_literal) {
            x = bitmap->resume_x = jumps ? x + more[0] : 0;
            bitmap->blank_rows = jumps ? more[1] : run[1] == END_OF_ROW ? 1 : SIZE_MAX;
        }
    }
    bitmap->blank_rows--;
    return true;
}

static bool read_packed(struct bitmap *bitmap, uint32_t *row)
{
    const uint8_t *packed = take(bitmap, (bitmap->width * bitmap->depth + 31) / 32 * 4);
    for (size_t x = 0; packed && x < bitmap->width; x++) {
        row[x] = unpack(packed, x, bitmap->depth);
    }
    return packed != NULL;
}

static uint8_t shade_in(uint32_t value, uint32_t mask)
{
    int shift = mask ? __builtin_ctz(mask) : 0;
    uint64_t shade = (value & mask) >> shift;
    uint64_t most = mask >> shift;
    return (uint8_t)(most == UINT8_MAX || most == 0 ? shade : (shade * 255 + most / 2) / most);
}

/* Replaces each value with its bytes of RGBA. False if one is not in the palette. */
static bool colour_row(const struct bitmap *bitmap, uint32_t *row)
{
    const uint32_t *masks = bitmap->masks;
    for (size_t x = 0; x < bitmap->width; x++) {
        uint32_t value = row[x];
        if (bitmap->depth <= 8) {
            if ((value + 1) * bitmap->colour_bytes > bitmap->palette.size) {
                return false;
            }
            value = number_at(bitmap->palette, value * bitmap->colour_bytes, 3);
        }
        uint8_t colour[RGBA] = {shade_in(value, masks[0]), shade_in(value, masks[1]),
                                shade_in(value, masks[2]), shade_in(value, masks[3])};
        memcpy(&row[x], colour, RGBA);
    }
    return true;
}

bool picture_decode_bmp(struct span bytes, struct canvas *canvas, struct error *error)
{
    struct bitmap bitmap;
    if (!read_header(bytes, &bitmap, error) ||
        !canvas_open(canvas,
                     (struct canvas_plan){bitmap.width, bitmap.height, .colours = 3,
                                          .has_alpha = bitmap.masks[3] != 0},
                     error)) {
        return false;
    }
    bool has_runs = bitmap.compression == RUNS_OF_8_BITS || bitmap.compression == RUNS_OF_4_BITS;
    uint32_t *row = malloc(bitmap.width * sizeof *row);
    bool ok = row || error_no_memory(error);
    for (size_t i = 0; ok && i < bitmap.height; i++) {
        ok = ((has_runs ? read_runs(&bitmap, row) : read_packed(&bitmap, row)) ||
              picture_damaged(error, "BMP", PICTURE_TRUNCATED)) &&
             (colour_row(&bitmap, row) ||
              picture_damaged(error, "BMP", "a pixel's colour is not in its palette"));
        size_t y = bitmap.is_top_down ? i : bitmap.height - 1 - i;
        if (ok) {
            canvas_paint(canvas, (struct canvas_run){0, y, bitmap.width, .pixel_step = RGBA}, row);
        }
    }
    free(row);
    return ok;
}
