#include "server/api/survey/inventory.h"

#include "server/api/csv_writer.h"
#include "server/api/reply.h"
#include "server/models/result.h"

static const double DEGREE_STEPS = 1e7; /* about a centimetre */

static double rounded(double value, double steps)
{
    return round(value * steps) / steps;
}

static const char *label_of(const struct inventory *inventory, const struct engram_sign *sign)
{
    return sign->is_named ? model_label(inventory->call->model, sign->candidates[0].index) : NULL;
}

/* NaN is written as null. */
static double error_of(const struct engram_sign *sign)
{
    return sign->is_placed ? ceil(sign->error * 10) / 10 : NAN;
}

static struct value bearing_of(const struct engram_sign *sign)
{
    return isnan(sign->bearing) ? value_text(NULL) : value_integer(lround(sign->bearing) % 360);
}

static void write_place(struct engram_place place, struct fields *fields)
{
    fields_real(fields, "latitude", rounded(place.latitude, DEGREE_STEPS));
    fields_real(fields, "longitude", rounded(place.longitude, DEGREE_STEPS));
}

/* In GeoJSON's order. */
static void write_coordinates(const char *name, struct engram_place place, struct fields *fields)
{
    fields_open_list(fields, name);
    fields_real(fields, NULL, rounded(place.longitude, DEGREE_STEPS));
    fields_real(fields, NULL, rounded(place.latitude, DEGREE_STEPS));
    fields_close(fields);
}

static void write_whereabouts(const struct whereabouts *where, struct fields *fields)
{
    bool is_video = where->clip->is_video;
    fields_text(fields, "source", clip_name(where->clip));
    fields_value(fields, "frame",
                 is_video ? value_integer((int64_t)where->frame->number) : value_text(NULL));
    fields_real(fields, "time", is_video ? where->frame->time : NAN);
}

static void write_sighting(const char *name, const struct whereabouts *where, struct fields *fields)
{
    fields_open_object(fields, name);
    write_whereabouts(where, fields);
    fields_box(fields, "box", box_from_core(where->find->sighting.box));
    fields_close(fields);
}

static void write_images(const struct inventory *inventory, const struct engram_sign *sign,
                         struct fields *fields)
{
    if (!inventory->footage.keeps_crops) {
        return;
    }
    fields_open_list(fields, "images");
    for (size_t i = 0; i < sign->view_count; i++) {
        const struct find *find = inventory->timeline.whereabouts[sign->views[i]].find;
        fields_value(
            fields, NULL,
            value_bytes(span_of(inventory->crops.data + find->png_offset, find->png_size)));
    }
    fields_close(fields);
}

static void write_sign(const struct inventory *inventory, size_t index, struct fields *fields)
{
    const struct engram_sign *sign = &inventory->survey.signs[index];
    const struct whereabouts *whereabouts = inventory->timeline.whereabouts;
    struct result result = {.fields = fields};
    result_take_best(&result, sign->candidates, sign->candidate_count, 0);
    result.score = sign->score;
    result.is_known = sign->is_named;
    fields_count(fields, "id", index + 1);
    result_write_name(inventory->call->model, &result, "pattern_id");
    result_write_candidates(inventory->call->model, sign->candidates, sign->candidate_count, false,
                            fields);
    if (sign->is_placed) {
        fields_open_object(fields, "position");
        write_place(sign->place, fields);
        fields_real(fields, "error", error_of(sign));
        fields_close(fields);
    } else {
        fields_null(fields, "position");
    }
    fields_value(fields, "bearing", bearing_of(sign));
    write_sighting("best", &whereabouts[sign->views[0]], fields);
    fields_open_list(fields, "sightings");
    for (size_t i = 0; i < sign->sighting_count; i++) {
        write_sighting(NULL, &whereabouts[sign->sightings[i]], fields);
    }
    fields_close(fields);
    write_images(inventory, sign, fields);
}

/* A sign as a row of a table, less its place. CSV_HEAD follows this order. */
static void write_row(const struct inventory *inventory, size_t index, struct fields *fields)
{
    const struct engram_sign *sign = &inventory->survey.signs[index];
    const struct whereabouts *best = &inventory->timeline.whereabouts[sign->views[0]];
    struct engram_box box = best->find->sighting.box;
    fields_count(fields, "id", index + 1);
    fields_text(fields, "label", label_of(inventory, sign));
    fields_real(fields, "score", rounded(sign->score, 1000));
    fields_real(fields, "error", error_of(sign));
    fields_value(fields, "bearing", bearing_of(sign));
    fields_count(fields, "sightings", sign->sighting_count);
    write_whereabouts(best, fields);
    fields_integer(fields, "x1", lroundf(box.left));
    fields_integer(fields, "y1", lroundf(box.top));
    fields_integer(fields, "x2", lroundf(box.right));
    fields_integer(fields, "y2", lroundf(box.bottom));
}

static const char CSV_HEAD[] =
    "id,label,score,error,bearing,sightings,source,frame,time,x1,y1,x2,y2,latitude,longitude\r\n";

