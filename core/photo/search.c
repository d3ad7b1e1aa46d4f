#include "core/photo/search.h"

#include <math.h>

enum {
    BATCH = 256,
    SEEN_SLOTS = 256,
    FAR = 1 << 20, /* beyond any distance */
};

/* Distances are squared. Of two examples equally near, the later wins: it is the correction. */
struct neighbour {
    size_t index;
    int32_t distance;
    uint32_t label;
};

struct ranking {
    size_t wanted;
    size_t count;
    struct neighbour best[ENGRAM_PHOTO_MAX_TOP_K]; /* of distinct labels, nearest first */
    struct neighbour negative;
    struct neighbour seen[SEEN_SLOTS]; /* by label: spares most examples a walk through `best` */
};

static void rank(struct ranking *ranking, struct neighbour next)
{
    struct neighbour *best = ranking->best;
    size_t place = 0;
    while (place < ranking->count && best[place].label != next.label) {
        place++;
    }
    if (place == ranking->wanted) {
        place--;
    }
    if (place == ranking->count) {
        ranking->count++;
    } else if (best[place].distance < next.distance) {
        return;
    }
    for (; place > 0 && best[place - 1].distance >= next.distance; place--) {
        best[place] = best[place - 1];
    }
    best[place] = next;
}

static void consider(struct ranking *ranking, struct neighbour next)
{
    bool is_negative = next.label == ENGRAM_NO_LABEL;
    struct neighbour *seen =
        is_negative ? &ranking->negative : &ranking->seen[next.label % SEEN_SLOTS];
    if (seen->label == next.label && seen->distance < next.distance) {
        return;
    }
    *seen = next;
    if (!is_negative) {
        rank(ranking, next);
    }
}

/* How far a labelled example may lie and still matter. */
static int32_t reach(const struct ranking *ranking)
{
    if (ranking->count < ranking->wanted) {
        return FAR;
    }
    return ranking->best[ranking->count - 1].distance;
}

/* The cosine between the codes, lowered where a negative example is nearly as close. */
static double score(struct neighbour match, struct neighbour negative)
{
    double cosine = fmax(0, 1 - match.distance / (2.0 * PHOTO_RADIUS * PHOTO_RADIUS));
    if (match.distance == 0) {
        return negative.distance == 0 && negative.index > match.index ? 0 : 1;
    }
    double lead = (double)negative.distance / match.distance;
    return cosine * fmin(1, lead * lead * lead * lead / 4);
}

size_t engram_photo_search(const struct engram_photo *photo, const struct vision_code *query,
                           size_t skipped, size_t top_k, struct engram_match *matches)
{
    struct ranking ranking = {.wanted = top_k, .negative = {0, FAR, ENGRAM_NO_LABEL}};
    for (size_t i = 0; i < SEEN_SLOTS; i++) {
        ranking.seen[i].label = ENGRAM_NO_LABEL;
    }
    size_t run = 0;
    for (size_t first = 0; first < photo->codes.count; first += run) {
        const struct vision_code *codes = engram_rows_at(&photo->codes, first);
        run = engram_rows_run(&photo->codes, first);
        run = run < BATCH ? run : BATCH;
        int32_t distances[BATCH];
        photo->encoder.vision->compare(query, codes, run, distances);
        int32_t limit = reach(&ranking);
        for (size_t i = 0; i < run; i++) {
            if ((distances[i] <= limit || codes[i].label == ENGRAM_NO_LABEL) &&
                first + i != skipped) {
                consider(&ranking, (struct neighbour){first + i, distances[i], codes[i].label});
            }
        }
    }
    for (size_t i = 0; i < ranking.count; i++) {
        struct neighbour best = ranking.best[i];
        matches[i] =
            (struct engram_match){best.index, best.label, 0, score(best, ranking.negative)};
    }
    return ranking.count;
}

enum engram_status engram_photo_recall(const struct engram_photo *photo,
                                       const struct engram_image *image, size_t top_k,
                                       struct engram_match *matches, size_t *found)
{
    *found = 0;
    if (top_k < 1 || top_k > ENGRAM_PHOTO_MAX_TOP_K) {
        return ENGRAM_INVALID;
    }
    struct vision_code query = {0};
    enum engram_status status = engram_photo_describe(photo, image, &query);
    if (status == ENGRAM_OK) {
        *found = engram_photo_search(photo, &query, SIZE_MAX, top_k, matches);
    }
    return status;
}
