/* /v1/models, /v1/models/{name}, and its /rename and /copy. */
#include "server/api/document.h"
#include "server/api/handlers.h"
#include "server/api/model_fields.h"
#include "server/api/query.h"
#include "server/api/settings_json.h"

static void write_model(const struct model *model, unsigned include, struct fields *fields)
{
    model_write(model, fields);
    if (include & INCLUDE_ID) {
        fields_integer(fields, "id", model->record.id);
    }
}

static bool list(struct api_call *call, struct error *error)
{
    struct page page;
    struct model_list models = {0};
    unsigned include = 0;
    if (!query_page(call->request, &page, error) ||
        !query_include(call->request, INCLUDE_ID, &include, error) ||
        !(registry_acquire_all(call->registry, &models) || error_no_memory(error))) {
        return false;
    }
    model_list_sort_by_age(&models);
    size_t next = 0;
    while (next < models.count && models.items[next]->record.id < page.first_id) {
        next++;
    }
    struct fields *reply = call_reply(call);
    fields_open_list(reply, "models");
    for (int64_t listed = 0; listed < page.limit && next < models.count; listed++) {
        fields_open_object(reply, NULL);
        write_model(models.items[next++], include, reply);
        fields_close(reply);
    }
    page_end(reply, next < models.count ? &models.items[next]->record.id : NULL);
    model_list_free(&models);
    return true;
}

static bool show(struct api_call *call, struct error *error)
{
    unsigned include = 0;
    if (!query_include(call->request, INCLUDE_ID, &include, error)) {
        return false;
    }
    /* A refit changes the reply and not the tag, so no cache may keep one that awaits a refit. */
    if (model_is_stale(call->model)) {
        http_add_header(call->response, "Cache-Control", "no-store");
    }
    if (call_tag_matches(call, "If-None-Match")) {
        call->response->status = 304;
    } else {
        write_model(call->model, include, call_reply(call));
    }
    return true;
}

static bool prepare_and_show(struct api_call *call, struct error *error)
{
    if (!draft_prepare(call->draft, error)) {
        return false;
    }
    if (call->model && !call->draft->is_copy) {
        model_write(call->draft->next, call_reply(call));
    } else {
        model_reply_created(call);
    }
    return true;
}

static bool put(struct api_call *call, struct error *error)
{
    struct document body;
    struct settings settings;
    bool ok = document_parse(&body, http_body(call->request), error) &&
              settings_from_json(body.root, &settings, error);
    document_free(&body);
    if (ok && call->model) {
        settings_keep_settled(&settings, &call->model->settings);
    }
    ok = ok && settings_complete(&settings, error);
    if (ok && call->model && !settings_equal(&settings, &call->model->settings)) {
        return FAIL(error, ERROR_MODEL_EXISTS,
                    "the model \"%s\" exists with other settings; change them with PATCH, delete "
                    "it, or choose another name",
                    call->model->record.name);
    }
    return ok &&
           (call->model ? draft_fork(call->draft, error)
                        : draft_create(call->draft, &settings, error)) &&
           prepare_and_show(call, error);
}

static bool patch(struct api_call *call, struct error *error)
{
    if (!draft_fork(call->draft, error)) {
        return false;
    }
    struct document body;
    struct settings settings = call->model->settings;
    bool ok = document_parse(&body, http_body(call->request), error) &&
              settings_patch_from_json(body.root, &settings, error);
    document_free(&body);
    return ok && draft_configure(call->draft, &settings, error) && prepare_and_show(call, error);
}

static bool delete_model(struct api_call *call, struct error *error)
{
    call->response->status = 204;
    return draft_delete(call->draft, error) && draft_prepare(call->draft, error);
}

static bool read_target(json_t *body, const char *const *members, const char **to,
                        struct error *error)
{
    *to = json_string_value(json_object_get(body, "to"));
    return document_check_members(body, members, ERROR_BAD_REQUEST, error) &&
           (*to || FAIL(error, ERROR_BAD_REQUEST, "send the new name as {\"to\": NAME}")) &&
           model_check_name(*to, error);
}

static bool rename_model(struct api_call *call, struct error *error)
{
    struct document body;
    const char *to = NULL;
    bool ok = document_parse(&body, http_body(call->request), error) &&
              read_target(body.root, NAMES("to", "replace"), &to, error);
    const json_t *replace = document_member(body.root, "replace");
    ok = ok &&
         (!replace || json_is_boolean(replace) ||
          FAIL(error, ERROR_BAD_REQUEST,
               "send {\"to\": NAME}, or {\"to\": NAME, \"replace\": true}")) &&
         draft_fork(call->draft, error) &&
         draft_rename(call->draft, to, json_is_true(replace), error);
    document_free(&body);
    return ok && prepare_and_show(call, error);
}

static bool copy_model(struct api_call *call, struct error *error)
{
    struct document body;
    const char *to = NULL;
    bool ok = document_parse(&body, http_body(call->request), error) &&
              read_target(body.root, NAMES("to"), &to, error) && draft_fork(call->draft, error) &&
              draft_copy(call->draft, to, error);
    document_free(&body);
    return ok && prepare_and_show(call, error);
}

API_HANDLER(api_model_list, call_plain, list)
API_HANDLER(api_model_show, call_read, show)
API_HANDLER(api_model_put, call_change, put)
API_HANDLER(api_model_patch, call_change, patch)
API_HANDLER(api_model_delete, call_change, delete_model)
API_HANDLER(api_model_rename, call_change, rename_model)
API_HANDLER(api_model_copy, call_change, copy_model)
