/* What a camera does to a whole picture. All of it is done in place. */
#include "core/views/chance.h"
#include "core/views/views.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK = 16, /* a loop of fixed length is vectorised at -O2 */
    WHOLE = 256,
};

static inline void mix_block(uint8_t *samples, const uint8_t *others, size_t count, uint16_t share)
{
    uint8_t mixed[BLOCK];
    for (size_t i = 0; i < count; i++) {
        mixed[i] =
            (uint8_t)((uint16_t)(samples[i] * (WHOLE - share) + others[i] * share + 128) >> 8);
    }
    memcpy(samples, mixed, count);
}

/* Mixes into each pixel a share, in 256ths, of the one that lies `right` and `down` from it. */
static void mix_in(struct view_canvas picture, int right, int down, uint16_t share)
{
    if ((size_t)abs(right) >= picture.width || (size_t)abs(down) >= picture.height) {
        return;
    }
    size_t rows = picture.height - (size_t)abs(down);
    size_t length = 3 * (picture.width - (size_t)abs(right));
    uint8_t *first = picture.pixels + (size_t)(down < 0 ? -down : 0) * picture.stride +
                     3 * (size_t)(right < 0 ? -right : 0);
    ptrdiff_t offset = down * (ptrdiff_t)picture.stride + 3 * (ptrdiff_t)right;
    /* Walks towards the other pixel, so that it is read before it is changed. */
    for (size_t i = 0; i < rows; i++) {
        uint8_t *row = first + (offset > 0 ? i : rows - 1 - i) * picture.stride;
        size_t done = 0;
        for (; done + BLOCK <= length; done += BLOCK) {
            uint8_t *block = row + (offset > 0 ? done : length - done - BLOCK);
            mix_block(block, block + offset, BLOCK, share);
        }
        uint8_t *rest = row + (offset > 0 ? done : 0);
        mix_block(rest, rest + offset, length - done, share);
    }
}

/* Spreads each pixel both ways along a step, by a variance of up to half that step's square. */
static void spread(struct view_canvas picture, int right, int down, float variance)
{
    uint16_t share = (uint16_t)(WHOLE * (1 - sqrtf(1 - 2 * variance)) / 2);
    mix_in(picture, right, down, share);
    mix_in(picture, -right, -down, share);
}

void engram_view_soften(struct view_canvas picture, float radius)
{
    size_t rounds = (size_t)ceilf(2 * radius * radius);
    for (size_t round = 0; round < rounds; round++) {
        float variance = fminf(radius * radius / (float)rounds, 0.5F);
        spread(picture, 1, 0, variance);
        spread(picture, 0, 1, variance);
    }
}

/* Adds noise of this standard deviation to each sample. Each is the sum of two random bytes. */
static void add_noise(struct view_canvas picture, float deviation, struct engram_random *random)
{
    int gain = (int)(deviation * WHOLE / 104.5F);
    for (size_t y = 0; gain > 0 && y < picture.height; y++) {
        uint8_t *row = picture.pixels + y * picture.stride;
        uint64_t bytes = 0;
        for (size_t i = 0; i < 3 * picture.width; i++, bytes >>= 16) {
            bytes = i % 4 ? bytes : engram_random_next(random);
            int noise = (int)(bytes & 255) + (int)(bytes >> 8 & 255) - 255;
            int value = row[i] * WHOLE + noise * gain + WHOLE / 2;
            value = value > 0 ? value / WHOLE : 0;
            row[i] = (uint8_t)(value < UINT8_MAX ? value : UINT8_MAX);
        }
    }
}

void engram_view_expose(struct view_canvas picture, struct engram_random *random)
{
    float gain = mostly_low(random, 0.45F, 1.7F);
    float bend = between(random, -0.5F, 0.4F); /* darkens or lightens the middle tones */
    float haze = mostly_low(random, 0, 0.12F);
    uint8_t tones[3][UINT8_MAX + 1];
    for (size_t c = 0; c < 3; c++) {
        float cast = gain * (1 + within(random, 0.1F));
        for (int value = 0; value <= UINT8_MAX; value++) {
            float tone = (float)value / UINT8_MAX;
            tone += bend * tone * (1 - tone);
            tones[c][value] = to_byte(UINT8_MAX * cast * (haze + (1 - haze) * tone));
        }
    }
    for (size_t y = 0; y < picture.height; y++) {
        uint8_t *pixel = picture.pixels + y * picture.stride;
        for (size_t x = 0; x < picture.width; x++, pixel += 3) {
            pixel[0] = tones[0][pixel[0]];
            pixel[1] = tones[1][pixel[1]];
            pixel[2] = tones[2][pixel[2]];
        }
    }
    add_noise(picture, gain * mostly_low(random, 0, 5), random);
}

static void drain_colour(struct view_canvas picture)
{
    for (size_t y = 0; y < picture.height; y++) {
        uint8_t *pixel = picture.pixels + y * picture.stride;
        for (size_t x = 0; x < picture.width; x++, pixel += 3) {
            memset(pixel, (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2]) / WHOLE, 3);
        }
    }
}

/* The two fields move apart, so that the picture as a whole stays where it was. */
static void interlace(struct view_canvas picture, struct engram_random *random)
{
    size_t apart = 1 + engram_random_below(random, 4);
    size_t field = engram_random_below(random, 2);
    for (size_t y = 0; apart < picture.width && y < picture.height; y++) {
        uint8_t *row = picture.pixels + y * picture.stride;
        bool goes_right = y % 2 == field;
        size_t shift = 3 * ((apart + goes_right) / 2);
        memmove(row + (goes_right ? shift : 0), row + (goes_right ? 0 : shift),
                3 * picture.width - shift);
    }
}

static void smear(struct view_canvas picture, struct engram_random *random)
{
    static const int STEPS[][2] = {{1, 0}, {1, 0}, {0, 1}, {1, 1}, {1, -1}};
    const int *step = STEPS[engram_random_below(random, sizeof STEPS / sizeof STEPS[0])];
    spread(picture, step[0], step[1], 0.5F);
    spread(picture, 2 * step[0], 2 * step[1], between(random, 0.05F, 0.5F));
}

void engram_view_spoil(struct view_canvas picture, unsigned hazards, struct engram_random *random)
{
    if (hazards & VIEW_SMEARED) {
        smear(picture, random);
    }
    if (hazards & VIEW_BLURRED) {
        engram_view_soften(picture, between(random, 0.8F, 1.6F));
    }
    if (hazards & VIEW_INTERLACED) {
        interlace(picture, random);
    }
    if (hazards & VIEW_NOISY) {
        add_noise(picture, between(random, 8, 28), random);
    }
    if (hazards & VIEW_GREY) {
        drain_colour(picture);
    }
}
