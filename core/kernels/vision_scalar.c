#include "core/kernels/vision_loops.h"

static inline void multiply_tile(const uint8_t *vector, size_t length, const int8_t *rows,
                                 size_t stride, int32_t *products)
{
    for (size_t row = 0; row < VISION_TILE; row++) {
        int32_t sum = 0;
        for (size_t first = 0; first < length; first += VISION_LANES) {
            for (size_t i = 0; i < VISION_LANES; i++) {
                sum += vector[first + i] * rows[row * stride + first + i];
            }
        }
        products[row] = sum;
    }
}

const struct engram_vision_kernels engram_vision_scalar = {
    sample, find_edges, probe, multiply_bytes, multiply_integers, multiply_reals,
};
