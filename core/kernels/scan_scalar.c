#include "core/kernels/scan_loops.h"

static void sample(const uint8_t *upper, const uint8_t *lower, int16_t down,
                   const struct scan_taps *taps, size_t blocks, int16_t *samples)
{
    for (size_t i = 0; i < blocks * SPAN; i++) {
        size_t left = taps->runs[i / SCAN_TAPS] + taps->places[2 * i];
        size_t right = taps->runs[i / SCAN_TAPS] + taps->places[2 * i + 1];
        const int8_t *weights = taps->weights + 2 * i;
        int32_t above = upper[left] * weights[0] + upper[right] * weights[1];
        int32_t below = lower[left] * weights[0] + lower[right] * weights[1];
        samples[i] = (int16_t)((above * 32768 + (below - above) * down + 16384) >> 19);
    }
}

static uint64_t cascade(const struct scan_tree *trees, size_t count, const int8_t *windows,
                        uint64_t alive, int16_t *scores)
{
    for (size_t i = 0; i < SCAN_WINDOWS; i++) {
        int score = 0;
        for (size_t first = 0; first < count && (alive >> i & 1); first += SCAN_STAGE) {
            for (size_t t = first; t < first + SCAN_STAGE; t++) {
                score += scan_leaf(&trees[t], windows + i);
            }
            alive ^= (uint64_t)(score < trees[first + SCAN_STAGE - 1].floor) << i;
        }
        scores[i] = (int16_t)score;
    }
    return alive;
}

const struct engram_scan_kernels engram_scan_scalar = {
    split_plainly, halve, sample, pool, normalise, cascade,
};
