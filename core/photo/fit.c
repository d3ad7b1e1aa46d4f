#include "core/photo/fit.h"

#include <engram/random.h>

#include "core/photo/discriminant.h"
#include "core/photo/threshold.h"

#include <stdlib.h>

enum {
    QUICK_COUNT = 100,         /* crops, or what is worth as many */
    BYTES_TO_AN_EXAMPLE = 128, /* its place and its order, beside its code */
    TASK_EXAMPLES = 8,
    STEP_EXAMPLES = 256, /* between reports of progress */
    CELL_SIZE = 128,     /* on average, until there are PHOTO_MOST_CELLS */
    SAMPLE_TO_A_CELL = 24,
    CENTRE_ROUNDS = 3,
};

struct fit {
    struct engram_photo *photo;
    const struct engram_photo_source *source;
    struct engram_photo_source studied; /* the start of it */
    const struct engram_work *work;
    struct photo_training_set set;
    uint8_t *codes;             /* of each example, as a table would keep them */
    struct photo_place *places; /* likewise */
    size_t first;               /* example of the current step */
    void (*step)(const struct fit *fit, size_t example);
};

bool engram_photo_fit_is_quick(size_t weight)
{
    return weight <= QUICK_COUNT;
}

size_t engram_photo_fit_memory(size_t count, size_t drawings, size_t labels)
{
    size_t views = engram_photo_training_set_bound(count, drawings, labels);
    size_t axes = engram_photo_axes_for(labels);
    return sizeof(struct engram_photo) + axes * sizeof(struct photo_axis) +
           count * (BYTES_TO_AN_EXAMPLE + 3 * axes) + views * sizeof(struct photo_view) +
           engram_photo_discriminate_memory(views, labels);
}

static void run_task(void *argument, size_t task)
{
    const struct fit *fit = argument;
    size_t first = fit->first + task * TASK_EXAMPLES;
    for (size_t i = first; i < first + TASK_EXAMPLES && i < fit->source->count; i++) {
        fit->step(fit, i);
    }
}

static enum engram_status for_each_example(struct fit *fit, const char *stage,
                                           void (*step)(const struct fit *, size_t))
{
    size_t count = fit->source->count;
    fit->step = step;
    for (fit->first = 0; fit->first < count; fit->first += STEP_EXAMPLES) {
        size_t some = count - fit->first < STEP_EXAMPLES ? count - fit->first : STEP_EXAMPLES;
        engram_parallel_for(fit->work, (some + TASK_EXAMPLES - 1) / TASK_EXAMPLES, run_task, fit);
        if (!engram_work_proceed(fit->work, stage, fit->first + some, count)) {
            return ENGRAM_CANCELLED;
        }
    }
    return ENGRAM_OK;
}

static struct photo_code *code_of(const struct fit *fit, size_t example)
{
    return (void *)(fit->codes + example * photo_code_size(&fit->photo->projection));
}

static void find_code(const struct fit *fit, size_t example)
{
    struct engram_image image = fit->source->example(fit->source->context, example);
    engram_photo_code(&fit->photo->projection, &image, code_of(fit, example));
    code_of(fit, example)->label = fit->source->labels[example];
}

static void find_place(const struct fit *fit, size_t example)
{
    struct engram_image image = fit->source->example(fit->source->context, example);
    fit->places[example] = engram_photo_place(fit->photo, &image, code_of(fit, example));
}

