/* POST /v1/models/{name}/detect. */
#include "server/api/annotation_writer.h"
#include "server/api/detecting.h"
#include "server/api/handlers.h"
#include "server/api/inputs/body.h"
#include "server/api/recalling.h"
#include "server/base/path.h"

struct detecting {
    struct api_call *call;
    struct detect_options options;
    struct input_reader reader;
    struct annotation_writer annotations; /* if they are asked for, in place of results */
    size_t results;
    size_t failures;
    struct error first_failure;
};

/* A frame's pixels last only for this call, so its data is its finished result. */
static bool detect_in_frame(void *context, const struct input *input, const struct raw_input *raw,
                            struct buffer *data, struct error *error)
{
    const struct detecting *detecting = context;
    struct json_writer writer = json_writer_start();
    result_begin(input, &writer.fields);
    fields_count(&writer.fields, "width", input->width);
    fields_count(&writer.fields, "height", input->height);
    bool ok = detect_in_input(detecting->call->model, &detecting->options, raw, &writer.fields,
                              NULL, error);
    json_writer_finish(&writer);
    *data = writer.text;
    return ok && (!json_writer_has_failed(&writer) || error_no_memory(error));
}

static bool write_results(void *context, const struct input *inputs, size_t count,
                          struct error *error)
{
    struct detecting *detecting = context;
    struct json_writer *reply = &detecting->call->writer;
    for (const struct input *input = inputs; input < inputs + count; input++) {
        if (!input->failure) {
            json_writer_splice(reply, NULL, &(struct json_writer){.text = input->data});
            continue;
        }
        result_begin(input, &reply->fields);
        fields_close(&reply->fields);
        if (detecting->failures++ == 0) {
            detecting->first_failure = *input->failure;
        }
    }
    detecting->results += count;
    return reply->text.size < MEBIBYTE || call_flush(detecting->call, error);
}

static bool reply_with_results(struct detecting *detecting, struct error *error)
{
    struct api_call *call = detecting->call;
    detecting->reader.options.is_tolerant = true;
    detecting->reader.options.encode = detect_in_frame;
    detecting->reader.options.consume = write_results;
    fields_open_list(call_reply(call), "results");
    if (!inputs_read(call->request, &detecting->reader, error)) {
        return false;
    }
    if (detecting->failures > 0 && detecting->failures == detecting->results) {
        *error = detecting->first_failure;
        return false;
    }
    fields_close(call_reply(call));
    call_report(call, &detecting->reader.report);
    return true;
}

/* Here a frame's data is its detections. */
static bool keep_detections(void *context, const struct input *input, const struct raw_input *raw,
                            struct buffer *data, struct error *error)
{
    (void)input;
    const struct detecting *detecting = context;
    return detect_in_input(detecting->call->model, &detecting->options, raw, NULL, data, error);
}

/* A video's frame is named as ffmpeg would name its picture. */
static void name_frame(const struct source *source, struct buffer *path)
{
    const char *id = source_id_text(source);
    if (!id) {
        buffer_printf(path, "input-%zu", source->index);
    } else if (source->video) {
        size_t extension =
            path_last(span_of_text(id)).size - name_stem(path_last(span_of_text(id))).size;
        buffer_append(path, id, strlen(id) - extension);
    } else {
        buffer_append(path, id, strlen(id));
    }
    if (source->video) {
        buffer_printf(path, "_%06zu.jpg", source->frame);
    }
}

static bool annotate_frame(struct detecting *detecting, const struct input *input,
                           struct error *error)
{
    const struct detection *found = BUFFER_ITEMS(&input->data, struct detection);
    struct written_object objects[DETECT_MOST_RESULTS];
    struct written_frame frame = {
        .width = input->width, .height = input->height, .objects = objects};
    size_t count = BUFFER_COUNT(&input->data, struct detection);
    for (size_t i = 0; i < count; i++) {
        if (found[i].is_known) {
            objects[frame.object_count++] = (struct written_object){
                found[i].box, model_label(detecting->call->model, found[i].best), found[i].score};
        }
    }
    struct buffer path = {0};
    name_frame(input->source, &path);
    frame.path = buffer_span(&path);
    bool ok = (!path.failed || error_no_memory(error)) &&
              report_leave_out(&detecting->reader.report, "truncated", count == DETECT_MOST_RESULTS,
                               (const char *)path.data, error) &&
              annotation_writer_add(&detecting->annotations, &frame, error);
    buffer_free(&path);
    return ok;
}

static bool write_annotations(void *context, const struct input *inputs, size_t count,
                              struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = annotate_frame(context, &inputs[i], error);
    }
    return ok;
}

/* These formats have no place for a frame's error, so a bad frame fails the request. */
static bool reply_with_annotations(struct detecting *detecting, struct error *error)
{
    detecting->reader.options.encode = keep_detections;
    detecting->reader.options.consume = write_annotations;
    return annotation_writer_start(&detecting->annotations, error) &&
           inputs_read(detecting->call->request, &detecting->reader, error) &&
           annotation_writer_finish(&detecting->annotations, &detecting->reader.report, error);
}

static bool detect(struct api_call *call, struct error *error)
{
    struct detecting detecting = {.call = call};
    const char *format = http_query(call->request, "format");
    bool wants_results = !format || strcmp(format, "json") == 0;
    if (!wants_results && strcmp(format, "coco") != 0 && strcmp(format, "yolo") != 0) {
        return FAIL(error, ERROR_INVALID_PARAMETER,
                    "format must be json, coco or yolo, not \"%.50s\"", format);
    }
    if (!call_await_fits(call, error) || !detect_check_model(call->model, error) ||
        !detect_options_read(&detecting.options, call->request, error)) {
        return false;
    }
    detecting.annotations.call = call;
    detecting.annotations.is_coco = format && strcmp(format, "coco") == 0;
    detecting.reader.options = (struct input_options){
        .work = detecting.options.work,
        .annotations = ANNOTATIONS_IGNORED,
        .use = detect_use(call->model),
        .takes_videos = true,
        .context = &detecting,
    };
    bool ok = wants_results ? reply_with_results(&detecting, error)
                            : reply_with_annotations(&detecting, error);
    annotation_writer_free(&detecting.annotations);
    input_reader_free(&detecting.reader);
    return ok;
}

API_HANDLER(api_detect, call_read, detect)
