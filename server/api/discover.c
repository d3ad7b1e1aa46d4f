/*
 * POST /v1/models/{name}/discover. No result is complete until every input has been read, so the
 * results and the unknown inputs wait in spools.
 */
#include "server/api/handlers.h"
#include "server/api/inputs/body.h"
#include "server/api/recalling.h"
#include "server/api/reply.h"
#include "server/base/blobs.h"
#include "server/models/registry.h"

#include <stdlib.h>

/* What is known of a result in the current window. */
struct draft_result {
    size_t origin_size; /* of the start of its text, which says what input it is for */
    bool is_unknown;
};

struct unknown {
    size_t result;
    size_t origin_size;
};

struct discovery {
    const struct model *model;
    struct recall_options options;
    size_t result_count;
    size_t failure_count;
    struct error first_failure;
    struct blobs texts;     /* of the results, by number: each an object that is still open */
    struct buffer unknowns; /* of struct unknown */
    struct blobs data;      /* beside those */
};

static size_t unknown_count(const struct discovery *discovery)
{
    return BUFFER_COUNT(&discovery->unknowns, struct unknown);
}

static bool note_result(void *drafts, size_t index, const struct result *result,
                        struct error *error)
{
    (void)error;
    ((struct draft_result *)drafts)[index].is_unknown = result && !result->is_known;
    return true;
}

static bool keep_result(struct discovery *discovery, const struct input *input,
                        const struct json_writer *writer, struct draft_result draft,
                        struct error *error)
{
    struct unknown unknown = {discovery->result_count++, draft.origin_size};
    if (input->failure && discovery->failure_count++ == 0) {
        discovery->first_failure = *input->failure;
    }
    if (draft.is_unknown && !(blobs_add(&discovery->data, (int64_t)unknown_count(discovery),
                                        buffer_span(&input->data), (struct span){0}, error) &&
                              (buffer_append(&discovery->unknowns, &unknown, sizeof unknown) ||
                               error_no_memory(error)))) {
        return false;
    }
    return (!json_writer_has_failed(writer) || error_no_memory(error)) &&
           blobs_add(&discovery->texts, (int64_t)unknown.result, buffer_span(&writer->text),
                     (struct span){0}, error) &&
           reply_check_size(discovery->texts.spool.size, error);
}

static bool recall_window(void *context, const struct input *inputs, size_t count,
                          struct error *error)
{
    struct discovery *discovery = context;
    struct json_writer *writers = calloc(count, sizeof *writers);
    struct draft_result *drafts = calloc(count, sizeof *drafts);
    if (!writers || !drafts) {
        free(writers);
        free(drafts);
        return error_no_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        writers[i] = json_writer_start();
        result_begin(&inputs[i], &writers[i].fields);
        drafts[i].origin_size = writers[i].text.size;
    }
    bool ok = recall_inputs(&(struct recalling){discovery->model, &discovery->options, inputs,
                                                count, writers, note_result, drafts},
                            error);
    for (size_t i = 0; i < count; i++) {
        ok = ok && keep_result(discovery, &inputs[i], &writers[i], drafts[i], error);
        buffer_free(&writers[i].text);
    }
    free(writers);
    free(drafts);
    return ok;
}

/* Adds to the open object of the reply the members of a result's text, or of the start of it. */
static void write_members(struct api_call *call, struct span text)
{
    struct json_writer members = json_writer_start();
    text = span_after(text, strlen("{"));
    buffer_append(&members.text, text.data, text.size);
    json_writer_splice(&call->writer, NULL, &members);
    buffer_free(&members.text);
}

static bool end_item(struct api_call *call, struct error *error)
{
    fields_close(call_reply(call));
    return call->writer.text.size < MEBIBYTE || call_flush(call, error);
}

