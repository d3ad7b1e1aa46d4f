/* /v1/models/{name}/batches: what each request taught. */
#include "server/api/handlers.h"
#include "server/api/model_fields.h"
#include "server/api/query.h"
#include "server/store/snapshot.h"

struct listed_batch {
    struct batch_record record; /* first, for id_rows.h */
    size_t patterns;            /* whose earliest batch it is, and so the next */
    size_t frames;
};

/* Reads a page, and one more batch if there is one. */
static bool read_page(const struct api_call *call, struct page page, struct engram_rows *batches,
                      struct error *error)
{
    const struct model_record *model = &call->model->record;
    struct cursor rows = snapshot_batches(call->lookup->snapshot, model->id, page.first_id, error);
    struct batch_record record;
    bool ok = true;
    while (ok && batches->count <= (size_t)page.limit && next_batch(&rows, &record) &&
           record.id < model->next_batch) {
        struct listed_batch *batch = engram_rows_append(batches);
        if (batch) {
            batch->record = record;
        }
        ok = batch || error_no_memory(error);
    }
    return cursor_close(&rows) && ok;
}

/* Editing cannot fail, as the rows are not shared. */
static void measure(const struct model *model, struct engram_rows *batches)
{
    size_t index;
    for (size_t i = 0; i < model_count(model); i++) {
        if (id_rows_find(batches, model_entry(model, i)->batch, &index)) {
            ((struct listed_batch *)engram_rows_edit(batches, index))->patterns++;
        }
    }
    for (size_t i = 0; i < model_frame_count(model); i++) {
        if (id_rows_find(batches, model_frame(model, i)->batch, &index)) {
            ((struct listed_batch *)engram_rows_edit(batches, index))->frames++;
        }
    }
}

static void write_page(const struct engram_rows *batches, size_t limit, struct fields *reply)
{
    fields_open_list(reply, "batches");
    for (size_t i = 0; i < limit && i < batches->count; i++) {
        const struct listed_batch *batch = engram_rows_at(batches, i);
        fields_open_object(reply, NULL);
        batch_write(&batch->record, reply);
        fields_count(reply, "count", batch->patterns);
        fields_count(reply, "frame_count", batch->frames);
        fields_integer(reply, "relabelled", batch->record.relabelled);
        fields_close(reply);
    }
    page_end(reply, limit < batches->count ? engram_rows_at(batches, limit) : NULL);
}

static bool list(struct api_call *call, struct error *error)
{
    struct page page;
    struct engram_rows batches;
    engram_rows_init(&batches, sizeof(struct listed_batch));
    bool ok = call_align_with_database(call, error) &&
              model_check_task(call->model, TASK_TRAIN, error) &&
              query_page(call->request, &page, error) && read_page(call, page, &batches, error);
    if (ok) {
        measure(call->model, &batches);
        write_page(&batches, (size_t)page.limit, call_reply(call));
    }
    engram_rows_release(&batches);
    return ok;
}

API_HANDLER(api_batch_list, call_read, list)
