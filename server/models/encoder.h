/*
 * An encoder turns an input into data: the form in which a model recalls it, and in which the
 * database and exports keep it. Data in memory is aligned to 8 bytes.
 */
#ifndef SERVER_MODELS_ENCODER_H
#define SERVER_MODELS_ENCODER_H

#include "server/base/buffer.h"
#include "server/base/fields.h"
#include "server/models/settings.h"

#include <engram/image.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "data is stored as it lies in memory");

/* What ?include= can add to a reply: X(constant, word). */
#define INCLUDES(X)                                                                                \
    X(BITS, "bits")                                                                                \
    X(VECTOR, "vector")                                                                            \
    X(IMAGE, "image")                                                                              \
    X(IMAGES, "images")                                                                            \
    X(TRACE, "trace")                                                                              \
    X(EMBEDDING, "embedding")                                                                      \
    X(EDGES, "edges")                                                                              \
    X(ID, "id")                                                                                    \
    X(MISTAKES, "mistakes")

enum include_place {
#define X(constant, word) INCLUDE_PLACE_##constant,
    INCLUDES(X)
#undef X
};

enum include {
#define X(constant, word) INCLUDE_##constant = 1 << INCLUDE_PLACE_##constant,
    INCLUDES(X)
#undef X
    INCLUDE_DATA = INCLUDE_BITS | INCLUDE_VECTOR | INCLUDE_IMAGE,
};

/* By enum include_place, and then NULL. */
extern const char *const include_words[];

/* One input, decoded. Exactly one of the pointers is set. */
struct raw_input {
    const struct engram_image *image;
    const double *vector;
    const char *bits; /* the characters 0 and 1 */
    size_t length;    /* of the vector or the bits */
};

struct encoder {
    /* The size of any data for this shape; NULL if it varies. */
    size_t (*size)(const struct shape *shape);

    /* Fills `data`, which is empty. A vector or bits have the shape's length, if it has one. */
    bool (*encode)(const struct shape *shape, const struct raw_input *input, struct buffer *data,
                   struct error *error);

    /* Whether `encode` could have made these bytes. For data from a file. */
    bool (*is_valid)(const struct shape *shape, struct span data);

    /* Views `data` as a picture, which may lie in `pixels`. Fails only for want of memory. */
    bool (*draw)(const struct shape *shape, struct span data, struct buffer *pixels,
                 struct engram_image *image);

    /* Optional: how replies show the data as numbers, and the flag that asks for it. */
    void (*write)(const struct shape *shape, struct span data, struct fields *fields,
                  const char *name);
    enum include form;

    /* Needed if it takes vectors. Finds a value that `encode` cannot take and says why, or NULL. */
    const char *(*find_unfit)(const double *vector, size_t length, size_t *at);

    /* Optional. Whether valid data is a drawing: a subject alone, with its outline. */
    bool (*is_drawing)(struct span data);
};

extern const struct encoder encoder_bits;   /* packed as in engram/bits.h */
extern const struct encoder encoder_reals;  /* doubles, none negative */
extern const struct encoder encoder_pixels; /* a camera crop: its size, then its samples */

/* The flags of INCLUDE_DATA that can show data of this shape. */
unsigned encoder_forms(const struct encoder *encoder, const struct shape *shape);

/* Writes the forms of `data` that `include` asks for. Empty data gives nulls. */
void encoder_write(const struct encoder *encoder, const struct shape *shape, struct span data,
                   unsigned include, struct fields *fields);

/* Appends the picture of `data` to `png`. */
bool encoder_draw_png(const struct encoder *encoder, const struct shape *shape, struct span data,
                      struct buffer *png, struct error *error);

/* The crop that data of encoder_pixels holds. */
struct engram_image encoder_pixels_image(const void *data);

/* For `draw`: adds a grey picture of the shape to `pixels`, to be filled. NULL if out of memory. */
static inline uint8_t *encoder_canvas(const struct shape *shape, struct buffer *pixels,
                                      struct engram_image *image)
{
    uint8_t *canvas = buffer_extend(pixels, shape->length);
    *image = (struct engram_image){canvas, shape->width, shape->height, 1, shape->width};
    return canvas;
}

#endif
