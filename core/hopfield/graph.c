/* The graph generator. The order of its draws is part of the storage format. */
#include "core/hopfield/graph.h"

#include <engram/random.h>

#include <stdlib.h>
#include <string.h>

/* A graph as it is being drawn: a ring, and at most one shortcut for each edge of the ring. */
struct draft {
    size_t length;
    size_t reach;   /* k / 2 */
    bool moves;     /* a shortcut takes the place of its ring edge */
    uint16_t *ends; /* [neuron][step - 1]: the shortcut's far end, or `neuron` if there is none */
    size_t *degrees;
    size_t slots;
    uint32_t *shortcuts; /* a hash set with open addressing, in which 0 marks a free slot */
};

static size_t ahead(const struct draft *draft, size_t neuron, size_t step)
{
    return neuron + step < draft->length ? neuron + step : neuron + step - draft->length;
}

static size_t shortcut_end(const struct draft *draft, size_t neuron, size_t step)
{
    return draft->ends[neuron * draft->reach + step - 1];
}

static bool ring_has(const struct draft *draft, size_t neuron, size_t step)
{
    return step <= draft->reach && (!draft->moves || shortcut_end(draft, neuron, step) == neuron);
}

/* Returns false if the edge would be a loop or a double. */
static bool try_shortcut(struct draft *draft, size_t from, size_t to)
{
    size_t low = from < to ? from : to;
    size_t high = from < to ? to : from;
    if (low == high || ring_has(draft, low, high - low) ||
        ring_has(draft, high, draft->length - (high - low))) {
        return false;
    }
    uint32_t key = (uint32_t)(low << 16 | high);
    size_t slot = (size_t)((uint64_t)(key * UINT32_C(0x9e3779b1)) * draft->slots >> 32);
    for (; draft->shortcuts[slot] != 0; slot = slot + 1 < draft->slots ? slot + 1 : 0) {
        if (draft->shortcuts[slot] == key) {
            return false;
        }
    }
    draft->shortcuts[slot] = key;
    return true;
}

static void draw_shortcut(struct draft *draft, struct engram_random *random, size_t neuron,
                          size_t step)
{
    size_t end;
    do {
        end = engram_random_below(random, draft->length);
    } while (!try_shortcut(draft, neuron, end));
    draft->ends[neuron * draft->reach + step - 1] = (uint16_t)end;
    draft->degrees[end]++;
    if (draft->moves) {
        draft->degrees[ahead(draft, neuron, step)]--;
    } else {
        draft->degrees[neuron]++;
    }
}

static void draw(struct draft *draft, const struct engram_topology *topology)
{
    for (size_t neuron = 0; neuron < draft->length; neuron++) {
        draft->degrees[neuron] = topology->k;
        for (size_t i = 0; i < draft->reach; i++) {
            draft->ends[neuron * draft->reach + i] = (uint16_t)neuron;
        }
    }
    struct engram_random random = {topology->seed};
    for (size_t neuron = 0; neuron < draft->length; neuron++) {
        for (size_t step = 1; step <= draft->reach; step++) {
            if (engram_random_unit(&random) < topology->p &&
                draft->degrees[neuron] < draft->length - 1) {
                draw_shortcut(draft, &random, neuron, step);
            }
        }
    }
}

static void append_edge(uint16_t *lists, size_t *cursors, size_t a, size_t b)
{
    lists[cursors[a]++] = (uint16_t)b;
    lists[cursors[b]++] = (uint16_t)a;
}

static void append_edges(const struct draft *draft, uint16_t *lists, size_t *cursors)
{
    for (size_t neuron = 0; neuron < draft->length; neuron++) {
        for (size_t step = 1; step <= draft->reach; step++) {
            if (ring_has(draft, neuron, step)) {
                append_edge(lists, cursors, neuron, ahead(draft, neuron, step));
            }
            if (shortcut_end(draft, neuron, step) != neuron) {
                append_edge(lists, cursors, neuron, shortcut_end(draft, neuron, step));
            }
        }
    }
}

