/*
 * Scores as the tools of COCO and Pascal VOC do. Each detection, the best first, takes the object
 * of its label that it overlaps most: in COCO the best that is still free, in VOC the best of all.
 * A crowd or a difficult object excuses only detections of its own label.
 */
#include "server/models/detection_card.h"

#include "server/models/model.h"

#include <math.h>
#include <stdlib.h>

static const float LEAST_OVERLAP = 0.5F;

enum {
    COCO_RECALL_STEPS = 100
};

enum event_type {
    EVENT_OBJECT,
    EVENT_RIGHT,
    EVENT_FALSE,
};

struct event {
    uint32_t label;
    enum event_type type;
    double score;
    size_t order;
};

static bool add_event(struct detection_card *card, const char *text, enum event_type type,
                      double score)
{
    const struct label *label = NULL;
    return labels_intern(card->labels, text, &label) &&
           buffer_append(&card->events,
                         &(struct event){label->number, type, score, card->events.size},
                         sizeof(struct event));
}

static float overlap(struct box a, struct box b)
{
    return engram_box_overlap(box_to_core(a), box_to_core(b));
}

/* Whether it counts as a miss if nothing finds it. */
static bool is_sought(const struct mark *object)
{
    return object->kind != MARK_DIFFICULT && object->kind != MARK_CROWD;
}

/* Whether a detection that took no object counts neither way. */
static bool is_excused(const struct scored_frame *frame, struct box box, const char *label)
{
    for (size_t i = 0; i < frame->object_count; i++) {
        const struct mark *region = &frame->objects[i];
        double width = fmin(box.x2, region->box.x2) - fmax(box.x1, region->box.x1);
        double height = fmin(box.y2, region->box.y2) - fmax(box.y1, region->box.y1);
        bool is_within = width > 0 && 2 * width * height >= (box.x2 - box.x1) * (box.y2 - box.y1);
        if (region->kind == MARK_CROWD && is_within &&
            (!region->label || label_is(region->label, label))) {
            return true;
        }
    }
    return false;
}

/* `finders` has the detection that took each object. Returns the count if none is there. */
static size_t best_object(const struct scored_frame *frame, const struct detection *const *finders,
                          struct box box, const char *label)
{
    size_t best = frame->object_count;
    float most = 0;
    for (size_t i = 0; i < frame->object_count; i++) {
        const struct mark *object = &frame->objects[i];
        float share = overlap(object->box, box);
        bool is_open = object->kind != MARK_CROWD && (!finders[i] || frame->rules == RULES_VOC);
        if (share >= LEAST_OVERLAP && share > most && is_open &&
            (!object->label || label_is(object->label, label))) {
            best = i;
            most = share;
        }
    }
    return best;
}

/* A false detection on a missed object is one mistake with it: a wrong name. */
static void visit_mistakes(const struct detection_card *card, const struct scored_frame *frame,
                           const struct detection *const *finders, bool *is_false,
                           detection_mistake_visitor *visit, void *context)
{
    for (size_t i = 0; i < frame->object_count; i++) {
        const struct mark *object = &frame->objects[i];
        if (!is_sought(object) || (finders[i] && finders[i]->score >= card->min_score)) {
            continue;
        }
        struct detection_mistake mistake = {object->box, object->label, NULL};
        for (size_t d = 0; !mistake.detection && d < frame->detection_count; d++) {
            if (is_false[d] && overlap(object->box, frame->detections[d].box) >= LEAST_OVERLAP) {
                mistake.detection = &frame->detections[d];
                is_false[d] = false;
            }
        }
        visit(context, &mistake);
    }
    for (size_t d = 0; d < frame->detection_count; d++) {
        if (is_false[d]) {
            visit(context, &(struct detection_mistake){frame->detections[d].box, NULL,
                                                       &frame->detections[d]});
        }
    }
}

