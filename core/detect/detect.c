/* From a frame to detections: find what might be subjects, name each, and weigh both. */
#include "core/detect/boost.h"
#include "core/detect/examine.h"
#include "core/detect/exceptions.h"

#include <stdlib.h>
#include <string.h>

static const float CERTAIN = 64;         /* the log odds of a taught object */
static const float STATED_SLACK = 0.89F; /* so that a stated least size is served well */
static const float UNCUT = 0.9F; /* the share of a box in the frame from which it counts as whole */
static const double SURE = 0.8;  /* the presence from which a subject is listed unnamed */

/*
 * The memory's reading adds log odds to those that the fit measured for the detector. They follow
 * its lead over the threshold that the memory's own fit measured, so the same numbers serve for
 * drawings, crops and frames, and for few labels or many. They were chosen on held-out frames.
 */
static const double LOG_ODDS_PER_LEAD = 25;
static const double SHORTFALL = 0.08;    /* half of names are right so far below the threshold */
static const double LEAST_LOG_ODDS = -1; /* an untaught subject is unlike every label too */

static const double DISTINCT = 0.6; /* two labels tie below it, however low the threshold is set */

struct search {
    const struct engram_detector *detector;
    const struct engram_photo *photo;
    const struct engram_image *frame;
    const struct engram_detector_query *query;
    struct pyramid pyramid;
    struct finds finds;
    struct window_scratch scratch;
};

/* What the memory makes of a box. */
struct reading {
    size_t count;
    struct engram_photo_evidence evidence;
    struct engram_match candidates[ENGRAM_PHOTO_MAX_TOP_K];
};

static struct engram_box in_frame(const struct search *search, struct engram_box box)
{
    return box_clipped(box, search->frame->width, search->frame->height);
}

static enum engram_status read_crop(const struct search *search, const struct engram_image *crop,
                                    struct engram_box extent, struct reading *reading)
{
    return engram_photo_examine(search->photo, crop, extent, search->query->top_k,
                                reading->candidates, &reading->count, &reading->evidence);
}

/*
 * What the frame's edge cuts off is read both as a part of its subject, and as a whole, which is
 * how a user would have taught it. The better reading counts.
 */
static enum engram_status read_box(const struct search *search, struct engram_box box,
                                   struct reading *reading)
{
    struct engram_box seen = in_frame(search, box);
    struct engram_image crop = box_crop(*search->frame, seen);
    enum engram_status status = read_crop(search, &crop, ENGRAM_PHOTO_WHOLE, reading);
    if (status != ENGRAM_OK || reading->count == 0 || box_area(seen) > UNCUT * box_area(box)) {
        return status;
    }
    box = box_moved(box, -seen.left, -seen.top);
    struct engram_box extent = {box.left / box_width(seen), box.top / box_height(seen),
                                box.right / box_width(seen), box.bottom / box_height(seen)};
    struct reading part;
    status = read_crop(search, &crop, extent, &part);
    if (status == ENGRAM_OK && !engram_photo_is_like_negative(reading->evidence) &&
        part.candidates[0].score > reading->candidates[0].score) {
        *reading = part;
    }
    return status;
}

/* What a likeness adds to the log odds of a subject. */
static double odds_for(const struct search *search, double likeness)
{
    double lead = likeness - engram_photo_min_score(search->photo);
    return fmax(LOG_ODDS_PER_LEAD * lead, LEAST_LOG_ODDS);
}

/* The chance that a find is a subject, and no negative example. */
static double presence_of(const struct search *search, float odds,
                          struct engram_photo_evidence evidence)
{
    return engram_logistic(odds + odds_for(search, evidence.likeness)) * evidence.clearance *
           evidence.clearance;
}

/* The chance that a subject has the best label. It is no clutter, so it may be faint. */
static double has_label(const struct search *search, struct engram_photo_evidence evidence)
{
    double lead = fmin(engram_photo_at_full_strength(evidence) - search->query->min_match,
                       evidence.distinction - DISTINCT);
    return engram_logistic(LOG_ODDS_PER_LEAD * (lead + SHORTFALL));
}

static bool is_wanted(const struct search *search, struct engram_box box)
{
    const struct engram_detector_query *query = search->query;
    box = in_frame(search, box);
    return box_width(box) >= 1 && box_height(box) >= 1 && box_size(box) >= query->min_size &&
           (query->max_size == 0 || box_size(box) <= query->max_size);
}

/* Names a find, and lists it if it is likely enough. */
static enum engram_status add_detection(const struct search *search, const struct find *find,
                                        struct engram_detections *detections,
                                        struct engram_match *matches)
{
    const struct engram_detector_query *query = search->query;
    struct reading reading;
    enum engram_status status = read_box(search, find->box, &reading);
    if (status != ENGRAM_OK) {
        return status;
    }
    struct engram_detection detection = {
        .box = in_frame(search, find->box),
        .presence = presence_of(search, find->odds, reading.evidence),
        .candidate_count = reading.count,
    };
    detection.score = detection.presence * has_label(search, reading.evidence);
    detection.is_named = reading.count > 0 && detection.score >= query->min_score;
    if (!detection.is_named && detection.presence < SURE) {
        return ENGRAM_OK;
    }
    detections->is_truncated = detections->count == ENGRAM_DETECTOR_MAX_FINDS;
    if (!detections->is_truncated) {
        detection.candidates = memcpy(matches + detections->count * query->top_k,
                                      reading.candidates, reading.count * sizeof *matches);
        detections->items[detections->count++] = detection;
    }
    return ENGRAM_OK;
}

