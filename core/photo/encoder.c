/*
 * Histograms of gradients, as in Dalal and Triggs's HOG, tie each edge to its place, and so suffer
 * from loose framing. Here they are only the first layer. A second, of sparse random probes, finds
 * corners, strokes and curves among them, and keeps no more than roughly where each was found.
 */
#include "core/photo/encoder.h"

#include "core/kernels/set.h"
#include "core/photo/speckle.h"
#include "core/views/views.h"

#include <math.h>
#include <string.h>

enum {
    PROBE_SEED = 1,
    PLANE_STRIDE = ENGRAM_PHOTO_SIDE + 1,
    INNER_SIDE = VISION_CELLS * VISION_CELL_SIDE,
    COLOUR_AREA = PHOTO_COLOUR_CELLS * PHOTO_COLOUR_CELLS,
    COLOUR_SAMPLES = 3, /* along each side of a colour cell */
    COLOUR_SIDE = PHOTO_COLOUR_CELLS * COLOUR_SAMPLES,
    COLOUR_STEP = INNER_SIDE / COLOUR_SIDE,
    DRAWING_VIEWS = 64, /* that are averaged to describe a drawing */
};

_Static_assert(PHOTO_FEATURES % VISION_LANES == 0, "the kernels' contract");
_Static_assert((int)VIEW_SIDE <= (int)ENGRAM_PHOTO_SIDE, "a view is a stored form");

static const float SPAN = 0.85F;     /* the share of each side that the cells cover */
static const float FOVEA = 0.35F;    /* how much closer the samples lie in the middle */
static const float HUE_KNEE = 0.15F; /* the difference that takes half of a byte's range */
static const float CAST = 0.75F;     /* the share of the mean hue that is put down to the light */
static const float BRIGHTNESS_SCALE = 10;
static const float DARKNESS = 10 * COLOUR_SAMPLES * COLOUR_SAMPLES; /* colours fade below this */

static uint16_t draw_tap(struct engram_random *random)
{
    uint64_t direction = engram_random_below(random, VISION_DIRECTIONS);
    uint64_t row = engram_random_below(random, VISION_WINDOW);
    uint64_t column = engram_random_below(random, VISION_WINDOW);
    return (uint16_t)((direction * VISION_CELLS + row) * VISION_CELLS + column);
}

void engram_photo_encoder_init(struct photo_encoder *encoder, const struct engram_kernels *kernels)
{
    struct engram_random random = {PROBE_SEED};
    encoder->vision = kernels->vision;
    for (size_t i = 0; i < PHOTO_PROBES; i++) {
        for (size_t tap = 0; tap < 2; tap++) {
            encoder->probes[i].present[tap] = draw_tap(&random);
            encoder->probes[i].absent[tap] = draw_tap(&random);
        }
    }
}

/* Lays the samples over the picture, densest in the middle, where a crop has its subject. */
static void lay_grid(const struct photo_picture *picture, const struct photo_look *look,
                     struct vision_grid *grid)
{
    float width = (float)picture->image.width;
    float height = (float)picture->image.height;
    struct engram_box extent = picture->extent;
    float corner[2] = {extent.left * width, extent.top * height};
    float sides[2] = {(extent.right - extent.left) * width, (extent.bottom - extent.top) * height};
    float across[2] = {1, look->turn};
    float down[2] = {-look->turn, 1};
    for (size_t axis = 0; axis < 2; axis++) {
        float reach = 0.5F * SPAN * sides[axis] * (1 + look->widen);
        grid->origin[axis] = corner[axis] + (0.5F + look->shift[axis]) * sides[axis] - 0.5F;
        grid->across[axis] = reach * across[axis];
        grid->down[axis] = reach * down[axis];
    }
    for (int i = 0; i < VISION_PATCH_STRIDE; i++) {
        float even = (float)(2 * (i - VISION_MARGIN) + 1 - INNER_SIDE) / INNER_SIDE;
        grid->steps[i] = even * (1 - FOVEA + FOVEA * even * even);
    }
}

