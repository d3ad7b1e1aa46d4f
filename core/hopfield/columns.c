#include "core/hopfield/columns.h"

#include <stdlib.h>

/* About how many places of a band take as long to add as one link. */
enum {
    LINK_COST = 8
};

static size_t choose_width(const struct engram_weights *weights)
{
    const struct engram_graph *graph = weights->graph;
    if (!weights->fit_bytes) {
        return 0;
    }
    size_t whole = engram_sweep_width(graph->length);
    size_t ring = engram_sweep_width(graph->topology.k + ENGRAM_SWEEP_LANES);
    size_t links = (size_t)(graph->topology.p * (double)graph->topology.k);
    return ring + LINK_COST * links < whole ? ring : whole;
}

/* Where a weight belongs in the bands, or NULL if it must be a link. */
static int8_t *band_place(const struct engram_columns *columns, size_t neuron, size_t listener)
{
    size_t offset = listener - engram_columns_band_start(columns, neuron);
    return offset < columns->width ? columns->bands + neuron * columns->width + offset : NULL;
}

/* Also leaves where each neuron's links end in `link_starts`. */
static void fill_bands(struct engram_columns *columns, const struct engram_weights *weights)
{
    const struct engram_graph *graph = weights->graph;
    for (size_t listener = 0; listener < graph->length; listener++) {
        for (size_t i = graph->starts[listener]; i < graph->starts[listener + 1]; i++) {
            int8_t *place = band_place(columns, graph->neighbours[i], listener);
            if (place) {
                *place = (int8_t)weights->values[i];
            } else if (weights->values[i] != 0) {
                columns->link_starts[graph->neighbours[i]]++;
            }
        }
    }
    for (size_t neuron = 0; neuron < graph->length; neuron++) {
        columns->link_starts[neuron + 1] += columns->link_starts[neuron];
    }
}

/* Fills each neuron's links from their end, which moves `link_starts` back to their start. */
static void fill_links(struct engram_columns *columns, const struct engram_weights *weights)
{
    const struct engram_graph *graph = weights->graph;
    for (size_t listener = 0; listener < graph->length; listener++) {
        for (size_t i = graph->starts[listener]; i < graph->starts[listener + 1]; i++) {
            size_t neuron = graph->neighbours[i];
            if (weights->values[i] != 0 && !band_place(columns, neuron, listener)) {
                columns->links[--columns->link_starts[neuron]] =
                    (struct engram_link){(uint16_t)listener, weights->values[i]};
            }
        }
    }
}

enum engram_status engram_columns_make(struct engram_columns *columns,
                                       const struct engram_weights *weights)
{
    size_t length = weights->graph->length;
    size_t width = choose_width(weights);
    *columns = (struct engram_columns){
        .length = length,
        .width = width,
        .bands = calloc(length * width + 1, sizeof *columns->bands),
        .link_starts = calloc(length + 1, sizeof *columns->link_starts),
    };
    if (!columns->bands || !columns->link_starts) {
        return ENGRAM_NO_MEMORY;
    }
    fill_bands(columns, weights);
    size_t link_count = columns->link_starts[length];
    columns->links = calloc(link_count + 1, sizeof *columns->links);
    if (!columns->links) {
        return ENGRAM_NO_MEMORY;
    }
    if (link_count > 0) {
        fill_links(columns, weights);
    }
    return ENGRAM_OK;
}

void engram_columns_release(struct engram_columns *columns)
{
    free(columns->links);
    free(columns->link_starts);
    free(columns->bands);
}

size_t engram_columns_memory(const struct engram_columns *columns)
{
    return columns->length * (columns->width + sizeof *columns->link_starts) +
           columns->link_starts[columns->length] * sizeof *columns->links;
}
