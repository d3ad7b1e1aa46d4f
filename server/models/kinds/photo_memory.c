/* The state that names crops. It keeps each example's code, and the database its pixels. */
#include "server/models/examples.h"
#include "server/models/kinds/photo.h"

#include <stdlib.h>

enum {
    /* A change to more than one example in this many is worth waiting for a fit. */
    LARGE_CHANGE_DIVISOR = 10,
    BYTES_TO_AN_EXAMPLE = 64, /* in a fit: its label, and where its pixels lie */
};

static void free_memory(void *photo)
{
    engram_photo_free(photo);
}

static size_t bytes(const void *photo)
{
    return engram_photo_memory(photo);
}

static enum engram_status copy(void **content, const void *source)
{
    struct engram_photo *photo = NULL;
    enum engram_status status = engram_photo_copy(&photo, source);
    *content = photo;
    return status;
}

static enum engram_status add(void *photo, const void *data, uint32_t label)
{
    struct engram_image image = encoder_pixels_image(data);
    return engram_photo_add(photo, &image, label);
}

static enum engram_status remove_examples(void *photo, const size_t *ascending, size_t count)
{
    return engram_photo_remove(photo, ascending, count);
}

static enum engram_status relabel(void *photo, size_t index, uint32_t label)
{
    return engram_photo_relabel(photo, index, label);
}

/* How many of the examples from `first` on are drawings. */
static size_t count_drawings(const struct model *model, size_t first)
{
    size_t drawings = 0;
    for (size_t i = first; i < model_count(model); i++) {
        drawings += model_entry(model, i)->is_drawing;
    }
    return drawings;
}

/* How many crops the last `count` examples are worth. */
static size_t weight_of_last(const struct model *model, size_t count)
{
    size_t first = count < model_count(model) ? model_count(model) - count : 0;
    return count + (ENGRAM_PHOTO_DRAWING_WEIGHT - 1) * count_drawings(model, first);
}

static enum fit_need need(const struct model *model, const struct change *change)
{
    size_t count = model_count(model);
    if (change->added + change->removed + change->relabelled == 0) {
        return FIT_NONE;
    }
    if (change->added > 1 && weight_of_last(model, change->added) * LARGE_CHANGE_DIVISOR >
                                 weight_of_last(model, count)) {
        return FIT_NOW;
    }
    bool is_quick =
        engram_photo_fit_is_quick(count) && engram_photo_fit_is_quick(weight_of_last(model, count));
    return is_quick ? FIT_QUICKLY : FIT_LATER;
}

/* At least the count of labels, from the range of their numbers. */
static size_t label_bound(const struct model *model)
{
    uint32_t lowest = UINT32_MAX;
    uint32_t highest = 0;
    for (size_t i = 0; i < model_count(model); i++) {
        const struct label *label = model_entry(model, i)->label;
        lowest = label && label->number < lowest ? label->number : lowest;
        highest = label && label->number > highest ? label->number : highest;
    }
    return lowest <= highest ? highest - lowest + 1 : 0;
}

size_t photo_fit_bytes(const struct model *model)
{
    size_t count = model_count(model);
    return engram_photo_fit_memory(count, count_drawings(model, 0), label_bound(model)) +
           count * BYTES_TO_AN_EXAMPLE + SPOOL_MEMORY_BYTES;
}

static struct fit_memory memory(const struct model *model, size_t threads)
{
    (void)threads;
    return (struct fit_memory){.peak = photo_fit_bytes(model)};
}

static struct engram_image example_image(void *examples, size_t index)
{
    return encoder_pixels_image(examples_data(examples, index).data);
}

struct engram_photo_source photo_source(const struct examples *examples)
{
    size_t count = model_count(examples->model);
    uint32_t *labels = calloc(count + 1, sizeof *labels);
    for (size_t i = 0; labels && i < count; i++) {
        labels[i] = label_number(model_entry(examples->model, i)->label);
    }
    return (struct engram_photo_source){(void *)examples, count, labels, example_image};
}

static bool fit(void **content, const struct model *model, struct examples *examples,
                const struct engram_work *work, struct error *error)
{
    struct engram_photo_source source = photo_source(examples);
    struct engram_photo *photo = NULL;
    bool ok = (source.labels || error_no_memory(error)) && examples_read_data(examples, 0, error) &&
              error_check(error, engram_photo_fit(&photo, model->kernels, &source, work));
    *content = photo;
    free((void *)source.labels);
    return ok;
}

static size_t saved_size(const void *photo)
{
    return engram_photo_saved_size(photo);
}

static void save(const void *photo, void *saved)
{
    engram_photo_save(photo, saved);
}

static enum engram_status load(void **content, const struct model *model, const uint32_t *labels,
                               size_t count, struct span saved)
{
    struct engram_photo *photo = NULL;
    enum engram_status status =
        engram_photo_load(&photo, model->kernels, saved.data, saved.size, labels, count);
    *content = photo;
    return status;
}

const struct state_type photo_memory_state = {
    .name = "memory",
    .fit =
        &(const struct fit){
            .version = ENGRAM_PHOTO_VERSION,
            .can_lag = true,
            .need = need,
            .memory = memory,
            .run = fit,
            .saved_size = saved_size,
            .save = save,
            .load = load,
        },
    .free = free_memory,
    .bytes = bytes,
    .copy = copy,
    .add = add,
    .remove = remove_examples,
    .relabel = relabel,
};