static void fill_plane(const struct engram_image *image, uint16_t *plane)
{
    size_t next = image->channels / 3;
    for (size_t y = 0; y < image->height; y++, plane += PLANE_STRIDE) {
        const uint8_t *pixel = image->pixels + y * image->stride;
        for (size_t x = 0; x < image->width; x++, pixel += image->channels) {
            plane[x] = (uint16_t)(pixel[0] + pixel[next] + pixel[2 * next]);
        }
        plane[image->width] = 0;
    }
    memset(plane, 0, (size_t)2 * PLANE_STRIDE * sizeof *plane); /* a field reads two rows on */
}

/* Smooths by 1 2 1 each way, leaving the outermost samples as they are. */
static void blur(struct vision_patch *patch)
{
    enum {
        STRIDE = VISION_PATCH_STRIDE,
        END = (VISION_PATCH_SIDE - 1) * STRIDE
    };
    const struct vision_patch sharp = *patch;
    for (int first = STRIDE; first < END; first += STRIDE) {
        float line[STRIDE];
        for (int i = 0; i < STRIDE; i++) {
            const float *at = sharp.samples + first + i;
            line[i] = at[-STRIDE] + 2 * at[0] + at[STRIDE];
        }
        for (int i = 1; i <= VISION_PATCH_SIDE; i++) {
            patch->samples[first + i] = (line[i - 1] + 2 * line[i] + line[i + 1]) / 16;
        }
    }
}

/* Along one axis of the picture: the pixel that is nearest to each colour sample of a row. */
static void find_pixels(const struct vision_grid *grid, size_t axis, size_t row, size_t side,
                        const float *restrict steps, int32_t *restrict pixels)
{
    float first = grid->origin[axis] + steps[row] * grid->down[axis] + 0.5F;
    float last = (float)(side - 1);
    for (size_t i = 0; i < COLOUR_SIDE; i++) {
        float place = first + steps[i] * grid->across[axis];
        place = place > 0 ? place : 0;
        pixels[i] = (int32_t)(place < last ? place : last);
    }
}

static void sum_colours(const struct engram_image *image, const struct vision_grid *grid,
                        int (*sums)[3])
{
    float steps[COLOUR_SIDE];
    for (size_t i = 0; i < COLOUR_SIDE; i++) {
        steps[i] = grid->steps[VISION_MARGIN + i * COLOUR_STEP];
    }
    size_t next = image->channels / 3;
    for (size_t row = 0; row < COLOUR_SIDE; row++) {
        int32_t xs[COLOUR_SIDE];
        int32_t ys[COLOUR_SIDE];
        find_pixels(grid, 0, row, image->width, steps, xs);
        find_pixels(grid, 1, row, image->height, steps, ys);
        for (size_t cell = 0; cell < PHOTO_COLOUR_CELLS; cell++) {
            int part[3] = {0};
#pragma GCC unroll 3
            for (size_t i = cell * COLOUR_SAMPLES; i < (cell + 1) * COLOUR_SAMPLES; i++) {
                const uint8_t *pixel =
                    image->pixels + (size_t)ys[i] * image->stride + (size_t)xs[i] * image->channels;
                part[0] += pixel[0];
                part[1] += pixel[next];
                part[2] += pixel[2 * next];
            }
            for (size_t c = 0; c < 3; c++) {
                sums[row / COLOUR_SAMPLES * PHOTO_COLOUR_CELLS + cell][c] += part[c];
            }
        }
    }
}

/* Squeezes any difference of colour into a byte, keeping the small ones distinct. */
static uint8_t hue_byte(float difference)
{
    return (uint8_t)(128 + 127 * difference / (fabsf(difference) + HUE_KNEE));
}

/*
 * For each cell: red against green, yellow against blue, and brightness. Each is taken against the
 * whole picture, so that the light counts for little; but a hue only in part, so that plain
 * colours still differ.
 */
