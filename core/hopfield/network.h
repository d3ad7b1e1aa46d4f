/* The inside of a network. */
#ifndef CORE_HOPFIELD_NETWORK_H
#define CORE_HOPFIELD_NETWORK_H

#include "core/hopfield/lesson.h"
#include "core/hopfield/wiring.h"

struct engram_hopfield {
    const struct engram_kernels *kernels;
    struct engram_hopfield_settings settings; /* as given */
    struct engram_topology topology;          /* in force */
    uint64_t fingerprint;                     /* of all that the coefficients follow from */
    size_t coefficient_count;
    int32_t *coefficients; /* see coefficients.h; NULL where the Hebb rule weighs edges directly */
    struct engram_wiring *wiring;
    uint16_t *order; /* of asynchronous updates */
};

/* Checks the arguments and opens their lesson. Close it whether or not this succeeds. */
enum engram_status engram_network_lesson(struct engram_lesson *lesson,
                                         const struct engram_kernels *kernels,
                                         const struct engram_hopfield_settings *settings,
                                         const struct engram_rows *patterns,
                                         const struct engram_work *work);

/* Makes a network with this k, no wiring, and coefficients of 0. Returns NULL if out of memory. */
struct engram_hopfield *engram_network_create(const struct engram_hopfield_settings *settings,
                                              const struct engram_lesson *lesson, size_t k);

/* Gives the network its wiring. Unless `solved`, it works out the coefficients first. */
enum engram_status engram_network_wire(struct engram_hopfield *network,
                                       const struct engram_lesson *lesson, bool solved);

/* Mixes `value` into a hash that tells accidents, not forgeries. */
uint64_t engram_network_hash(uint64_t hash, uint64_t value);

#endif
