/*
 * Clustering and path length. Each neuron's neighbours are kept as the words of a bitmap that are
 * not 0, which is as quick as a list on a sparse graph and 64 times quicker on a dense one.
 */
#include "core/hopfield/graph.h"

#include <engram/bits.h>
#include <engram/random.h>

#include <stdlib.h>
#include <string.h>

enum {
    WORD_BUDGET = 300000000, /* words that a measure may read before it turns to a sample */
    MOST_WORDS = ENGRAM_TOPOLOGY_MAX_NEURONS / 64,
};

struct survey {
    const struct engram_graph *graph;
    size_t *starts;   /* of each neuron's words, and then the end of the last */
    uint16_t *places; /* where each word lies in the whole bitmap */
    uint64_t *words;
    uint16_t *queue; /* of a breadth-first search */
};

static bool opens_word(const uint16_t *neighbours, size_t index)
{
    return index == 0 || neighbours[index] / 64 != neighbours[index - 1] / 64;
}

static size_t count_words(const struct engram_graph *graph)
{
    size_t count = 0;
    for (size_t neuron = 0; neuron < graph->length; neuron++) {
        for (size_t i = 0; i < engram_graph_degree(graph, neuron); i++) {
            count += opens_word(engram_graph_neighbours(graph, neuron), i);
        }
    }
    return count;
}

static void fill_words(struct survey *survey)
{
    size_t count = 0;
    for (size_t neuron = 0; neuron < survey->graph->length; neuron++) {
        const uint16_t *neighbours = engram_graph_neighbours(survey->graph, neuron);
        for (size_t i = 0; i < engram_graph_degree(survey->graph, neuron); i++) {
            count += opens_word(neighbours, i);
            survey->places[count - 1] = neighbours[i] / 64;
            engram_bits_set(&survey->words[count - 1], neighbours[i] % 64);
        }
        survey->starts[neuron + 1] = count;
    }
}

static double local_clustering(const struct survey *survey, size_t neuron)
{
    size_t degree = engram_graph_degree(survey->graph, neuron);
    const uint16_t *neighbours = engram_graph_neighbours(survey->graph, neuron);
    uint64_t earlier[MOST_WORDS];
    memset(earlier, 0, engram_bits_bytes(survey->graph->length));
    size_t joined = 0;
    for (size_t i = 0; i < degree; i++) {
        size_t other = neighbours[i];
        size_t end = survey->starts[other + 1];
        for (size_t j = survey->starts[other]; j < end && survey->places[j] <= other / 64; j++) {
            joined += (size_t)__builtin_popcountll(survey->words[j] & earlier[survey->places[j]]);
        }
        engram_bits_set(earlier, other);
    }
    return degree < 2 ? 0 : 2.0 * (double)joined / (double)(degree * (degree - 1));
}

/* Queues the neighbours of `neuron` that were not seen yet. Returns the queue's new length. */
static size_t enqueue_unseen(const struct survey *survey, size_t neuron, uint64_t *seen,
                             size_t queued)
{
    for (size_t i = survey->starts[neuron]; i < survey->starts[neuron + 1]; i++) {
        uint16_t place = survey->places[i];
        for (uint64_t fresh = survey->words[i] & ~seen[place]; fresh; fresh &= fresh - 1) {
            survey->queue[queued++] = (uint16_t)(64 * place + __builtin_ctzll(fresh));
        }
        seen[place] |= survey->words[i];
    }
    return queued;
}

/* Adds the distances from `source` to `total`. Returns how many other neurons it reaches. */
static size_t add_distances(const struct survey *survey, size_t source, uint64_t *total)
{
    size_t length = survey->graph->length;
    uint64_t seen[MOST_WORDS] = {0};
    engram_bits_set(seen, source);
    survey->queue[0] = (uint16_t)source;
    size_t queued = 1;
    for (size_t next = 0, distance = 1; next < queued && queued < length; distance++) {
        size_t nearer = queued;
        while (next < nearer && queued < length) {
            queued = enqueue_unseen(survey, survey->queue[next++], seen, queued);
        }
        *total += distance * (queued - nearer);
    }
    return queued - 1;
}

static void measure_neurons(const struct survey *survey, struct engram_graph_measures *measures)
{
    size_t length = survey->graph->length;
    size_t affordable = WORD_BUDGET / (survey->starts[length] + length + 1) + 1;
    size_t count = affordable < length ? affordable : length;
    struct engram_random random = {survey->graph->topology.seed};
    double clustering = 0;
    uint64_t distances = 0;
    uint64_t pairs = 0;
    for (size_t i = 0; i < count; i++) {
        size_t neuron = count < length ? engram_random_below(&random, length) : i;
        clustering += local_clustering(survey, neuron);
        pairs += add_distances(survey, neuron, &distances);
    }
    measures->clustering = clustering / (double)count;
    measures->path_length = pairs == 0 ? 0 : (double)distances / (double)pairs;
    measures->connected = pairs == count * (length - 1);
    measures->sampled = count < length;
}

enum engram_status engram_graph_measure(const struct engram_graph *graph,
                                        struct engram_graph_measures *measures)
{
    *measures = (struct engram_graph_measures){
        .mean_degree = 2.0 * (double)engram_graph_edge_count(graph) / (double)graph->length,
    };
    if (graph->complete) {
        measures->clustering = graph->length > 2;
        measures->path_length = graph->length > 1;
        measures->connected = true;
        return ENGRAM_OK;
    }
    size_t word_count = count_words(graph);
    struct survey survey = {
        .graph = graph,
        .starts = calloc(graph->length + 1, sizeof *survey.starts),
        .places = calloc(word_count + 1, sizeof *survey.places),
        .words = calloc(word_count + 1, sizeof *survey.words),
        .queue = calloc(graph->length + 1, sizeof *survey.queue),
    };
    bool allocated = survey.starts && survey.places && survey.words && survey.queue;
    if (allocated) {
        fill_words(&survey);
        measure_neurons(&survey, measures);
    }
    free(survey.queue);
    free(survey.words);
    free(survey.places);
    free(survey.starts);
    return allocated ? ENGRAM_OK : ENGRAM_NO_MEMORY;
}
