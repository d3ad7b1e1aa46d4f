/*
 * Finding wrong labels. Recall cannot, since each example matches itself; nor can the model's own
 * codes, since a fit bends its axes to suit every label that it is given. So each half of the
 * examples is judged by a fit to the other half.
 */
#include "core/photo/fit.h"
#include "core/photo/search.h"

#include <stdlib.h>

enum {
    TASK_EXAMPLES = 256,
    /* Of a label's half, a fit studies this many and a share of the rest, so that it is quick. */
    ALWAYS_STUDIED = 16,
    STUDIED_ONE_IN = 6,
    VIEWS = 2,
};

struct example {
    size_t index;
    uint32_t label;
};

struct audit {
    const struct engram_photo_source *source;
    const struct engram_work *work;
    struct engram_photo_suspect *suspects; /* one for each example */
    struct example *sorted;                /* by label, and then by index */

    /* The current model has the examples that it studied, and then those that it judges. */
    const struct engram_photo *photo;
    size_t *members;  /* their indices in the source */
    uint32_t *labels; /* beside them: the index of the label's first example */
    size_t studied;
    size_t count;
};

/* How far a member is from its label, as that would be without it. */
static double distance_to_rest(const struct engram_photo *photo, size_t member)
{
    const struct photo_code *code = engram_photo_stored(photo, member);
    if (code->label != ENGRAM_NO_LABEL) {
        struct photo_code rest;
        engram_photo_prototype_without(photo, member, &rest);
        if (rest.square < PHOTO_FAR) {
            return engram_photo_distance(&photo->projection, code, &rest);
        }
    }
    /* A negative example, or a label's only one, is in doubt if another label would claim it. */
    return (1 - engram_photo_min_score(photo)) * PHOTO_RIGHT_ANGLE;
}

/* Sets a member against the rest of its label, and against the nearest other label. */
static struct engram_photo_suspect judge(const struct audit *audit, size_t member)
{
    const struct photo_code *code = engram_photo_stored(audit->photo, member);
    struct engram_photo_suspect suspect = {.index = audit->members[member], .doubt = -1};
    struct photo_ranking ranking;
    engram_photo_rank(audit->photo, code, 2, &ranking);
    size_t place = ranking.count > 0 && ranking.candidates[0].best.code->label == code->label;
    if (place < ranking.count) {
        double distance = distance_to_rest(audit->photo, member);
        suspect.rival = ranking.candidates[place].best.code->label;
        suspect.doubt = (distance + 1) / (distance + ranking.candidates[place].best.distance + 2);
    }
    return suspect;
}

static void judge_some(void *argument, size_t task)
{
    const struct audit *audit = argument;
    size_t first = audit->studied + task * TASK_EXAMPLES;
    bool goes_on = engram_work_proceed(audit->work, NULL, 0, 0);
    for (size_t i = first; goes_on && i < first + TASK_EXAMPLES && i < audit->count; i++) {
        audit->suspects[audit->members[i]] = judge(audit, i);
    }
}

static bool is_studied(size_t place, size_t half_size)
{
    size_t wanted = ALWAYS_STUDIED + half_size / STUDIED_ONE_IN;
    return place * wanted % half_size < wanted;
}

static bool is_drawing(const struct audit *audit, size_t index)
{
    struct engram_image image = audit->source->example(audit->source->context, index);
    return engram_image_is_drawing(&image);
}

/*
 * Lists the earlier or the later half of each label, or only those of it that are to be studied.
 * Frames of one scene tend to be taught together, and so stay on one side. A drawing that is alone
 * in its label says what the label is, so it is always studied.
 */
