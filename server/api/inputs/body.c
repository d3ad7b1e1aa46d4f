#include "server/api/inputs/body.h"

#include "server/api/inputs/boxes.h"
#include "server/api/inputs/json.h"
#include "server/api/query.h"
#include "server/base/text.h"
#include "server/media/format.h"
#include "server/media/multipart.h"

#define LEAST_FPS 0.001
#define MOST_FPS 1000.0

struct table_form {
    const struct http_request *request;
    struct input_reader *reader;
};

static bool is_table(const struct walked_file *file)
{
    return file->size > 0 && !archive_path_is_litter(file->path);
}

/* Stops the walk at anything else. */
static bool count_table(void *count, struct walked_file *file, struct error *error)
{
    (void)error;
    *(size_t *)count += is_table(file);
    return !file->is_in_archive && format_detect(file->rest) == FORMAT_UNKNOWN &&
           !format_path_claims_picture(file->path);
}

/* In a form, a table beside a picture or an archive is just a file to skip. */
static bool holds_only_tables(const struct http_request *request)
{
    size_t count = 0;
    struct error ignored;
    return walk_files(request, NULL, count_table, &count, &ignored) && count > 0;
}

static bool read_table(void *context, struct walked_file *file, struct error *error)
{
    const struct table_form *form = context;
    const struct labelling *labelling = &form->reader->labelling;
    if (file->label.size > 0 && (labelling->label || labelling->all_negative)) {
        return FAIL(error, ERROR_INVALID_LABEL, LABELLING_TWICE);
    }
    struct table_file table = {.name = file->path, .label = file->label};
    return !is_table(file) || (walk_read(file, NULL, &table.bytes, error) &&
                               table_read(form->request, table, form->reader, error));
}

static bool add_tables(const struct http_request *request, bool is_form,
                       struct input_reader *reader, struct error *error)
{
    return boxes_forbid_in_query(request, error) &&
           query_forbid(request, NAMES("label_from", "label_level", "split", "assume"),
                        "is for files of pictures", error) &&
           (!http_query(request, "label_column") ||
            query_forbid(request, NAMES("label", "negative"), "does not go with label_column",
                         error)) &&
           (is_form ? walk_files(request, NULL, read_table, &(struct table_form){request, reader},
                                 error)
                    : table_read(request, (struct table_file){.bytes = http_body(request)}, reader,
                                 error));
}

static bool add_sources(const struct http_request *request, struct input_reader *reader,
                        struct error *error)
{
    struct span body = http_body(request);
    enum format format = format_is_svg(body) && format_detect(body) == FORMAT_UNKNOWN
                             ? FORMAT_SVG
                             : format_detect(body);
    bool is_form =
        format == FORMAT_UNKNOWN && multipart_detect(body, http_header(request, "Content-Type"));
    if (is_form ? input_options_vector_length(&reader->options) > 0 && holds_only_tables(request)
                : format == FORMAT_UNKNOWN && !json_body_detect(body)) {
        return add_tables(request, is_form, reader, error);
    }
    if (!query_forbid(request, NAMES("header"), "is for tables", error)) {
        return false;
    }
    if (is_form || format_is_archive(format)) {
        return files_read(request, reader, error);
    }
    if (!query_forbid(request, NAMES("label_from", "label_level", "split", "charset", "assume"),
                      "is for archives and multipart forms", error) ||
        !query_forbid(request, NAMES("label_column"), "is for tables", error)) {
        return false;
    }
    if (format_is_video(format)) {
        return (reader->options.takes_videos ||
                FAIL(error, ERROR_UNSUPPORTED_FORMAT, VIDEO_ROUTES)) &&
               video_read(request, (struct video_file){body, http_body_spool(request), NULL},
                          reader, error);
    }
    if (!format_is_picture(format)) {
        return boxes_forbid_in_query(request, error) && json_read_body(body, reader, error);
    }
    struct source source = {.content.bytes = body};
    boxes_add_from_query(request, &source);
    return input_reader_add(reader, &source, error);
}

static bool read_fps(const struct http_request *request, struct input_options *options,
                     struct error *error)
{
    const char *text = http_query(request, "fps");
    if (!options->takes_videos) {
        return query_forbid(request, NAMES("fps"), "is for videos; " VIDEO_ROUTES, error);
    }
    return !text ||
           (text_to_real(text, &options->fps) && options->fps >= LEAST_FPS &&
            options->fps <= MOST_FPS) ||
           FAIL(error, ERROR_INVALID_PARAMETER, "fps must be a number from %g to %g", LEAST_FPS,
                MOST_FPS);
}

/* Reads ?drawing= and ?background=. */
static bool read_teaching(const struct http_request *request, struct input_reader *reader,
                          struct error *error)
{
    bool is_drawing = false;
    if (!query_flag(request, "drawing", &is_drawing, error) ||
        !query_flag(request, "background", &reader->is_background, error)) {
        return false;
    }
    reader->drawing = !http_query(request, "drawing") ? DRAWING_UNSTATED
                      : is_drawing                    ? DRAWING_YES
                                                      : DRAWING_NO;
    if (!reader->is_background) {
        return true;
    }
    if (reader->options.annotations != ANNOTATIONS_FRAMES_AND_OBJECTS) {
        return FAIL(error, ERROR_INVALID_PARAMETER,
                    "background is for a model that detects; create one of the kind photo");
    }
    reader->options.purpose = PURPOSE_OTHER;
    reader->options.annotations = ANNOTATIONS_IGNORED;
    reader->options.takes_videos = true;
    return query_forbid(request,
                        NAMES("label", "label_from", "label_level", "label_column", "negative",
                              "negative_label", "box", "drawing"),
                        "does not go with background=true", error);
}

bool inputs_read(const struct http_request *request, struct input_reader *reader,
                 struct error *error)
{
    reader->body_bytes = http_body(request).size;
    bool ok = read_teaching(request, reader, error) && read_fps(request, &reader->options, error) &&
              labelling_read(&reader->labelling, request, error) &&
              query_flag(request, "skip_damaged", &reader->skips_damaged, error) &&
              (http_body(request).size == 0 || add_sources(request, reader, error)) &&
              input_reader_finish(reader, error);
    if (!ok && reader->report.damage.is_refused) {
        http_add_error_members(request, buffer_span(&reader->report.damage.list), error);
    }
    return ok;
}