static bool write_results(struct api_call *call, const struct discovery *discovery,
                          const struct groups *groups, struct error *error)
{
    const struct unknown *unknowns = BUFFER_ITEMS(&discovery->unknowns, struct unknown);
    struct fields *reply = call_reply(call);
    bool ok = true;
    fields_open_list(reply, "results");
    for (size_t i = 0, next = 0; ok && i < discovery->result_count; i++) {
        fields_open_object(reply, NULL);
        write_members(call, blobs_find(&discovery->texts, (int64_t)i));
        if (next < unknown_count(discovery) && unknowns[next].result == i) {
            fields_count(reply, "group", groups->group_of[next++]);
        } else {
            fields_null(reply, "group");
        }
        ok = end_item(call, error);
    }
    fields_close(reply);
    return ok;
}

static bool write_groups(struct api_call *call, const struct discovery *discovery,
                         const struct groups *groups, struct error *error)
{
    const struct unknown *unknowns = BUFFER_ITEMS(&discovery->unknowns, struct unknown);
    struct fields *reply = call_reply(call);
    bool ok = true;
    fields_open_list(reply, "groups");
    for (size_t i = 0; ok && i < groups->count; i++) {
        struct unknown typical = unknowns[groups->items[i].typical];
        struct span text = blobs_find(&discovery->texts, (int64_t)typical.result);
        fields_open_object(reply, NULL);
        fields_count(reply, "group", i);
        fields_count(reply, "count", groups->items[i].count);
        write_members(call, span_of(text.data, typical.origin_size));
        ok = end_item(call, error);
    }
    fields_close(reply);
    return ok;
}

/* Grouping is a fit of its own, and waits for memory as one. */
static bool find_groups(struct api_call *call, const struct discovery *discovery,
                        struct groups *groups, struct error *error)
{
    const struct discover_task *task = discovery->model->settings.kind->tasks.discover;
    const struct engram_work *work = discovery->options.work;
    size_t count = unknown_count(discovery);
    size_t peak = task->memory(count);
    if (!registry_begin_fit(call->registry, peak, work, error)) {
        return false;
    }
    enum engram_status status = task->run(discovery->model, &discovery->data, count, work, groups);
    registry_end_fit(call->registry, peak);
    return error_check(error, status);
}

static bool reply_with_groups(struct api_call *call, struct discovery *discovery,
                              struct error *error)
{
    if (discovery->failure_count > 0 && discovery->failure_count == discovery->result_count) {
        *error = discovery->first_failure;
        return false;
    }
    size_t count = unknown_count(discovery);
    struct groups groups = {calloc(count + 1, sizeof *groups.group_of),
                            calloc(count + 1, sizeof *groups.items), 0};
    bool ok = ((groups.group_of && groups.items) || error_no_memory(error)) &&
              blobs_seal(&discovery->texts, error) && blobs_seal(&discovery->data, error) &&
              (count == 0 || find_groups(call, discovery, &groups, error)) &&
              write_results(call, discovery, &groups, error) &&
              write_groups(call, discovery, &groups, error);
    free(groups.group_of);
    free(groups.items);
    return ok;
}

static bool discover(struct api_call *call, struct error *error)
{
    struct spool empty = http_new_spool(call->request);
    struct discovery discovery = {call->model, .texts.spool = empty, .data.spool = empty};
    if (!model_check_task(call->model, TASK_DISCOVER, error) ||
        !recall_options_read(&discovery.options, call, 0, error) ||
        !model_check_taught(call->model, error)) {
        return false;
    }
    struct input_reader reader = {.options =
                                      model_input_options(discovery.model, discovery.options.work,
                                                          recall_window, &discovery)};
    reader.options.is_tolerant = true;
    bool ok =
        inputs_read(call->request, &reader, error) && reply_with_groups(call, &discovery, error);
    if (ok) {
        call_report(call, &reader.report);
    }
    input_reader_free(&reader);
    blobs_free(&discovery.texts);
    blobs_free(&discovery.data);
    buffer_free(&discovery.unknowns);
    return ok;
}

API_HANDLER(api_discover, call_read, discover)
