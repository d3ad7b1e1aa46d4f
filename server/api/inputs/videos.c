/* A video, whose picked frames each become a source. */
#include "server/api/inputs/body.h"
#include "server/api/inputs/boxes.h"
#include "server/media/video.h"

#include <stdlib.h>

enum {
    WINDOW_BYTES = 24 * MEBIBYTE, /* of the frames that are at work together */
    LEAST_WINDOW_FRAMES = 2,
    MOST_WINDOW_FRAMES = 16,
    PIXELS_FOR_A_SECOND = 10000000, /* more that a read may compute, so a long drive is not cut */
    BACKGROUND_FRAMES = 100,        /* from one video, unless ?fps= asks for others */
};

struct playing {
    const struct http_request *request;
    struct input_reader *reader;
    struct video video;
    json_t *id;
    size_t window_frames;
    uint8_t *pixels; /* for that many */
};

static size_t frame_bytes(const struct video_facts *facts)
{
    return facts->width * facts->height * 3;
}

static double pick_fps(const struct input_reader *reader, const struct video_facts *facts)
{
    return reader->options.fps == 0 && reader->is_background
               ? BACKGROUND_FRAMES / fmax(facts->duration, BACKGROUND_FRAMES)
               : reader->options.fps;
}

/* Each window of frames has passed through the reader before its pixels are used again. */
static bool add_frames(struct playing *playing, struct error *error)
{
    struct input_reader *reader = playing->reader;
    const struct video_facts *facts = &playing->video.facts;
    reader->total = (size_t)(1000 * facts->duration);
    for (size_t place = 0;; place = (place + 1) % playing->window_frames) {
        uint8_t *pixels = playing->pixels + place * frame_bytes(facts);
        struct video_frame frame;
        bool has_ended = false;
        if (!video_next(&playing->video, pixels, &frame, &has_ended, error)) {
            return false;
        }
        if (has_ended) {
            return input_reader_flush(reader, error);
        }
        struct source source = {
            .id = json_incref(playing->id),
            .video = facts,
            .frame = frame.number,
            .time = frame.time,
            .content = {CONTENT_PIXELS,
                        .pixels.image = {pixels, facts->width, facts->height, 3, facts->width * 3}},
        };
        http_allow_work(playing->request,
                        (double)(facts->width * facts->height) / PIXELS_FOR_A_SECOND);
        reader->done = (size_t)fmin(1000 * fmax(0, frame.time), (double)reader->total);
        if (!input_reader_add(reader, &source, error) ||
            (place + 1 == playing->window_frames && !input_reader_flush(reader, error))) {
            return false;
        }
    }
}

/* A thread that holds a share cannot wait for another, so one covers all that the frames need. */
static bool play(struct playing *playing, struct error *error)
{
    const struct input_options *options = &playing->reader->options;
    struct video *video = &playing->video;
    size_t bytes = frame_bytes(&video->facts);
    size_t count = WINDOW_BYTES / bytes;
    count = count < LEAST_WINDOW_FRAMES  ? LEAST_WINDOW_FRAMES
            : count > MOST_WINDOW_FRAMES ? MOST_WINDOW_FRAMES
                                         : count;
    size_t used = picture_use_bytes(&options->use, video->facts.width, video->facts.height);
    struct budget_share share;
    if (!budget_take_for_long(&share, video_memory(video) + count * (bytes + used), options->work,
                              error)) {
        return false;
    }
    playing->window_frames = count;
    playing->pixels = malloc(count * bytes);
    bool ok = (playing->pixels || error_no_memory(error)) &&
              video_play(video, pick_fps(playing->reader, &video->facts), error) &&
              add_frames(playing, error);
    input_reader_drop(playing->reader);
    free(playing->pixels);
    budget_release(&share);
    return ok;
}

/* It counts as one source, which fails as a damaged picture does. */
static bool add_fault(struct playing *playing, struct error *error)
{
    struct source source = {.id = json_incref(playing->id), .content.form = CONTENT_FAULT};
    buffer_append(&source.content.owned, error, sizeof *error);
    return input_reader_add(playing->reader, &source, error);
}

bool video_read(const struct http_request *request, struct video_file file,
                struct input_reader *reader, struct error *error)
{
    struct playing playing = {request, reader,
                              .id = file.name ? report_name_json(file.name) : NULL};
    struct video *video = &playing.video;
    bool ok = (playing.id || !file.name || error_no_memory(error)) &&
              boxes_forbid_in_query(request, error) && input_reader_flush(reader, error);
    if (ok && video_open(video, file.bytes, file.spool, reader->options.work, error) &&
        play(&playing, error)) {
        reader->source_count++;
        ok = report_leave_out(&reader->report, "cut_off", video->is_cut_off, file.name, error) &&
             report_leave_out(&reader->report, "damaged_frames", video->is_damaged, file.name,
                              error);
    } else if (ok) {
        /* Once some of its frames have been taken, it can no longer be left out. */
        ok = video->given == 0 && error_is_of_input(error) && add_fault(&playing, error);
    }
    video_close(video);
    json_decref(playing.id);
    return ok;
}
