#include "server/media/video.h"

#include "server/base/limits.h"
#include "server/media/format.h"
#include "server/media/picture.h"
#include "server/media/timestamp.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* docs/limits.md states these for users. */
enum {
    BASE_BYTES = 24 * MEBIBYTE,
    BYTES_FOR_A_PIXEL = 48, /* reference frames, two threads, and the RGB frame on its way out */
    PROBE_BYTES = 32 * MEBIBYTE,
    FILE_BYTES_FOR_ONE = 128, /* of the index */
    PROBE_SECONDS = 20,
    SECONDS_FOR_A_MEBIBYTE = 60,
};

enum {
    MOST_FACT_BYTES = 64 * 1024,
    LAST_FRAMES = 24, /* that a decoder may still hold when it meets the end of the file */
};

#define TIME_SLACK 0.002 /* MKV rounds times to milliseconds */
#define SQUARE_ENOUGH 0.02

/* Left to choose for itself, ffmpeg would also take playlists, and follow them. */
static const char *const demuxers[] = {[FORMAT_MP4] = "mov",
                                       [FORMAT_MKV] = "matroska",
                                       [FORMAT_AVI] = "avi",
                                       [FORMAT_MPEG_TS] = "mpegts"};

/* The value of the first line NAME=VALUE, or "". */
static const char *fact(const char *facts, const char *name)
{
    char start[32];
    int length = snprintf(start, sizeof start, "\n%s=", name);
    const char *line = strstr(facts, start);
    return line ? line + length : "";
}

static double time_of(const char *line)
{
    char text[64];
    double time = NAN;
    snprintf(text, sizeof text, "%.*s", (int)strcspn(line, "\n"), line);
    return timestamp_parse(text, &time) ? time : NAN;
}

static bool read_facts(const char *text, struct video_facts *facts, struct error *error)
{
    uint64_t width = strtoul(fact(text, "width"), NULL, 10);
    uint64_t height = strtoul(fact(text, "height"), NULL, 10);
    if (width == 0 || height == 0) {
        return FAIL(error, ERROR_INVALID_VIDEO, "the video has no frames that can be decoded");
    }
    char *colon = NULL;
    double across = strtod(fact(text, "sample_aspect_ratio"), &colon);
    double stretch = *colon == ':' ? across / strtod(colon + 1, NULL) : 1;
    if (fabs(stretch - 1) > SQUARE_ENOUGH && stretch >= 0.25 && stretch <= 4) {
        width = (uint64_t)llround((double)width * stretch);
    }
    bool is_on_its_side = labs(strtol(fact(text, "rotation"), NULL, 10) % 180) == 90;
    *facts = (struct video_facts){
        .width = is_on_its_side ? height : width,
        .height = is_on_its_side ? width : height,
        .duration = fmax(0, strtod(fact(text, "duration"), NULL)),
        .start_time = time_of(fact(text, "TAG:creation_time")),
    };
    if (*fact(text, "TAG:com.android.version")) { /* Android dates a video when it ends */
        facts->start_time -= facts->duration;
    }
    return picture_check_size(width, height, error);
}

bool video_open(struct video *video, struct span bytes, const struct spool *spool,
                const struct engram_work *work, struct error *error)
{
    enum format format = format_detect(bytes);
    *video = (struct video){
        .job = {NULL, "ffmpeg", "video", ERROR_INVALID_VIDEO, bytes, spool, .work = work}};
    if (!format_is_video(format)) {
        return FAIL(error, ERROR_INVALID_VIDEO, "the file is %s; send an " VIDEO_FORMATS,
                    bytes.size == 0 ? "empty" : "not a video, or its first bytes are damaged");
    }
    video->demuxer = demuxers[format];
    const char *wanted = "stream=width,height,sample_aspect_ratio:stream_side_data=rotation:"
                         "format=duration:format_tags=creation_time,com.android.version";
    struct converter_job job = video->job;
    job.arguments =
        NAMES("ffprobe", "-v", "error", "-threads", "1", "-skip_frame", "nokey", "-f",
              video->demuxer, "-select_streams", "V:0", "-show_entries", wanted, CONVERTER_INPUT);
    job.memory = PROBE_BYTES + bytes.size / FILE_BYTES_FOR_ONE;
    job.cpu_seconds = PROBE_SECONDS;
    struct buffer text = {0};
    struct budget_share share;
    bool ok = budget_take(&share, job.memory, work, error) &&
              converter_run(&video->converter, &job, MOST_FACT_BYTES, &text, error);
    budget_release(&share);
    /* It learns the size of a frame even if it lacks the memory to decode one. */
    const char *facts = text.data ? (const char *)text.data : "";
    ok = (ok || (error->code == ERROR_PICTURE_TOO_LARGE && *fact(facts, "width"))) &&
         read_facts(facts, &video->facts, error);
    if (!ok && strstr(video->converter.complaint, "moov atom not found")) {
        error_set(error, ERROR_INVALID_VIDEO,
                  "the video was cut off before its index (moov atom) was written, so none of it "
                  "plays; let the camera repair it, or use a tool such as untrunc");
    }
    buffer_free(&text);
    return ok;
}

