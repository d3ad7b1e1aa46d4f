/* The /patterns and /clusters of a model: one at a time, in pages, or by label or batch. */
#include "server/api/document.h"
#include "server/api/handlers.h"
#include "server/api/model_fields.h"
#include "server/api/query.h"
#include "server/api/receipts.h"
#include "server/models/forget.h"
#include "server/models/teach.h"
#include "server/store/snapshot.h"

#include <stdio.h>

/* Which entries a request is about: ?label=, ?negative=, ?batch= and ?source=. */
struct filter {
    const char *label;
    bool is_negative;
    bool has_batch;
    int64_t batch;
    const char *source;
};

static bool read_filter(const struct http_request *request, struct filter *filter,
                        struct error *error)
{
    *filter = (struct filter){.has_batch = http_query(request, "batch") != NULL,
                              .source = http_query(request, "source")};
    return query_label(request, "label", &filter->label, error) &&
           query_flag(request, "negative", &filter->is_negative, error) &&
           (!filter->label ||
            query_forbid(request, NAMES("negative"), "does not go with label", error)) &&
           query_integer(request, "batch", 0, INT64_MAX, &filter->batch, error);
}

/* The index of the first entry from `index` on that passes, or the count. */
static size_t next_passing(const struct model *model, const struct filter *filter,
                           const struct buffer *ids_of_source, size_t index)
{
    for (; index < model_count(model); index++) {
        const struct model_entry *entry = model_entry(model, index);
        if ((!filter->label || label_is(label_text(entry->label), filter->label)) &&
            (!filter->is_negative || !entry->label) &&
            (!filter->has_batch || (entry->batch == filter->batch && entry->batch > 0)) &&
            (!filter->source || ids_include(ids_of_source, entry->id))) {
            break;
        }
    }
    return index;
}

/* `model` is that of the call, or its draft's with the same entries. */
static bool write_entry(struct api_call *call, const struct model *model, size_t index,
                        unsigned include, struct error *error)
{
    const struct settings *settings = &model->settings;
    const struct model_entry *entry = model_entry(model, index);
    struct lookup *lookup = call->lookup;
    struct fields *fields = call_reply(call);
    fields_integer(fields, "id", entry->id);
    fields_text(fields, "label", label_text(entry->label));
    if (settings->kind->entries->counts_inputs) {
        fields_integer(fields, "count", entry->count);
    } else if (lookup_origin(lookup, index, error)) {
        fields_value(fields, "source", lookup->origin.source);
        if (lookup->origin.has_box) {
            fields_box(fields, "box", lookup->origin.box);
        }
        batch_write(&lookup->batch, fields);
        if (settings->kind->encoder->is_drawing) {
            fields_flag(fields, "drawing", entry->is_drawing);
        }
    } else {
        return false;
    }
    if (include && !lookup_data(lookup, index, error)) {
        return false;
    }
    encoder_write(settings->kind->encoder, &settings->shape, buffer_span(&lookup->data), include,
                  fields);
    return call_flush(call, error);
}

static bool list(struct api_call *call, const struct entry_type *type, struct error *error)
{
    if (!type->counts_inputs && !call_align_with_database(call, error)) {
        return false;
    }
    const struct model *model = call->model;
    struct filter filter = {0};
    struct buffer ids = {0};
    struct page page = {0};
    unsigned include = 0;
    bool ok = model_check_task(model, type->task, error) &&
              read_filter(call->request, &filter, error) &&
              query_page(call->request, &page, error) &&
              query_include(call->request, kind_data_forms(&model->settings), &include, error) &&
              (!filter.source || (lookup_snapshot(call->lookup, error) &&
                                  snapshot_ids_by_source(call->lookup->snapshot, model->record.id,
                                                         filter.source, &ids, error)));
    struct fields *reply = call_reply(call);
    size_t next = next_passing(model, &filter, &ids, id_rows_seek(&model->entries, page.first_id));
    fields_open_list(reply, type->plural);
    for (int64_t listed = 0; ok && listed < page.limit && next < model_count(model); listed++) {
        fields_open_object(reply, NULL);
        ok = write_entry(call, model, next, include, error);
        fields_close(reply);
        next = next_passing(model, &filter, &ids, next + 1);
    }
    page_end(reply, next < model_count(model) ? &model_entry(model, next)->id : NULL);
    buffer_free(&ids);
    return ok;
}

static bool find(const struct api_call *call, const struct entry_type *type, size_t *index,
                 struct error *error)
{
    return model_check_task(call->model, type->task, error) &&
           path_find_row(call, &call->model->entries, type->noun, index, error);
}

static bool show(struct api_call *call, const struct entry_type *type, struct error *error)
{
    if (!type->counts_inputs && !call_align_with_database(call, error)) {
        return false;
    }
    unsigned forms = kind_data_forms(&call->model->settings);
    unsigned include = forms & ~(unsigned)INCLUDE_IMAGE;
    size_t index;
    if (!find(call, type, &index, error) || !query_include(call->request, forms, &include, error)) {
        return false;
    }
    http_add_header(call->response, "Vary", "Accept");
    if (!http_wants_png(call->request)) {
        return write_entry(call, call->model, index, include, error);
    }
    return lookup_data(call->lookup, index, error) &&
           (call->lookup->is_found || FAIL(error, ERROR_NOT_FOUND, "it has just been forgotten")) &&
           data_reply_png(call, buffer_span(&call->lookup->data), error);
}

