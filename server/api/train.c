/* POST /v1/models/{name}/train. */
#include "server/api/handlers.h"
#include "server/api/inputs/body.h"
#include "server/api/model_fields.h"
#include "server/api/query.h"
#include "server/api/recalling.h"
#include "server/models/teach.h"

struct training {
    struct api_call *call;
    struct census census;
    struct buffer frames; /* of struct taught */
};

static struct origin origin_of(const struct input *input)
{
    return (struct origin){json_scalar(input->source->id), input->has_box, input->box};
}

static bool teach_example(struct training *training, const struct input *input, int64_t frame,
                          struct error *error)
{
    struct api_call *call = training->call;
    struct example example = {.label = input->label,
                              .data = buffer_span(&input->data),
                              .origin = origin_of(input),
                              .frame = frame};
    struct taught taught;
    if (!teach_pattern(call->draft, &example, &taught, error)) {
        return input_blame(input, error);
    }
    call->counted += taught.is_created;
    struct fields *reply = call_reply(call);
    fields_open_object(reply, NULL);
    fields_integer(reply, "id", taught.id);
    fields_text(reply, "label", input->label);
    fields_flag(reply, "created", taught.is_created);
    const struct encoder *encoder = call->model->settings.kind->encoder;
    if (encoder->is_drawing) {
        fields_flag(reply, "drawing", encoder->is_drawing(example.data));
    }
    fields_close(reply);
    return census_add(&training->census, input->label, taught.id, 0, error);
}

/* Teaches a frame, and the objects that follow it among `count` inputs of its source. */
static bool teach_annotated(struct training *training, const struct input *inputs, size_t count,
                            struct error *error)
{
    struct draft *draft = training->call->draft;
    const struct source *source = inputs->source;
    struct annotation annotation = {
        .data = buffer_span(&inputs->data),
        .source = json_scalar(source->id),
        .objects = source_objects(source),
        .object_count = source_object_count(source),
        .is_background = inputs->is_background,
    };
    struct taught frame;
    if (!teach_frame(draft, &annotation, &frame, error)) {
        return input_blame(inputs, error);
    }
    bool ok = buffer_append(&training->frames, &frame, sizeof frame) || error_no_memory(error);
    for (size_t i = 1; ok && i < count; i++) {
        ok = teach_example(training, &inputs[i], frame.id, error);
    }
    return ok && teach_regions(draft, frame.id, &annotation, error);
}

static bool teach_inputs(void *context, const struct input *inputs, size_t count,
                         struct error *error)
{
    struct training *training = context;
    bool ok = true;
    for (size_t i = 0, end = 1; ok && i < count; i = end++) {
        while (inputs[i].is_frame && end < count && inputs[end].source == inputs[i].source) {
            end++;
        }
        ok = inputs[i].is_frame ? teach_annotated(training, &inputs[i], end - i, error)
                                : teach_example(training, &inputs[i], 0, error);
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

static void write_frames(const struct buffer *frames, struct fields *fields)
{
    size_t count = BUFFER_COUNT(frames, struct taught);
    fields_count(fields, "frame_count", count);
    fields_open_list(fields, "frames");
    for (size_t i = 0; i < count; i++) {
        fields_open_object(fields, NULL);
        fields_integer(fields, "id", BUFFER_ITEMS(frames, struct taught)[i].id);
        fields_flag(fields, "created", BUFFER_ITEMS(frames, struct taught)[i].is_created);
        fields_close(fields);
    }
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
    fields_integer(reply, "batch", call->draft->teaching.batch);
    write_frames(&training->frames, reply);
    fields_count(reply, "added", call->counted);
    fields_count(reply, "relabelled", call->draft->change.relabelled);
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
    reader.options.learner = draft->next;
    if (call->model->settings.kind->tasks.train->keeps_frames) {
        reader.options.annotations = ANNOTATIONS_FRAMES_AND_OBJECTS;
    }
    call->counter = METRIC_PATTERNS_TRAINED;
    fields_open_list(call_reply(call), "patterns");
    bool ok = teach_begin_batch(draft, error) && inputs_read(call->request, &reader, error) &&
              draft_prepare(draft, error);
    if (ok) {
        fields_close(call_reply(call));
        write_summary(&training, &reader.report);
    }
    input_reader_free(&reader);
    census_free(&training.census);
    buffer_free(&training.frames);
    return ok;
}

API_HANDLER(api_train, call_change, train)