size_t video_memory(const struct video *video)
{
    return BASE_BYTES + video->job.input.size / FILE_BYTES_FOR_ONE +
           BYTES_FOR_A_PIXEL * video->facts.width * video->facts.height;
}

static void note_complaints(struct video *video)
{
    if (video->complaint_count < video->converter.complaint_count) {
        video->complaint_count = video->converter.complaint_count;
        video->complaint_frame = video->latest.number;
        video->is_damaged = true;
    }
}

/* A frame gets "frame:N pts:MICROSECONDS ..." and "seen=1", and if it is picked two more lines. */
static void hear(void *context, const char *line)
{
    struct video *video = context;
    const char *pts = strstr(line, " pts:");
    if (pts) {
        video->noted = (struct video_frame){strtoul(line + strlen("frame:"), NULL, 10),
                                            strtod(pts + strlen(" pts:"), NULL) / 1e6};
    } else if (strcmp(line, "seen=1") == 0) {
        video->latest = video->noted;
        note_complaints(video);
    } else if (video->picked.size < MEBIBYTE * sizeof video->latest) {
        buffer_append(&video->picked, &video->latest, sizeof video->latest);
    }
}

#define NOTE(word) "metadata=add:" word ":1,metadata=print:" word ":file='pipe\\:3':direct=1"

bool video_play(struct video *video, double fps, struct error *error)
{
    char pick[160] = "1";
    if (fps > 0) {
        snprintf(pick, sizeof pick, "not(eq(floor((t+%g)*%.9f),floor((prev_selected_t+%g)*%.9f)))",
                 TIME_SLACK, fps, TIME_SLACK, fps);
    }
    /* Frames are picked before they become RGB, which costs as much as decoding them. */
    char filters[512];
    snprintf(filters, sizeof filters,
             "settb=AVTB,setpts=PTS-STARTPTS,%s,select='%s',%s,scale=%zu:%zu,setpts=N/TB",
             NOTE("seen"), pick, NOTE("picked"), video->facts.width, video->facts.height);
    struct converter_job job = video->job;
    job.arguments =
        NAMES("ffmpeg", "-nostdin", "-v", "error", "-max_error_rate", "1", "-filter_threads", "1",
              "-threads", "2", "-reinit_filter", "0", "-f", video->demuxer, "-i", CONVERTER_INPUT,
              "-map", "0:V:0", "-vf", filters, "-vsync", "passthrough", "-threads", "1", "-pix_fmt",
              "rgb24", "-avioflags", "direct", "-f", "rawvideo", "pipe:1");
    job.memory = video_memory(video);
    job.cpu_seconds = SECONDS_FOR_A_MEBIBYTE * (unsigned)(1 + job.input.size / MEBIBYTE);
    job.hear = hear;
    job.context = video;
    return converter_start(&video->converter, &job, error);
}

/* ffmpeg does not complain of these two formats if they end between two frames. */
static bool lacks_its_end(struct span bytes)
{
    enum format format = format_detect(bytes);
    uint32_t stated = 0;
    memcpy(&stated, bytes.data + strlen("RIFF"), sizeof stated);
    return (format == FORMAT_AVI && (stated == 0 || stated > bytes.size - 8)) ||
           (format == FORMAT_MPEG_TS && bytes.size % 188 != 0 && bytes.size % 192 != 0);
}

static bool finish(struct video *video, struct error *error)
{
    if (!converter_finish(&video->converter, error)) {
        return false;
    }
    note_complaints(video);
    video->is_cut_off =
        lacks_its_end(video->job.input) ||
        (video->is_damaged && video->complaint_frame + LAST_FRAMES >= video->latest.number);
    video->is_damaged &= !video->is_cut_off;
    return video->given > 0 ||
           FAIL(error, ERROR_INVALID_VIDEO, "the video has no frames that can be decoded");
}

bool video_next(struct video *video, uint8_t *pixels, struct video_frame *frame, bool *has_ended,
                struct error *error)
{
    struct buffer *picked = &video->picked;
    size_t size = video->facts.width * video->facts.height * 3;
    size_t got = 0;
    if (!converter_read(&video->converter, pixels, size, &got, error)) {
        return false;
    }
    *has_ended = got < size;
    if (*has_ended) {
        return finish(video, error);
    }
    if (picked->size == 0) {
        return picked->failed ? error_no_memory(error)
                              : FAIL(error, ERROR_INTERNAL, "ffmpeg gave a frame with no time");
    }
    memcpy(frame, picked->data, sizeof *frame);
    memmove(picked->data, picked->data + sizeof *frame, picked->size - sizeof *frame);
    buffer_truncate(picked, picked->size - sizeof *frame);
    video->given++;
    return true;
}

void video_close(struct video *video)
{
    converter_stop(&video->converter);
    buffer_free(&video->picked);
}
