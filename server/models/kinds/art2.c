/* ART 2-A: clusters real-valued vectors and grey pictures. */
#include "server/models/kinds/art.h"
#include "server/models/shape.h"

#include <engram/art2.h>

static const struct setting learning_rate = {
    .name = "learning_rate", .number = VALUE_REAL, .most = 1};
static const struct setting alpha = {.name = "alpha", .number = VALUE_REAL, .most = 1};
static const struct setting theta = {.name = "theta", .number = VALUE_REAL, .most = 1};

static const struct setting *const all_settings[] = {
    &setting_width,
    &setting_height,
    &setting_length,
    &setting_vigilance,
    &setting_max_clusters,
    &learning_rate,
    &alpha,
    &theta,
    NULL,
};

static bool complete(struct settings *settings, struct error *error)
{
    if (!shape_complete(settings, error)) {
        return false;
    }
    struct engram_art2_settings core = engram_art2_defaults(settings->shape.length);
    settings_default(settings, &setting_vigilance, value_real(core.vigilance));
    settings_default(settings, &setting_max_clusters, value_integer((int64_t)core.max_clusters));
    settings_default(settings, &learning_rate, value_real(core.learning_rate));
    settings_default(settings, &alpha, value_real(core.alpha));
    settings_default(settings, &theta, value_real(core.theta));

    double bound = engram_art2_bound(settings->shape.length);
    if (settings_get(settings, &alpha).real > bound) {
        return FAIL(error, ERROR_INVALID_SETTING, "alpha must be at most 1/sqrt(length), here %g",
                    bound);
    }
    return settings_get(settings, &theta).real < bound ||
           FAIL(error, ERROR_INVALID_SETTING, "theta must be below 1/sqrt(length), here %g", bound);
}

static bool admits(const struct shape *shape, const void *data, struct error *error)
{
    return engram_art2_check(data, shape->length) == ENGRAM_ART_SOUND ||
           FAIL(error, ERROR_INVALID_INPUT,
                "it is all zero, and art2 compares directions, so it needs a positive value; leave "
                "such inputs out, or add a constant feature");
}

static enum engram_status init(void *memory, const struct settings *settings,
                               const struct engram_kernels *kernels)
{
    (void)kernels;
    struct engram_art2_settings core = {
        .vigilance = settings_get(settings, &setting_vigilance).real,
        .learning_rate = settings_get(settings, &learning_rate).real,
        .alpha = settings_get(settings, &alpha).real,
        .theta = settings_get(settings, &theta).real,
        .max_clusters = art_capacity(settings),
    };
    return engram_art2_init(memory, settings->shape.length, &core);
}

static enum engram_status share(void *copy, const void *source)
{
    return engram_art2_share(copy, source);
}

static void release(void *memory)
{
    engram_art2_release(memory);
}

static size_t bytes(const void *memory)
{
    const struct engram_art2 *art = memory;
    return art->prototypes.count * art->prototypes.row_size;
}

static enum engram_status add(void *memory, const void *prototype, uint32_t label)
{
    (void)label;
    return engram_art2_append(memory, prototype);
}

static enum engram_status remove_clusters(void *memory, const size_t *ascending, size_t count)
{
    return engram_art2_remove(memory, ascending, count);
}

static const void *prototype_at(const void *memory, size_t index)
{
    return engram_art2_prototype(memory, index);
}

static enum engram_status recall(const void *memory, struct inquiry *inquiry)
{
    enum engram_status status = ENGRAM_OK;
    for (size_t i = 0; i < inquiry->count && status == ENGRAM_OK; i++) {
        struct engram_art_observer room;
        status = engram_art2_search(memory, inquiry->cues[i], art_observer(inquiry, i, &room),
                                    &inquiry->outcomes[i].cluster);
    }
    return status;
}

static enum engram_status learn(void *memory, struct inquiry *inquiry)
{
    struct engram_art_observer room;
    return engram_art2_learn(memory, inquiry->cues[0], art_observer(inquiry, 0, &room),
                             &inquiry->outcomes[0].cluster);
}

const struct kind kind_art2 = {
    .name = "art2",
    .settings = all_settings,
    .encoding = &encoding_reals,
    .traces = true,
    .when_full = ART_WHEN_FULL,
    .complete = complete,
    .capacity = art_capacity,
    .admits = admits,
    .memory_size = sizeof(struct engram_art2),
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
