/* The /patterns and /clusters of a model, which differ only in what they are called. */
#include "server/api/data_json.h"
#include "server/api/document.h"
#include "server/api/handlers.h"
#include "server/api/model_json.h"
#include "server/api/query.h"
#include "server/api/reply.h"
#include "server/base/text.h"
#include "server/models/load.h"

static json_t *entry_json(const struct model *model, size_t index)
{
    const struct model_entry *entry = model_entry(model, index);
    json_t *object = reply_with(json_object(), "id", json_integer(entry->id));
    object = reply_with(object, "label", reply_text_or_null(label_text(entry->label)));
    return kind_clusters(model->settings.kind)
               ? reply_with(object, "count", json_integer(entry->count))
               : object;
}

/* Appends an entry as the `place`th item of a list. */
static bool append_entry(const struct exchange *exchange, size_t place, size_t index,
                         unsigned include, struct error *error)
{
    const struct model *model = exchange->model;
    struct buffer data = {0};
    bool ok = (!include ||
               load_entry_data(registry_options(exchange->registry), model, index, &data, error)) &&
              reply_append_item(exchange->response, place,
                                data_with_forms(entry_json(model, index), &model->settings,
                                                buffer_span(&data), include),
                                error);
    buffer_free(&data);
    return ok;
}

/* Which entries a request is about. */
struct filter {
    const char *label;
    bool negative;
};

static bool read_filter(const struct http_request *request, struct filter *filter,
                        struct error *error)
{
    *filter = (struct filter){0};
    return query_label(request, "label", &filter->label, error) &&
           query_flag(request, "negative", &filter->negative, error) &&
           (!filter->label ||
            query_forbid(request, NAMES("negative"), "does not go with label", error));
}

/* The index of the first entry from `index` on that passes, or the count. */
static size_t next_match(const struct model *model, struct filter filter, size_t index)
{
    for (; index < model_count(model); index++) {
        const char *label = label_text(model_entry(model, index)->label);
        if (filter.label ? label && strcmp(label, filter.label) == 0 : !filter.negative || !label) {
            break;
        }
    }
    return index;
}

static bool list(struct exchange *exchange, bool clusters, struct error *error)
{
    const struct model *model = exchange->model;
    struct filter filter;
    struct page page;
    unsigned include = 0;
    if (!exchange_expect_kind(model, clusters, error) ||
        !read_filter(exchange->request, &filter, error) ||
        !query_page(exchange->request, &page, error) ||
        !query_include(exchange->request, data_forms(&model->settings), &include, error)) {
        return false;
    }
    bool ok = reply_append_text(exchange->response,
                                clusters ? "{\"clusters\":[" : "{\"patterns\":[", error);
    size_t index = next_match(model, filter, model_seek(model, page.first_id));
    for (size_t place = 0; ok && place < (size_t)page.limit && index < model_count(model);
         place++) {
        ok = append_entry(exchange, place, index, include, error);
        index = next_match(model, filter, index + 1);
    }
    return ok &&
           reply_end_list(exchange->response,
                          query_next_cursor(
                              index < model_count(model) ? &model_entry(model, index)->id : NULL),
                          error);
}

static bool find(const struct exchange *exchange, bool clusters, size_t *index, struct error *error)
{
    const struct model *model = exchange->model;
    const char *text = http_path_value(exchange->request, "id");
    int64_t id = 0;
    *index = text_to_integer(text, &id) ? model_seek(model, id) : model_count(model);
    if (!exchange_expect_kind(model, clusters, error)) {
        return false;
    }
    const char *noun = kind_entry_noun(model->settings.kind);
    return (*index < model_count(model) && model_entry(model, *index)->id == id) ||
           FAIL(error, ERROR_NOT_FOUND,
                "the model \"%s\" has no %s %.50s; GET /v1/models/%s/%ss lists them",
                model->record.name, noun, text, model->record.name, noun);
}

