#include "core/photo/search.h"

#include <math.h>

enum {
    SEEN_SLOTS = 256,
    FAR = 1 << 20, /* beyond any distance */
};

/* A negative example this many times as far as the best label does not count against it. */
static const double CLEAR_LEAD = 1.5;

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

/* The distance from which an example can change nothing. It never grows. */
static int32_t horizon(const struct ranking *ranking)
{
    if (ranking->count < ranking->wanted) {
        return FAR;
    }
    int32_t for_labels = ranking->best[ranking->count - 1].distance;
    int32_t for_negatives = (int32_t)(CLEAR_LEAD * ranking->best[0].distance);
    return 1 + (for_labels > for_negatives ? for_labels : for_negatives);
}

static void scan(struct ranking *ranking, const struct engram_photo *photo,
                 const struct vision_code *query, size_t skipped)
{
    for (size_t first = 0, run = 0; first < photo->codes.count; first += run) {
        const struct vision_code *codes = engram_rows_at(&photo->codes, first);
        run = engram_rows_run(&photo->codes, first);
        run = run < VISION_BATCH ? run : VISION_BATCH;
        int32_t distances[VISION_BATCH];
        uint64_t near =
            photo->encoder.vision->compare(query, codes, run, horizon(ranking), distances);
        for (; near; near &= near - 1) {
            size_t i = (size_t)__builtin_ctzll(near);
            if (first + i != skipped) {
                consider(ranking, (struct neighbour){first + i, distances[i], codes[i].label});
            }
        }
    }
}

/* What is left of the scores: all if the best label leads the negatives clearly, 1/5 at a tie. */
static double trust(struct neighbour best, struct neighbour negative)
{
    if (best.distance == 0) {
        return negative.distance == 0 && negative.index > best.index ? 0 : 1;
    }
    double lead = fmin(1, negative.distance / (CLEAR_LEAD * best.distance));
    return lead * lead * lead * lead;
}

static double cosine(int32_t distance)
{
    return 1 - distance / (2.0 * PHOTO_RADIUS * PHOTO_RADIUS);
}

size_t engram_photo_search(const struct engram_photo *photo, const struct vision_code *query,
                           size_t skipped, size_t top_k, struct engram_match *matches)
{
    struct ranking ranking = {.wanted = top_k, .negative = {0, FAR, ENGRAM_NO_LABEL}};
    for (size_t i = 0; i < SEEN_SLOTS; i++) {
        ranking.seen[i].label = ENGRAM_NO_LABEL;
    }
    scan(&ranking, photo, query, skipped);
    double share = trust(ranking.best[0], ranking.negative);
    for (size_t i = 0; i < ranking.count; i++) {
        struct neighbour next = ranking.best[i];
        matches[i] = (struct engram_match){.index = next.index,
                                           .label = next.label,
                                           .score = share * fmax(0, cosine(next.distance))};
    }
    return ranking.count;
}
