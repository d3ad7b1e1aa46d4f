/* POST /v1/models/{name}/cluster. */
#include "server/api/handlers.h"
#include "server/api/inputs/body.h"
#include "server/api/pending_ink.h"
#include "server/api/recalling.h"
#include "server/api/reply.h"
#include "server/base/text.h"
#include "server/models/shape.h"
#include "server/models/teach.h"

#include <inttypes.h>

enum {
    LONGEST_KEY = 255
};

/* What a result says of its input. */
struct place {
    size_t index;
    json_t *id; /* owned */
    bool has_box;
    size_t box_index;
};

struct clustering {
    const struct model *model;
    struct api_call *call;
    struct recall_options options;
    bool awaits_ink; /* as the request began, so its pictures come from pending_ink_encode */

    /* With until=stable, the inputs are held until all are read. */
    bool until_stable;
    struct buffer held_data;
    struct buffer held_places;

    /* A digest of the decoded inputs, since a multipart boundary is new each time. */
    struct digest request;
    bool is_retry; /* the reply is the stored one, and nothing is learned */
    struct digest first_request;
};

static bool look_up_key(struct clustering *clustering, const char *key, struct error *error)
{
    struct api_call *call = clustering->call;
    if (!key || !call->model) {
        return true;
    }
    if (!key[0] || strlen(key) > LONGEST_KEY || !text_is_printable(span_of_text(key))) {
        return FAIL(error, ERROR_BAD_REQUEST, "Idempotency-Key must be 1 to %d bytes of text",
                    LONGEST_KEY);
    }
    bool ok = lookup_receipt(call->lookup, key, &clustering->first_request, error);
    clustering->is_retry = call->lookup->is_found;
    return ok;
}

static const struct cluster_task *task_of(const struct clustering *clustering)
{
    return clustering->model->settings.kind->tasks.cluster;
}

/* Takes `step` for one input, and writes its result. */
static bool answer(struct clustering *clustering, cluster_step *step, const struct input *input,
                   struct span data, struct error *error)
{
    struct api_call *call = clustering->call;
    struct model *model = call->draft->next;
    size_t before = model_count(model);
    struct result result = {.fields = call_reply(call)};
    struct lookup lookup = {.database = call->lookup->database, .model = model};
    result_begin(input, result.fields);
    bool ok = error_check(error, engram_work_proceed(clustering->options.work, NULL, 0, 0)
                                     ? step(model, &clustering->options,
                                            &(struct encoded_input){.data = data}, &result)
                                     : ENGRAM_CANCELLED) &&
              (model_count(model) == before || draft_check_growth(call->draft, 0, error)) &&
              result_end(&result, &lookup, clustering->options.include, error) &&
              call_flush(call, error);
    buffer_free(&result.restored);
    lookup_free(&lookup);
    call->counted++;
    return ok;
}

static bool encode_pending(void *context, const struct input *input, const struct raw_input *raw,
                           struct buffer *data, struct error *error)
{
    (void)input;
    const struct clustering *clustering = context;
    return pending_ink_encode(&clustering->model->settings, raw, data, error);
}

static bool hold(struct clustering *clustering, const struct input *input, struct span data,
                 struct error *error)
{
    const struct source *source = input->source;
    struct place place = {source->index, source->id, input->has_box, input->box_index};
    if (!buffer_append(&clustering->held_places, &place, sizeof place)) {
        return error_no_memory(error);
    }
    json_incref(place.id);
    size_t bytes = clustering->held_data.size + data.size + clustering->held_places.size;
    return (bytes <= LIMIT_STABLE_BYTES ||
            FAIL(error, ERROR_TOO_MANY_INPUTS,
                 "until=stable holds every input, and these come to more than %" PRIu64
                 " MiB; send fewer, or make a single pass",
                 LIMIT_STABLE_BYTES / MEBIBYTE)) &&
           draft_check_growth(clustering->call->draft, bytes, error) &&
           (buffer_append(&clustering->held_data, data.data, data.size) || error_no_memory(error));
}

static bool take_input(struct clustering *clustering, const struct input *input, struct span data,
                       struct error *error)
{
    clustering->request = digest_chain(&clustering->request, data);
    return clustering->is_retry ||
           (clustering->until_stable
                ? hold(clustering, input, data, error)
                : answer(clustering, task_of(clustering)->learn, input, data, error));
}

