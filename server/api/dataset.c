/* GET /v1/models/{name}/dataset: what was taught, as it stands, in a tar that train reads back. */
#include "server/api/annotation_writer.h"
#include "server/api/csv_writer.h"
#include "server/api/file_names.h"
#include "server/api/handlers.h"
#include "server/datasets/names.h"

#include <inttypes.h>
#include <stdio.h>

#define NEGATIVES_FOLDER "_negative"

static bool proceed(const struct api_call *call, size_t done, size_t total, struct error *error)
{
    return engram_work_proceed(http_work(call->request), "exporting", done, total) ||
           error_check(error, ENGRAM_CANCELLED);
}

/* Appends a frame's source, or a name made of its id. */
static bool name_frame(struct api_call *call, size_t index, struct buffer *name,
                       struct error *error)
{
    if (!lookup_frame_origin(call->lookup, index, error)) {
        return false;
    }
    struct value source = call->lookup->origin.source;
    return (source.type == VALUE_TEXT
                ? buffer_printf(name, "%s", source.text)
                : buffer_printf(name, "frame-%" PRId64, model_frame(call->model, index)->id)) ||
           error_no_memory(error);
}

/* Appends a struct written_object for each of a frame's objects, and each region to ignore. */
static bool list_objects(const struct model *model, const struct model_frame *frame,
                         struct buffer *objects, struct error *error)
{
    for (size_t i = 0; i < frame->object_count; i++) {
        const struct model_object *object = model_object(model, frame, i);
        size_t entry;
        bool has_entry = id_rows_find(&model->entries, object->entry, &entry);
        struct written_object written = {object->box, has_entry ? model_label(model, entry) : NULL,
                                         NAN};
        buffer_append(objects, &written, sizeof written);
    }
    return !objects->failed || error_no_memory(error);
}

static bool write_frame(struct annotation_writer *writer, size_t index, struct error *error)
{
    struct api_call *call = writer->call;
    const struct model_frame *frame = model_frame(call->model, index);
    struct buffer name = {0};
    struct buffer objects = {0};
    bool ok = name_frame(call, index, &name, error) && lookup_picture(call->lookup, index, error) &&
              list_objects(call->model, frame, &objects, error);
    struct written_frame written = {
        .path = buffer_span(&name),
        .width = frame->width,
        .height = frame->height,
        .jpeg = buffer_span(&call->lookup->data),
        .objects = BUFFER_ITEMS(&objects, struct written_object),
        .object_count = BUFFER_COUNT(&objects, struct written_object),
    };
    ok = ok && annotation_writer_add(writer, &written, error);
    buffer_free(&name);
    buffer_free(&objects);
    return ok;
}

static bool write_frames(struct api_call *call, bool is_coco, struct error *error)
{
    struct annotation_writer writer = {call, is_coco, .has_pictures = true};
    size_t count = model_frame_count(call->model);
    bool ok = annotation_writer_start(&writer, error);
    for (size_t i = 0; ok && i < count; i++) {
        ok = (model_frame(call->model, i)->is_background || write_frame(&writer, i, error)) &&
             proceed(call, i, count, error);
    }
    ok = ok && annotation_writer_finish(&writer, NULL, error);
    annotation_writer_free(&writer);
    return ok;
}

/* The examples, in a folder for each label. */
struct folder_writer {
    struct api_call *call;
    struct tar_writer tar;
    struct string_set labels;  /* "" for the negatives */
    struct string_set folders; /* by the same numbers */
    struct string_set taken;
    struct spool table; /* labels.csv, which is added only if the folders would mislead */
    bool needs_table;
};

/* Gives the folder of a label, which is NULL for a negative. */
static bool find_folder(struct folder_writer *writer, const char *label, const char **folder,
                        struct error *error)
{
    struct span text = span_of_text(label ? label : "");
    struct buffer name = {0};
    uint32_t number = 0;
    bool ok = string_set_add(&writer->labels, text, &number, error);
    if (ok && number > string_set_count(&writer->folders)) {
        file_name_append(&name, label ? text : span_of_text(NEGATIVES_FOLDER), true);
        ok = file_name_take(&writer->taken, &name, error) &&
             string_set_add(&writer->folders, buffer_span(&name), &number, error);
        writer->needs_table |= !span_equals(buffer_span(&name), text) || !name_is_plain_label(text);
    }
    *folder = ok ? string_set_text(&writer->folders, number) : NULL;
    buffer_free(&name);
    return ok;
}

