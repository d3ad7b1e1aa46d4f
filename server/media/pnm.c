/* PBM, PGM and PPM, in text (P1 to P3) and binary (P4 to P6). */
#include "server/media/canvas.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    WHITE = 255,
    LARGEST_MAXIMUM = 65535,
};

struct header {
    bool is_text;
    bool is_bitmap; /* in which 1 is black */
    size_t channels;
    uint32_t width;
    uint32_t height;
    uint32_t maximum; /* of a sample */
};

static bool damaged(struct error *error, const char *cause)
{
    return picture_damaged(error, "PNM", cause);
}

static bool truncated(struct error *error)
{
    return damaged(error, PICTURE_TRUNCATED);
}

/* Stops at the line break. */
static void skip_comment(struct span *rest)
{
    if (rest->size == 0 || rest->data[0] != '#') {
        return;
    }
    while (rest->size > 0 && rest->data[0] != '\n' && rest->data[0] != '\r') {
        *rest = span_after(*rest, 1);
    }
}

/* A number too large for `value` is read as the largest that fits. */
static bool read_number(struct span *rest, size_t most_digits, uint32_t *value, struct error *error)
{
    for (skip_comment(rest); rest->size > 0 && isspace(rest->data[0]); skip_comment(rest)) {
        *rest = span_after(*rest, 1);
    }
    if (rest->size == 0) {
        return truncated(error);
    }
    uint64_t number = 0;
    size_t digits = 0;
    for (; digits < most_digits && digits < rest->size && isdigit(rest->data[digits]); digits++) {
        number = 10 * number + (uint64_t)(rest->data[digits] - '0');
        number = number < UINT32_MAX ? number : UINT32_MAX;
    }
    *rest = span_after(*rest, digits);
    *value = (uint32_t)number;
    return digits > 0 || damaged(error, "something other than a number stands where one should");
}

static bool read_header(struct span *rest, struct header *header, struct error *error)
{
    uint8_t type = rest->data[1];
    *rest = span_after(*rest, 2);
    *header = (struct header){
        .is_text = type <= '3',
        .is_bitmap = type == '1' || type == '4',
        .channels = type == '3' || type == '6' ? 3 : 1,
        .maximum = 1,
    };
    if (!read_number(rest, SIZE_MAX, &header->width, error) ||
        !read_number(rest, SIZE_MAX, &header->height, error) ||
        !picture_check_size(header->width, header->height, error) ||
        (!header->is_bitmap && !read_number(rest, SIZE_MAX, &header->maximum, error))) {
        return false;
    }
    if (header->maximum == 0 || header->maximum > LARGEST_MAXIMUM) {
        return damaged(error, "its maximum value is not from 1 to 65535");
    }
    return true;
}

static uint32_t binary_sample(const struct header *header, const uint8_t *row, size_t index)
{
    if (header->is_bitmap) {
        return (uint32_t)row[index / 8] >> (7 - index % 8) & 1;
    }
    return header->maximum > WHITE ? (uint32_t)row[2 * index] << 8 | row[2 * index + 1]
                                   : row[index];
}

/* Moves past the one white-space byte that ends the header, to `size` bytes of samples. */
static bool find_samples(struct span *rest, size_t size, struct error *error)
{
    skip_comment(rest);
    if (rest->size <= size) {
        return truncated(error);
    }
    if (!isspace(rest->data[0])) {
        return damaged(error, "its header does not end in white space");
    }
    /* A header written on Windows ends in two, which only the length can show. */
    bool crlf = rest->size >= size + 2 && span_starts_with(*rest, span_of_text("\r\n"));
    *rest = span_after(*rest, crlf ? 2 : 1);
    return true;
}

static size_t binary_row_bytes(const struct header *header)
{
    size_t samples = header->width * header->channels;
    return header->is_bitmap ? (samples + 7) / 8 : header->maximum > WHITE ? 2 * samples : samples;
}

/* Fills `row` with shades of 8 bits or, if the file's are deeper, with its samples. */
static bool read_row(struct span *rest, const struct header *header, void *row, struct error *error)
{
    for (size_t i = 0; i < header->width * header->channels; i++) {
        uint32_t sample = header->is_text ? 0 : binary_sample(header, rest->data, i);
        if (header->is_text &&
            !read_number(rest, header->is_bitmap ? 1 : SIZE_MAX, &sample, error)) {
            return false;
        }
        if (sample > header->maximum) {
            return damaged(error, "a sample is above its maximum value");
        }
        uint32_t light = header->is_bitmap ? !sample : sample;
        if (header->maximum > WHITE) {
            ((uint16_t *)row)[i] = (uint16_t)light;
        } else {
            ((uint8_t *)row)[i] =
                (uint8_t)((light * WHITE + header->maximum / 2) / header->maximum);
        }
    }
    *rest = span_after(*rest, header->is_text ? 0 : binary_row_bytes(header));
    return true;
}

static bool paint_rows(struct span rest, const struct header *header, struct canvas *canvas,
                       struct error *error)
{
    if (!header->is_text && header->maximum == WHITE) {
        memcpy(canvas_pixel(canvas, 0, 0), rest.data, binary_row_bytes(header) * header->height);
        return true;
    }
    void *row = malloc(header->width * header->channels * sizeof(uint16_t));
    bool ok = row || error_no_memory(error);
    for (size_t y = 0; ok && y < header->height; y++) {
        ok = read_row(&rest, header, row, error);
        if (ok) {
            canvas_paint(canvas, (struct canvas_run){.y = y, .count = header->width}, row);
        }
    }
    free(row);
    return ok;
}

bool picture_decode_pnm(struct span bytes, struct canvas *canvas, struct error *error)
{
    struct header header;
    if (!read_header(&bytes, &header, error) ||
        (!header.is_text &&
         !find_samples(&bytes, binary_row_bytes(&header) * header.height, error))) {
        return false;
    }
    struct canvas_plan plan = {header.width, header.height, .colours = header.channels};
    if (header.maximum > WHITE) {
        plan.type = SAMPLE_UINT16;
        /* Programs write the largest maximum whatever the camera's depth, so it states nothing. */
        plan.stated_white = header.maximum < LARGEST_MAXIMUM ? header.maximum : 0;
    }
    return canvas_open(canvas, plan, error) && paint_rows(bytes, &header, canvas, error);
}
