/* The saved state is a cache, in this CPU's byte order: what does not load is fitted again. */
#include "core/detect/model.h"

#include "core/kernels/set.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct engram_detector *engram_detector_create(const struct engram_kernels *kernels)
{
    struct engram_detector *detector = calloc(1, sizeof *detector);
    if (detector) {
        detector->kernels = kernels->scan;
        detector->header.version = ENGRAM_DETECTOR_VERSION;
    }
    return detector;
}

void engram_detector_free(struct engram_detector *detector)
{
    if (detector) {
        free(detector->families);
        free(detector->exceptions);
    }
    free(detector);
}

/* Returns `array`, of `size` bytes, with `more` bytes after them; or NULL, leaving it as it was. */
static void *extended(void *array, size_t size, const void *bytes, size_t more)
{
    char *longer = realloc(array, size + more + 1);
    if (longer && bytes) {
        memcpy(longer + size, bytes, more);
    } else if (longer) {
        memset(longer + size, 0, more);
    }
    return longer;
}

enum engram_status engram_detector_append(struct engram_detector *detector,
                                          struct detector_counts more, const void *families,
                                          const void *exceptions)
{
    struct detector_counts *counts = &detector->header.counts;
    void *array = extended(detector->families, counts->families * sizeof(struct family), families,
                           more.families * sizeof(struct family));
    if (!array) {
        return ENGRAM_NO_MEMORY;
    }
    detector->families = array;
    counts->families += more.families;
    array = extended(detector->exceptions, counts->exceptions * sizeof(struct exception),
                     exceptions, more.exceptions * sizeof(struct exception));
    if (!array) {
        return ENGRAM_NO_MEMORY;
    }
    detector->exceptions = array;
    counts->exceptions += more.exceptions;
    return ENGRAM_OK;
}

/*
 * A larger frame may show the taught scene in more pixels, or more of a scene in the same pixels.
 * So the size grows with the frame, but only to where a window needs no enlarging.
 */
float engram_detector_min_size(struct smallest smallest, size_t width, size_t height)
{
    float in_proportion = smallest.share * sqrtf((float)width * (float)height);
    float size = fminf(in_proportion, fmaxf(smallest.pixels, 2 * WINDOW_SIZE));
    return fmaxf(size, ENGRAM_DETECTOR_MIN_SIZE);
}

static size_t size_of(struct detector_counts counts)
{
    return sizeof(struct detector_header) + counts.families * sizeof(struct family) +
           counts.exceptions * sizeof(struct exception);
}

size_t engram_detector_saved_size(const struct engram_detector *detector)
{
    return size_of(detector->header.counts);
}

void engram_detector_save(const struct engram_detector *detector, void *bytes)
{
    struct detector_counts counts = detector->header.counts;
    bytes = mempcpy(bytes, &detector->header, sizeof detector->header);
    bytes = mempcpy(bytes, detector->families, counts.families * sizeof(struct family));
    memcpy(bytes, detector->exceptions, counts.exceptions * sizeof(struct exception));
}

/* Whether the trees read only the first `columns` of the first `rows` rows of `stride` bytes. */
static bool trees_are_sound(const struct scan_tree *trees, size_t count, size_t rows,
                            size_t columns, size_t stride)
{
    for (size_t t = 0; t < count; t++) {
        for (size_t level = 0; level < SCAN_DEPTH; level++) {
            size_t feature = trees[t].features[level];
            if (feature / stride >= rows || feature % stride >= columns) {
                return false;
            }
        }
    }
    return true;
}

static bool family_is_sound(const struct family *family)
{
    size_t columns = (size_t)family->shape.columns + 2 * WINDOW_PAD;
    size_t rows = (size_t)family->shape.rows + 2 * WINDOW_PAD;
    bool is_sound =
        family->shape.columns > 1 && columns <= WINDOW_MAX_SIDE && family->shape.rows > 1 &&
        rows <= WINDOW_MAX_SIDE && family->cascade_count <= SCAN_MAX_TREES &&
        family->cascade_count % SCAN_STAGE == 0 && family->refiner_count <= REFINER_TREES &&
        family->verifier_count <= VERIFIER_TREES && isfinite(family->slope) &&
        isfinite(family->offset) &&
        trees_are_sound(family->cascade, family->cascade_count, rows * SCAN_CHANNELS, columns,
                        SCAN_STRIDE) &&
        trees_are_sound(family->verifier, family->verifier_count, LOOK_FEATURES, 1, 1);
    for (size_t side = 0; is_sound && side < BOX_SIDES; side++) {
        is_sound =
            trees_are_sound(family->refiners[side], family->refiner_count, LOOK_FEATURES, 1, 1);
    }
    return is_sound;
}

static bool header_is_sound(const struct detector_header *header)
{
    return header->version == ENGRAM_DETECTOR_VERSION && header->smallest.pixels >= 0 &&
           header->smallest.pixels <= ENGRAM_DETECTOR_MAX_SIDE && header->smallest.share >= 0 &&

           header->counts.families - 1 < MAX_FAMILIES &&
           header->settled.families <= header->counts.families &&
           header->settled.exceptions <= header->counts.exceptions;
}

enum engram_status engram_detector_load(struct engram_detector **out,
                                        const struct engram_kernels *kernels, const void *bytes,
                                        size_t size)
{
    *out = NULL;
    struct detector_header header = {0};
    if (size >= sizeof header) {
        memcpy(&header, bytes, sizeof header);
    }
    if (!header_is_sound(&header) || size != size_of(header.counts)) {
        return ENGRAM_INVALID;
    }
    const char *families = (const char *)bytes + sizeof header;
    const char *exceptions = families + header.counts.families * sizeof(struct family);
    struct engram_detector *detector = engram_detector_create(kernels);
    enum engram_status status =
        detector ? engram_detector_append(detector, header.counts, families, exceptions)
                 : ENGRAM_NO_MEMORY;
    for (size_t i = 0; status == ENGRAM_OK && i < header.counts.families; i++) {
        status = family_is_sound(&detector->families[i]) ? ENGRAM_OK : ENGRAM_INVALID;
    }
    if (status != ENGRAM_OK) {
        engram_detector_free(detector);
        return status;
    }
    detector->header = header;
    *out = detector;
    return ENGRAM_OK;
}
