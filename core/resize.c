/*
 * Along an axis of n source and m target pixels, lengths are counted in units of which a source
 * pixel has m and a target pixel n, so every overlap is a whole number.
 *
 * Each target row takes two steps. The source rows under it are summed by column, a loop that the
 * compiler vectorises and that is nearly all the work for a large source. Running totals of those
 * sums then give any target pixel by one subtraction, however many columns it covers.
 */
#include <engram/resize.h>

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK = 16 /* a loop of fixed length is vectorised at -O2 */
};

/* Where one target pixel ends and the next begins. */
struct edge {
    uint32_t pixel; /* in this source pixel */
    uint32_t units; /* this far in */
};

struct resizer {
    const struct engram_image *source;
    size_t width;
    size_t height;
    int64_t *totals;    /* of one channel of `columns`, up to each source pixel */
    struct edge *edges; /* the right edge of each target pixel */
    uint32_t *columns;  /* a sum for each sample of a source row, and a pixel of zeros */
};

static bool side_is_valid(size_t side)
{
    return side >= 1 && side <= ENGRAM_RESIZE_LONGEST_SIDE;
}

static void add_row(uint32_t *restrict columns, const uint8_t *restrict row, size_t count,
                    uint32_t weight)
{
    size_t done = 0;
    for (; weight <= UINT16_MAX && done + BLOCK <= count; done += BLOCK) {
        for (size_t i = 0; i < BLOCK; i++) {
            columns[done + i] += (uint32_t)row[done + i] * (uint16_t)weight;
        }
    }
    for (; done < count; done++) {
        columns[done] += row[done] * weight;
    }
}

/* Sums the source between `top` and `bottom`, which are in units. */
static void sum_columns(const struct resizer *resizer, uint64_t top, uint64_t bottom)
{
    const struct engram_image *source = resizer->source;
    size_t count = source->width * source->channels;
    memset(resizer->columns, 0, (count + source->channels) * sizeof *resizer->columns);
    for (size_t y = top / resizer->height; top < bottom; y++) {
        uint64_t end = (y + 1) * resizer->height;
        end = end < bottom ? end : bottom;
        add_row(resizer->columns, source->pixels + y * source->stride, count,
                (uint32_t)(end - top));
        top = end;
    }
}

static void average_channel(struct resizer resizer, size_t channel, uint8_t *restrict row)
{
    const struct engram_image source = *resizer.source;
    const uint32_t *columns = resizer.columns + channel;
    int64_t total = 0;
    for (size_t x = 0; x < source.width; x++) {
        resizer.totals[x] = total;
        total += columns[x * source.channels];
    }
    resizer.totals[source.width] = total;

    /* Divides by multiplying. The extra half keeps each quotient at least 2^-41 from a whole
     * number, which is more than the product can be out by, so truncation is exact. */
    int64_t area = (int64_t)(source.width * source.height);
    int64_t half = area / 2;
    double bias = (double)half + 0.5;
    double scale = 1 / (double)area;
    int64_t left = 0;
    for (size_t x = 0; x < resizer.width; x++) {
        struct edge edge = resizer.edges[x];
        int64_t right = resizer.totals[edge.pixel] * (int64_t)resizer.width +
                        (int64_t)columns[edge.pixel * source.channels] * edge.units;
        row[x * source.channels + channel] = (uint8_t)(((double)(right - left) + bias) * scale);
        left = right;
    }
}

static void resize_rows(const struct resizer *resizer, uint8_t *target)
{
    const struct engram_image *source = resizer->source;
    size_t row_size = resizer->width * source->channels;
    for (size_t y = 0; y < resizer->height; y++, target += row_size) {
        uint64_t top = y * source->height;
        uint64_t bottom = top + source->height;
        bool same_source_row =
            y > 0 && (top - source->height) / resizer->height == (bottom - 1) / resizer->height;
        if (same_source_row) {
            memcpy(target, target - row_size, row_size);
            continue;
        }
        sum_columns(resizer, top, bottom);
        for (size_t channel = 0; channel < source->channels; channel++) {
            average_channel(*resizer, channel, target);
        }
    }
}

enum engram_status engram_resize(const struct engram_image *source, uint8_t *target, size_t width,
                                 size_t height)
{
    if (!side_is_valid(source->width) || !side_is_valid(source->height) || !side_is_valid(width) ||
        !side_is_valid(height)) {
        return ENGRAM_INVALID;
    }
    struct resizer resizer = {.source = source, .width = width, .height = height};
    size_t slots = source->width + 1;
    resizer.totals = malloc(slots * sizeof *resizer.totals + width * sizeof *resizer.edges +
                            slots * source->channels * sizeof *resizer.columns);
    if (!resizer.totals) {
        return ENGRAM_NO_MEMORY;
    }
    resizer.edges = (struct edge *)(resizer.totals + slots);
    resizer.columns = (uint32_t *)(resizer.edges + width);
    for (size_t x = 0; x < width; x++) {
        uint64_t right = (x + 1) * source->width;
        resizer.edges[x] = (struct edge){(uint32_t)(right / width), (uint32_t)(right % width)};
    }
    resize_rows(&resizer, target);
    free(resizer.totals);
    return ENGRAM_OK;
}