struct new_label {
    char text[LIMIT_LABEL_BYTES + 1];
    const char *label; /* the text, or NULL for none */
};

static bool read_new_label(const struct api_call *call, struct new_label *new, struct error *error)
{
    struct document body;
    bool ok = document_parse(&body, http_body(call->request), error);
    const json_t *value = json_object_get(body.root, "label");
    ok =
        ok && document_check_members(body.root, NAMES("label"), ERROR_BAD_REQUEST, error) &&
        (value || FAIL(error, ERROR_MISSING_LABEL, "send the new label as {\"label\": \"...\"}")) &&
        document_label(value, &new->label, error);
    if (ok && new->label) {
        struct span text = span_of_text(new->label);
        ok = label_clean(&text, error);
        snprintf(new->text, sizeof new->text, "%.*s", (int)text.size, (const char *)text.data);
        new->label = new->text;
    }
    document_free(&body);
    return ok;
}

static bool relabel(struct api_call *call, const struct entry_type *type, struct error *error)
{
    struct draft *draft = call->draft;
    struct new_label new;
    size_t index;
    return draft_fork(draft, error) && find(call, type, &index, error) &&
           read_new_label(call, &new, error) && teach_label(draft, index, new.label, error) &&
           draft_prepare(draft, error) && write_entry(call, draft->next, index, 0, error);
}

static bool forget(struct api_call *call, const struct entry_type *type, struct error *error)
{
    size_t index;
    call->response->status = 204;
    return draft_fork(call->draft, error) && find(call, type, &index, error) &&
           forget_entry(call->draft, index, error) &&
           (!type->counts_inputs ||
            receipts_strike(call->draft, model_entry(call->model, index)->id, error)) &&
           draft_prepare(call->draft, error);
}

static bool rename_label(struct api_call *call, struct error *error)
{
    struct draft *draft = call->draft;
    const char *from = NULL;
    struct new_label new;
    bool ok =
        draft_fork(draft, error) && model_check_task(call->model, TASK_TRAIN, error) &&
        query_label(call->request, "label", &from, error) &&
        (from || FAIL(error, ERROR_INVALID_PARAMETER, "say which label to rename, with ?label=")) &&
        read_new_label(call, &new, error) && teach_label_anew(draft, from, new.label, error) &&
        draft_prepare(draft, error);
    if (ok) {
        size_t count = 0; /* also if the new name is the old one */
        for (size_t i = 0; i < model_count(call->model); i++) {
            count += label_is(model_label(call->model, i), from);
        }
        fields_count(call_reply(call), "relabelled", count);
        model_write_status(draft->next, call_reply(call));
    }
    return ok;
}

static bool forget_filtered(struct api_call *call, const struct filter *filter, struct error *error)
{
    if (filter->has_batch) {
        return query_forbid(call->request, NAMES("label", "negative"),
                            "does not go with batch, as a batch is taken back whole", error) &&
               forget_batch(call->draft, filter->batch, error);
    }
    return (filter->label || filter->is_negative ||
            FAIL(error, ERROR_INVALID_PARAMETER,
                 "say which patterns to forget, with ?label=, ?negative=true or ?batch=")) &&
           forget_label(call->draft, filter->label, error);
}

static bool forget_many(struct api_call *call, struct error *error)
{
    struct draft *draft = call->draft;
    struct filter filter;
    bool ok = draft_fork(draft, error) && model_check_task(call->model, TASK_TRAIN, error) &&
              query_flag(call->request, "dry_run", &draft->is_dry, error) &&
              read_filter(call->request, &filter, error) && forget_filtered(call, &filter, error) &&
              draft_prepare(draft, error);
    if (ok) {
        fields_count(call_reply(call), "deleted", draft->change.removed);
        fields_count(call_reply(call), "deleted_frames", draft->change.lost_frames);
        fields_count(call_reply(call), "relabelled", draft->change.relabelled);
        model_write_status(draft->next, call_reply(call));
    }
    return ok;
}

/* Defines api_pattern_VERB and api_cluster_VERB. */
#define FOR_BOTH_TYPES(run, verb, step)                                                            \
    static bool step##_pattern(struct api_call *call, struct error *error)                         \
    {                                                                                              \
        return step(call, &entries_patterns, error);                                               \
    }                                                                                              \
    static bool step##_cluster(struct api_call *call, struct error *error)                         \
    {                                                                                              \
        return step(call, &entries_clusters, error);                                               \
    }                                                                                              \
    API_HANDLER(api_pattern_##verb, run, step##_pattern)                                           \
    API_HANDLER(api_cluster_##verb, run, step##_cluster)

FOR_BOTH_TYPES(call_read, list, list)
FOR_BOTH_TYPES(call_read, show, show)
FOR_BOTH_TYPES(call_change, patch, relabel)
FOR_BOTH_TYPES(call_change, delete, forget)
API_HANDLER(api_patterns_patch, call_change, rename_label)
API_HANDLER(api_patterns_delete, call_change, forget_many)
