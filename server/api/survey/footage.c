#include "server/api/survey/footage.h"

#include "server/api/detecting.h"
#include "server/api/inputs/body.h"
#include "server/api/survey/clock.h"
#include "server/media/gpx.h"
#include "server/media/picture.h"

#include <stdlib.h>

/* Often enough to see a sign some times at a motorway's speed. */
static const double DEFAULT_FPS = 5;

/* A frame's data has, for each find, a struct find, its candidates and its PNG. */
static bool pack_find(const struct footage *footage, const struct engram_detection *found,
                      const struct engram_image *frame, struct buffer *data, struct error *error)
{
    struct engram_image crop = box_crop(box_from_core(found->box), frame);
    struct buffer png = {0};
    bool ok = !footage->keeps_crops || picture_encode_png(&crop, &png, error);
    struct find find = {
        .sighting = {.box = found->box,
                     .subject = (float)found->presence,
                     .score = (float)found->score,
                     .look = engram_survey_look(&crop),
                     .candidate_count = found->candidate_count},
        .png_size = png.size,
    };
    buffer_append(data, &find, sizeof find);
    buffer_append(data, found->candidates, found->candidate_count * sizeof *found->candidates);
    buffer_append(data, png.data, png.size);
    buffer_free(&png);
    return ok;
}

static bool look_at_frame(void *context, const struct input *input, const struct raw_input *raw,
                          struct buffer *data, struct error *error)
{
    (void)input;
    const struct footage *footage = context;
    if (!detect_check_frame(raw->image, error)) {
        return false;
    }
    const struct survey_task *task = footage->model->settings.kind->tasks.survey;
    struct engram_detections found = {0};
    struct engram_match *matches =
        malloc(COUNT_OF(found.items) * footage->options.top_k * sizeof *matches);
    bool ok = error_check(
        error, matches ? task->find(footage->model, &footage->options, raw->image, &found, matches)
                       : ENGRAM_NO_MEMORY);
    for (size_t i = 0; ok && i < found.count; i++) {
        ok = pack_find(footage, &found.items[i], raw->image, data, error);
    }
    free(matches);
    return ok && (!data->failed || error_no_memory(error));
}

/* Moves past the next `size` bytes of `data`, and returns them. */
static const void *unpack(struct span *data, size_t size)
{
    const void *bytes = data->data;
    *data = span_after(*data, size);
    return bytes;
}

static bool keep_find(struct footage *footage, struct span *data, struct error *error)
{
    struct find find;
    memcpy(&find, unpack(data, sizeof find), sizeof find);
    find.first_candidate = BUFFER_COUNT(&footage->candidates, struct engram_match);
    find.png_offset = footage->crops.size;
    size_t size = find.sighting.candidate_count * sizeof(struct engram_match);
    return ((buffer_append(&footage->finds, &find, sizeof find) &&
             buffer_append(&footage->candidates, unpack(data, size), size)) ||
            error_no_memory(error)) &&
           spool_append(&footage->crops, unpack(data, find.png_size), find.png_size, error);
}

/* The clip of an input, which is new unless the input goes on with the last video. */
static struct clip *clip_of(struct footage *footage, const struct input *input)
{
    const struct source *source = input->source;
    const struct exif *exif = &source->exif;
    size_t count = BUFFER_COUNT(&footage->clips, struct clip);
    struct clip *clip = count > 0 ? &BUFFER_ITEMS(&footage->clips, struct clip)[count - 1] : NULL;
    if (clip && clip->index == source->index) {
        return clip;
    }
    const char *id = source_id_text(source);
    json_t *name = id ? json_string(id) : NULL;
    clip = id && !name ? NULL : buffer_extend(&footage->clips, sizeof *clip);
    if (!clip) {
        json_decref(name);
        return NULL;
    }
    *clip = (struct clip){
        .name = name,
        .index = source->index,
        .is_video = source->video != NULL,
        .clock = exif->has_time ? exif->fix.time : NAN,
        .width = input->width,
        .height = input->height,
        .exif = *exif,
        .first_frame = BUFFER_COUNT(&footage->frames, struct clip_frame),
    };
    if (source->video) {
        clip->clock = source->video->start_time;
        clip->duration = source->video->duration;
    }
    return clip;
}

