/* /v1/models/{name}/frames: the frames that a model keeps. */
#include "server/api/handlers.h"
#include "server/api/model_fields.h"
#include "server/api/query.h"
#include "server/api/reply.h"
#include "server/media/picture.h"
#include "server/models/forget.h"

static void write_objects(const struct model *model, const struct model_frame *frame,
                          struct fields *fields)
{
    fields_open_list(fields, "objects");
    for (size_t i = 0; i < frame->object_count; i++) {
        const struct model_object *object = model_object(model, frame, i);
        size_t index;
        bool has_entry = id_rows_find(&model->entries, object->entry, &index);
        fields_open_object(fields, NULL);
        fields_box(fields, "box", object->box);
        fields_text(fields, "label", has_entry ? model_label(model, index) : NULL);
        fields_value(fields, "pattern_id",
                     has_entry ? value_integer(object->entry) : value_text(NULL));
        fields_close(fields);
    }
    fields_close(fields);
}

static bool write_frame(struct api_call *call, size_t index, unsigned include, struct error *error)
{
    const struct model_frame *frame = model_frame(call->model, index);
    struct fields *fields = call_reply(call);
    if (!lookup_frame_origin(call->lookup, index, error)) {
        return false;
    }
    fields_integer(fields, "id", frame->id);
    fields_value(fields, "source", call->lookup->origin.source);
    batch_write(&call->lookup->batch, fields);
    fields_count(fields, "width", frame->width);
    fields_count(fields, "height", frame->height);
    fields_flag(fields, "background", frame->is_background);
    write_objects(call->model, frame, fields);
    if (include & INCLUDE_IMAGE) {
        if (!lookup_picture(call->lookup, index, error)) {
            return false;
        }
        fields_value(fields, "image",
                     call->lookup->is_found ? value_bytes(buffer_span(&call->lookup->data))
                                            : value_text(NULL));
    }
    return call_flush(call, error);
}

static size_t next_in_batch(const struct model *model, int64_t batch, size_t index)
{
    while (index < model_frame_count(model) && batch >= 0 &&
           model_frame(model, index)->batch != batch) {
        index++;
    }
    return index;
}

static bool list(struct api_call *call, struct error *error)
{
    if (!call_align_with_database(call, error)) {
        return false;
    }
    const struct model *model = call->model;
    struct page page;
    int64_t batch = -1;
    unsigned include = 0;
    if (!model_check_task(model, TASK_TRAIN, error) || !query_page(call->request, &page, error) ||
        !query_integer(call->request, "batch", 0, INT64_MAX, &batch, error) ||
        !query_include(call->request, INCLUDE_IMAGE, &include, error)) {
        return false;
    }
    struct fields *reply = call_reply(call);
    size_t next = next_in_batch(model, batch, id_rows_seek(&model->frames, page.first_id));
    fields_open_list(reply, "frames");
    for (int64_t listed = 0; listed < page.limit && next < model_frame_count(model); listed++) {
        fields_open_object(reply, NULL);
        if (!write_frame(call, next, include, error)) {
            return false;
        }
        fields_close(reply);
        next = next_in_batch(model, batch, next + 1);
    }
    page_end(reply, next < model_frame_count(model) ? &model_frame(model, next)->id : NULL);
    return true;
}

static bool find(const struct api_call *call, size_t *index, struct error *error)
{
    return model_check_task(call->model, TASK_TRAIN, error) &&
           path_find_row(call, &call->model->frames, "frame", index, error);
}

static bool show(struct api_call *call, struct error *error)
{
    size_t index;
    unsigned include = 0;
    if (!call_align_with_database(call, error) || !find(call, &index, error) ||
        !query_include(call->request, INCLUDE_IMAGE, &include, error)) {
        return false;
    }
    http_add_header(call->response, "Vary", "Accept");
    if (!http_wants_png(call->request)) {
        return write_frame(call, index, include, error);
    }
    struct picture picture = {0};
    bool ok = lookup_picture(call->lookup, index, error) &&
              (call->lookup->is_found ||
               FAIL(error, ERROR_NOT_FOUND, "the frame has just been forgotten")) &&
              picture_decode(buffer_span(&call->lookup->data), &picture, error) &&
              reply_png(call->response, &picture.image, error);
    picture_free(&picture);
    return ok;
}

static bool forget(struct api_call *call, struct error *error)
{
    size_t index;
    call->response->status = 204;
    return draft_fork(call->draft, error) && find(call, &index, error) &&
           forget_frame(call->draft, index, error) && draft_prepare(call->draft, error);
}

API_HANDLER(api_frame_list, call_read, list)
API_HANDLER(api_frame_show, call_read, show)
API_HANDLER(api_frame_delete, call_change, forget)
