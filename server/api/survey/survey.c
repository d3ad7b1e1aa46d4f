/* POST /v1/models/{name}/survey. */
#include "server/api/detecting.h"
#include "server/api/handlers.h"
#include "server/api/query.h"
#include "server/api/survey/clock.h"
#include "server/api/survey/inventory.h"
#include "server/base/text.h"
#include "server/media/timestamp.h"

enum {
    NARROWEST_FOV = 1,
    WIDEST_FOV = 170,
};

static const struct format {
    const char *name;
    const char *media_type;
    const char *content_type;
    bool holds_images;
    bool (*write)(const struct inventory *inventory, struct error *error);
} formats[] = {
    {"json", HTTP_JSON, HTTP_JSON, true, inventory_write_json},
    {"geojson", "application/geo+json", "application/geo+json", true, inventory_write_geojson},
    {"csv", "text/csv", "text/csv; charset=utf-8", false, inventory_write_csv},
};

static bool read_format(const struct http_request *request, const struct format **format,
                        struct error *error)
{
    const char *name = http_query(request, "format");
    const char *types[COUNT_OF(formats) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        types[i] = formats[i].media_type;
        if (name && strcmp(name, formats[i].name) == 0) {
            *format = &formats[i];
            return true;
        }
    }
    *format = &formats[http_preferred_type(request, types)];
    return !name || FAIL(error, ERROR_INVALID_PARAMETER,
                         "format must be json, geojson or csv, not \"%.50s\"", name);
}

static bool read_camera(const struct http_request *request, struct camera *camera,
                        struct error *error)
{
    const char *fov = http_query(request, "fov");
    const char *start_time = http_query(request, "start_time");
    *camera = (struct camera){NAN, NAN};
    if (fov && !(text_to_real(fov, &camera->fov) && camera->fov >= NARROWEST_FOV &&
                 camera->fov <= WIDEST_FOV)) {
        return FAIL(error, ERROR_INVALID_PARAMETER,
                    "fov must be from %d to %d degrees across the frame, not \"%.50s\"",
                    NARROWEST_FOV, WIDEST_FOV, fov);
    }
    return !start_time || timestamp_parse(start_time, &camera->start_time) ||
           FAIL(error, ERROR_INVALID_PARAMETER,
                "start_time must be in ISO 8601, such as 2024-05-17T09:30:00Z, not \"%.50s\"",
                start_time);
}

static bool take_inventory(struct inventory *inventory, bool is_stills, struct error *error)
{
    const struct http_request *request = inventory->call->request;
    struct footage *footage = &inventory->footage;
    if (!footage_read(footage, request, error) ||
        !timeline_build(&inventory->timeline, footage, error) || !clock_check(footage, error)) {
        return false;
    }
    struct engram_drive *drive = &inventory->timeline.drive;
    drive->is_stills = is_stills;
    drive->min_score = footage->options.min_score;
    drive->top_k = footage->options.top_k;
    return error_check(error, engram_survey(&inventory->survey, drive, http_work(request))) &&
           (drive->fix_count == 0 || inventory->survey.unplaced_shots < drive->shot_count ||
            clock_refuse(footage, error)) &&
           spool_view(&footage->crops, &inventory->crops, error);
}

static bool survey(struct api_call *call, struct error *error)
{
    if (!call_await_fits(call, error) || !model_check_task(call->model, TASK_SURVEY, error)) {
        return false;
    }
    const struct http_request *request = call->request;
    struct inventory inventory = {
        .call = call,
        .footage = {.model = call->model, .crops = http_new_spool(request)},
    };
    const struct format *format;
    unsigned include = 0;
    bool is_stills = false;
    if (!detect_check_model(call->model, error) ||
        !detect_options_read(&inventory.footage.options, request, error) ||
        !read_format(request, &format, error) ||
        !read_camera(request, &inventory.footage.camera, error) ||
        !query_flag(request, "stills", &is_stills, error) ||
        !query_include(request, INCLUDE_IMAGES, &include, error)) {
        return false;
    }
    inventory.footage.keeps_crops = include != 0;
    if (include && !format->holds_images) {
        return FAIL(error, ERROR_INVALID_PARAMETER, "include=images needs format json or geojson");
    }
    bool ok = take_inventory(&inventory, is_stills, error) && format->write(&inventory, error);
    call->response->content_type = format->content_type;
    engram_survey_free(&inventory.survey);
    timeline_free(&inventory.timeline);
    footage_free(&inventory.footage);
    return ok;
}

API_HANDLER(api_survey, call_read, survey)