/* A wrong clock is common, and with one video it is plain before an hour has been looked at. */
static bool check_early(const struct footage *footage, struct clip *clip, struct error *error)
{
    bool is_alone = footage->reader.video_count == 1 && footage->clips.size == sizeof *clip;
    clip->start = isnan(footage->camera.start_time) ? clip->clock : footage->camera.start_time;
    return !is_alone || clip->duration == 0 || clock_check(footage, error);
}

static bool keep_frame(struct footage *footage, const struct input *input, struct error *error)
{
    struct clip *clip = clip_of(footage, input);
    struct clip_frame *frame = clip ? buffer_extend(&footage->frames, sizeof *frame) : NULL;
    if (!frame) {
        return error_no_memory(error);
    }
    *frame = (struct clip_frame){.number = input->source->frame,
                                 .time = input->source->time,
                                 .first_find = BUFFER_COUNT(&footage->finds, struct find)};
    bool ok = clip->frame_count++ > 0 || check_early(footage, clip, error);
    for (struct span data = buffer_span(&input->data); ok && data.size > 0; frame->find_count++) {
        ok = keep_find(footage, &data, error);
    }
    return ok;
}

static bool keep_frames(void *context, const struct input *inputs, size_t count,
                        struct error *error)
{
    struct footage *footage = context;
    for (size_t i = 0; i < count; i++) {
        if (!keep_frame(footage, &inputs[i], error)) {
            return false;
        }
    }
    if (BUFFER_COUNT(&footage->frames, struct clip_frame) > LIMIT_SURVEY_FRAMES ||
        BUFFER_COUNT(&footage->finds, struct find) > LIMIT_SURVEY_SIGHTINGS ||
        BUFFER_COUNT(&footage->candidates, struct engram_match) > LIMIT_SURVEY_CANDIDATES) {
        return FAIL(error, ERROR_TOO_MANY_INPUTS,
                    "a survey takes at most %d frames and %d sightings, with %d candidates in all; "
                    "send a part of the drive, or lower fps or top_k",
                    LIMIT_SURVEY_FRAMES, LIMIT_SURVEY_SIGHTINGS, LIMIT_SURVEY_CANDIDATES);
    }
    return footage->crops.size <= LIMIT_ARCHIVE_BYTES ||
           FAIL(error, ERROR_REPLY_TOO_LARGE,
                "the sightings' images take more than %d MiB; send a part of the drive",
                (int)(LIMIT_ARCHIVE_BYTES / MEBIBYTE));
}

static bool read_track(void *context, const char *path, struct span file, struct error *error)
{
    struct footage *footage = context;
    bool is_cut_off = false;
    if (!gpx_read(file, &footage->fixes, &is_cut_off, error)) {
        error_prefix(error, "%s", path);
        return false;
    }
    return !is_cut_off || report_leave_out(&footage->reader.report, "cut_off", 1, path, error);
}

bool footage_read(struct footage *footage, const struct http_request *request, struct error *error)
{
    footage->reader.options = (struct input_options){
        .work = footage->options.work,
        .annotations = ANNOTATIONS_IGNORED,
        .use = detect_use(footage->model),
        .takes_videos = true,
        .fps = DEFAULT_FPS,
        .side_extension = ".gpx",
        .read_side_file = read_track,
        .encode = look_at_frame,
        .consume = keep_frames,
        .context = footage,
    };
    return inputs_read(request, &footage->reader, error);
}

void footage_free(struct footage *footage)
{
    for (size_t i = 0; i < BUFFER_COUNT(&footage->clips, struct clip); i++) {
        json_decref(BUFFER_ITEMS(&footage->clips, struct clip)[i].name);
    }
    buffer_free(&footage->clips);
    buffer_free(&footage->frames);
    buffer_free(&footage->finds);
    buffer_free(&footage->candidates);
    buffer_free(&footage->fixes);
    spool_free(&footage->crops);
    input_reader_free(&footage->reader);
}
