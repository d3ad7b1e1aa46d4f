/* Growing a family's trees from its samples. */
#ifndef CORE_DETECT_GROW_H
#define CORE_DETECT_GROW_H

#include "core/detect/samples.h"

/* Grows the cascade afresh. It gives up on windows sooner by `haste`, in log odds. */
enum engram_status engram_grow_cascade(struct family *family, const struct samples *samples,
                                       size_t trees, double haste, const struct engram_work *work);

enum engram_status engram_grow_refiners(struct family *family, const struct samples *samples,
                                        const struct engram_work *work);

/*
 * Grows the verifier, and measures on the held-out samples what its scores mean. `expected` is how
 * many of the family's subjects there would be in as much footage as those samples come from.
 */
enum engram_status engram_grow_verifier(struct family *family, const struct samples *samples,
                                        double expected, const struct engram_work *work);

#endif
