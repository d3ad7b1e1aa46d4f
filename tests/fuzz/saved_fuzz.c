/*
 * The saved states of a Hopfield network and a photo memory. Whole ones are too large to mutate, so
 * the input is a list of patches to a sound one: each is three bytes of offset, and a new byte.
 */
#include "core/hopfield/network.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/core/photo/blank.h"

#include <engram/hopfield.h>
#include <engram/random.h>

enum {
    PATCH_BYTES = 4,
    LENGTH = 128,
    PATTERNS = 5,
    EXAMPLES = PHOTO_BATCH + 1,
};

static const uint8_t pixels[] = {0, 255, 90, 30, 200, 10};
static const struct engram_image picture = {pixels, 3, 2, 1, 3};
static const uint32_t labels[EXAMPLES] = {1, 2, ENGRAM_NO_LABEL};

static struct engram_hopfield_settings settings;
static struct engram_rows patterns;
static struct engram_hopfield *donor; /* signs any coefficients with a right checksum */
static struct span sound_network;
static struct span sound_photo;

static void *allocate(size_t size)
{
    void *bytes = malloc(size);
    REQUIRE(bytes);
    return bytes;
}

static struct span save_network(const struct engram_hopfield *network)
{
    void *bytes = allocate(engram_hopfield_saved_size(network));
    engram_hopfield_save(network, bytes);
    return span_of(bytes, engram_hopfield_saved_size(network));
}

static struct span save_photo(const struct engram_photo *photo)
{
    void *bytes = allocate(engram_photo_saved_size(photo));
    engram_photo_save(photo, bytes);
    return span_of(bytes, engram_photo_saved_size(photo));
}

static struct span make_sound_network(void)
{
    struct engram_random random = {1};
    settings = engram_hopfield_defaults(LENGTH);
    settings.topology.k = 8;
    engram_rows_init(&patterns, LENGTH / 8);
    while (patterns.count < PATTERNS) {
        uint64_t *pattern = engram_rows_append(&patterns);
        REQUIRE(pattern);
        pattern[0] = engram_random_next(&random);
        pattern[1] = engram_random_next(&random);
    }
    REQUIRE(engram_hopfield_build(&donor, engram_kernels_best(), &settings, &patterns, NULL) ==
            ENGRAM_OK);
    return save_network(donor);
}

/* Its projection is all zeros, since an instrumented fit takes seconds. */
static struct span make_sound_photo(void)
{
    struct engram_photo *photo = blank_photo(VISION_LANES, 2);
    REQUIRE(photo);
    for (size_t i = 0; i < EXAMPLES; i++) {
        REQUIRE(engram_photo_add(photo, &picture, labels[i]) == ENGRAM_OK);
    }
    struct span saved = save_photo(photo);
    engram_photo_free(photo);
    return saved;
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count, (void)arguments;
    sound_network = make_sound_network();
    sound_photo = make_sound_photo();
    return 0;
}

/* Odd offsets count from the end. A last byte that is no whole patch says how much to cut off. */
static struct span patch(struct span sound, const uint8_t *patches, size_t size)
{
    size_t kept = sound.size - (size % PATCH_BYTES == 1 ? patches[size - 1] % sound.size : 0);
    uint8_t *bytes = memcpy(allocate(kept), sound.data, kept);
    for (; size >= PATCH_BYTES; size -= PATCH_BYTES, patches += PATCH_BYTES) {
        size_t offset = patches[0] | (size_t)patches[1] << 8 | (size_t)patches[2] << 16;
        size_t place = offset / 2 % kept;
        bytes[offset % 2 ? kept - 1 - place : place] = patches[3];
    }
    return span_of(bytes, kept);
}

/* A checksum covers all of it, so only the sound one loads. */
static void load_network(struct span saved)
{
    struct engram_hopfield *network;
    enum engram_status status = engram_hopfield_load(&network, engram_kernels_best(), &settings,
                                                     &patterns, saved.data, saved.size);
    REQUIRE(status == (span_equals(saved, sound_network) ? ENGRAM_OK : ENGRAM_INVALID));
    engram_hopfield_free(network);
}

/* With its checksum mended, a network of any coefficients loads and settles. */
static void load_forged_network(const uint8_t *patches, size_t size)
{
    struct span whole = patch(sound_network, patches, size - size % PATCH_BYTES);
    size_t bytes = donor->coefficient_count * sizeof *donor->coefficients;
    memcpy(donor->coefficients, whole.data + whole.size - bytes, bytes);
    struct span forged = save_network(donor);
    struct engram_hopfield *network;
    REQUIRE(engram_hopfield_load(&network, engram_kernels_best(), &settings, &patterns, forged.data,
                                 forged.size) == ENGRAM_OK);
    void *scratch = allocate(engram_hopfield_scratch_size(network));
    struct engram_hopfield_outcome outcome;
    engram_hopfield_settle(network, (uint64_t[]){size, 0}, scratch, NULL, NULL, &outcome);
    REQUIRE(outcome.sweeps > 0);
    free(scratch);
    engram_hopfield_free(network);
    free((void *)forged.data);
    free((void *)whole.data);
}

/* Whatever loads must save as it came, and give scores in range. */
static void load_photo(struct span saved)
{
    struct engram_photo *photo;
    enum engram_status status =
        engram_photo_load(&photo, engram_kernels_best(), saved.data, saved.size, labels, EXAMPLES);
    if (status != ENGRAM_OK) {
        REQUIRE(status == ENGRAM_INVALID && !photo);
        return;
    }
    struct span again = save_photo(photo);
    REQUIRE(span_equals(again, saved));
    free((void *)again.data);
    struct engram_match match;
    size_t found;
    REQUIRE(engram_photo_recall(photo, &picture, 1, &match, &found) == ENGRAM_OK);
    REQUIRE(found == 1 && match.score >= 0 && match.score <= 1);
    engram_photo_free(photo);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span network = patch(sound_network, data, size);
    struct span photo = patch(sound_photo, data, size);
    load_network(network);
    load_forged_network(data, size);
    load_photo(photo);
    free((void *)network.data);
    free((void *)photo.data);
    return 0;
}
