#include "server/models/encoder.h"

#include <engram/bits.h>
#include <engram/ink.h>

#include <math.h>

static size_t size(const struct shape *shape)
{
    return engram_bits_bytes(shape->length);
}

static const char *find_unfit(const double *vector, size_t length, size_t *at)
{
    for (size_t i = 0; i < length; i++) {
        if ((vector[i] != 0) & (fabs(vector[i]) != 1)) {
            *at = i;
            return "this kind takes only 0 and 1, or -1 and 1; the kind art2 takes real values";
        }
    }
    return NULL;
}

static bool pack_vector(const struct raw_input *input, uint64_t *bits, struct error *error)
{
    bool has_zero = false;
    bool has_minus_one = false;
    for (size_t i = 0; i < input->length; i++) {
        double value = input->vector[i];
        bits[i / 64] |= (uint64_t)(value == 1) << i % 64;
        has_zero |= value == 0;
        has_minus_one |= value == -1;
    }
    return !(has_zero && has_minus_one) ||
           FAIL(error, ERROR_INVALID_INPUT,
                "the vector has both 0 and -1; use 0 and 1, or -1 and 1");
}

static bool encode(const struct shape *shape, const struct raw_input *input, struct buffer *data,
                   struct error *error)
{
    uint64_t *bits = buffer_extend(data, size(shape));
    if (!bits) {
        return error_no_memory(error);
    }
    if (input->image) {
        enum engram_status status =
            engram_ink_bits(input->image, shape->width, shape->height, shape->threshold, bits);
        if (status == ENGRAM_OK && shape->ink == INK_LIGHT) {
            engram_ink_invert_bits(bits, shape->length);
        }
        return error_check(error, status);
    }
    memset(bits, 0, size(shape));
    if (input->vector) {
        return pack_vector(input, bits, error);
    }
    for (size_t i = 0; i < input->length; i++) {
        bits[i / 64] |= (uint64_t)(input->bits[i] == '1') << (i % 64);
    }
    return true;
}

static bool is_valid(const struct shape *shape, struct span data)
{
    const uint64_t *words = (const void *)data.data;
    size_t used = shape->length % 64;
    return data.size == size(shape) && (used == 0 || words[shape->length / 64] >> used == 0);
}

static bool draw(const struct shape *shape, struct span data, struct buffer *pixels,
                 struct engram_image *image)
{
    uint8_t *canvas = encoder_canvas(shape, pixels, image);
    if (canvas) {
        engram_ink_draw_bits((const void *)data.data, shape->length, canvas);
    }
    return canvas != NULL;
}

static void write_digits(const struct shape *shape, struct span data, struct fields *fields,
                         const char *name)
{
    struct buffer text = {0};
    char *digits = buffer_extend(&text, shape->length);
    for (size_t i = 0; digits && i < shape->length; i++) {
        digits[i] = engram_bits_get((const void *)data.data, i) ? '1' : '0';
    }
    fields->failed |= text.failed;
    fields_text(fields, name, digits);
    buffer_free(&text);
}

const struct encoder encoder_bits = {
    .size = size,
    .encode = encode,
    .is_valid = is_valid,
    .draw = draw,
    .write = write_digits,
    .form = INCLUDE_BITS,
    .find_unfit = find_unfit,
};