static void describe_colours(const struct engram_image *image, const struct vision_grid *grid,
                             uint8_t *features)
{
    int sums[COLOUR_AREA][3] = {0};
    sum_colours(image, grid, sums);
    float cells[COLOUR_AREA][3];
    float means[3] = {0};
    for (size_t i = 0; i < COLOUR_AREA; i++) {
        float red = (float)sums[i][0];
        float green = (float)sums[i][1];
        float blue = (float)sums[i][2];
        float light = red + green + blue;
        cells[i][0] = (red - green) / (light + DARKNESS);
        cells[i][1] = ((red + green) / 2 - blue) / (light + DARKNESS);
        cells[i][2] = light;
        for (size_t c = 0; c < 3; c++) {
            means[c] += cells[i][c] / COLOUR_AREA;
        }
    }
    for (size_t i = 0; i < COLOUR_AREA; i++, features += 3) {
        features[0] = hue_byte(cells[i][0] - CAST * means[0]);
        features[1] = hue_byte(cells[i][1] - CAST * means[1]);
        features[2] = (uint8_t)(BRIGHTNESS_SCALE * sqrtf(cells[i][2] / (means[2] + DARKNESS)));
    }
}

void engram_photo_picture_init(struct photo_picture *picture, const struct engram_image *image)
{
    picture->image =
        engram_photo_is_speckled(image) ? engram_photo_despeckle(image, picture->cleaned) : *image;
    picture->extent = ENGRAM_PHOTO_WHOLE;
    fill_plane(&picture->image, picture->grey);
}

static void sample_grey(const struct photo_encoder *encoder, const struct photo_picture *picture,
                        struct vision_grid grid, int32_t row_step, struct vision_patch *patch)
{
    struct vision_plane plane = {picture->grey, (int32_t)picture->image.width,
                                 ((int32_t)picture->image.height + row_step - 1) / row_step,
                                 row_step * PLANE_STRIDE};
    grid.origin[1] /= (float)row_step;
    grid.across[1] /= (float)row_step;
    grid.down[1] /= (float)row_step;
    encoder->vision->sample(&plane, &grid, patch);
}

void engram_photo_look(const struct photo_encoder *encoder, const struct photo_picture *picture,
                       const struct photo_look *look, uint8_t *features)
{
    struct vision_grid grid;
    lay_grid(picture, look, &grid);
    _Alignas(64) struct vision_patch patch;
    sample_grey(encoder, picture, grid, look->is_field ? 2 : 1, &patch);
    for (unsigned round = 0; round < look->blur; round++) {
        blur(&patch);
    }
    _Alignas(64) struct vision_edges edges;
    encoder->vision->find_edges(&patch, &edges);
    encoder->vision->probe(&edges, encoder->probes, PHOTO_PROBES, features);
    describe_colours(&picture->image, &grid, features + PHOTO_SHAPE_FEATURES);
}

static void encode_crop(const struct photo_encoder *encoder, struct engram_image crop,
                        uint8_t *features)
{
    struct photo_picture picture;
    engram_photo_picture_init(&picture, &crop);
    engram_photo_look(encoder, &picture, &(struct photo_look){0}, features);
}

void engram_photo_encode(const struct photo_encoder *encoder, const struct engram_image *image,
                         uint8_t *features)
{
    if (!engram_image_is_drawing(image)) {
        encode_crop(encoder, *image, features);
        return;
    }
    struct engram_random random = {engram_view_seed(image)};
    uint16_t sums[PHOTO_FEATURES] = {0};
    for (size_t view = 0; view < DRAWING_VIEWS; view++) {
        struct view_buffer buffer;
        encode_crop(encoder, engram_view_crop(&buffer, image, 0, &random), features);
        for (size_t i = 0; i < PHOTO_FEATURES; i++) {
            sums[i] += features[i];
        }
    }
    for (size_t i = 0; i < PHOTO_FEATURES; i++) {
        features[i] = (uint8_t)((sums[i] + DRAWING_VIEWS / 2) / DRAWING_VIEWS);
    }
}
