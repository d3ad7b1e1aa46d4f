#include "core/detect/examine.h"

#include "core/detect/boost.h"

#include <stdlib.h>

enum {
    STAGE = 256,                     /* trees of the verifier between two chances to give up */
    ALWAYS_EXAMINED = 40,            /* proposals, shared among the families */
    EXAMINED_SCORE = 2 * BOOST_UNIT, /* from which a further one is examined too */
};

static const float MAX_MOVE = 0.3F; /* of a side, as a share of the box, so that none cross */
static const float HOPELESS = -6;   /* a score that no more trees or looks would make up for */

/* A box wins over a much smaller one inside it, unless that one's log odds lead by this. */
static const float WHOLE_LEAD = 1.5F;

struct examination {
    struct examiner examiner;
    struct find *finds; /* a place for each proposal */
    struct proposals proposals[];
};

static float sum_trees(const struct scan_tree *trees, size_t count, const int8_t *features)
{
    int32_t sum = 0;
    for (size_t t = 0; t < count; t++) {
        sum += scan_leaf(&trees[t], features);
    }
    return (float)sum;
}

float engram_examine_score(const struct family *family, const int8_t *look)
{
    float score = 0;
    for (size_t done = 0; done < family->verifier_count && score >= HOPELESS; done += STAGE) {
        size_t left = family->verifier_count - done;
        score += sum_trees(family->verifier + done, left < STAGE ? left : STAGE, look) / BOOST_UNIT;
    }
    return score;
}

static struct engram_box move_sides(const struct family *family, struct engram_box box,
                                    const int8_t *look)
{
    float moves[BOX_SIDES];
    for (size_t side = 0; side < BOX_SIDES; side++) {
        float move = sum_trees(family->refiners[side], family->refiner_count, look) / REFINER_UNIT;
        moves[side] =
            fminf(fmaxf(move, -MAX_MOVE), MAX_MOVE) * (side % 2 ? box_height(box) : box_width(box));
    }
    return (struct engram_box){box.left + moves[0], box.top + moves[1], box.right + moves[2],
                               box.bottom + moves[3]};
}

struct engram_box engram_examine_sides(const struct family *family, const struct pyramid *pyramid,
                                       struct engram_box box, struct examiner *examiner)
{
    engram_window_look(pyramid, box, false, &examiner->scratch, examiner->look);
    return move_sides(family, box, examiner->look);
}

static float score_box(const struct family *family, const struct pyramid *pyramid,
                       struct engram_box box, bool is_mirrored, struct examiner *examiner)
{
    engram_window_look(pyramid, box, is_mirrored, &examiner->scratch, examiner->look);
    return engram_examine_score(family, examiner->look);
}

/* Moves the sides three times, and takes the mean of three looks. Returns false if it is hopeless.
 */
static bool examine(const struct family *family, const struct pyramid *pyramid,
                    struct engram_box box, struct examiner *examiner, struct find *find)
{
    box = engram_examine_sides(family, pyramid, box, examiner);
    float sum = score_box(family, pyramid, box, false, examiner);
    if (sum < HOPELESS) {
        return false;
    }
    box = move_sides(family, box, examiner->look);
    sum += score_box(family, pyramid, box, true, examiner);
    struct engram_box mirrored = move_sides(family, box, examiner->look);
    sum += score_box(family, pyramid, box, false, examiner);
    struct engram_box plain = move_sides(family, box, examiner->look);
    /* The mean of the two, of which the first must be mirrored back. */
    float twice_middle = box.left + box.right;
    box = (struct engram_box){
        (plain.left + twice_middle - mirrored.right) / 2, (plain.top + mirrored.top) / 2,
        (plain.right + twice_middle - mirrored.left) / 2, (plain.bottom + mirrored.bottom) / 2};
    *find = (struct find){box, family->slope * sum / 3 + family->offset};
    return sum / 3 >= HOPELESS;
}

/* The likeliest first, in an order without ties. */
static int compare_finds(const void *left, const void *right)
{
    const struct find *a = left;
    const struct find *b = right;
    int order = (a->odds < b->odds) - (a->odds > b->odds);
    order = order ? order : (a->box.top > b->box.top) - (a->box.top < b->box.top);
    return order ? order : (a->box.left > b->box.left) - (a->box.left < b->box.left);
}

/* Takes the finds from the likeliest down. The tip of a triangle must not hide the whole of it. */
static void keep_if_best(struct finds *finds, struct find find)
{
    size_t rivals = 0;
    struct find *rival = NULL;
    for (size_t i = 0; i < finds->count; i++) {
        if (boxes_show_the_same(find.box, finds->items[i].box)) {
            rival = &finds->items[i];
            rivals++;
        }
    }
    if (!rival) {
        finds->items[finds->count++] = find;
    } else if (rivals == 1 && box_area(find.box) > 2 * box_area(rival->box) &&
               find.odds > fmaxf(rival->odds - WHOLE_LEAD, 0)) {
        *rival = find;
    }
}

static enum engram_status examine_proposals(const struct engram_detector *detector,
                                            const struct pyramid *pyramid,
                                            const struct engram_work *work,
                                            struct examination *examination, struct finds *finds)
{
    size_t count = 0;
    for (size_t f = 0; f < detector->header.counts.families; f++) {
        const struct proposals *proposals = &examination->proposals[f];
        if (!engram_work_proceed(work, NULL, 0, 0)) {
            return ENGRAM_CANCELLED;
        }
        for (size_t i = 0; i < proposals->count; i++) {
            count += examine(&detector->families[f], pyramid, proposals->items[i].box,
                             &examination->examiner, &examination->finds[count]);
        }
    }
    qsort(examination->finds, count, sizeof *examination->finds, compare_finds);
    for (size_t i = 0; i < count && finds->count < MAX_FINDS; i++) {
        keep_if_best(finds, examination->finds[i]);
    }
    return ENGRAM_OK;
}

static size_t examination_size(size_t families)
{
    return sizeof(struct examination) +
           families * (sizeof(struct proposals) + MAX_PROPOSALS * sizeof(struct find));
}

size_t engram_examine_memory(const struct engram_detector *detector, size_t threads)
{
    size_t families = detector->header.counts.families;
    return examination_size(families) + engram_propose_memory(families, threads);
}

enum engram_status engram_examine_frame(const struct engram_detector *detector,
                                        const struct pyramid *pyramid, struct size_range sizes,
                                        const struct engram_work *work, struct finds *finds)
{
    size_t families = detector->header.counts.families;
    finds->count = 0;
    if (families == 0) {
        return ENGRAM_OK;
    }
    struct examination *examination = calloc(1, examination_size(families));
    if (!examination) {
        return ENGRAM_NO_MEMORY;
    }
    examination->finds = (struct find *)(examination->proposals + families);
    struct scan_goal goal = {sizes, ALWAYS_EXAMINED / (families + 1) + 1, EXAMINED_SCORE};
    enum engram_status status =
        engram_propose(detector->families, families, pyramid, goal, work, examination->proposals);
    if (status == ENGRAM_OK) {
        status = examine_proposals(detector, pyramid, work, examination, finds);
    }
    free(examination);
    return status;
}
