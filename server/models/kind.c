#include "server/models/kind.h"

extern const struct kind kind_hopfield, kind_hamming, kind_photo, kind_art1, kind_art2;

const struct kind *const kinds[] = {
    &kind_hopfield, &kind_hamming, &kind_photo, &kind_art1, &kind_art2, NULL,
};

const struct entry_type entries_patterns = {"pattern",  "patterns", "pattern_count",
                                            TASK_TRAIN, 1,          false};
const struct entry_type entries_clusters = {"cluster",    "clusters", "cluster_count",
                                            TASK_CLUSTER, 0,          true};

static const struct {
    const char *name;
    const char *lack;
} task_words[] = {
#define X(name, constant, lack) {#name, lack},
    TASKS(X)
#undef X
};

static bool is_whole_state(const struct state_type *type)
{
    const struct fit *fit = type->fit;
    bool follows = type->copy && type->add && type->remove;
    return type->name && type->free && type->bytes &&
           (follows || !(type->copy || type->add || type->remove)) &&
           (fit ? !type->create && fit->need && fit->memory && fit->run && fit->saved_size &&
                      fit->save && fit->load
                : type->create && follows);
}

bool kind_check_whole(const struct kind *kind, struct error *error)
{
    bool is_whole = kind->summary && kind->entries && kind_offers(kind, kind->entries->task) &&
                    kind->complete && kind->encoder && kind->capacity && kind->when_full &&
                    kind->states[0];
    for (size_t i = 0; i < kind_state_count(kind); i++) {
        is_whole &= is_whole_state(kind->states[i]);
    }
    return is_whole ||
           FAIL(error, ERROR_INTERNAL, "the kind %s lacks a member that kind.h or state.h requires",
                kind->name);
}

const char *task_name(enum task task)
{
    return task_words[task].name;
}

bool kind_offers(const struct kind *kind, enum task task)
{
    const void *const offered[] = {
#define X(name, constant, lack) kind->tasks.name,
        TASKS(X)
#undef X
    };
    return offered[task] != NULL;
}

bool kind_check_task(const struct kind *kind, enum task task, const char *model,
                     struct error *error)
{
    if (kind_offers(kind, task)) {
        return true;
    }
    struct buffer others = {0};
    for (size_t i = 0; kinds[i]; i++) {
        if (kind_offers(kinds[i], task)) {
            buffer_printf(&others, "%s%s", others.size ? " or " : "", kinds[i]->name);
        }
    }
    error_set(error, ERROR_WRONG_KIND,
              "\"%s\" is of the kind %s, which %s; for this, create a model of the kind %s", model,
              kind->name, task_words[task].lack,
              others.data ? (const char *)others.data : "that has it");
    buffer_free(&others);
    return false;
}

static bool check_shape(const struct shape *shape, const struct raw_input *input,
                        struct error *error)
{
    if (shape->length == 0) {
        return true;
    }
    if (input->image) {
        return shape->width > 0 ||
               FAIL(error, ERROR_INVALID_INPUT,
                    "the model takes plain vectors of length %zu, not pictures; send bits or a "
                    "vector, or create a model with input.width and input.height",
                    shape->length);
    }
    return input->length == shape->length ||
           FAIL(error, ERROR_WRONG_LENGTH,
                "its length is %zu, and the model takes %zu; send that many values, or create a "
                "model with input.length %zu",
                input->length, shape->length, input->length);
}

static bool check_values(const struct encoder *encoder, const struct raw_input *input,
                         struct error *error)
{
    size_t at = 0;
    const char *reason = input->vector && encoder->find_unfit
                             ? encoder->find_unfit(input->vector, input->length, &at)
                             : NULL;
    return !reason || FAIL(error, ERROR_INVALID_INPUT, "vector[%zu] is %g, and %s", at,
                           input->vector[at], reason);
}

bool kind_encode(const struct settings *settings, const struct raw_input *input,
                 struct buffer *data, struct error *error)
{
    const struct kind *kind = settings->kind;
    return check_shape(&settings->shape, input, error) &&
           check_values(kind->encoder, input, error) &&
           kind->encoder->encode(&settings->shape, input, data, error) &&
           (!kind->admits || kind->admits(&settings->shape, data->data, error));
}
