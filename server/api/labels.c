/* /v1/models/{name}/labels: each label with its count, in the order of their first entries. */
#include "server/api/handlers.h"
#include "server/api/query.h"
#include "server/api/reply.h"

struct label_use {
    const char *label;
    int64_t first_id;
    size_t count;
};

struct census {
    struct buffer uses;
    size_t unlabelled;
};

/* A fresh set numbers labels as they appear, which gives each its place among the uses. */
static bool count_use(struct census *census, struct labels *seen, const struct model_entry *entry)
{
    const struct label *label;
    if (!labels_intern(seen, entry->label->text, &label)) {
        return false;
    }
    if (label->number < census->uses.size / sizeof(struct label_use)) {
        ((struct label_use *)(void *)census->uses.data)[label->number].count++;
        return true;
    }
    struct label_use first = {entry->label->text, entry->id, 1};
    return buffer_append(&census->uses, &first, sizeof first);
}

static bool take_census(const struct model *model, struct census *census)
{
    struct labels *seen = labels_create(NULL);
    bool ok = seen != NULL;
    for (size_t i = 0; ok && i < model_count(model); i++) {
        const struct model_entry *entry = model_entry(model, i);
        census->unlabelled += !entry->label;
        ok = !entry->label || count_use(census, seen, entry);
    }
    labels_release(seen);
    return ok;
}

static bool write_page(struct http_response *response, const struct census *census,
                       struct page page, struct error *error)
{
    const struct label_use *uses = (const void *)census->uses.data;
    size_t count = census->uses.size / sizeof *uses;
    size_t next = 0;
    while (next < count && uses[next].first_id < page.first_id) {
        next++;
    }
    bool ok = reply_append_text(response, "{\"labels\":[", error);
    for (size_t place = 0; ok && place < (size_t)page.limit && next < count; place++, next++) {
        json_t *item =
            json_pack("{ss sI sI}", "label", uses[next].label, "count",
                      (json_int_t)uses[next].count, "first_id", (json_int_t)uses[next].first_id);
        ok = reply_append_item(response, place, item, error);
    }
    return ok &&
           reply_end_list(response,
                          reply_with(query_next_cursor(next < count ? &uses[next].first_id : NULL),
                                     "unlabelled", reply_count(census->unlabelled)),
                          error);
}

static bool list(struct exchange *exchange, struct error *error)
{
    struct page page;
    struct census census = {0};
    bool ok = query_page(exchange->request, &page, error) &&
              (take_census(exchange->model, &census) || error_no_memory(error)) &&
              write_page(exchange->response, &census, page, error);
    buffer_free(&census.uses);
    return ok;
}

READ_HANDLER(api_label_list, list)
