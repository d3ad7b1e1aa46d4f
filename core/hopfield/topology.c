/* What can be said of a topology without building its graph. */
#include "core/hopfield/graph.h"

bool engram_topology_is_complete(const struct engram_topology *topology, size_t length)
{
    return topology->type == ENGRAM_FULL || topology->k + 1 >= length;
}

double engram_topology_degree_per_k(const struct engram_topology *topology)
{
    return topology->type == ENGRAM_NEWMAN_WATTS ? 1 + topology->p : 1;
}

size_t engram_topology_max_k(const struct engram_topology *topology, size_t length)
{
    size_t k = length;
    if (topology->type != ENGRAM_FULL && length * (length - 1) / 2 > ENGRAM_TOPOLOGY_MAX_EDGES) {
        double degree = 2.0 * ENGRAM_TOPOLOGY_MAX_EDGES / (double)length;
        k = (size_t)(degree / engram_topology_degree_per_k(topology));
    }
    return k - k % 2;
}

enum engram_topology_fault engram_topology_check(const struct engram_topology *topology,
                                                 size_t length)
{
    if (length == 0 || length > ENGRAM_TOPOLOGY_MAX_NEURONS) {
        return ENGRAM_TOPOLOGY_BAD_LENGTH;
    }
    if (topology->type == ENGRAM_FULL) {
        return ENGRAM_TOPOLOGY_VALID;
    }
    if (!(topology->p >= 0 && topology->p <= 1)) {
        return ENGRAM_TOPOLOGY_BAD_P;
    }
    if (topology->k % 2 != 0) {
        return ENGRAM_TOPOLOGY_ODD_K;
    }
    if (topology->k > length) {
        return ENGRAM_TOPOLOGY_K_ABOVE_LENGTH;
    }
    if (topology->k > engram_topology_max_k(topology, length) &&
        !engram_topology_is_complete(topology, length)) {
        return ENGRAM_TOPOLOGY_TOO_MANY_EDGES;
    }
    return ENGRAM_TOPOLOGY_VALID;
}