static bool write_example(struct folder_writer *writer, size_t index, struct error *error)
{
    const struct model *model = writer->call->model;
    struct lookup *lookup = writer->call->lookup;
    const char *label = model_label(model, index);
    const char *folder = NULL;
    struct buffer path = {0};
    struct csv_writer row = csv_writer_start();
    struct buffer png = {0};
    size_t known = string_set_count(&writer->labels);
    if (!find_folder(writer, label, &folder, error) || !lookup_data(lookup, index, error)) {
        return false;
    }
    /* Several drawings in a folder look like a category of a catalogue. */
    writer->needs_table |=
        model_entry(model, index)->is_drawing && string_set_count(&writer->labels) == known;
    bool ok = buffer_printf(&path, "%s/%" PRId64 ".png", folder, model_entry(model, index)->id);
    if (ok) {
        fields_open_object(&row.fields, NULL);
        fields_text(&row.fields, "file", (const char *)path.data);
        fields_text(&row.fields, "label", label);
        fields_text(&row.fields, "split", "train");
        fields_close(&row.fields);
    }
    ok = ((ok && !row.text.failed) || error_no_memory(error)) &&
         spool_append(&writer->table, row.text.data, row.text.size, error) &&
         encoder_draw_png(model->settings.kind->encoder, &model->settings.shape,
                          buffer_span(&lookup->data), &png, error) &&
         tar_writer_add(&writer->tar, (const char *)path.data, buffer_span(&png), error);
    buffer_free(&path);
    buffer_free(&row.text);
    buffer_free(&png);
    return ok;
}

static bool write_folders(struct api_call *call, struct error *error)
{
    static const char heading[] = "file,label,split\r\n";
    struct folder_writer writer = {
        call, {.output = &call->response->body}, .table = http_new_spool(call->request)};
    size_t count = model_count(call->model);
    struct span table;
    uint32_t number = 0;
    call->response->content_type = TAR_MEDIA_TYPE;
    bool ok = spool_append(&writer.table, heading, strlen(heading), error) &&
              string_set_add(&writer.taken, span_of_text("labels.csv"), &number, error);
    for (size_t i = 0; ok && i < count; i++) {
        ok = write_example(&writer, i, error) && proceed(call, i, count, error);
    }
    if (ok && (writer.needs_table || string_set_count(&writer.labels) == 1)) {
        ok = spool_view(&writer.table, &table, error) &&
             tar_writer_add(&writer.tar, "labels.csv", table, error);
    }
    ok = ok && tar_writer_finish(&writer.tar, error);
    tar_writer_free(&writer.tar);
    string_set_free(&writer.labels);
    string_set_free(&writer.folders);
    string_set_free(&writer.taken);
    spool_free(&writer.table);
    return ok;
}

static bool dataset(struct api_call *call, struct error *error)
{
    const char *format = http_query(call->request, "format");
    if (!call_align_with_database(call, error) ||
        !model_check_task(call->model, TASK_DETECT, error)) {
        return false;
    }
    if (!format || !(strcmp(format, "yolo") == 0 || strcmp(format, "coco") == 0 ||
                     strcmp(format, "folders") == 0)) {
        return FAIL(error, ERROR_INVALID_PARAMETER,
                    "format must be yolo or coco, for the frames, or folders, for the examples");
    }
    char disposition[2 * LIMIT_NAME_BYTES];
    snprintf(disposition, sizeof disposition, "attachment; filename=\"%s-%.7s.tar\"",
             call->model->record.name, format);
    http_add_header(call->response, "Content-Disposition", disposition);
    return strcmp(format, "folders") == 0 ? write_folders(call, error)
                                          : write_frames(call, strcmp(format, "coco") == 0, error);
}

API_HANDLER(api_dataset, call_read, dataset)
