/* The tensors that a model takes and gives. */
#ifndef SERVER_API_V2_SIGNATURE_H
#define SERVER_API_V2_SIGNATURE_H

#include "server/api/v2/tensor.h"

/* A model's only version, which is always its latest revision. Clients often have it built in. */
#define SIGNATURE_VERSION "1"

enum input_name {
    INPUT_IMAGE,
    INPUT_PIXELS,
    INPUT_BOXES,
    INPUT_COUNT,
};

enum output_name {
    OUTPUT_LABEL,
    OUTPUT_SCORE,
    OUTPUT_CLUSTER,
    OUTPUT_ERROR,
    OUTPUT_COUNT,
};

extern const struct tensor_form signature_inputs[INPUT_COUNT];
extern const struct tensor_form signature_outputs[OUTPUT_COUNT];

/* Whether a model that `clusters`, or else trains, has this output. */
static inline bool signature_has_output(enum output_name output, bool clusters)
{
    return clusters || output != OUTPUT_CLUSTER;
}

#endif
