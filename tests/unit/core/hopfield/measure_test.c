#include "tests/unit/core/hopfield/fixtures.h"

#include <math.h>

enum {
    MOST = 150
};

static struct engram_graph_measures measure(struct engram_topology topology, size_t length)
{
    struct engram_graph *graph = build_graph(topology, length);
    struct engram_graph_measures measures;
    assert_int_equal(engram_graph_measure(graph, &measures), ENGRAM_OK);
    engram_graph_free(graph);
    return measures;
}

static double naive_clustering(const bool *joined, size_t length)
{
    double sum = 0;
    for (size_t i = 0; i < length; i++) {
        double pairs = 0;
        double closed = 0;
        for (size_t a = 0; a < length; a++) {
            for (size_t b = 0; b < a && joined[i * length + a]; b++) {
                pairs += joined[i * length + b];
                closed += joined[i * length + b] && joined[a * length + b];
            }
        }
        sum += pairs > 0 ? closed / pairs : 0;
    }
    return sum / (double)length;
}

/* Floyd-Warshall. */
static double naive_path_length(const bool *joined, size_t length, bool *connected)
{
    static size_t distances[MOST * MOST];
    for (size_t i = 0; i < length * length; i++) {
        distances[i] = joined[i] ? 1 : MOST;
    }
    for (size_t via = 0; via < length; via++) {
        for (size_t a = 0; a < length; a++) {
            for (size_t b = 0; b < length; b++) {
                size_t detour = distances[a * length + via] + distances[via * length + b];
                size_t *direct = &distances[a * length + b];
                *direct = detour < *direct ? detour : *direct;
            }
        }
    }
    size_t sum = 0;
    size_t pairs = 0;
    for (size_t i = 0; i < length * length; i++) {
        bool counts = i / length != i % length && distances[i] < MOST;
        sum += counts ? distances[i] : 0;
        pairs += counts;
    }
    *connected = pairs == length * (length - 1);
    return pairs > 0 ? (double)sum / (double)pairs : 0;
}

/* Returns whether the graph is connected. */
static bool assert_measures(struct engram_topology topology, size_t length)
{
    struct engram_graph_measures measures = measure(topology, length);
    bool *joined = adjacency_of(topology, length);
    bool connected;
    assert_true(fabs(measures.path_length - naive_path_length(joined, length, &connected)) < 1e-12);
    assert_true(fabs(measures.clustering - naive_clustering(joined, length)) < 1e-12);
    assert_int_equal(measures.connected, connected);
    assert_false(measures.sampled);
    free(joined);
    return connected;
}

static void the_measures_equal_their_definitions(void **state)
{
    (void)state;
    const size_t lengths[] = {1, 2, 3, 4, 9, 65, MOST};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        for (size_t k = 0; k <= lengths[i]; k = 4 * k + 2) {
            for (enum engram_topology_type type = 0; type <= ENGRAM_FULL; type++) {
                assert_measures((struct engram_topology){type, k, 0.8, 1}, lengths[i]);
            }
        }
    }
}

static void a_graph_in_pieces_counts_only_the_pairs_that_are_joined(void **state)
{
    (void)state;
    size_t in_pieces = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        in_pieces +=
            !assert_measures((struct engram_topology){ENGRAM_WATTS_STROGATZ, 2, 0.5, seed}, 40);
    }
    assert_in_range(in_pieces, 1, 19);
}

static void a_huge_ring_is_sampled_and_gives_the_known_figures(void **state)
{
    (void)state;
    struct engram_topology ring = {ENGRAM_NEWMAN_WATTS, 4, 0, 1};
    struct engram_graph_measures measures = measure(ring, 65533);
    assert_true(measures.sampled && measures.connected);
    assert_true(measures.mean_degree == 4);
    assert_true(measures.clustering == 0.5);
    assert_true(measures.path_length == 8192); /* four neurons at each distance up to 16,383 */
}

static void measuring_survives_failed_allocations(void **state)
{
    (void)state;
    struct engram_graph *graph = build_graph((struct engram_topology){.k = 4}, 20);
    struct engram_graph_measures measures;
    ASSERT_SURVIVES_FAILED_ALLOCATIONS(engram_graph_measure(graph, &measures), NULL)
    assert_true(measures.clustering == 0.5);
    engram_graph_free(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_measures_equal_their_definitions),
        cmocka_unit_test(a_graph_in_pieces_counts_only_the_pairs_that_are_joined),
        cmocka_unit_test(a_huge_ring_is_sampled_and_gives_the_known_figures),
        cmocka_unit_test(measuring_survives_failed_allocations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
