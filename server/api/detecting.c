#include "server/api/detecting.h"

#include "server/api/query.h"

enum {
    DEFAULT_TOP_K = 3
};

bool detect_check_model(const struct model *model, struct error *error)
{
    return model_check_task(model, TASK_DETECT, error) &&
           model->settings.kind->tasks.detect->check(model, error);
}

static bool check_size(const char *name, double size, struct error *error)
{
    return size == 0 || (size >= ENGRAM_DETECTOR_MIN_SIZE && size <= ENGRAM_DETECTOR_MAX_SIDE) ||
           FAIL(error, ERROR_INVALID_PARAMETER, "%s must be from %d to %d pixels", name,
                ENGRAM_DETECTOR_MIN_SIZE, ENGRAM_DETECTOR_MAX_SIDE);
}

bool detect_check_sizes(const struct detect_options *options, struct error *error)
{
    return check_size("min_size", options->min_size, error) &&
           check_size("max_size", options->max_size, error) &&
           (options->max_size == 0 || options->min_size <= options->max_size ||
            FAIL(error, ERROR_INVALID_PARAMETER, "min_size must not be above max_size"));
}

static bool read_size(const struct http_request *request, const char *name, double *size,
                      struct error *error)
{
    int64_t pixels = 0;
    bool ok = query_integer(request, name, ENGRAM_DETECTOR_MIN_SIZE, ENGRAM_DETECTOR_MAX_SIDE,
                            &pixels, error);
    *size = (double)pixels;
    return ok;
}

bool detect_options_read(struct detect_options *options, const struct http_request *request,
                         struct error *error)
{
    *options = detect_defaults(http_work(request));
    int64_t top_k = DEFAULT_TOP_K;
    bool ok = query_integer(request, "top_k", 1, RECALL_MOST_CANDIDATES, &top_k, error) &&
              query_share(request, "min_score", &options->min_score, error) &&
              read_size(request, "min_size", &options->min_size, error) &&
              read_size(request, "max_size", &options->max_size, error);
    options->top_k = (size_t)top_k;
    return ok && detect_check_sizes(options, error);
}

/* A worker that helps with a scan takes the same few bytes whatever the number of frames. */
static size_t scan_bytes(const void *context, size_t width, size_t height)
{
    const struct model *model = context;
    return model->settings.kind->tasks.detect->memory(model, width, height, 1);
}

struct picture_use detect_use(const struct model *model)
{
    return (struct picture_use){.bytes = scan_bytes, .context = model};
}

bool detect_check_frame(const struct engram_image *frame, struct error *error)
{
    if (!frame) {
        return FAIL(error, ERROR_INVALID_INPUT, "detect takes pictures, not bits or vectors");
    }
    return (frame->width <= ENGRAM_DETECTOR_MAX_SIDE &&
            frame->height <= ENGRAM_DETECTOR_MAX_SIDE) ||
           FAIL(error, ERROR_PICTURE_TOO_LARGE,
                "a frame's sides are at most %d pixels, and this is %zu by %zu",
                ENGRAM_DETECTOR_MAX_SIDE, frame->width, frame->height);
}

bool detect_in_input(const struct model *model, const struct detect_options *options,
                     const struct raw_input *input, struct fields *fields,
                     struct buffer *detections, struct error *error)
{
    struct detections found = {0};
    fields_open_list(fields, "detections");
    bool ok = detect_check_frame(input->image, error) &&
              error_check(error, model->settings.kind->tasks.detect->run(
                                     model, options, input->image, fields, &found));
    fields_close(fields);
    if (found.is_truncated) {
        fields_flag(fields, "truncated", true);
    }
    return ok && (!detections ||
                  buffer_append(detections, found.items, found.count * sizeof *found.items) ||
                  error_no_memory(error));
}
