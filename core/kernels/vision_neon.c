#include "core/kernels/vision_loops.h"

#include <arm_neon.h>

static inline void multiply_tile(const uint8_t *vector, size_t length, const int8_t *rows,
                                 size_t stride, int32_t *products)
{
    int32x4_t sums[VISION_TILE] = {0};
    for (size_t i = 0; i < length; i += 16) {
        uint8x16_t some = vld1q_u8(vector + i);
        int16x8_t low = vreinterpretq_s16_u16(vmovl_u8(vget_low_u8(some)));
        int16x8_t high = vreinterpretq_s16_u16(vmovl_high_u8(some));
#pragma GCC unroll 4
        for (size_t row = 0; row < VISION_TILE; row++) {
            int8x16_t theirs = vld1q_s8(rows + row * stride + i);
            int16x8_t pairs = vmulq_s16(low, vmovl_s8(vget_low_s8(theirs)));
            sums[row] = vpadalq_s16(sums[row], vmlaq_s16(pairs, high, vmovl_high_s8(theirs)));
        }
    }
    vst1q_s32(products, vpaddq_s32(vpaddq_s32(sums[0], sums[1]), vpaddq_s32(sums[2], sums[3])));
}

const struct engram_vision_kernels engram_vision_neon = {
    sample, find_edges, probe, multiply_bytes, multiply_integers, multiply_reals,
};
