/* /v1/models, /v1/models/{name} and its /rename. */
#include "server/api/document.h"
#include "server/api/handlers.h"
#include "server/api/model_json.h"
#include "server/api/query.h"
#include "server/api/reply.h"

static bool write_page(struct http_response *response, const struct model_list *models,
                       struct page page, struct error *error)
{
    size_t next = 0;
    while (next < models->count && models->items[next]->record.id < page.first_id) {
        next++;
    }
    bool ok = reply_append_text(response, "{\"models\":[", error);
    for (int64_t listed = 0; ok && listed < page.limit && next < models->count; listed++) {
        ok = reply_append_text(response, listed ? "," : "", error) &&
             model_append_json(response, models->items[next++], error);
    }
    return ok && reply_end_list(response,
                                query_next_cursor(
                                    next < models->count ? &models->items[next]->record.id : NULL),
                                error);
}

bool api_model_list(void *api, const struct http_request *request, struct http_response *response,
                    struct error *error)
{
    struct page page;
    struct model_list models = {0};
    bool ok =
        query_page(request, &page, error) &&
        (registry_acquire_all(((struct api *)api)->registry, &models) || error_no_memory(error));
    model_list_sort_by_age(&models);
    ok = ok && write_page(response, &models, page, error);
    model_list_free(&models);
    return ok;
}

static bool show(struct exchange *exchange, struct error *error)
{
    const char *cached = http_header(exchange->request, "If-None-Match");
    if (cached && exchange_tag_matches(cached, exchange->model)) {
        exchange->response->status = 304;
        return true;
    }
    return model_reply(exchange->response, exchange->model, error);
}

static bool put(struct exchange *exchange, struct error *error)
{
    struct draft *draft = exchange->draft;
    struct document body;
    struct settings settings;
    bool ok = document_parse(&body, http_body(exchange->request), error) &&
              settings_from_json(body.root, &settings, error);
    document_free(&body);
    if (!ok) {
        return false;
    }
    if (!exchange->model) {
        return draft_create(draft, &settings, error) && draft_prepare(draft, error) &&
               model_reply_created(exchange->response, draft->next, error);
    }
    if (!settings_equal(&settings, &exchange->model->settings)) {
        return FAIL(error, ERROR_MODEL_EXISTS,
                    "the model \"%s\" exists with other settings; change them with PATCH, delete "
                    "it, or choose another name",
                    exchange->model->record.name);
    }
    return draft_fork(draft, error) && model_reply(exchange->response, draft->next, error);
}

static bool patch(struct exchange *exchange, struct error *error)
{
    struct draft *draft = exchange->draft;
    if (!draft_fork(draft, error)) {
        return false;
    }
    struct document body;
    struct settings settings = draft->next->settings;
    bool ok = document_parse(&body, http_body(exchange->request), error) &&
              settings_patch_from_json(body.root, &settings, error);
    document_free(&body);
    return ok && draft_configure(draft, &settings, error) && draft_prepare(draft, error) &&
           model_reply(exchange->response, draft->next, error);
}

static bool delete_model(struct exchange *exchange, struct error *error)
{
    exchange->response->status = 204;
    return draft_delete(exchange->draft, error) && draft_prepare(exchange->draft, error);
}

static bool read_rename(json_t *body, const char **to, bool *may_replace, struct error *error)
{
    const json_t *replace = document_member(body, "replace");
    *to = json_string_value(json_object_get(body, "to"));
    *may_replace = json_is_true(replace);
    if (!document_check_members(body, NAMES("to", "replace"), ERROR_BAD_REQUEST, error)) {
        return false;
    }
    if (!*to || (replace && !json_is_boolean(replace))) {
        return FAIL(error, ERROR_BAD_REQUEST,
                    "send {\"to\": NAME}, or {\"to\": NAME, \"replace\": true}");
    }
    return model_check_name(*to, error);
}

static bool rename_model(struct exchange *exchange, const char *to, bool may_replace,
                         struct error *error)
{
    struct draft *draft = exchange->draft;
    if (!exchange_begin(exchange, to, error) || !draft_fork(draft, error)) {
        return false;
    }
    if (draft->replaced && !may_replace) {
        return FAIL(
            error, ERROR_MODEL_EXISTS,
            "a model named \"%s\" exists; add \"replace\": true to put this one in its place", to);
    }
    draft_rename(draft);
    return draft_prepare(draft, error) && model_reply(exchange->response, draft->next, error) &&
           exchange_commit(exchange, NULL, error);
}

bool api_model_rename(void *api, const struct http_request *request, struct http_response *response,
                      struct error *error)
{
    struct document body;
    const char *to = NULL;
    bool may_replace = false;
    bool ok = document_parse(&body, http_body(request), error) &&
              read_rename(body.root, &to, &may_replace, error);
    if (ok) {
        struct draft draft;
        struct exchange exchange = {request, response, ((struct api *)api)->registry, NULL, &draft};
        ok = rename_model(&exchange, to, may_replace, error);
        draft_close(&draft);
    }
    document_free(&body);
    return ok;
}

READ_HANDLER(api_model_show, show)
CHANGE_HANDLER(api_model_put, put)
CHANGE_HANDLER(api_model_patch, patch)
CHANGE_HANDLER(api_model_delete, delete_model)
