/* Camera crops. The memory keeps a code for each example, and the database keeps its pixels. */
#include "server/models/examples.h"
#include "server/models/kind.h"

#include <engram/photo.h>

enum {
    MOST_EXAMPLES = 400000
};

struct memory {
    const struct engram_kernels *kernels;
    struct engram_photo *photo; /* NULL until fitted or loaded */
};

static const struct setting min_similarity = {
    .name = "min_score",
    .number = VALUE_REAL,
    .most = 1,
    .words = {"auto"},
    .change = SETTING_APPLIES,
};

static struct engram_photo *photo_of(const void *memory)
{
    return ((const struct memory *)memory)->photo;
}

static bool complete(struct settings *settings, struct error *error)
{
    (void)error;
    settings_default(settings, &min_similarity, value_text(min_similarity.words[0]));
    return true;
}

static size_t capacity(const struct settings *settings)
{
    (void)settings;
    return MOST_EXAMPLES;
}

static enum engram_status init(void *memory, const struct settings *settings,
                               const struct engram_kernels *kernels)
{
    (void)settings;
    ((struct memory *)memory)->kernels = kernels;
    return ENGRAM_OK;
}

static enum engram_status share(void *copy, const void *source)
{
    struct memory *memory = copy;
    memory->kernels = ((const struct memory *)source)->kernels;
    return engram_photo_copy(&memory->photo, photo_of(source));
}

static void release(void *memory)
{
    engram_photo_free(photo_of(memory));
}

static size_t bytes(const void *memory)
{
    return photo_of(memory) ? engram_photo_memory(photo_of(memory)) : 0;
}

static enum engram_status add(void *memory, const void *data, uint32_t label)
{
    struct engram_image image = encoding_pixels_image(data);
    return engram_photo_add(photo_of(memory), &image, label);
}

static enum engram_status remove_examples(void *memory, const size_t *ascending, size_t count)
{
    return engram_photo_remove(photo_of(memory), ascending, count);
}

static enum engram_status relabel(void *memory, size_t index, uint32_t label)
{
    return engram_photo_relabel(photo_of(memory), index, label);
}

static struct engram_image example_image(void *examples, size_t index)
{
    return encoding_pixels_image(examples_data(examples, index).data);
}

static enum engram_status fit(void *opaque, const struct examples *examples,
                              const struct engram_work *work)
{
    struct memory *memory = opaque;
    struct engram_photo_source source = {(void *)examples, examples->count, examples->labels,
                                         example_image};
    engram_photo_free(memory->photo);
    return engram_photo_fit(&memory->photo, memory->kernels, &source, work);
}

static size_t saved_size(const void *memory)
{
    return engram_photo_saved_size(photo_of(memory));
}

static void save(const void *memory, void *saved)
{
    engram_photo_save(photo_of(memory), saved);
}

static enum engram_status load(void *opaque, const struct examples *examples, struct span saved)
{
    struct memory *memory = opaque;
    return engram_photo_load(&memory->photo, memory->kernels, saved.data, saved.size,
                             examples->labels, examples->count);
}

static enum engram_status recall(const void *memory, struct inquiry *inquiry)
{
    enum engram_status status = ENGRAM_OK;
    for (size_t i = 0; i < inquiry->count && status == ENGRAM_OK; i++) {
        struct engram_image image = encoding_pixels_image(inquiry->cues[i]);
        status = engram_photo_recall(photo_of(memory), &image, inquiry->top_k,
                                     &inquiry->matches[i * inquiry->top_k],
                                     &inquiry->outcomes[i].candidate_count);
    }
    return status;
}

static double min_score(const void *memory, const struct settings *settings)
{
    struct value chosen = settings_get(settings, &min_similarity);
    return chosen.type == VALUE_REAL ? chosen.real : engram_photo_min_score(photo_of(memory));
}

static struct fact calibration(const void *memory)
{
    return (struct fact){"calibrated_min_score",
                         value_real(engram_photo_min_score(photo_of(memory)))};
}

static const struct derivation projection = {
    .version = ENGRAM_PHOTO_VERSION,
    .uses_labels = true,
    .is_quick = engram_photo_fit_is_quick,
    .derive = fit,
    .saved_size = saved_size,
    .save = save,
    .load = load,
};

const struct kind kind_photo = {
    .name = "photo",
    .settings = (const struct setting *const[]){&min_similarity, NULL},
    .encoding = &encoding_pixels,
    .takes_negatives = true,
    .distrusts_file_names = true,
    .when_full = "forget some, or divide them among several models",
    .complete = complete,
    .capacity = capacity,
    .memory_size = sizeof(struct memory),
    .init = init,
    .share = share,
    .release = release,
    .bytes = bytes,
    .add = add,
    .remove = remove_examples,
    .relabel = relabel,
    .derivation = &projection,
    .recall = recall,
    .min_score = min_score,
    .fact = calibration,
};
