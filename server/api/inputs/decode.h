/* From one source to its inputs. The sources of a request are decoded on several threads. */
#ifndef SERVER_API_INPUTS_DECODE_H
#define SERVER_API_INPUTS_DECODE_H

#include "server/api/inputs/reader.h"

/* A source, and what came of it. Fill in `source`, and zero the rest. */
struct yield {
    struct source source;
    struct input *inputs;
    size_t input_count;
    struct error *damage;   /* why its picture cannot be used; it then has no inputs */
    size_t small_objects;   /* too small to teach, so turned into regions to ignore */
    size_t outside_objects; /* dropped, as no part of them is in the picture */
    size_t blank_objects;   /* all one colour, so turned into regions to ignore */
    bool has_wrong_size;    /* it gives no inputs, as the picture is not of the stated shape */
};

/* Fills in the rest. Fails only if the whole request must. */
bool decode_source(struct input_reader *reader, struct yield *yield, struct error *error);

/* Frees the source too. */
void yield_free(struct yield *yield);

#endif