static void list_half(struct audit *audit, bool is_later, bool to_study)
{
    const struct example *sorted = audit->sorted;
    for (size_t first = 0, end = 0; first < audit->source->count; first = end) {
        while (end < audit->source->count && sorted[end].label == sorted[first].label) {
            end++;
        }
        size_t middle = first + (end - first + sorted[first].index % 2) / 2;
        size_t from = is_later ? middle : first;
        size_t size = is_later ? end - middle : middle - first;
        if (to_study && end - first == 1 && is_drawing(audit, sorted[first].index)) {
            from = first;
            size = 1;
        }
        bool is_negative = sorted[first].label == ENGRAM_NO_LABEL;
        for (size_t i = 0; i < size; i++) {
            if (!to_study || (!is_negative && is_studied(i, size))) {
                audit->members[audit->count] = sorted[from + i].index;
                audit->labels[audit->count++] =
                    is_negative ? ENGRAM_NO_LABEL : (uint32_t)sorted[first].index;
            }
        }
    }
}

static struct engram_image member_image(void *context, size_t member)
{
    const struct audit *audit = context;
    return audit->source->example(audit->source->context, audit->members[member]);
}

static enum engram_status judge_half(struct audit *audit, const struct engram_kernels *kernels,
                                     bool is_later)
{
    audit->count = 0;
    list_half(audit, !is_later, true);
    audit->studied = audit->count;
    list_half(audit, is_later, false);
    struct engram_photo_source members = {audit, audit->count, audit->labels, member_image};
    struct engram_photo *photo = NULL;
    enum engram_status status = engram_photo_fit_part(
        &photo, kernels, &members, (struct photo_study){audit->studied, VIEWS}, audit->work);
    if (status != ENGRAM_OK) {
        return status;
    }
    audit->photo = photo;
    size_t judged = audit->count - audit->studied;
    engram_parallel_for(audit->work, (judged + TASK_EXAMPLES - 1) / TASK_EXAMPLES, judge_some,
                        audit);
    engram_photo_free(photo);
    return engram_work_proceed(audit->work, NULL, 0, 0) ? ENGRAM_OK : ENGRAM_CANCELLED;
}

static int by_label_then_index(const void *first, const void *second)
{
    const struct example *a = first;
    const struct example *b = second;
    if (a->label != b->label) {
        return a->label > b->label ? 1 : -1;
    }
    return (a->index > b->index) - (a->index < b->index);
}

static int most_doubtful_first(const void *first, const void *second)
{
    const struct engram_photo_suspect *a = first;
    const struct engram_photo_suspect *b = second;
    if (a->doubt != b->doubt) {
        return a->doubt < b->doubt ? 1 : -1;
    }
    return (a->index > b->index) - (a->index < b->index);
}

static enum engram_status run(struct audit *audit, const struct engram_kernels *kernels)
{
    size_t count = audit->source->count;
    for (size_t i = 0; i < count; i++) {
        audit->sorted[i] = (struct example){i, audit->source->labels[i]};
    }
    qsort(audit->sorted, count, sizeof *audit->sorted, by_label_then_index);
    enum engram_status status = judge_half(audit, kernels, false);
    return status == ENGRAM_OK ? judge_half(audit, kernels, true) : status;
}

enum engram_status engram_photo_audit(const struct engram_kernels *kernels,
                                      const struct engram_photo_source *source,
                                      struct engram_photo_suspect *suspects, size_t *found,
                                      const struct engram_work *work)
{
    *found = 0;
    if (!engram_photo_is_valid_source(source)) {
        return ENGRAM_INVALID;
    }
    if (source->count == 0) {
        return ENGRAM_OK;
    }
    struct audit audit = {.source = source, .work = work, .suspects = suspects};
    audit.sorted = calloc(source->count, sizeof *audit.sorted);
    audit.members = calloc(2 * source->count, sizeof *audit.members);
    audit.labels = calloc(2 * source->count, sizeof *audit.labels);
    enum engram_status status =
        audit.sorted && audit.members && audit.labels ? run(&audit, kernels) : ENGRAM_NO_MEMORY;
    if (status == ENGRAM_OK) {
        qsort(suspects, source->count, sizeof *suspects, most_doubtful_first);
        while (*found < source->count && suspects[*found].doubt >= 0) {
            ++*found;
        }
    }
    free(audit.sorted);
    free(audit.members);
    free(audit.labels);
    return status;
}
