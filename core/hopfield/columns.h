/*
 * A weight matrix by columns, so that a neuron that flips can tell those who listen to it. The
 * listeners near it on the ring are a band of bytes that needs no index; the rest are links. Where
 * links would be many, the band takes in the whole ring.
 */
#ifndef CORE_HOPFIELD_COLUMNS_H
#define CORE_HOPFIELD_COLUMNS_H

#include "core/hopfield/weights.h"
#include "core/kernels/sweep.h"

struct engram_link {
    uint16_t listener;
    int16_t weight;
};

struct engram_columns {
    size_t length;
    size_t width; /* of each neuron's band */
    int8_t *bands;
    uint32_t *link_starts; /* for each neuron, and then the end of the last one's links */
    struct engram_link *links;
};

/* Release the columns whether or not this succeeds. */
enum engram_status engram_columns_make(struct engram_columns *columns,
                                       const struct engram_weights *weights);

void engram_columns_release(struct engram_columns *columns);

size_t engram_columns_memory(const struct engram_columns *columns);

/*
 * The first listener in a neuron's band. Bands do not wrap, and start on whole vectors so that
 * each load of fields meets one earlier store and not two.
 */
static inline size_t engram_columns_band_start(const struct engram_columns *columns, size_t neuron)
{
    size_t centred = neuron + ENGRAM_SWEEP_LANES / 2;
    size_t start = centred > columns->width / 2 ? centred - columns->width / 2 : 0;
    size_t last = engram_sweep_width(columns->length) - columns->width;
    return start < last ? start - start % ENGRAM_SWEEP_LANES : last;
}

/* Adds `factor` times a neuron's column to engram_sweep_width(length) fields. */
static inline void engram_columns_add(const struct engram_columns *columns,
                                      const struct engram_sweep_kernels *kernels, size_t neuron,
                                      int32_t factor, int32_t *fields)
{
    const struct engram_link *links = columns->links + columns->link_starts[neuron];
    const struct engram_link *end = columns->links + columns->link_starts[neuron + 1];
    /* The links are seldom in the nearest cache, and can arrive while the band is added. */
    __builtin_prefetch(links);
    __builtin_prefetch(end);
    kernels->add_band(fields + engram_columns_band_start(columns, neuron),
                      columns->bands + neuron * columns->width, columns->width, factor);
    for (const struct engram_link *link = links; link < end; link++) {
        fields[link->listener] += factor * link->weight;
    }
}

#endif