static bool take_inputs(void *context, const struct input *inputs, size_t count,
                        struct error *error)
{
    struct clustering *clustering = context;
    struct settings *settings = &clustering->call->draft->next->settings;
    bool ok =
        !shape_awaits_ink(&settings->shape) || pending_ink_settle(settings, inputs, count, error);
    for (size_t i = 0; ok && i < count; i++) {
        const struct input *input = &inputs[i];
        struct buffer finished = {0};
        bool is_pending = clustering->awaits_ink && input->width > 0;
        ok = (!is_pending || pending_ink_finish(settings, input, &finished, error)) &&
             take_input(clustering, input, buffer_span(is_pending ? &finished : &input->data),
                        error);
        buffer_free(&finished);
    }
    return ok;
}

static bool learn_held(struct clustering *clustering, struct stability *stability,
                       struct error *error)
{
    const struct cluster_task *task = task_of(clustering);
    struct span batch = buffer_span(&clustering->held_data);
    size_t count = BUFFER_COUNT(&clustering->held_places, struct place);
    bool ok = error_check(error, task->stabilize(clustering->call->draft->next,
                                                 clustering->options.work, batch, stability));
    for (size_t i = 0; ok && i < count; i++) {
        struct place place = BUFFER_ITEMS(&clustering->held_places, struct place)[i];
        struct source source = {.index = place.index, .id = place.id};
        struct input input = {
            .source = &source, .has_box = place.has_box, .box_index = place.box_index};
        size_t size = batch.size / count;
        ok = answer(clustering, task->assign, &input, span_of(batch.data + i * size, size), error);
    }
    return ok;
}

static void release_held(struct clustering *clustering)
{
    for (size_t i = 0; i < BUFFER_COUNT(&clustering->held_places, struct place); i++) {
        json_decref(BUFFER_ITEMS(&clustering->held_places, struct place)[i].id);
    }
    buffer_free(&clustering->held_places);
    buffer_free(&clustering->held_data);
}

static bool replay(struct clustering *clustering, struct input_reader *reader, struct error *error)
{
    struct api_call *call = clustering->call;
    http_add_header(call->response, "Idempotent-Replayed", "true");
    return inputs_read(call->request, reader, error) &&
           (digest_equals(&clustering->first_request, &clustering->request) ||
            FAIL(error, ERROR_KEY_REUSED,
                 "this Idempotency-Key was used for other inputs; use a new key for each "
                 "request")) &&
           reply_append(call->response, buffer_span(&call->lookup->data), error);
}

static bool learn_all(struct clustering *clustering, const char *key, struct input_reader *reader,
                      struct error *error)
{
    struct api_call *call = clustering->call;
    call->counter = METRIC_INPUTS_CLUSTERED;
    lookup_free(call->lookup);
    fields_open_list(call_reply(call), "results");
    struct stability stability = {0};
    if (!inputs_read(call->request, reader, error) ||
        (clustering->until_stable && !learn_held(clustering, &stability, error))) {
        return false;
    }
    fields_close(call_reply(call));
    if (clustering->until_stable) {
        fields_count(call_reply(call), "passes", stability.passes);
        fields_flag(call_reply(call), "stable", stability.is_stable);
    }
    call_report(call, &reader->report);
    call->receipt = (struct receipt_record){.key = key, .request = clustering->request};
    return teach_clusters(call->draft, error) && draft_prepare(call->draft, error);
}

static bool read_until(struct clustering *clustering, struct error *error)
{
    const char *until = http_query(clustering->call->request, "until");
    if (!until) {
        return true;
    }
    clustering->until_stable = true;
    clustering->request = digest_of(span_of_text(until));
    return strcmp(until, "stable") == 0 ||
           FAIL(error, ERROR_INVALID_PARAMETER,
                "until must be \"stable\", or left out for one pass");
}

static bool cluster(struct api_call *call, struct error *error)
{
    struct clustering clustering = {.model = call->model, .call = call};
    const char *key = http_header(call->request, "Idempotency-Key");
    /* A retry's If-Match names the revision that its first try has replaced. */
    if (!look_up_key(&clustering, key, error) ||
        !(clustering.is_retry || call_check_conditions(call, error)) ||
        !draft_fork(call->draft, error) || !model_check_task(call->model, TASK_CLUSTER, error) ||
        !recall_options_read(&clustering.options, call, recall_includes(call->model), error) ||
        !read_until(&clustering, error)) {
        return false;
    }
    struct input_reader reader = {.options =
                                      model_input_options(clustering.model, clustering.options.work,
                                                          take_inputs, &clustering)};
    reader.options.learner = call->draft->next;
    clustering.awaits_ink = shape_awaits_ink(&call->model->settings.shape);
    if (clustering.awaits_ink) {
        reader.options.encode = encode_pending;
    }
    bool ok = clustering.is_retry ? replay(&clustering, &reader, error)
                                  : learn_all(&clustering, key, &reader, error);
    input_reader_free(&reader);
    release_held(&clustering);
    return ok;
}

API_HANDLER(api_cluster, call_change_unchecked, cluster)
