#include "server/models/encoder.h"

#include <engram/ink.h>

#include <math.h>

static size_t size(const struct shape *shape)
{
    return shape->length * sizeof(double);
}

static const char *find_unfit(const double *vector, size_t length, size_t *at)
{
    for (size_t i = 0; i < length; i++) {
        if (vector[i] < 0) {
            *at = i;
            return "this kind takes no negative values; scale each column from 0 to 1, add a "
                   "column "
                   "of 1 - x beside each x, and set vigilance to 0.9";
        }
    }
    return NULL;
}

static bool encode(const struct shape *shape, const struct raw_input *input, struct buffer *data,
                   struct error *error)
{
    double *reals = buffer_extend(data, size(shape));
    if (!reals) {
        return error_no_memory(error);
    }
    if (input->image) {
        enum engram_status status =
            engram_ink_darkness(input->image, shape->width, shape->height, reals);
        if (status == ENGRAM_OK && shape->ink == INK_LIGHT) {
            engram_ink_invert_darkness(reals, shape->length);
        }
        return error_check(error, status);
    }
    for (size_t i = 0; i < input->length; i++) {
        reals[i] = input->vector ? input->vector[i] : input->bits[i] == '1';
    }
    return true;
}

static bool is_valid(const struct shape *shape, struct span data)
{
    const double *reals = (const void *)data.data;
    bool valid = data.size == size(shape);
    for (size_t i = 0; valid && i < shape->length; i++) {
        valid = isfinite(reals[i]) && reals[i] >= 0;
    }
    return valid;
}

static bool draw(const struct shape *shape, struct span data, struct buffer *pixels,
                 struct engram_image *image)
{
    uint8_t *canvas = encoder_canvas(shape, pixels, image);
    if (canvas) {
        engram_ink_draw_darkness((const void *)data.data, shape->length, canvas);
    }
    return canvas != NULL;
}

static void write_vector(const struct shape *shape, struct span data, struct fields *fields,
                         const char *name)
{
    const double *reals = (const void *)data.data;
    fields_open_list(fields, name);
    for (size_t i = 0; i < shape->length; i++) {
        fields_real(fields, NULL, reals[i]);
    }
    fields_close(fields);
}

const struct encoder encoder_reals = {
    .size = size,
    .encode = encode,
    .is_valid = is_valid,
    .draw = draw,
    .write = write_vector,
    .form = INCLUDE_VECTOR,
    .find_unfit = find_unfit,
};
