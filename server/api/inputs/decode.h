/* From one source to its inputs. The sources of a request are decoded on several threads. */
#ifndef SERVER_API_INPUTS_DECODE_H
#define SERVER_API_INPUTS_DECODE_H

#include "server/api/inputs/reader.h"

/* A source, and what came of it. Fill in `source`, and zero the rest. */
struct decoded_source {
    struct source source;
    struct input *inputs;
    size_t input_count;
    struct error *damage;     /* why its picture cannot be used; it then has no inputs */
    size_t notes[NOTE_COUNT]; /* what of it was left out, or taken for granted */
};

/* Fills in the rest. Fails only if the whole request must. */
bool decode_source(struct input_reader *reader, struct decoded_source *decoded,
                   struct error *error);

/* Frees the source too. */
void decoded_source_free(struct decoded_source *decoded);

#endif
