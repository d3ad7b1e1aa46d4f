/* The parts of the hamming kind that hopfield builds on, since a Hamming net names its inputs. */
#ifndef SERVER_MODELS_KINDS_HAMMING_H
#define SERVER_MODELS_KINDS_HAMMING_H

#include "server/models/kind.h"

/* Its memory is a struct engram_hamming, so its functions serve any memory that starts with one. */
extern const struct kind kind_hamming;

extern const struct setting setting_min_correlation;

bool hamming_complete(struct settings *settings, struct error *error);
enum engram_status hamming_add(void *memory, const void *data, uint32_t label);
enum engram_status hamming_remove(void *memory, const size_t *ascending, size_t count);
enum engram_status hamming_relabel(void *memory, size_t index, uint32_t label);
const void *hamming_data(const void *memory, size_t index);
double hamming_min_score(const void *memory, const struct settings *settings);

#endif