static bool show(struct exchange *exchange, bool clusters, struct error *error)
{
    const struct model *model = exchange->model;
    unsigned forms = data_forms(&model->settings);
    unsigned include = forms & ~(unsigned)INCLUDE_IMAGE;
    size_t index;
    if (!find(exchange, clusters, &index, error) ||
        !query_include(exchange->request, forms, &include, error)) {
        return false;
    }
    http_add_header(exchange->response, "Vary", "Accept");
    if (!http_wants_png(exchange->request)) {
        return append_entry(exchange, 0, index, include, error) &&
               reply_append_text(exchange->response, "\n", error);
    }
    struct buffer data = {0};
    bool ok = load_entry_data(registry_options(exchange->registry), model, index, &data, error) &&
              data_reply_png(exchange->response, &model->settings, buffer_span(&data), error);
    buffer_free(&data);
    return ok;
}

static bool read_new_label(json_t *body, const char **label, struct error *error)
{
    const json_t *value = json_object_get(body, "label");
    return document_check_members(body, NAMES("label"), ERROR_BAD_REQUEST, error) &&
           (value ||
            FAIL(error, ERROR_MISSING_LABEL, "send the new label as {\"label\": \"...\"}")) &&
           document_label(value, label, error);
}

static bool relabel(struct exchange *exchange, bool clusters, struct error *error)
{
    struct draft *draft = exchange->draft;
    struct document body = {0};
    const char *label = NULL;
    size_t index;
    bool ok = draft_fork(draft, error) && find(exchange, clusters, &index, error) &&
              document_parse(&body, http_body(exchange->request), error) &&
              read_new_label(body.root, &label, error) &&
              draft_relabel(draft, index, label, error) && draft_prepare(draft, error) &&
              reply_json(exchange->response, entry_json(draft->next, index), error);
    document_free(&body);
    return ok;
}

static bool forget(struct exchange *exchange, bool clusters, struct error *error)
{
    size_t index;
    exchange->response->status = 204;
    return draft_fork(exchange->draft, error) && find(exchange, clusters, &index, error) &&
           draft_remove(exchange->draft, &index, 1, error) && draft_prepare(exchange->draft, error);
}

static bool forget_label(struct exchange *exchange, struct error *error)
{
    struct draft *draft = exchange->draft;
    struct filter filter;
    if (!draft_fork(draft, error) || !exchange_expect_kind(draft->base, false, error) ||
        !read_filter(exchange->request, &filter, error)) {
        return false;
    }
    if (!filter.label && !filter.negative) {
        return FAIL(error, ERROR_INVALID_PARAMETER,
                    "say which patterns to forget, with ?label= or ?negative=true");
    }
    struct buffer indices = {0};
    for (size_t i = next_match(draft->base, filter, 0); i < model_count(draft->base);
         i = next_match(draft->base, filter, i + 1)) {
        buffer_append(&indices, &i, sizeof i);
    }
    size_t count = indices.size / sizeof(size_t);
    bool ok = (!indices.failed || error_no_memory(error)) &&
              draft_remove(draft, (const void *)indices.data, count, error) &&
              draft_prepare(draft, error) &&
              reply_json(exchange->response,
                         model_with_state(reply_with(json_object(), "deleted", reply_count(count)),
                                          draft->next),
                         error);
    buffer_free(&indices);
    return ok;
}

/* Defines api_pattern_VERB and api_cluster_VERB. */
#define FOR_BOTH_NOUNS(HANDLER, verb, step)                                                        \
    static bool step##_pattern(struct exchange *exchange, struct error *error)                     \
    {                                                                                              \
        return step(exchange, false, error);                                                       \
    }                                                                                              \
    static bool step##_cluster(struct exchange *exchange, struct error *error)                     \
    {                                                                                              \
        return step(exchange, true, error);                                                        \
    }                                                                                              \
    HANDLER(api_pattern_##verb, step##_pattern)                                                    \
    HANDLER(api_cluster_##verb, step##_cluster)

FOR_BOTH_NOUNS(READ_HANDLER, list, list)
FOR_BOTH_NOUNS(READ_HANDLER, show, show)
FOR_BOTH_NOUNS(CHANGE_HANDLER, patch, relabel)
FOR_BOTH_NOUNS(CHANGE_HANDLER, delete, forget)
CHANGE_HANDLER(api_label_delete, forget_label)
