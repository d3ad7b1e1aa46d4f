/* Naming a crop: one look, and more while there is doubt. */
#include "core/photo/search.h"

#include <math.h>

/* Further looks, the most useful first. A turn also widens a look, which is taken back. */
static const struct photo_look LOOKS[] = {
    {.widen = -0.17F},
    {.widen = 0.17F},
    {.blur = 4},
    {.is_field = true},
    {.turn = 0.27F, .widen = -0.03F},
    {.turn = -0.27F, .widen = -0.03F},
    {.blur = 12},
    {.shift = {0.07F, 0.04F}},
    {.shift = {-0.07F, 0.04F}},
    {.shift = {0, -0.08F}},
    {.turn = 0.45F, .widen = -0.08F},
    {.turn = -0.45F, .widen = -0.08F},
    {.widen = 0.36F},
};

enum {
    LOOK_COUNT = sizeof LOOKS / sizeof LOOKS[0],
    FRAMINGS = 2, /* the first of them, which only zoom */
};

/* A crop is taken for interlaced if one field is this many times as near as any earlier look. */
static const float FAR_BETTER = 1.2F;

/* A weighted sum of the codes of several looks. */
struct blend {
    float direction[PHOTO_MOST_AXES];
};

static void look_at(const struct engram_photo *photo, const struct photo_picture *picture,
                    const struct photo_look *look, struct photo_code *code)
{
    _Alignas(64) uint8_t features[PHOTO_FEATURES];
    engram_photo_look(&photo->projection.encoder, picture, look, features);
    engram_photo_project(&photo->projection, features, code);
}

/*
 * The better a look fits some label, the more it counts: 64 times as much at half the distance.
 * Returns how near it is.
 */
static float blend_in(struct blend *blend, const struct engram_photo *photo,
                      const struct photo_code *code)
{
    struct photo_ranking ranking;
    engram_photo_rank(photo, code, 1, &ranking);
    float nearness = PHOTO_RIGHT_ANGLE / (float)(ranking.candidates[0].best.distance + 1);
    float cube = nearness * nearness * nearness;
    for (size_t i = 0; i < photo->projection.axes.count; i++) {
        blend->direction[i] += cube * cube * (float)code->parts[i];
    }
    return nearness;
}

/*
 * A crop that has no name yet gets another look while there is hope. The unrivalled score that
 * this needs rises from `hopeless` to the threshold as the looks run out. A crop that is like a
 * negative example gets none, since another look might carry it away from that example.
 */
static bool deserves_look(const struct engram_photo *photo, const struct photo_ranking *ranking,
                          size_t taken)
{
    if (ranking->count == 0 || taken == LOOK_COUNT) {
        return false;
    }
    double wanted = engram_photo_min_score(photo);
    double hopeless = photo->thresholds.hopeless / 1000.0;
    double spent = (double)taken / LOOK_COUNT;
    struct engram_photo_evidence evidence;
    return engram_photo_score(photo, ranking, &evidence) < wanted &&
           !engram_photo_is_like_negative(evidence) &&
           engram_photo_unrivalled(evidence) >=
               hopeless + (wanted - hopeless) * spent * spent * spent;
}

static void recognise(const struct engram_photo *photo, const struct engram_image *stored,
                      struct engram_box extent, size_t wanted, struct photo_ranking *ranking)
{
    struct photo_code code;
    if (engram_image_is_drawing(stored)) {
        engram_photo_code(&photo->projection, stored, &code);
        engram_photo_search(photo, &code, wanted, ranking);
        return;
    }
    struct photo_picture picture;
    engram_photo_picture_init(&picture, stored);
    picture.extent = extent;
    look_at(photo, &picture, &(struct photo_look){0}, &code);
    engram_photo_search(photo, &code, wanted, ranking);
    if (!deserves_look(photo, ranking, 0)) {
        return;
    }
    struct blend blend = {0};
    bool is_interlaced = false;
    float nearest = blend_in(&blend, photo, &code);
    size_t taken = 0;
    do {
        struct photo_look look = LOOKS[taken++];
        look.is_field |= is_interlaced;
        look_at(photo, &picture, &look, &code);
        float nearness = blend_in(&blend, photo, &code);
        is_interlaced |= look.is_field && nearness > FAR_BETTER * nearest;
        nearest = fmaxf(nearest, nearness);
        engram_photo_round(&photo->projection, blend.direction, &code);
        engram_photo_rank(photo, &code, PHOTO_RIVALS, ranking);
    } while (deserves_look(photo, ranking, taken));
    engram_photo_search(photo, &code, wanted, ranking);
}

