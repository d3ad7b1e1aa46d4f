/* ART1: clusters bit patterns. */
#include "server/models/kinds/art.h"
#include "server/models/shape.h"

#include <engram/art1.h>

static const struct setting *const all_settings[] = {
    &setting_width,
    &setting_height,
    &setting_length,
    &setting_threshold,
    &setting_vigilance,
    &setting_max_clusters,
    NULL,
};

static bool complete(struct settings *settings, struct error *error)
{
    if (!shape_complete(settings, error)) {
        return false;
    }
    struct engram_art1_settings core = engram_art1_defaults(settings->shape.length);
    settings_default(settings, &setting_vigilance, value_real(core.vigilance));
    settings_default(settings, &setting_max_clusters, value_integer((int64_t)core.max_clusters));
    return settings_get(settings, &setting_vigilance).real < 1 ||
           FAIL(error, ERROR_INVALID_SETTING,
                "vigilance must be below 1, or nothing could resonate");
}

static bool admits(const struct shape *shape, const void *data, struct error *error)
{
    return engram_art1_check(data, shape->length) == ENGRAM_ART_SOUND ||
           FAIL(error, ERROR_INVALID_INPUT,
                "it is blank, and art1 needs at least one bit that is 1; leave blank inputs out");
}

static enum engram_status init(void *memory, const struct settings *settings,
                               const struct engram_kernels *kernels)
{
    struct engram_art1_settings core = {
        .vigilance = settings_get(settings, &setting_vigilance).real,
        .max_clusters = art_capacity(settings),
    };
    return engram_art1_init(memory, kernels, settings->shape.length, &core);
}

static enum engram_status share(void *copy, const void *source)
{
    return engram_art1_share(copy, source);
}

static void release(void *memory)
{
    engram_art1_release(memory);
}

static size_t bytes(const void *memory)
{
    const struct engram_art1 *art = memory;
    return art->prototypes.count * art->prototypes.row_size;
}

static enum engram_status add(void *memory, const void *prototype, uint32_t label)
{
    (void)label;
    return engram_art1_append(memory, prototype);
}

static enum engram_status remove_clusters(void *memory, const size_t *ascending, size_t count)
{
    return engram_art1_remove(memory, ascending, count);
}

static const void *prototype_at(const void *memory, size_t index)
{
    return engram_art1_prototype(memory, index);
}

static enum engram_status recall(const void *memory, struct inquiry *inquiry)
{
    enum engram_status status = ENGRAM_OK;
    for (size_t i = 0; i < inquiry->count && status == ENGRAM_OK; i++) {
        struct engram_art_observer room;
        status = engram_art1_search(memory, inquiry->cues[i], art_observer(inquiry, i, &room),
                                    &inquiry->outcomes[i].cluster);
    }
    return status;
}

static enum engram_status learn(void *memory, struct inquiry *inquiry)
{
    struct engram_art_observer room;
    return engram_art1_learn(memory, inquiry->cues[0], art_observer(inquiry, 0, &room),
                             &inquiry->outcomes[0].cluster);
}

const struct kind kind_art1 = {
    .name = "art1",
    .settings = all_settings,
    .encoding = &encoding_bits,
    .traces = true,
    .when_full = ART_WHEN_FULL,
    .complete = complete,
    .capacity = art_capacity,
    .admits = admits,
    .memory_size = sizeof(struct engram_art1),
    .init = init,
    .share = share,
    .release = release,
    .bytes = bytes,
    .add = add,
    .remove = remove_clusters,
    .data = prototype_at,
    .recall = recall,
    .learn = learn,
};
