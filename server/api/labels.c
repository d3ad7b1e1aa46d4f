/* /v1/models/{name}/labels: each label with its count, in the order of their first entries. */
#include "server/api/handlers.h"
#include "server/api/query.h"

static void write_page(const struct census *census, struct page page, struct fields *reply)
{
    const struct label_use *uses = BUFFER_ITEMS(&census->uses, struct label_use);
    size_t count = BUFFER_COUNT(&census->uses, struct label_use);
    size_t next = 0;
    while (next < count && uses[next].first_id < page.first_id) {
        next++;
    }
    fields_open_list(reply, "labels");
    for (int64_t listed = 0; listed < page.limit && next < count; listed++, next++) {
        fields_open_object(reply, NULL);
        fields_text(reply, "label", uses[next].label);
        fields_count(reply, "count", uses[next].count);
        fields_integer(reply, "first_id", uses[next].first_id);
        fields_integer(reply, "pattern_id", uses[next].best_id);
        fields_close(reply);
    }
    page_end(reply, next < count ? &uses[next].first_id : NULL);
    fields_count(reply, "unlabelled", census->unlabelled);
}

static double merit_as_icon(const struct model *model, size_t index)
{
    const struct model_entry *entry = model_entry(model, index);
    const struct kind *kind = model->settings.kind;
    if (entry->is_drawing) {
        return INFINITY;
    }
    return kind->typicality && entry->label ? kind->typicality(model, index) : (double)entry->count;
}

static bool list(struct api_call *call, struct error *error)
{
    const struct model *model = call->model;
    struct page page;
    struct census census = {0};
    bool ok = query_page(call->request, &page, error);
    for (size_t i = 0; ok && i < model_count(model); i++) {
        ok = census_add(&census, model_label(model, i), model_entry(model, i)->id,
                        merit_as_icon(model, i), error);
    }
    if (ok) {
        write_page(&census, page, call_reply(call));
    }
    census_free(&census);
    return ok;
}

API_HANDLER(api_label_list, call_read, list)