enum engram_status engram_photo_examine(const struct engram_photo *photo,
                                        const struct engram_image *image, struct engram_box extent,
                                        size_t top_k, struct engram_match *matches, size_t *found,
                                        struct engram_photo_evidence *evidence)
{
    *found = 0;
    *evidence = (struct engram_photo_evidence){0};
    if (top_k < 1 || top_k > ENGRAM_PHOTO_MAX_TOP_K) {
        return ENGRAM_INVALID;
    }
    uint8_t buffer[ENGRAM_PHOTO_BYTES];
    struct engram_image stored = *image;
    enum engram_status status =
        engram_photo_is_reduced(image) ? ENGRAM_OK : engram_photo_reduce(image, buffer, &stored);
    if (status != ENGRAM_OK) {
        return status;
    }
    struct photo_ranking ranking;
    recognise(photo, &stored, extent, top_k > PHOTO_RIVALS ? top_k : PHOTO_RIVALS, &ranking);
    if (ranking.count == 0) {
        return ENGRAM_OK;
    }
    double score = engram_photo_score(photo, &ranking, evidence);
    double first = photo_cosine(ranking.candidates[0].best.distance);
    for (; *found < top_k && *found < ranking.count; ++*found) {
        const struct photo_candidate *candidate = &ranking.candidates[*found];
        matches[*found] = (struct engram_match){
            .index = engram_photo_index(photo, candidate->example.code->serial),
            .label = candidate->example.code->label,
            .score = score > 0 ? score * (photo_cosine(candidate->best.distance) / first) : 0};
    }
    return ENGRAM_OK;
}

enum engram_status engram_photo_recall(const struct engram_photo *photo,
                                       const struct engram_image *image, size_t top_k,
                                       struct engram_match *matches, size_t *found)
{
    struct engram_photo_evidence evidence;
    return engram_photo_examine(photo, image, ENGRAM_PHOTO_WHOLE, top_k, matches, found, &evidence);
}

/* Unlike a recall, it takes fixed looks, so that it owes nothing to the examples since the fit. */
static void blend_framings(const struct engram_photo *photo, const struct engram_image *stored,
                           struct blend *blend)
{
    struct photo_code code;
    engram_photo_code(&photo->projection, stored, &code);
    struct photo_picture picture;
    size_t more = engram_image_is_drawing(stored) ? 0 : FRAMINGS;
    if (more > 0) {
        engram_photo_picture_init(&picture, stored);
    }
    for (size_t taken = 0; taken <= more; taken++) {
        if (taken > 0) {
            look_at(photo, &picture, &LOOKS[taken - 1], &code);
        }
        for (size_t i = 0; i < photo->projection.axes.count; i++) {
            blend->direction[i] += (float)code.parts[i];
        }
    }
}

/* A longer code is folded onto itself, which keeps its distances to others about as they were. */
enum engram_status engram_photo_embed(const struct engram_photo *photo,
                                      const struct engram_image *image, double *embedding)
{
    uint8_t buffer[ENGRAM_PHOTO_BYTES];
    struct engram_image stored;
    enum engram_status status = engram_photo_reduce(image, buffer, &stored);
    if (status != ENGRAM_OK) {
        return status;
    }
    struct blend blend = {0};
    blend_framings(photo, &stored, &blend);
    double square = 0;
    for (size_t i = 0; i < ENGRAM_PHOTO_EMBEDDING; i++) {
        embedding[i] = 0;
        for (size_t part = i; part < photo->projection.axes.count; part += ENGRAM_PHOTO_EMBEDDING) {
            embedding[i] += blend.direction[part];
        }
        square += embedding[i] * embedding[i];
    }
    for (size_t i = 0; i < ENGRAM_PHOTO_EMBEDDING; i++) {
        embedding[i] /= sqrt(fmax(1, square));
    }
    return ENGRAM_OK;
}