static enum engram_status list_neighbours(struct engram_graph *graph, const struct draft *draft)
{
    size_t length = graph->length;
    for (size_t neuron = 0; neuron < length; neuron++) {
        graph->starts[neuron + 1] = graph->starts[neuron] + draft->degrees[neuron];
    }
    graph->neighbours = calloc(graph->starts[length] + 1, sizeof *graph->neighbours);
    uint16_t *unsorted = calloc(graph->starts[length] + 1, sizeof *unsorted);
    size_t *cursors = malloc((length + 1) * sizeof *cursors);
    bool allocated = graph->neighbours && unsorted && cursors;
    if (allocated) {
        append_edges(draft, unsorted, memcpy(cursors, graph->starts, length * sizeof *cursors));
        /* Transposing a symmetric table leaves it the same, but sorted. */
        memcpy(cursors, graph->starts, length * sizeof *cursors);
        for (size_t neuron = 0; neuron < length; neuron++) {
            for (size_t i = graph->starts[neuron]; i < graph->starts[neuron + 1]; i++) {
                graph->neighbours[cursors[unsorted[i]]++] = (uint16_t)neuron;
            }
        }
    }
    free(cursors);
    free(unsorted);
    return allocated ? ENGRAM_OK : ENGRAM_NO_MEMORY;
}

static enum engram_status generate(struct engram_graph *graph)
{
    const struct engram_topology *topology = &graph->topology;
    size_t ring_edges = graph->length * topology->k / 2;
    struct draft draft = {
        .length = graph->length,
        .reach = topology->k / 2,
        .moves = topology->type == ENGRAM_WATTS_STROGATZ,
        .slots = 2 * ring_edges + 1,
    };
    draft.ends = calloc(ring_edges + 1, sizeof *draft.ends);
    draft.degrees = calloc(graph->length, sizeof *draft.degrees);
    draft.shortcuts = calloc(draft.slots, sizeof *draft.shortcuts);
    graph->starts = calloc(graph->length + 1, sizeof *graph->starts);
    bool allocated = draft.ends && draft.degrees && draft.shortcuts && graph->starts;
    if (allocated) {
        draw(&draft, topology);
    }
    free(draft.shortcuts);
    enum engram_status status = allocated ? list_neighbours(graph, &draft) : ENGRAM_NO_MEMORY;
    free(draft.degrees);
    free(draft.ends);
    return status;
}

enum engram_status engram_graph_build(struct engram_graph **graph,
                                      const struct engram_topology *topology, size_t length)
{
    *graph = NULL;
    if (engram_topology_check(topology, length) != ENGRAM_TOPOLOGY_VALID) {
        return ENGRAM_INVALID;
    }
    struct engram_graph *built = malloc(sizeof *built);
    if (!built) {
        return ENGRAM_NO_MEMORY;
    }
    *built = (struct engram_graph){
        .length = length,
        .topology = *topology,
        .complete = engram_topology_is_complete(topology, length),
    };
    enum engram_status status = built->complete ? ENGRAM_OK : generate(built);
    if (status != ENGRAM_OK) {
        engram_graph_free(built);
        return status;
    }
    *graph = built;
    return ENGRAM_OK;
}

void engram_graph_free(struct engram_graph *graph)
{
    if (graph) {
        free(graph->neighbours);
        free(graph->starts);
        free(graph);
    }
}

size_t engram_graph_edge_count(const struct engram_graph *graph)
{
    size_t length = graph->length;
    return (graph->complete ? length * (length - 1) : graph->starts[length]) / 2;
}

bool engram_graph_visit(const struct engram_graph *graph, engram_edge_visitor *visit, void *context)
{
    for (size_t low = 0; low < graph->length; low++) {
        size_t candidates = graph->complete ? graph->length : engram_graph_degree(graph, low);
        for (size_t i = 0; i < candidates; i++) {
            size_t high = graph->complete ? i : engram_graph_neighbours(graph, low)[i];
            if (high > low && !visit(context, low, high)) {
                return false;
            }
        }
    }
    return true;
}