static enum engram_status name_finds(struct search *search, const struct engram_work *work,
                                     struct engram_detections *detections,
                                     struct engram_match *matches)
{
    enum engram_status status = ENGRAM_OK;
    for (size_t i = 0; status == ENGRAM_OK && i < search->finds.count && !detections->is_truncated;
         i++) {
        const struct find *find = &search->finds.items[i];
        /* A taught object is certain, so nothing hides it. */
        if (is_wanted(search, find->box) &&
            engram_logistic(find->odds + odds_for(search, 1)) >=
                fmin(search->query->min_score, SURE) &&
            (find->odds == CERTAIN || !engram_exceptions_hide(search->detector, &search->pyramid,
                                                              find->box, &search->scratch))) {
            status = engram_work_proceed(work, NULL, 0, 0)
                         ? add_detection(search, find, detections, matches)
                         : ENGRAM_CANCELLED;
        }
    }
    return status;
}

static bool is_ignored(const struct engram_frame *taught, struct engram_box box)
{
    bool is_inside = false;
    for (size_t i = 0; i < taught->ignored_count; i++) {
        is_inside |= box_shared(box, taught->ignored[i]) >= box_area(box) / 2;
    }
    for (size_t i = 0; i < taught->object_count; i++) {
        is_inside &= !boxes_show_the_same(box, taught->objects[i]);
    }
    return is_inside;
}

/* A taught frame shows its objects. Only in its ignored regions does the detector have a say. */
static void overrule(struct finds *finds, const struct engram_frame *taught)
{
    size_t objects = taught->object_count < MAX_FINDS ? taught->object_count : MAX_FINDS;
    size_t kept = 0;
    for (size_t i = 0; i < finds->count && objects + kept < MAX_FINDS; i++) {
        if (is_ignored(taught, finds->items[i].box)) {
            finds->items[kept++] = finds->items[i];
        }
    }
    memmove(finds->items + objects, finds->items, kept * sizeof *finds->items);
    for (size_t i = 0; i < objects; i++) {
        finds->items[i] = (struct find){taught->objects[i], CERTAIN};
    }
    finds->count = objects + kept;
}

static enum engram_status find_subjects(struct search *search, const struct engram_work *work)
{
    const struct engram_detector_query *query = search->query;
    if (!engram_pyramid_build(&search->pyramid, search->detector->kernels, search->frame)) {
        return ENGRAM_NO_MEMORY;
    }
    float most = query->max_size > 0 ? (float)query->max_size : ENGRAM_DETECTOR_MAX_SIDE;
    float usual = engram_detector_min_size(search->detector->header.smallest, search->frame->width,
                                           search->frame->height);
    struct size_range sizes = {
        query->min_size > 0 ? STATED_SLACK * (float)query->min_size : fminf(most / 2, usual), most};
    enum engram_status status =
        engram_examine_frame(search->detector, &search->pyramid, sizes, work, &search->finds);
    if (status == ENGRAM_OK && query->taught) {
        overrule(&search->finds, query->taught);
    }
    return status;
}

/* Equal scores keep the order in which they were named. */
static int compare_detections(const void *left, const void *right)
{
    const struct engram_detection *a = left;
    const struct engram_detection *b = right;
    int order = (a->score < b->score) - (a->score > b->score);
    return order ? order : (a->candidates > b->candidates) - (a->candidates < b->candidates);
}

static bool query_is_valid(const struct engram_detector_query *query)
{
    return query->min_size >= 0 && query->min_size <= ENGRAM_DETECTOR_MAX_SIDE &&
           query->max_size >= 0 && query->max_size <= ENGRAM_DETECTOR_MAX_SIDE &&
           query->min_score >= 0 && query->min_score <= 1 && query->top_k >= 1 &&
           query->top_k <= ENGRAM_PHOTO_MAX_TOP_K;
}

enum engram_status engram_detect(const struct engram_detector *detector,
                                 const struct engram_photo *photo, const struct engram_image *frame,
                                 const struct engram_detector_query *query,
                                 const struct engram_work *work,
                                 struct engram_detections *detections, struct engram_match *matches)
{
    detections->count = 0;
    detections->is_truncated = false;
    if (!query_is_valid(query) || frame->width - 1 >= ENGRAM_DETECTOR_MAX_SIDE ||
        frame->height - 1 >= ENGRAM_DETECTOR_MAX_SIDE || engram_image_is_drawing(frame)) {
        return ENGRAM_INVALID;
    }
    struct search *search = calloc(1, sizeof *search);
    if (!search) {
        return ENGRAM_NO_MEMORY;
    }
    search->detector = detector;
    search->photo = photo;
    search->frame = frame;
    search->query = query;
    enum engram_status status = find_subjects(search, work);
    if (status == ENGRAM_OK) {
        status = name_finds(search, work, detections, matches);
    }
    engram_pyramid_release(&search->pyramid);
    free(search);
    detections->count = status == ENGRAM_OK ? detections->count : 0;
    qsort(detections->items, detections->count, sizeof *detections->items, compare_detections);
    return status;
}

size_t engram_detect_memory(const struct engram_detector *detector,
                            const struct engram_image *frame, size_t threads)
{
    return sizeof(struct search) + engram_pyramid_size(frame) +
           engram_examine_memory(detector, threads);
}
