#include "core/photo/recall.h"

#include "core/photo/search.h"

#include <string.h>

/* A first score between these two may be the fault of the framing. */
static const double HOPELESS = 0.45;
static const double CONVINCING = 0.85;

static const struct photo_view SECOND_LOOKS[] = {
    {.widen = {-0.17F, -0.17F}}, {.widen = {0.17F, 0.17F}},  {.shift = {-0.06F, -0.06F}},
    {.shift = {0.06F, -0.06F}},  {.shift = {-0.06F, 0.06F}}, {.shift = {0.06F, 0.06F}},
};

static size_t look(const struct engram_photo *photo, const struct engram_image *image,
                   const struct photo_view *view, size_t top_k, struct engram_match *matches)
{
    struct vision_code code = engram_photo_code(photo, image, view);
    return engram_photo_search(photo, &code, SIZE_MAX, top_k, matches);
}

size_t engram_photo_recognise(const struct engram_photo *photo, const struct engram_image *image,
                              size_t top_k, struct engram_match *matches)
{
    size_t found = look(photo, image, &PHOTO_PLAIN_VIEW, top_k, matches);
    if (found == 0 || matches[0].score < HOPELESS || matches[0].score >= CONVINCING) {
        return found;
    }
    for (size_t i = 0; i < sizeof SECOND_LOOKS / sizeof SECOND_LOOKS[0]; i++) {
        struct engram_match others[ENGRAM_PHOTO_MAX_TOP_K];
        look(photo, image, &SECOND_LOOKS[i], top_k, others);
        if (others[0].score > matches[0].score) {
            memcpy(matches, others, found * sizeof *matches);
        }
    }
    return found;
}

enum engram_status engram_photo_recall(const struct engram_photo *photo,
                                       const struct engram_image *image, size_t top_k,
                                       struct engram_match *matches, size_t *found)
{
    *found = 0;
    if (top_k < 1 || top_k > ENGRAM_PHOTO_MAX_TOP_K) {
        return ENGRAM_INVALID;
    }
    uint8_t buffer[ENGRAM_PHOTO_BYTES];
    struct engram_image reduced;
    enum engram_status status = engram_photo_reduce(image, buffer, &reduced);
    if (status == ENGRAM_OK) {
        *found = engram_photo_recognise(photo, &reduced, top_k, matches);
    }
    return status;
}
