#include "server/api/inputs/reader.h"

#include "server/api/inputs/decode.h"
#include "server/base/parallel.h"
#include "server/media/format.h"

enum {
    WINDOW_SOURCES = 256,
    WINDOW_BYTES = 16 * MEBIBYTE,
    FRAME_BYTES = MEBIBYTE, /* what a frame's data is taken to need, so a window has few frames */
};

static struct decoded_source *window_at(const struct input_reader *reader, size_t index)
{
    return &BUFFER_ITEMS(&reader->window, struct decoded_source)[index];
}

static size_t window_count(const struct input_reader *reader)
{
    return BUFFER_COUNT(&reader->window, struct decoded_source);
}

void input_reader_drop(struct input_reader *reader)
{
    for (size_t i = 0; i < window_count(reader); i++) {
        decoded_source_free(window_at(reader, i));
    }
    buffer_truncate(&reader->window, 0);
    reader->window_bytes = 0;
    reader->spent.encoded_bytes = 0;
}

static bool decode_one(void *reader, size_t index, struct error *error)
{
    return decode_source(reader, window_at(reader, index), error);
}

static bool report_source(struct report *report, const struct decoded_source *decoded,
                          struct error *error)
{
    const char *name = source_id_text(&decoded->source);
    bool ok = !decoded->damage || report_damage(report, &decoded->source, decoded->damage, error);
    for (enum note note = 0; ok && note < NOTE_COUNT; note++) {
        ok = report_note(report, note, decoded->notes[note], name, error);
    }
    return ok;
}

/* The request will fail, and is read on only to find the other damaged pictures. */
static bool is_doomed(const struct input_reader *reader)
{
    return reader->report.damage.count > 0 && !reader->skips_damaged;
}

static bool consume_window(struct input_reader *reader, struct error *error)
{
    const struct input_options *options = &reader->options;
    struct buffer inputs = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < window_count(reader); i++) {
        struct decoded_source *decoded = window_at(reader, i);
        bool teaches_drawing = options->purpose == PURPOSE_TRAIN && decoded->input_count > 0 &&
                               decoded->inputs->is_drawing;
        buffer_append(&inputs, decoded->inputs, decoded->input_count * sizeof(struct input));
        ok = (!inputs.failed || error_no_memory(error)) &&
             (!teaches_drawing || labelling_count_drawing(&reader->labelling, &decoded->source,
                                                          decoded->notes, error)) &&
             report_source(&reader->report, decoded, error);
    }
    size_t count = inputs.size / sizeof(struct input);
    ok = ok && (count == 0 || is_doomed(reader) ||
                options->consume(options->context, (const void *)inputs.data, count, error));
    buffer_free(&inputs);
    return ok;
}

bool input_reader_flush(struct input_reader *reader, struct error *error)
{
    const struct engram_work *work = reader->options.work;
    bool ok = parallel_for(work, window_count(reader), decode_one, reader, error) &&
              consume_window(reader, error) &&
              (engram_work_proceed(work, "reading", reader->done, reader->total) ||
               error_check(error, ENGRAM_CANCELLED));
    input_reader_drop(reader);
    return ok;
}

bool input_reader_add(struct input_reader *reader, struct source *source, struct error *error)
{
    source->index = reader->source_count;
    reader->source_count += !source->video;
    if (source->marks.boxes.failed || source->content.owned.failed ||
        !buffer_append(&reader->window, &(struct decoded_source){.source = *source},
                       sizeof(struct decoded_source))) {
        source_free(source);
        return error_no_memory(error);
    }
    bool may_be_frame =
        reader->options.annotations != ANNOTATIONS_OBJECTS &&
        (source->marks.is_annotated || reader->options.annotations == ANNOTATIONS_IGNORED);
    reader->window_bytes += source->content.owned.size + (may_be_frame ? FRAME_BYTES : 0);
    return (window_count(reader) < WINDOW_SOURCES && reader->window_bytes < WINDOW_BYTES) ||
           input_reader_flush(reader, error);
}

static bool check_damage(struct input_reader *reader, struct error *error)
{
    bool has_others = reader->report.damage.count < reader->source_count;
    bool are_files = !reader->json.data;
    return (has_others && !is_doomed(reader)) ||
           report_refuse_damage(&reader->report, has_others && are_files, error);
}

bool input_reader_finish(struct input_reader *reader, struct error *error)
{
    const char *skipped = json_string_value(json_array_get(reader->report.skipped, 0));
    if (reader->source_count > 0) {
        return input_reader_flush(reader, error) && check_damage(reader, error) &&
               labelling_finish(&reader->labelling, error);
    }
    if (skipped) {
        return FAIL(error, ERROR_NO_INPUTS,
                    "none of the files, such as \"%.400s\", is a picture; send " PICTURE_FORMATS
                    "%s",
                    skipped,
                    reader->options.takes_videos        ? ", or a video as " VIDEO_FORMATS
                    : format_path_claims_video(skipped) ? "; " VIDEO_ROUTES
                                                        : "");
    }
    return FAIL(error, ERROR_NO_INPUTS,
                "the request has no inputs; send a picture (with curl, --data-binary @FILE), a "
                "multipart form, an archive, a table, or {\"inputs\": [...]}");
}

void input_reader_free(struct input_reader *reader)
{
    input_reader_drop(reader);
    buffer_free(&reader->window);
    string_set_free(&reader->labelling.drawings);
    report_free(&reader->report);
}
