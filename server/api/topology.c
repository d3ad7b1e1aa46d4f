/* /v1/models/{name}/topology: the graph in force. */
#include "server/api/handlers.h"
#include "server/api/query.h"
#include "server/api/reply.h"

#include <stdio.h>

struct edge_writer {
    struct http_response *response;
    size_t written;
    struct error *error;
};

static bool write_edge(void *context, size_t low, size_t high)
{
    struct edge_writer *writer = context;
    char text[48];
    snprintf(text, sizeof text, "%s[%zu,%zu]", writer->written++ ? "," : "", low, high);
    return reply_append_text(writer->response, text, writer->error);
}

/* Releases `description`. */
static bool write_edges(struct http_response *response, const struct engram_graph *graph,
                        json_t *description, struct error *error)
{
    size_t count = engram_graph_edge_count(graph);
    if (count > ENGRAM_TOPOLOGY_MAX_EDGES) {
        json_decref(description);
        return FAIL(error, ERROR_REPLY_TOO_LARGE,
                    "the graph has %zu edges, and include=edges lists at most %d", count,
                    ENGRAM_TOPOLOGY_MAX_EDGES);
    }
    struct edge_writer writer = {response, 0, error};
    return reply_begin_list(response, description, "edges", error) &&
           engram_graph_visit(graph, write_edge, &writer) &&
           reply_append_text(response, "]}\n", error);
}

static json_t *describe(const struct model *model, const char *type,
                        const struct engram_topology *topology, const struct engram_graph *graph)
{
    struct engram_graph_measures measures;
    if (engram_graph_measure(graph, &measures) != ENGRAM_OK) {
        return NULL;
    }
    size_t neurons = model->settings.shape.length;
    return json_pack("{ss sI sf sI sI sI sf sf sf sb sb}", "type", type, "k",
                     (json_int_t)(topology->type == ENGRAM_FULL ? neurons - 1 : topology->k), "p",
                     topology->p, "seed", (json_int_t)topology->seed, "neurons",
                     (json_int_t)neurons, "edge_count", (json_int_t)engram_graph_edge_count(graph),
                     "mean_degree", measures.mean_degree, "clustering", measures.clustering,
                     "path_length", measures.path_length, "connected", measures.connected,
                     "sampled", measures.sampled);
}

static bool show(struct exchange *exchange, struct error *error)
{
    const struct model *model = exchange->model;
    const struct kind *kind = model->settings.kind;
    if (!kind->topology) {
        return FAIL(error, ERROR_WRONG_KIND,
                    "\"%s\" is of the kind %s, which has no graph; hopfield has one",
                    model->record.name, kind->name);
    }
    unsigned include = 0;
    const char *type = NULL;
    struct engram_topology topology = kind->topology(model->memory, &type);
    struct engram_graph *graph = NULL;
    bool ok =
        query_include(exchange->request, INCLUDE_EDGES, &include, error) &&
        error_check(error, engram_graph_build(&graph, &topology, model->settings.shape.length));
    if (ok) {
        json_t *description = describe(model, type, &topology, graph);
        ok = include ? write_edges(exchange->response, graph, description, error)
                     : reply_json(exchange->response, description, error);
    }
    engram_graph_free(graph);
    return ok;
}

READ_HANDLER(api_topology, show)
