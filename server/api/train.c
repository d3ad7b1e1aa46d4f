/* POST /v1/models/{name}/train. */
#include "server/api/census.h"
#include "server/api/handlers.h"
#include "server/api/inputs/body.h"
#include "server/api/model_fields.h"
#include "server/api/query.h"
#include "server/api/recalling.h"
#include "server/models/teach.h"

struct training {
    struct api_call *call;
    struct census census;
    size_t frames;
    struct buffer objects; /* of struct object_record: those of the current frame */
};

static struct origin origin_of(const struct input *input)
{
    return (struct origin){json_scalar(input->source->id), input->has_box, input->box};
}

static void add_object(struct training *training, struct box box, int64_t entry)
{
    buffer_append(&training->objects, &(struct object_record){.entry = entry, .box = box},
                  sizeof(struct object_record));
}

static bool teach_example(struct training *training, const struct input *input, bool is_object,
                          struct error *error)
{
    struct api_call *call = training->call;
    struct example example = {input->label, buffer_span(&input->data), origin_of(input), is_object};
    struct taught taught;
    if (!teach_pattern(call->draft, &example, &taught, error)) {
        return input_blame(input, error);
    }
    if (is_object) {
        add_object(training, input->box, taught.id);
    }
    call->counted += taught.is_created;
    struct fields *reply = call_reply(call);
    fields_open_object(reply, NULL);
    fields_integer(reply, "id", taught.id);
    fields_text(reply, "label", input->label);
    fields_flag(reply, "created", taught.is_created);
    fields_close(reply);
    return census_add(&training->census, input->label, taught.id, error);
}

/* Its labelled objects have been taught, and are in training->objects. */
static bool keep_frame(struct training *training, const struct input *frame, struct error *error)
{
    for (size_t i = 0; i < source_object_count(frame->source); i++) {
        const struct object *object = &source_objects(frame->source)[i];
        if (!object->label) {
            add_object(training, object->box, 0);
        }
    }
    struct origin origin = origin_of(frame);
    struct buffer *objects = &training->objects;
    training->frames++;
    bool ok = (!objects->failed || error_no_memory(error)) &&
              teach_frame(training->call->draft, buffer_span(&frame->data), &origin,
                          BUFFER_ITEMS(objects, struct object_record),
                          BUFFER_COUNT(objects, struct object_record), error);
    buffer_truncate(objects, 0);
    return ok || input_blame(frame, error);
}

static bool teach_inputs(void *context, const struct input *inputs, size_t count,
                         struct error *error)
{
    struct training *training = context;
    const struct input *frame = NULL; /* of the current source */
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        frame = inputs[i].is_frame ? &inputs[i] : frame;
        ok = inputs[i].is_frame ||
             teach_example(training, &inputs[i], frame && inputs[i].label, error);
        if (ok && frame && (i + 1 == count || inputs[i + 1].source != frame->source)) {
            ok = keep_frame(training, frame, error);
            frame = NULL;
        }
    }
    return ok && call_flush(training->call, error);
}

static void write_label_count(const char *label, size_t count, struct fields *fields)
{
    fields_open_object(fields, NULL);
    fields_text(fields, "label", label);
    fields_count(fields, "count", count);
    fields_close(fields);
}

static void write_summary(const struct training *training, const struct report *report)
{
    struct api_call *call = training->call;
    const struct census *census = &training->census;
    struct fields *reply = call_reply(call);
    json_writer_merge(&call->writer, report_add_to(json_pack("{s:[]}", "skipped"), report));
    fields_open_list(reply, "labels");
    for (size_t i = 0; i < BUFFER_COUNT(&census->uses, struct label_use); i++) {
        const struct label_use *use = &BUFFER_ITEMS(&census->uses, struct label_use)[i];
        write_label_count(use->label, use->count, reply);
    }
    if (census->unlabelled > 0) {
        write_label_count(NULL, census->unlabelled, reply);
    }
    fields_close(reply);
    fields_integer(reply, "batch", call->draft->batch);
    fields_count(reply, "frame_count", training->frames);
    fields_count(reply, "added", call->counted);
    model_write_status(call->draft->next, reply);
}

static bool train(struct api_call *call, struct error *error)
{
    struct draft *draft = call->draft;
    if (!draft_fork(draft, error) || !model_check_task(call->model, TASK_TRAIN, error) ||
        !query_flag(call->request, "dry_run", &draft->is_dry, error)) {
        return false;
    }
    struct training training = {.call = call};
    struct input_reader reader = {
        .options = model_input_options(call->model, draft->work, teach_inputs, &training)};
    reader.options.purpose = PURPOSE_TRAIN;
    if (call->model->settings.kind->tasks.train->keeps_frames) {
        reader.options.annotations = ANNOTATIONS_FRAMES_AND_OBJECTS;
    }
    call->counter = METRIC_PATTERNS_TRAINED;
    teach_begin_batch(draft);
    fields_open_list(call_reply(call), "patterns");
    bool ok = inputs_read(call->request, &reader, error) && draft_prepare(draft, error);
    if (ok) {
        fields_close(call_reply(call));
        write_summary(&training, &reader.report);
    }
    input_reader_free(&reader);
    census_free(&training.census);
    buffer_free(&training.objects);
    return ok;
}

API_HANDLER(api_train, call_change, train)
