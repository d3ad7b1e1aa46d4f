/*
 * What a photo memory is made of. Its examples' codes are divided among cells by the nearest of
 * some fixed centres, so that a search can look at a bounded number of them.
 */
#ifndef CORE_PHOTO_MODEL_H
#define CORE_PHOTO_MODEL_H

#include "core/photo/projection.h"

enum {
    PHOTO_MOST_CELLS = 1024,
    PHOTO_TAKEN = INT32_MAX, /* as the distance to a cell */
};

/* What a fit measures, in thousandths. */
struct photo_thresholds {
    uint32_t min_score;
    uint32_t hopeless; /* the unrivalled score below which a crop is not worth another look */
};

struct photo_cell {
    struct engram_rows codes; /* by ascending serial */
    uint64_t labels;          /* has photo_label_bit() of each label in it, and maybe others */
};

/* Where an example's code is kept. */
struct photo_place {
    uint32_t serial;
    uint16_t cell;
    uint16_t weight; /* in its label's total */
    uint16_t group;  /* of the fit, whose bias it has; group 0 has none */
};

/*
 * The examples of one label. Being integers, the sums owe nothing to the order of changes. Like a
 * code, it is kept only as far as there are axes.
 */
struct photo_total {
    int32_t weight;
    int32_t sums[PHOTO_MOST_AXES]; /* of their weighted codes, less their biases */
};

struct engram_photo {
    /* What a fit decides, and no later change touches. */
    struct photo_projection projection;
    uint64_t fingerprint; /* of the projection */
    struct photo_thresholds thresholds;
    struct engram_rows centres; /* codes */
    struct engram_rows biases; /* by group: how far its examples lie from where new pictures will */

    size_t count;              /* of examples */
    struct engram_rows places; /* one for each example, in order, and maybe a spare one */
    struct photo_cell *cells;  /* beside the centres */
    /*
     * A code for each label, by ascending label: the direction of its total. That of a label with
     * no examples has PHOTO_FAR as its square, so that nothing is near it.
     */
    struct engram_rows prototypes;
    struct engram_rows totals; /* beside them, and maybe a spare one */
};

static inline uint64_t photo_label_bit(uint32_t label)
{
    return (uint64_t)1 << label % 64;
}

/*
 * A model is built in this order: create it, give it axes and biases, start it, give it centres,
 * prepare it, and store its examples. It can be freed at any point. NULL if out of memory.
 */
struct engram_photo *engram_photo_create(const struct engram_kernels *kernels);

/* Takes the fingerprint, and sizes the tables to suit the axes. */
void engram_photo_start(struct engram_photo *photo);

/* Makes the cells, and an empty prototype for each of the `labels`. */
enum engram_status engram_photo_prepare(struct engram_photo *photo, const uint32_t *labels,
                                        size_t count);

/* Adds a labelled code as the last example. On failure the model answers as before. */
enum engram_status engram_photo_store(struct engram_photo *photo, const struct photo_code *code,
                                      struct photo_place place);

/* The place, less its serial, for an example with this stored form and code. */
struct photo_place engram_photo_place(const struct engram_photo *photo,
                                      const struct engram_image *stored,
                                      const struct photo_code *code);

/* Writes the distance from `code` to each centre, and takes the nearest cell, as below. */
size_t engram_photo_nearest_cell(const struct engram_photo *photo, const struct photo_code *code,
                                 int32_t *distances);

/* Gives the cell with the least distance, the first of any that tie, and makes that PHOTO_TAKEN. */
size_t engram_photo_take_cell(const struct engram_photo *photo, int32_t *distances);

/* The labelled code of example `index`. */
const struct photo_code *engram_photo_stored(const struct engram_photo *photo, size_t index);

/* The index of the example with this serial. */
size_t engram_photo_index(const struct engram_photo *photo, uint32_t serial);

/* The row of `label` among the prototypes, or else the row that it would take. */
size_t engram_photo_label_row(const struct engram_photo *photo, uint32_t label);

/* Makes the prototype that the label of example `index` would have without it. */
void engram_photo_prototype_without(const struct engram_photo *photo, size_t index,
                                    struct photo_code *prototype);

/* Whether the encoder accepts `image` as it is. */
bool engram_photo_is_reduced(const struct engram_image *image);

/* Whether it accepts every example of `source`. */
bool engram_photo_is_valid_source(const struct engram_photo_source *source);

#endif
