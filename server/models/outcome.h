/* What a model makes of its inputs. Entries are known here by their index in the model. */
#ifndef SERVER_MODELS_OUTCOME_H
#define SERVER_MODELS_OUTCOME_H

#include "server/base/buffer.h"

#include <engram/art.h>
#include <engram/hamming.h>
#include <engram/hopfield.h>

enum {
    INQUIRY_MOST_CUES = 32,
    INQUIRY_MOST_CANDIDATES = ENGRAM_HAMMING_MAX_TOP_K,
    TRACE_MOST_RESETS = 1000,
};

struct trace_sweep {
    size_t flips;
    double overlap; /* with the first candidate */
    bool has_energy;
    double energy;
};

/* The steps that led to an outcome. A kind fills the parts that it has. */
struct trace {
    struct buffer activations; /* MAXNET: a double for each candidate, at the start and each step */
    double epsilon;
    struct buffer sweeps; /* a trace_sweep for each */
    struct buffer states; /* the data after each sweep */
    struct buffer bids;   /* an engram_art_step for each that was tried, less omitted_resets */
    size_t omitted_resets;
};

struct outcome {
    /* From the kinds that train. */
    const struct engram_match *candidates;
    size_t candidate_count;

    /* From a kind that restores its input. */
    struct buffer state; /* the data on which it settled */
    struct engram_hopfield_outcome settling;
    struct engram_likeness likeness; /* of the state to the first candidate */
    size_t nearest;                  /* the entry nearest to the state */

    /* From the kinds that cluster. */
    struct engram_art_result cluster;

    struct trace trace;
};

/* A few inputs to recall at once. Zero it, and then fill in the first group of fields. */
struct inquiry {
    size_t count;
    const void *cues[INQUIRY_MOST_CUES]; /* the data of each input */
    size_t top_k;
    bool wants_trace;

    struct engram_match *matches; /* top_k for each cue; the outcomes point into it */
    struct outcome *outcomes;     /* one for each cue */
};

/* Makes room for the outcomes, and zeroes them. Call inquiry_free even if it fails. */
bool inquiry_prepare(struct inquiry *inquiry);

/* Whether the outcomes are whole: none of their buffers ran out of memory. */
bool inquiry_is_whole(const struct inquiry *inquiry);

void inquiry_free(struct inquiry *inquiry);

#endif
