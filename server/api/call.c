#include "server/api/call.h"

#include "server/api/inputs/report.h"
#include "server/api/reply.h"
#include "server/base/decimal.h"
#include "server/models/maintenance.h"

#include <inttypes.h>

enum {
    MOST_WAITS = 50 /* of a tenth of a second, for a replica to catch up with its database */
};

struct fields *call_reply(struct api_call *call)
{
    if (call->writer.depth == 0) {
        fields_open_object(&call->writer.fields, NULL);
    }
    return &call->writer.fields;
}

bool call_flush(struct api_call *call, struct error *error)
{
    bool ok = (!json_writer_has_failed(&call->writer) || error_no_memory(error)) &&
              reply_append(call->response, buffer_span(&call->writer.text), error);
    buffer_truncate(&call->writer.text, 0);
    return ok;
}

void call_report(struct api_call *call, const struct report *report)
{
    json_writer_merge(&call->writer, report_add_to(json_object(), report));
}

static struct api_call call_start(void *api, const struct http_request *request,
                                  struct http_response *response)
{
    return (struct api_call){request, response, ((struct api *)api)->registry,
                             ((struct api *)api)->maintenance, .writer = json_writer_start()};
}

bool call_finish(struct api_call *call, struct error *error)
{
    json_writer_finish(&call->writer);
    buffer_append(&call->writer.text, "\n", 1);
    return call_flush(call, error);
}

static bool run_step(struct api_call *call, api_step *step, struct error *error)
{
    bool ok = step(call, error) && (call->writer.depth == 0 || call_finish(call, error));
    buffer_free(&call->writer.text);
    return ok;
}

bool call_plain(void *api, const struct http_request *request, struct http_response *response,
                api_step *step, struct error *error)
{
    struct api_call call = call_start(api, request, response);
    return run_step(&call, step, error);
}

struct tag {
    char text[DECIMAL_BYTES];
};

static struct tag tag_of(const struct model *model)
{
    struct tag tag = {"\""};
    *decimal_integer(tag.text + 1, model->record.revision) = '"';
    return tag;
}

bool call_tag_matches(const struct api_call *call, const char *header)
{
    const char *tags = http_header(call->request, header);
    if (!tags || !call->model) {
        return false;
    }
    /* A shell often eats the quotes, and a proxy may mark the tag as weak. */
    static const char separators[] = ", \t\"W/";
    struct tag tag = tag_of(call->model);
    struct span revision = span_of(tag.text + 1, strlen(tag.text) - 2);
    for (tags += strspn(tags, separators); *tags; tags += strspn(tags, separators)) {
        struct span word = span_of(tags, strcspn(tags, separators));
        if (span_equals(word, revision) || span_equals(word, span_of_text("*"))) {
            return true;
        }
        tags += word.size;
    }
    return false;
}

bool call_read(void *api, const struct http_request *request, struct http_response *response,
               api_step *step, struct error *error)
{
    struct api_call call = call_start(api, request, response);
    call.model = registry_acquire(call.registry, http_path_value(request, "name"), error);
    struct lookup lookup = {.database = registry_options(call.registry)->database,
                            .model = call.model};
    call.lookup = &lookup;
    bool ok = call.model && run_step(&call, step, error);
    if (ok) {
        http_add_header(response, "ETag", tag_of(call.model).text);
    }
    lookup_free(&lookup);
    model_release((struct model *)call.model);
    return ok;
}

bool call_align_with_database(struct api_call *call, struct error *error)
{
    for (int waits = 0;; waits++) {
        bool is_whole = false;
        if (!lookup_check_whole(call->lookup, &is_whole, error)) {
            return false;
        }
        if (is_whole || waits == MOST_WAITS) {
            return true;
        }
        lookup_free(call->lookup);
        registry_await_successor(call->registry, call->model);
        model_release((struct model *)call->model);
        call->model =
            registry_acquire(call->registry, http_path_value(call->request, "name"), error);
        call->lookup->model = call->model;
        if (!call->model) {
            return false;
        }
    }
}

bool call_await_fits(struct api_call *call, struct error *error)
{
    struct model *model = (struct model *)call->model;
    bool ok = maintenance_await_fits(call->maintenance, &model, http_work(call->request), error);
    call->model = call->lookup->model = model;
    return ok;
}

bool call_check_conditions(const struct api_call *call, struct error *error)
{
    if (call_tag_matches(call, "If-None-Match")) {
        return FAIL(error, ERROR_REVISION_MISMATCH,
                    "the model exists, at revision %" PRId64 ", and If-None-Match rules that out",
                    call->model->record.revision);
    }
    if (!http_header(call->request, "If-Match") || call_tag_matches(call, "If-Match")) {
        return true;
    }
    if (!call->model) {
        return FAIL(error, ERROR_REVISION_MISMATCH, "If-Match names a model that does not exist");
    }
    return FAIL(error, ERROR_REVISION_MISMATCH,
                "the model is now at revision %" PRId64 ", which If-Match does not name; read it "
                "again before you change it",
                call->model->record.revision);
}

static bool commit(struct api_call *call, struct error *error)
{
    struct http_response *response = call->response;
    if (call->draft->next) {
        http_add_header(response, "ETag", tag_of(call->draft->next).text);
    }
    if (response->headers.failed) {
        return error_no_memory(error);
    }
    /* Viewing a spooled reply writes it out, while that may still fail. */
    if (!spool_view(&response->body, &call->receipt.reply, error) ||
        !http_pass_point_of_no_return(call->request, error) ||
        !draft_commit(call->draft, call->receipt.key ? &call->receipt : NULL, error)) {
        return false;
    }
    metrics_add(call->counter, call->draft->is_dry ? 0 : call->counted);
    return true;
}

static bool change(struct api_call call, bool checks_conditions, api_step *step,
                   struct error *error)
{
    struct draft draft;
    draft_open(&draft, call.registry, http_path_value(call.request, "name"),
               http_work(call.request));
    call.draft = &draft;
    call.model = draft.base;
    call.lookup = &draft.lookup;
    bool ok = (!checks_conditions || call_check_conditions(&call, error)) &&
              run_step(&call, step, error) && commit(&call, error);
    draft_close(&draft);
    return ok;
}

bool call_change(void *api, const struct http_request *request, struct http_response *response,
                 api_step *step, struct error *error)
{
    return change(call_start(api, request, response), true, step, error);
}

bool call_change_unchecked(void *api, const struct http_request *request,
                           struct http_response *response, api_step *step, struct error *error)
{
    return change(call_start(api, request, response), false, step, error);
}
