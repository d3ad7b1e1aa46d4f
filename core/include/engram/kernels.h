/* Kernel sets: the inner loops, written once for each kind of CPU. Choose one at start-up. */
#ifndef ENGRAM_KERNELS_H
#define ENGRAM_KERNELS_H

#include <stddef.h>

struct engram_kernels;

/* The sets that this CPU can run, from "scalar" at index 0 to the fastest; NULL past the last. */
const struct engram_kernels *engram_kernels_at(size_t index);

const struct engram_kernels *engram_kernels_best(void);

/* Returns NULL unless this CPU can run the set: "scalar", "avx2", "avx512" or "neon". */
const struct engram_kernels *engram_kernels_named(const char *name);

const char *engram_kernels_name(const struct engram_kernels *kernels);

#endif
