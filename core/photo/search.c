#include "core/photo/search.h"

#include <math.h>
#include <string.h>

enum {
    EXAMPLES_SEEN = 1024, /* cells are visited until this many have been */
    SLOTS = 256,
};

/*
 * A label is as near as its prototype, or as its nearest example times a factor. The usual factor
 * is large, so that one wrong label misleads little. A correction gets the small one.
 */
static const double USUAL_FACTOR = 3;
static const double EXCEPTION_FACTOR = 0.5;

/*
 * How far a correction reaches, as a share of the distance to the nearest prototype. Once a fit has
 * learnt it, a long reach is less needed, and attracts clutter and untaught signs.
 */
static const double UNFITTED_REACH = 0.8;
static const double MISREAD_REACH = 0.7; /* if a rival still fits it a little better */
static const double FITTED_REACH = 0.55;

/* Two labels of one thing lie so close that any lead is chance. They count as this far apart. */
static const double LEAST_APART = 0.15 * PHOTO_RIGHT_ANGLE;

/* A code may be this much fainter than its label's, as a share of its length, at no cost. */
static const double FAINT = 0.09;

/* A lead over a negative example is worth more, since the nearest of many is nearer by chance. */
static const double NEGATIVE_LEAD = 2;

static const struct photo_neighbour NOT_FOUND = {NULL, PHOTO_FAR};

/* Of two examples equally near, the later wins: it is the correction. */
static bool is_nearer(struct photo_neighbour a, struct photo_neighbour b)
{
    return a.distance != b.distance ? a.distance < b.distance : a.code->serial > b.code->serial;
}

/* A tie is not settled by the labels' numbers, which a restart may change. */
static bool ranks_before(const struct engram_photo *photo, const struct photo_candidate *a,
                         const struct photo_candidate *b)
{
    if (a->best.distance != b->best.distance) {
        return a->best.distance < b->best.distance;
    }
    if (a->example.code) {
        return is_nearer(a->example, b->example);
    }
    return memcmp(a->best.code->parts, b->best.code->parts, photo->projection.axes.count) < 0;
}

/* Puts `next` in order among the candidates before `place`, over the one that is there. */
static void insert(const struct engram_photo *photo, struct photo_ranking *ranking, size_t place,
                   struct photo_candidate next)
{
    for (; place > 0 && ranks_before(photo, &next, &ranking->candidates[place - 1]); place--) {
        ranking->candidates[place] = ranking->candidates[place - 1];
    }
    ranking->candidates[place] = next;
}

void engram_photo_rank(const struct engram_photo *photo, const struct photo_code *code,
                       size_t wanted, struct photo_ranking *ranking)
{
    ranking->count = 0;
    ranking->faintness = (int)code->parts[0];
    ranking->negative = NOT_FOUND;
    int32_t limit = PHOTO_FAR - 1;
    for (size_t first = 0, run = 0; first < photo->prototypes.count; first += run) {
        int32_t distances[PHOTO_BATCH];
        run = engram_photo_measure(&photo->projection, code, &photo->prototypes, first, distances);
        for (size_t i = 0; i < run; i++) {
            if (distances[i] > limit) {
                continue;
            }
            struct photo_neighbour prototype = {engram_rows_at(&photo->prototypes, first + i),
                                                distances[i]};
            insert(photo, ranking, ranking->count, (struct photo_candidate){prototype, NOT_FOUND});
            ranking->count += ranking->count < wanted;
            limit = ranking->count < wanted ? limit : ranking->candidates[wanted - 1].best.distance;
        }
    }
}

struct scan {
    const struct engram_photo *photo;
    const struct photo_code *code;
    struct photo_ranking *ranking;
    struct photo_neighbour nearest; /* of all */
    /* By label modulo SLOTS: the distance beyond which an example helps no candidate. */
    int32_t bounds[SLOTS];
    int32_t cell_distances[PHOTO_MOST_CELLS];
};