bool detection_card_add(struct detection_card *card, const struct scored_frame *frame,
                        detection_mistake_visitor *visit, void *context)
{
    card->labels = card->labels ? card->labels : labels_create(NULL);
    const struct detection **finders =
        calloc(frame->object_count + 1, sizeof(const struct detection *));
    bool is_false[DETECT_MOST_RESULTS] = {0};
    bool ok = card->labels && finders;
    card->frames++;
    card->coco_frames += frame->rules == RULES_COCO;
    for (size_t i = 0; ok && i < frame->object_count; i++) {
        if (is_sought(&frame->objects[i])) {
            card->objects++;
            ok = add_event(card, frame->objects[i].label, EVENT_OBJECT, INFINITY);
        }
    }
    for (size_t d = 0; ok && d < frame->detection_count; d++) {
        const struct detection *detection = &frame->detections[d];
        if (!detection->is_known) {
            continue;
        }
        const char *label = model_label(frame->model, detection->best);
        size_t object = best_object(frame, finders, detection->box, label);
        bool has_object = object < frame->object_count;
        if (has_object ? !is_sought(&frame->objects[object])
                       : is_excused(frame, detection->box, label)) {
            continue;
        }
        bool is_right = has_object && !finders[object];
        finders[object] = is_right ? detection : finders[object];
        if (detection->score >= card->min_score) {
            card->named++;
            card->right += is_right;
            is_false[d] = !is_right;
        }
        ok = add_event(card, label, is_right ? EVENT_RIGHT : EVENT_FALSE, detection->score);
    }
    if (ok && visit) {
        visit_mistakes(card, frame, finders, is_false, visit, context);
    }
    free(finders);
    return ok;
}

/* By label, and then its objects, and then its detections from the best down. */
static int compare_events(const void *left, const void *right)
{
    const struct event *a = left;
    const struct event *b = right;
    int order = (a->label > b->label) - (a->label < b->label);
    order = order ? order : (a->score < b->score) - (a->score > b->score);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

/*
 * Goes from the worst detection up, keeping the best precision at that recall or beyond. VOC takes
 * the area under that curve, and COCO its mean at 101 recalls.
 */
static double average_precision(const struct event *detections, size_t count, size_t objects,
                                bool is_coco)
{
    size_t right = 0;
    for (size_t i = 0; i < count; i++) {
        right += detections[i].type == EVENT_RIGHT;
    }
    double best = 0;
    double area = 0;
    double samples = 0;
    int step = COCO_RECALL_STEPS;
    for (; count > 0; count--) {
        if (detections[count - 1].type != EVENT_RIGHT) {
            continue;
        }
        double recall = (double)right / (double)objects;
        best = fmax(best, (double)right-- / (double)count);
        area += best;
        double below = right > 0 ? (double)right / (double)objects : -1;
        for (; step >= 0 && step * (1.0 / COCO_RECALL_STEPS) > below; step--) {
            samples += step * (1.0 / COCO_RECALL_STEPS) <= recall ? best : 0;
        }
    }
    return is_coco ? samples / (COCO_RECALL_STEPS + 1) : area / (double)objects;
}

/* Over the labels that some object has; not a number if there are none. */
static double mean_average_precision(struct detection_card *card)
{
    struct event *events = (void *)card->events.data;
    size_t count = card->events.size / sizeof *events;
    if (card->objects == 0) {
        return NAN;
    }
    qsort(events, count, sizeof *events, compare_events);
    double sum = 0;
    double labels = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t objects = 0;
        for (; end < count && events[end].label == events[first].label; end++) {
            objects += events[end].type == EVENT_OBJECT;
        }
        if (objects > 0) {
            sum += average_precision(events + first + objects, end - first - objects, objects,
                                     card->coco_frames == card->frames);
            labels++;
        }
    }
    return sum / labels;
}

void detection_card_write(struct detection_card *card, struct fields *fields)
{
    fields_share(fields, "precision", card->right, card->named);
    fields_share(fields, "recall", card->right, card->objects);
    fields_real(fields, "map50", mean_average_precision(card));
    fields_share(fields, "false_per_frame", card->named - card->right, card->frames);
    fields_count(fields, "frame_count", card->frames);
    fields_real(fields, "min_score", card->min_score);
}

void detection_card_free(struct detection_card *card)
{
    labels_release(card->labels);
    buffer_free(&card->events);
}
