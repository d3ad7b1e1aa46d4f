#include "core/kernels/scan_loops.h"

#include <arm_neon.h>

static inline int16x8_t interpolate(const uint8_t *run, uint8x16_t places, uint8x16_t weights)
{
    uint8x16_t pairs = vqtbl1q_u8(vld1q_u8(run), places);
    return vreinterpretq_s16_u16(vpaddq_u16(vmull_u8(vget_low_u8(pairs), vget_low_u8(weights)),
                                            vmull_high_u8(pairs, weights)));
}

static void sample(const uint8_t *upper, const uint8_t *lower, int16_t down,
                   const struct scan_taps *taps, size_t blocks, int16_t *samples)
{
    for (size_t i = 0; i < blocks * SPAN; i += SCAN_TAPS) {
        uint8x16_t places = vld1q_u8(taps->places + 2 * i);
        uint8x16_t weights = vreinterpretq_u8_s8(vld1q_s8(taps->weights + 2 * i));
        int16x8_t above = interpolate(upper + taps->runs[i / SCAN_TAPS], places, weights);
        int16x8_t below = interpolate(lower + taps->runs[i / SCAN_TAPS], places, weights);
        int16x8_t change = vqrdmulhq_n_s16(vsubq_s16(below, above), down);
        vst1q_s16(samples + i, vshrq_n_s16(vaddq_s16(above, change), 4));
    }
}

static inline int8x16_t leaves(const struct scan_tree *tree, const int8_t *windows)
{
    uint8x16_t index = vdupq_n_u8(0);
#pragma GCC unroll 4
    for (size_t level = SCAN_DEPTH; level-- > 0;) {
        uint8x16_t over =
            vcgtq_s8(vld1q_s8(windows + tree->features[level]), vdupq_n_s8(tree->limits[level]));
        index = vsubq_u8(vaddq_u8(index, index), over);
    }
    return vqtbl1q_s8(vld1q_s8(tree->leaves), index);
}

static inline uint32_t bits_of(uint16x8_t lanes)
{
    static const uint16_t BITS[8] = {1, 2, 4, 8, 16, 32, 64, 128};
    return vaddvq_u16(vandq_u16(lanes, vld1q_u16(BITS)));
}

static uint32_t cascade_quarter(const struct scan_tree *trees, size_t count, const int8_t *windows,
                                uint32_t alive, int16_t *scores)
{
    int16x8_t low = vdupq_n_s16(0);
    int16x8_t high = low;
    for (const struct scan_tree *end = trees + count; trees < end && alive; trees += SCAN_STAGE) {
#pragma GCC unroll 4
        for (size_t t = 0; t < SCAN_STAGE; t++) {
            int8x16_t some = leaves(trees + t, windows);
            low = vaddw_s8(low, vget_low_s8(some));
            high = vaddw_high_s8(high, some);
        }
        int16x8_t floor = vdupq_n_s16(trees[SCAN_STAGE - 1].floor);
        alive &= bits_of(vcgeq_s16(low, floor)) | bits_of(vcgeq_s16(high, floor)) << 8;
    }
    vst1q_s16(scores, low);
    vst1q_s16(scores + 8, high);
    return alive;
}

static uint64_t cascade(const struct scan_tree *trees, size_t count, const int8_t *windows,
                        uint64_t alive, int16_t *scores)
{
    uint64_t kept = 0;
    for (size_t i = 0; i < SCAN_WINDOWS; i += 16) {
        uint32_t some = (uint16_t)(alive >> i);
        kept |= (uint64_t)cascade_quarter(trees, count, windows + i, some, scores + i) << i;
    }
    return kept;
}

const struct engram_scan_kernels engram_scan_neon = {
    split_plainly, halve, sample, pool, normalise, cascade,
};
