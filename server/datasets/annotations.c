#include "server/datasets/annotations.h"

#include "server/datasets/formats.h"
#include "server/datasets/splits.h"

/* One that shows nothing gives way to one that shows something, whatever their formats. */
static unsigned standing(const struct annotation *annotation)
{
    bool is_full = annotation->last_object || annotation->label;
    return (unsigned)(annotation->grade > GRADE_OTHER_SPLIT) << 17 | (unsigned)is_full << 16 |
           (unsigned)annotation->rank << 8 | annotation->grade;
}

/* Moves the best annotation, the earliest of its equals, to the front of the picture's list. */
static void choose_best(struct dataset *dataset, struct file *picture)
{
    uint32_t *best = &picture->annotation;
    for (uint32_t *link = best; *link; link = &catalog_annotation(dataset, *link)->previous) {
        if (standing(catalog_annotation(dataset, *link)) >=
            standing(catalog_annotation(dataset, *best))) {
            best = link;
        }
    }
    uint32_t number = *best;
    struct annotation *chosen = catalog_annotation(dataset, number);
    *best = chosen->previous;
    chosen->previous = picture->annotation;
    picture->annotation = number;

    unsigned splits = 0;
    for (const struct annotation *each = chosen; each;
         each = catalog_annotation(dataset, each->previous)) {
        splits |= each->grade >= chosen->grade ? each->splits : 0U;
    }
    picture->splits = picture->splits ? picture->splits : (uint8_t)splits;
}

bool annotations_read(struct dataset *dataset, struct error *error)
{
    enum dataset_labels labels = dataset->options.labels;
    if (!catalog_next(dataset, FILE_TEXT, NULL, NULL)) {
        return true;
    }
    if (!match_prepare(dataset, error)) {
        return false;
    }
    if (labels != LABELS_FROM_DATASET && labels != LABELS_UNNEEDED) {
        return splits_read_lists(dataset, error);
    }
    if (!voc_read(dataset, error) || !coco_read(dataset, error) || !match_settle(dataset, error) ||
        !yolo_read(dataset, error) || !splits_read_lists(dataset, error) ||
        !csv_read(dataset, error) || !match_settle(dataset, error)) {
        return false;
    }
    FOR_EACH_PICTURE (picture, dataset) {
        if (picture->annotation) {
            choose_best(dataset, picture);
        }
    }
    return true;
}

static bool is_in_fractions(const struct annotation *annotation)
{
    float farthest = annotation->file->farthest;
    return annotation->rank == RANK_YOLO || (farthest > 0 && farthest < 2);
}

/* A sum over the objects, which does not depend on their order. */
static double fingerprint(const struct dataset *dataset, const struct annotation *annotation)
{
    double sum = annotation->label;
    FOR_EACH_OBJECT (object, dataset, annotation) {
        struct box box = object->box;
        sum += (object->label + 1) * (1 + box.x1 + 3 * box.y1 + 5 * box.x2 + 7 * box.y2);
    }
    return sum;
}

static bool check_objects(struct dataset *dataset, const struct file *picture,
                          const struct annotation *annotation, struct error *error)
{
    FOR_EACH_OBJECT (object, dataset, annotation) {
        if (object->kind != MARK_OBJECT) {
            catalog_note(dataset, object->kind == MARK_CROWD ? NOTE_CROWD : NOTE_DIFFICULT,
                         picture);
        }
    }
    for (enum note note = 0; note < NOTE_COUNT; note++) {
        if (annotation->assumed >> note & 1) {
            catalog_note(dataset, note, annotation->file);
        }
    }
    return annotation->rank <= RANK_YOLO || !is_in_fractions(annotation) ||
           REFUSE(error,
                  "\"%.300s\" seems to give the boxes of \"%.300s\" in fractions; in its format "
                  "they are in pixels, so multiply them by the picture's width and height",
                  catalog_path(dataset, annotation->file), catalog_path(dataset, picture));
}

bool annotations_check(struct dataset *dataset, const struct file *picture, struct error *error)
{
    const struct annotation *best = catalog_annotation(dataset, picture->annotation);
    double expected = best->previous ? fingerprint(dataset, best) : 0;
    for (const struct annotation *other = catalog_annotation(dataset, best->previous); other;
         other = catalog_annotation(dataset, other->previous)) {
        if (standing(other) < standing(best)) {
            catalog_note(dataset, NOTE_SECOND_ANNOTATION, other->file);
        } else if (fabs(fingerprint(dataset, other) - expected) > 1e-9 * fabs(expected)) {
            return REFUSE(
                error, "\"%.250s\" and \"%.250s\" disagree about \"%.250s\"; send only one of them",
                catalog_path(dataset, best->file), catalog_path(dataset, other->file),
                catalog_path(dataset, picture));
        }
    }
    return check_objects(dataset, picture, best, error);
}

/* Ultralytics drops a row that is there twice. The tools of COCO and Pascal VOC keep it. */
static bool list_marks(struct dataset *dataset, const struct annotation *annotation,
                       struct markup *markup, struct error *error)
{
    enum scoring_rules rules = annotation->rank == RANK_VOC    ? RULES_VOC
                               : annotation->rank >= RANK_COCO ? RULES_COCO
                                                               : RULES_PLAIN;
    struct string_set seen = {0};
    size_t count = 0;
    bool ok = true;
    buffer_truncate(&dataset->marks, 0);
    FOR_EACH_OBJECT (object, dataset, annotation) {
        const char *label = object->label ? string_set_text(&dataset->labels, object->label) : NULL;
        struct mark mark = {object->box, label, object->kind};
        uint32_t number = (uint32_t)count + 1;
        ok = ok && (rules != RULES_PLAIN ||
                    string_set_add_under(&seen, object->label, span_of(&mark.box, sizeof mark.box),
                                         &number, error));
        if (number > count) {
            buffer_append(&dataset->marks, &mark, sizeof mark);
            count++;
        }
    }
    string_set_free(&seen);
    *markup = (struct markup){
        BUFFER_ITEMS(&dataset->marks, struct mark),
        count,
        {is_in_fractions(annotation), {annotation->width, annotation->height}, rules}};
    return ok && (!dataset->marks.failed || error_no_memory(error));
}

bool dataset_describe(struct dataset *dataset, size_t index, struct dataset_entry *entry,
                      struct error *error)
{
    const struct file *file = catalog_file(dataset, index);
    const struct annotation *annotation = catalog_annotation(dataset, file->annotation);
    *entry = (struct dataset_entry){.use = file->use};
    if (file->use == USE_FOLDER) {
        entry->label = catalog_folder(dataset, file->label)->name;
    }
    if (annotation && file->use == USE_LABEL) {
        entry->label = span_of_text(string_set_text(&dataset->labels, annotation->label));
    }
    return !annotation || file->use != USE_FRAME ||
           list_marks(dataset, annotation, &entry->markup, error);
}