/* Offers `next` to its candidate, if it has one, and renews the bound of its slot. */
static void offer(struct scan *scan, struct photo_neighbour next)
{
    struct photo_ranking *ranking = scan->ranking;
    int32_t bound = -1;
    for (size_t i = 0; i <= ranking->count; i++) {
        struct photo_candidate *candidate = &ranking->candidates[i];
        uint32_t label = i < ranking->count ? candidate->best.code->label : ENGRAM_NO_LABEL;
        struct photo_neighbour *best =
            i < ranking->count ? &candidate->example : &ranking->negative;
        if (label == next.code->label && is_nearer(next, *best)) {
            *best = next;
        }
        if (label % SLOTS == next.code->label % SLOTS && best->distance > bound) {
            bound = best->distance;
        }
    }
    scan->bounds[next.code->label % SLOTS] = bound;
}

/* Offers the examples of a cell: all of them, or only those of `*label` if that is given. */
static void visit(struct scan *scan, size_t cell, const uint32_t *label)
{
    const struct engram_rows *codes = &scan->photo->cells[cell].codes;
    for (size_t first = 0, run = 0; first < codes->count; first += run) {
        int32_t distances[PHOTO_BATCH];
        run = engram_photo_measure(&scan->photo->projection, scan->code, codes, first, distances);
        const uint8_t *row = engram_rows_at(codes, first);
        for (size_t i = 0; i < run; i++, row += codes->row_size) {
            struct photo_neighbour next = {(const void *)row, distances[i]};
            if (!label && is_nearer(next, scan->nearest)) {
                scan->nearest = next;
            }
            if (next.distance <= scan->bounds[next.code->label % SLOTS] &&
                (!label || next.code->label == *label)) {
                offer(scan, next);
            }
        }
    }
}

static void visit_nearest_cells(struct scan *scan)
{
    const struct engram_photo *photo = scan->photo;
    for (size_t seen = 0, visits = 0; seen < photo->count && seen < EXAMPLES_SEEN; visits++) {
        size_t cell = visits == 0
                          ? engram_photo_nearest_cell(photo, scan->code, scan->cell_distances)
                          : engram_photo_take_cell(photo, scan->cell_distances);
        visit(scan, cell, NULL);
        seen += photo->cells[cell].codes.count;
    }
}

/* Finds an example for a candidate that the nearest cells did not have: in the next that has. */
static void visit_further_cells(struct scan *scan, const struct photo_candidate *candidate)
{
    const struct engram_photo *photo = scan->photo;
    uint32_t label = candidate->best.code->label;
    int32_t distances[PHOTO_MOST_CELLS];
    for (size_t i = 0; i < photo->centres.count; i++) {
        bool may_have_it = photo->cells[i].labels & photo_label_bit(label);
        distances[i] = may_have_it ? scan->cell_distances[i] : PHOTO_TAKEN;
    }
    while (!candidate->example.code) {
        visit(scan, engram_photo_take_cell(photo, distances), &label);
    }
}

/* The place of `label` among the candidates, or else their count. */
static size_t place_of(const struct photo_ranking *ranking, uint32_t label)
{
    size_t place = 0;
    while (place < ranking->count && ranking->candidates[place].best.code->label != label) {
        place++;
    }
    return place;
}

/*
 * A correction is an example that the prototypes name as nothing, or as a close rival of its label.
 * If they firmly name it as something else, its label is more likely wrong, and it has no reach.
 */
static double reach_of(const struct engram_photo *photo, const struct photo_code *example,
                       bool is_fitted)
{
    struct photo_ranking ranking;
    engram_photo_rank(photo, example, PHOTO_RIVALS, &ranking);
    size_t place = place_of(&ranking, example->label);
    struct engram_photo_evidence evidence;
    bool is_unknown =
        engram_photo_score(photo, &ranking, &evidence) < engram_photo_min_score(photo);
    if (!is_unknown && (place == 0 || place == ranking.count)) {
        return 0;
    }
    if (!is_fitted) {
        return UNFITTED_REACH;
    }
    return is_unknown && place > 0 ? MISREAD_REACH : FITTED_REACH;
}

/* A drawing's code is a mean of views, and so as good as a prototype. */
static double factor_of(const struct engram_photo *photo, struct photo_neighbour example,
                        int32_t nearest_prototype)
{
    if (example.distance >= nearest_prototype) {
        return USUAL_FACTOR;
    }
    const struct photo_place *place =
        engram_rows_at(&photo->places, engram_photo_index(photo, example.code->serial));
    if (place->weight == ENGRAM_PHOTO_DRAWING_WEIGHT) {
        return 1;
    }
    return example.distance < reach_of(photo, example.code, place->group > 0) * nearest_prototype
               ? EXCEPTION_FACTOR
               : USUAL_FACTOR;
}

