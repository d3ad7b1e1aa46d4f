/* The inside of a graph. */
#ifndef CORE_HOPFIELD_GRAPH_H
#define CORE_HOPFIELD_GRAPH_H

#include <engram/topology.h>

struct engram_graph {
    size_t length;
    struct engram_topology topology;
    bool complete;        /* every pair is joined, and there are no lists */
    size_t *starts;       /* where each neuron's list begins, and then where the last ends */
    uint16_t *neighbours; /* the lists, each ascending */
};

static inline size_t engram_graph_degree(const struct engram_graph *graph, size_t neuron)
{
    return graph->starts[neuron + 1] - graph->starts[neuron];
}

static inline const uint16_t *engram_graph_neighbours(const struct engram_graph *graph,
                                                      size_t neuron)
{
    return graph->neighbours + graph->starts[neuron];
}

/* Whether the type or the ring alone joins every pair. */
bool engram_topology_is_complete(const struct engram_topology *topology, size_t length);

/* The expected mean degree for each unit of k. */
double engram_topology_degree_per_k(const struct engram_topology *topology);

#endif
