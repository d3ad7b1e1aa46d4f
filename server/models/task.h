/* The tasks that a kind may offer, and what each asks of it. */
#ifndef SERVER_MODELS_TASK_H
#define SERVER_MODELS_TASK_H

#include "server/base/buffer.h"
#include "server/base/fields.h"

#include <engram/match.h>
#include <engram/random.h>
#include <engram/topology.h>
#include <engram/work.h>

struct blobs;
struct examples;
struct model;
struct scorecard;

/* X(name, constant, what is said of a kind that lacks it) */
#define TASKS(X)                                                                                   \
    X(train, TRAIN, "finds its own clusters: use /cluster and /clusters")                          \
    X(recall, RECALL, "recalls nothing")                                                           \
    X(evaluate, EVALUATE, "cannot be evaluated")                                                   \
    X(cluster, CLUSTER, "learns labelled patterns: use /train and /patterns")                      \
    X(topology, TOPOLOGY, "has no graph")                                                          \
    X(noise_test, NOISE_TEST, "has no noise test: send labelled inputs to evaluate it")            \
    X(detect, DETECT, "finds nothing in frames")                                                   \
    X(survey, SURVEY, "surveys no drives")                                                         \
    X(audit, AUDIT, "cannot audit its labels")                                                     \
    X(discover, DISCOVER, "cannot group unknown inputs")

enum task {
#define X(name, constant, lack) TASK_##constant,
    TASKS(X)
#undef X
    TASK_COUNT
};

/* NULL for those that the kind lacks. */
struct tasks {
#define X(name, constant, lack) const struct name##_task *name;
    TASKS(X)
#undef X
};

enum {
    RECALL_MOST_INPUTS = 32, /* in one call */
    RECALL_MOST_CANDIDATES = 100,
};

struct recall_options {
    const struct engram_work *work;
    size_t top_k;
    bool has_min_score; /* from the request, in place of the model's own */
    double min_score;
    unsigned include; /* flags of enum include */
};

struct encoded_input {
    struct span data;
    size_t width; /* of the picture or box that it came from; 0 for bits and vectors */
    size_t height;
};

/* What a model makes of one input, in the terms that all kinds share. */
struct result {
    struct fields *fields; /* set by the caller, for the kind's own account; may be NULL */

    bool has_best;
    size_t best; /* the index of the first candidate, or of the cluster */
    double score;
    bool is_known;          /* the input is named after `best` */
    struct buffer restored; /* if not empty, the data to show in place of that of `best` */
};

struct train_task {
    bool takes_negatives; /* examples of what should be unknown */
    bool last_label_wins; /* otherwise the same data under a second label is refused */
    bool keeps_frames;    /* the annotated ones, beside their objects */
};

struct recall_task {
    bool ranks_labels; /* and so takes top_k and min_score */
    unsigned include;  /* what it adds on request, beside the forms of its data */

    /* Fills in a zeroed result for each input. The model has at least one entry. */
    enum engram_status (*run)(const struct model *model, const struct recall_options *options,
                              const struct encoded_input *inputs, struct result *results,
                              size_t count);
};

/* Like a recall of one input, which the model also counts in its cluster. */
typedef enum engram_status cluster_step(struct model *model, const struct recall_options *options,
                                        const struct encoded_input *input, struct result *result);

struct stability {
    size_t passes;
    bool is_stable; /* the last pass changed nothing */
};

struct cluster_task {
    cluster_step *learn;

    /*
     * Learns a batch, the data of its inputs end to end, in as many passes as change something.
     * Each input must then be given to `assign`, which moves no cluster.
     */
    enum engram_status (*stabilize)(struct model *model, const struct engram_work *work,
                                    struct span batch, struct stability *stability);
    cluster_step *assign;
};

struct evaluate_task {
    /* Writes the kind's own figures. `precision` is that for which to suggest a min_score. */
    void (*write_scores)(const struct model *model, const struct recall_options *options,
                         struct scorecard *card, double precision, struct fields *fields);

    /* For a kind that restores: how like an entry `data` is, from -1 to 1. */
    double (*overlap)(const struct model *model, size_t index, struct span data);
};

struct noise_test_task {
    /* Spoils this share of a copy of an entry's data, which the model must keep in memory. */
    void (*add_noise)(const struct model *model, void *data, double share,
                      struct engram_random *random);
};

struct audit_task {
    size_t (*memory)(const struct model *model); /* the most bytes that `run` holds at once */

    /* Adds to an open list up to `limit` entries whose labels are in doubt, the worst first. */
    enum engram_status (*run)(const struct examples *examples, size_t limit,
                              const struct engram_work *work, struct fields *fields);
};

/* The caller gives both arrays a place for every input. */
struct groups {
    size_t *group_of;
    struct engram_group *items; /* the largest first */
    size_t count;
};

struct discover_task {
    size_t (*memory)(size_t count); /* the most bytes that `run` holds at once */

    /* Groups `count` inputs, whose data has the ids from 0 up. */
    enum engram_status (*run)(const struct model *model, const struct blobs *data, size_t count,
                              const struct engram_work *work, struct groups *groups);
};

struct topology_task {
    /* The graph in force, and the name of its type. */
    struct engram_topology (*graph)(const struct model *model, const char **type);
};

#endif