/* The nearest example of all stands in for its label's prototype, if it is near enough. */
static void let_nearest_stand_in(const struct scan *scan)
{
    struct photo_ranking *ranking = scan->ranking;
    struct photo_candidate favoured = {scan->nearest, scan->nearest};
    double factor = factor_of(scan->photo, scan->nearest, ranking->candidates[0].best.distance);
    favoured.best.distance = (int32_t)(factor * scan->nearest.distance);
    size_t place = place_of(ranking, scan->nearest.code->label);
    place -= place == ranking->count;
    if (ranks_before(scan->photo, &favoured, &ranking->candidates[place])) {
        insert(scan->photo, ranking, place, favoured);
    }
}

void engram_photo_search(const struct engram_photo *photo, const struct photo_code *code,
                         size_t wanted, struct photo_ranking *ranking)
{
    engram_photo_rank(photo, code, wanted, ranking);
    if (ranking->count == 0) {
        return;
    }
    struct scan scan; /* too large to clear for each crop */
    scan.photo = photo;
    scan.code = code;
    scan.ranking = ranking;
    scan.nearest = NOT_FOUND;
    for (size_t i = 0; i < SLOTS; i++) {
        scan.bounds[i] = PHOTO_FAR;
    }
    visit_nearest_cells(&scan);
    for (size_t i = 0; i < ranking->count; i++) {
        if (!ranking->candidates[i].example.code) {
            visit_further_cells(&scan, &ranking->candidates[i]);
        }
    }
    for (size_t i = 1; i < ranking->count; i++) { /* the examples settle ties */
        insert(photo, ranking, i, ranking->candidates[i]);
    }
    if (scan.nearest.code->label != ENGRAM_NO_LABEL) {
        let_nearest_stand_in(&scan);
    }
}

/*
 * How far a code lies on the side of `best`, along the line from `rival` to it: 0 midway, and 1 at
 * `best`. Labels that look alike lie close together, so a small lead between them is worth as much.
 */
static double lead_over(const struct engram_photo *photo, struct photo_neighbour best,
                        struct photo_neighbour rival)
{
    if (!rival.code) {
        return 1;
    }
    int32_t apart = engram_photo_distance(&photo->projection, best.code, rival.code);
    /* A code that all but equals `best` is no matter of chance, however close the rival lies. */
    double least = fmin(LEAST_APART, 10 * best.distance + 1);
    return fmin(1, (rival.distance - best.distance) / fmax(apart, least));
}

/* What a lead leaves of a score: half at a tie, and nothing once the rival is well ahead. */
static double trust(double lead)
{
    double lack = 1 - lead;
    return fmax(0, 1 - lack * lack * lack / 2);
}

static double strength_of(const struct photo_ranking *ranking)
{
    double fainter = (double)(ranking->faintness - ranking->candidates[0].best.code->parts[0]);
    return 1 - fmax(fainter / PHOTO_RADIUS - FAINT, 0);
}

double engram_photo_score(const struct engram_photo *photo, const struct photo_ranking *ranking,
                          struct engram_photo_evidence *evidence)
{
    const struct photo_candidate *first = &ranking->candidates[0];
    if (first->example.distance == 0) { /* a stored picture: its last copy decides */
        double score = is_nearer(first->example, ranking->negative);
        *evidence = (struct engram_photo_evidence){1, 1, score, 1};
        return score;
    }
    double lead = 1;
    for (size_t i = 1; i < ranking->count && i < PHOTO_RIVALS; i++) {
        lead = fmin(lead, lead_over(photo, first->best, ranking->candidates[i].best));
    }
    *evidence = (struct engram_photo_evidence){
        .likeness = photo_cosine(first->best.distance),
        .strength = strength_of(ranking),
        .clearance =
            trust(fmin(1, NEGATIVE_LEAD * lead_over(photo, first->best, ranking->negative))),
        .distinction = trust(lead),
    };
    return engram_photo_unrivalled(*evidence) * evidence->distinction;
}