/* By k-means on a sample. The first round gives each centre one code; the rest draw it to many. */
static enum engram_status place_centres(const struct fit *fit)
{
    struct engram_photo *photo = fit->photo;
    size_t count = fit->source->count;
    size_t cells =
        1 + count / CELL_SIZE < PHOTO_MOST_CELLS ? 1 + count / CELL_SIZE : PHOTO_MOST_CELLS;
    size_t axes = photo->projection.axes.count;
    float *sums = calloc(cells * axes, sizeof *sums);
    bool ok = sums != NULL;
    while (ok && photo->centres.count < cells) {
        ok = engram_rows_append(&photo->centres) != NULL;
    }
    struct engram_random random = {1};
    for (size_t round = 0; ok && cells > 1 && round <= CENTRE_ROUNDS; round++) {
        for (size_t i = 0; i < (round == 0 ? cells : cells * SAMPLE_TO_A_CELL); i++) {
            const struct photo_code *code = code_of(fit, engram_random_below(&random, count));
            int32_t distances[PHOTO_MOST_CELLS];
            size_t cell = round == 0 ? i : engram_photo_nearest_cell(photo, code, distances);
            for (size_t part = 0; part < axes; part++) {
                sums[cell * axes + part] += (float)code->parts[part];
            }
        }
        for (size_t i = 0; i < cells; i++) { /* no page is shared yet, so editing cannot fail */
            engram_photo_round(&photo->projection, sums + i * axes,
                               engram_rows_edit(&photo->centres, i));
        }
    }
    free(sums);
    return ok ? ENGRAM_OK : ENGRAM_NO_MEMORY;
}

static enum engram_status store_examples(struct fit *fit)
{
    size_t count = fit->source->count;
    fit->codes = calloc(count + 1, photo_code_size(&fit->photo->projection));
    fit->places = calloc(count + 1, sizeof *fit->places);
    enum engram_status status =
        fit->codes && fit->places ? for_each_example(fit, "encoding", find_code) : ENGRAM_NO_MEMORY;
    if (status == ENGRAM_OK) {
        status = place_centres(fit);
    }
    if (status == ENGRAM_OK) {
        status = for_each_example(fit, "indexing", find_place);
    }
    if (status == ENGRAM_OK) {
        status = engram_photo_prepare(fit->photo, fit->source->labels, count);
    }
    for (size_t group = 1; status == ENGRAM_OK && group < fit->set.group_count; group++) {
        for (size_t i = 0; i < fit->set.groups[group].count; i++) {
            fit->places[fit->set.groups[group].examples[i].index].group = (uint16_t)group;
        }
    }
    for (size_t i = 0; status == ENGRAM_OK && i < count; i++) {
        status = engram_photo_store(fit->photo, code_of(fit, i), fit->places[i]);
    }
    return status;
}

static enum engram_status run(struct fit *fit, size_t views)
{
    struct engram_photo *photo = fit->photo;
    enum engram_status status =
        engram_photo_training_set_plan(&fit->set, &fit->studied, &photo->projection.encoder, views);
    if (status == ENGRAM_OK) {
        size_t axes = engram_photo_axes_for(fit->set.group_count - 1);
        engram_rows_init(&photo->biases, axes);
        status = engram_photo_discriminate(&photo->projection, axes, &photo->biases, &(double){0},
                                           &fit->set, fit->work);
    }
    if (status == ENGRAM_OK) {
        engram_photo_start(photo);
        status = store_examples(fit);
    }
    if (status != ENGRAM_OK) {
        return status;
    }
    photo->thresholds = engram_photo_calibrate(photo, &fit->set, fit->work);
    return engram_work_proceed(fit->work, "indexing", 1, 1) ? ENGRAM_OK : ENGRAM_CANCELLED;
}

enum engram_status engram_photo_fit_part(struct engram_photo **out,
                                         const struct engram_kernels *kernels,
                                         const struct engram_photo_source *source,
                                         struct photo_study study, const struct engram_work *work)
{
    struct fit fit = {engram_photo_create(kernels), source, *source, .work = work};
    fit.studied.count = study.examples;
    enum engram_status status = fit.photo ? run(&fit, study.views) : ENGRAM_NO_MEMORY;
    engram_photo_training_set_release(&fit.set);
    free(fit.codes);
    free(fit.places);
    if (status == ENGRAM_OK) {
        *out = fit.photo;
    } else {
        engram_photo_free(fit.photo);
    }
    return status;
}

enum engram_status engram_photo_fit(struct engram_photo **out, const struct engram_kernels *kernels,
                                    const struct engram_photo_source *source,
                                    const struct engram_work *work)
{
    *out = NULL;
    struct photo_study all = {source->count, SIZE_MAX};
    return engram_photo_is_valid_source(source)
               ? engram_photo_fit_part(out, kernels, source, all, work)
               : ENGRAM_INVALID;
}
