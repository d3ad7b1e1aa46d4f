/*
 * The graph generator. The order of its draws is part of the storage format.
 *
 * The published procedure draws again after a loop or a double edge, which takes N draws for each
 * edge of a nearly complete graph. So a crowded neuron draws from a list of the others that it
 * could be joined to, which gives each the same chance as before.
 */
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
    uint16_t *strangers; /* the list of a crowded neuron, during its turn */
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

static uint32_t key_of(size_t a, size_t b)
{
    return (uint32_t)(a < b ? a << 16 | b : b << 16 | a);
}

/* The slot that holds `key`, or the free one where it belongs. */
static uint32_t *slot_of(const struct draft *draft, uint32_t key)
{
    size_t slot = (size_t)((uint64_t)(key * UINT32_C(0x9e3779b1)) * draft->slots >> 32);
    while (draft->shortcuts[slot] != 0 && draft->shortcuts[slot] != key) {
        slot = slot + 1 < draft->slots ? slot + 1 : 0;
    }
    return &draft->shortcuts[slot];
}

/* Whether an edge between the two would be neither a loop nor a double. */
static bool are_strangers(const struct draft *draft, size_t a, size_t b)
{
    size_t low = a < b ? a : b;
    size_t high = a < b ? b : a;
    return low != high && !ring_has(draft, low, high - low) &&
           !ring_has(draft, high, draft->length - (high - low)) &&
           *slot_of(draft, key_of(a, b)) == 0;
}

static size_t count_strangers(const struct draft *draft, size_t neuron)
{
    return draft->length - 1 - draft->degrees[neuron];
}

static void list_strangers(struct draft *draft, size_t neuron)
{
    size_t count = 0;
    for (size_t other = 0; other < draft->length; other++) {
        if (are_strangers(draft, neuron, other)) {
            draft->strangers[count++] = (uint16_t)other;
        }
    }
}

static size_t draw_from_list(struct draft *draft, struct engram_random *random, size_t neuron,
                             size_t step)
{
    size_t count = count_strangers(draft, neuron);
    uint16_t *entry = &draft->strangers[engram_random_below(random, count)];
    size_t end = *entry;
    *entry = draft->moves ? (uint16_t)ahead(draft, neuron, step) : draft->strangers[count - 1];
    return end;
}

static size_t draw_from_all(const struct draft *draft, struct engram_random *random, size_t neuron)
{
    size_t end;
    do {
        end = engram_random_below(random, draft->length);
    } while (!are_strangers(draft, neuron, end));
    return end;
}

static void add_shortcut(struct draft *draft, size_t neuron, size_t step, size_t end)
{
    *slot_of(draft, key_of(neuron, end)) = key_of(neuron, end);
    draft->ends[neuron * draft->reach + step - 1] = (uint16_t)end;
    draft->degrees[end]++;
    if (draft->moves) {
        draft->degrees[ahead(draft, neuron, step)]--;
    } else {
        draft->degrees[neuron]++;
    }
}

static void take_turn(struct draft *draft, struct engram_random *random, size_t neuron, double p)
{
    bool crowded = 8 * (draft->degrees[neuron] + draft->reach) > 7 * draft->length;
    if (crowded) {
        list_strangers(draft, neuron);
    }
    for (size_t step = 1; step <= draft->reach; step++) {
        if (engram_random_unit(random) < p && count_strangers(draft, neuron) > 0) {
            size_t end = crowded ? draw_from_list(draft, random, neuron, step)
                                 : draw_from_all(draft, random, neuron);
            add_shortcut(draft, neuron, step, end);
        }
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
        take_turn(draft, &random, neuron, topology->p);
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
    draft.strangers = calloc(graph->length, sizeof *draft.strangers);
    graph->starts = calloc(graph->length + 1, sizeof *graph->starts);
    bool allocated =
        draft.ends && draft.degrees && draft.shortcuts && draft.strangers && graph->starts;
    if (allocated) {
        draw(&draft, topology);
    }
    free(draft.strangers);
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