static void write_feature(const struct inventory *inventory, size_t index, struct fields *fields)
{
    const struct engram_sign *sign = &inventory->survey.signs[index];
    fields_text(fields, "type", "Feature");
    if (sign->is_placed) {
        fields_open_object(fields, "geometry");
        fields_text(fields, "type", "Point");
        write_coordinates("coordinates", sign->place, fields);
        fields_close(fields);
    } else {
        fields_null(fields, "geometry");
    }
    fields_open_object(fields, "properties");
    write_row(inventory, index, fields);
    write_images(inventory, sign, fields);
    fields_close(fields);
}

static void write_source(const struct inventory *inventory, size_t index, struct fields *fields)
{
    const struct clip *clip = &BUFFER_ITEMS(&inventory->footage.clips, struct clip)[index];
    double fov =
        2 * atan((double)clip->width / 2 / clip_focal_length(clip, inventory->footage.camera));
    fields_text(fields, "name", clip_name(clip));
    fields_count(fields, "width", clip->width);
    fields_count(fields, "height", clip->height);
    fields_count(fields, "frame_count", clip->frame_count);
    fields_real(fields, "duration", clip->is_video ? clip->duration : NAN);
    fields_real(fields, "fov", rounded(fov * 180 / M_PI, 100));
}

typedef void item_writer(const struct inventory *inventory, size_t index, struct fields *fields);

static bool write_objects(const struct inventory *inventory, const char *name, size_t count,
                          item_writer *write, struct error *error)
{
    struct fields *fields = call_reply(inventory->call);
    fields_open_list(fields, name);
    for (size_t i = 0; i < count; i++) {
        fields_open_object(fields, NULL);
        write(inventory, i, fields);
        fields_close(fields);
        if (inventory->call->writer.text.size >= MEBIBYTE && !call_flush(inventory->call, error)) {
            return false;
        }
    }
    fields_close(fields);
    return true;
}

static void write_route(const struct engram_survey *survey, struct fields *fields)
{
    fields_open_list(fields, "route");
    for (size_t i = 0; i < survey->waypoint_count;) {
        fields_open_list(fields, NULL);
        do {
            write_coordinates(NULL, survey->waypoints[i++].place, fields);
        } while (i < survey->waypoint_count && !survey->waypoints[i].is_start);
        fields_close(fields);
    }
    fields_close(fields);
}

static void write_summary(const struct inventory *inventory)
{
    struct fields *fields = call_reply(inventory->call);
    fields_count(fields, "frame_count", inventory->timeline.drive.shot_count);
    fields_count(fields, "unplaced_frame_count", inventory->survey.unplaced_shots);
    call_report(inventory->call, &inventory->footage.reader.report);
}

bool inventory_write_json(const struct inventory *inventory, struct error *error)
{
    size_t clips = BUFFER_COUNT(&inventory->footage.clips, struct clip);
    write_summary(inventory);
    bool ok = write_objects(inventory, "signs", inventory->survey.sign_count, write_sign, error) &&
              write_objects(inventory, "sources", clips, write_source, error);
    write_route(&inventory->survey, call_reply(inventory->call));
    return ok;
}

/* The summary comes last, since GDAL tells the format by the first bytes. */
bool inventory_write_geojson(const struct inventory *inventory, struct error *error)
{
    fields_text(call_reply(inventory->call), "type", "FeatureCollection");
    bool ok =
        write_objects(inventory, "features", inventory->survey.sign_count, write_feature, error);
    write_summary(inventory);
    return ok && call_finish(inventory->call, error);
}

/* A table has no room for the report, so a header gives its reasons and counts. */
static bool add_notes(const struct inventory *inventory, struct error *error)
{
    const struct report *report = &inventory->footage.reader.report;
    const json_t *lists[] = {report->left_out, report->assumed};
    struct buffer notes = {0};
    buffer_printf(&notes, "frame_count=%zu, unplaced_frame_count=%zu",
                  inventory->timeline.drive.shot_count, inventory->survey.unplaced_shots);
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < json_array_size(lists[list]); i++) {
            const json_t *item = json_array_get(lists[list], i);
            buffer_printf(&notes, ", %s=%" JSON_INTEGER_FORMAT,
                          json_string_value(json_object_get(item, "reason")),
                          json_integer_value(json_object_get(item, "count")));
        }
    }
    bool ok = !notes.failed || error_no_memory(error);
    if (ok) {
        http_add_header(inventory->call->response, "Survey-Summary", (const char *)notes.data);
    }
    buffer_free(&notes);
    return ok;
}

bool inventory_write_csv(const struct inventory *inventory, struct error *error)
{
    struct csv_writer writer = csv_writer_start();
    buffer_append(&writer.text, CSV_HEAD, strlen(CSV_HEAD));
    for (size_t i = 0; i < inventory->survey.sign_count; i++) {
        const struct engram_sign *sign = &inventory->survey.signs[i];
        fields_open_object(&writer.fields, NULL);
        write_row(inventory, i, &writer.fields);
        write_place(sign->is_placed ? sign->place : (struct engram_place){NAN, NAN},
                    &writer.fields);
        fields_close(&writer.fields);
    }
    bool ok = (!writer.text.failed || error_no_memory(error)) &&
              reply_append(inventory->call->response, buffer_span(&writer.text), error);
    buffer_free(&writer.text);
    return ok && add_notes(inventory, error);
}
