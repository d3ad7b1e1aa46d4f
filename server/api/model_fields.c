#include "server/api/model_fields.h"

#include "server/api/settings_json.h"
#include "server/base/text.h"
#include "server/models/fitting.h"

#include <stdio.h>

void model_write_status(const struct model *model, struct fields *fields)
{
    const struct kind *kind = model->settings.kind;
    fields_count(fields, kind->entries->count_name, model_count(model));
    if (kind->describe) {
        kind->describe(model, fields);
    }
    bool can_lag = false;
    for (size_t i = 0; i < KIND_MOST_STATES; i++) {
        can_lag |= state_fit_of(model, i) && state_fit_of(model, i)->can_lag;
    }
    if (can_lag) {
        fields_flag(fields, "refit_pending", model_is_stale(model));
    }
    fields_integer(fields, "revision", model->record.revision);
}

void model_write(const struct model *model, struct fields *fields)
{
    fields_text(fields, "name", model->record.name);
    settings_write(&model->settings, fields);
    if (model_frame_count(model) > 0) {
        fields_count(fields, "frame_count", model_frame_count(model));
    }
    model_write_status(model, fields);
}

void model_reply_created(struct api_call *call)
{
    char location[sizeof "/v1/models/" + LIMIT_NAME_BYTES];
    snprintf(location, sizeof location, "/v1/models/%s", call->draft->next->record.name);
    http_add_header(call->response, "Location", location);
    call->response->status = 201;
    model_write(call->draft->next, call_reply(call));
}

void batch_write(const struct batch_record *batch, struct fields *fields)
{
    if (batch->id == 0) {
        fields_null(fields, "batch");
        fields_null(fields, "taught_at");
        return;
    }
    int64_t taught_at = batch->taught_at;
    struct tm parts = {0};
    char text[48];
    gmtime_r(&(time_t){taught_at / 1000}, &parts);
    size_t length = strftime(text, sizeof text, "%FT%T", &parts);
    snprintf(text + length, sizeof text - length, ".%03dZ", (int)(taught_at % 1000));
    fields_integer(fields, "batch", batch->id);
    fields_text(fields, "taught_at", text);
}

bool data_reply_png(struct api_call *call, struct span data, struct error *error)
{
    const struct settings *settings = &call->model->settings;
    if (!(kind_data_forms(settings) & INCLUDE_IMAGE)) {
        return FAIL(error, ERROR_NOT_ACCEPTABLE,
                    "the model holds plain vectors, which have no picture; ask for JSON");
    }
    struct buffer png = {0};
    bool ok = encoder_draw_png(settings->kind->encoder, &settings->shape, data, &png, error) &&
              spool_append(&call->response->body, png.data, png.size, error);
    call->response->content_type = "image/png";
    buffer_free(&png);
    return ok;
}

bool path_find_row(const struct api_call *call, const struct engram_rows *rows, const char *noun,
                   size_t *index, struct error *error)
{
    const char *text = http_path_value(call->request, "id");
    const char *name = call->model->record.name;
    int64_t id = 0;
    return (text_to_integer(text, &id) && id_rows_find(rows, id, index)) ||
           FAIL(error, ERROR_NOT_FOUND,
                "the model \"%s\" has no %s %.50s; GET /v1/models/%s/%ss lists them", name, noun,
                text, name, noun);
}
