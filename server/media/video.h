/*
 * The frames of an MP4, MOV, MKV, AVI or MPEG-TS file, from ffmpeg as a converter.
 *
 *     video_open, video_play, video_next until it gives no frame, and in any case video_close
 *
 * Errors are INVALID_VIDEO, PICTURE_TOO_LARGE and those of converter.h.
 */
#ifndef SERVER_MEDIA_VIDEO_H
#define SERVER_MEDIA_VIDEO_H

#include "server/media/converter.h"

/* For messages. */
#define VIDEO_FORMATS "MP4, MOV, MKV, AVI or MPEG-TS"

/* What a file says of itself. */
struct video_facts {
    size_t width, height; /* as a player shows it: upright, and with square pixels */
    double duration;      /* in seconds; 0 if unknown */
    double start_time; /* its creation time, as Unix time, which cameras often get wrong; or NAN */
};

struct video_frame {
    size_t number; /* among all the frames, from 0 */
    double time;   /* in seconds from the first */
};

struct video {
    struct video_facts facts;
    bool is_cut_off; /* these two are known once the frames have ended */
    bool is_damaged; /* somewhere before its end */

    struct converter_job job;
    struct converter converter;
    const char *demuxer;
    struct video_frame latest, noted; /* that ffmpeg has decoded, and in its latest note */
    struct buffer picked;             /* of struct video_frame: those whose pixels are to come */
    size_t given;
    size_t complaint_count, complaint_frame; /* how often ffmpeg has complained, and when last */
};

/* Reads the facts. `spool` is that of a converter_job. All must outlive the video. */
bool video_open(struct video *video, struct span bytes, const struct spool *spool,
                const struct engram_work *work, struct error *error);

/* The memory that playing it takes, beside the caller's pixels. */
size_t video_memory(const struct video *video);

/* Picks the first frame of each 1/`fps` seconds, or every frame if `fps` is 0. */
bool video_play(struct video *video, double fps, struct error *error);

/* Fills `pixels` with packed RGB rows, unless the frames have ended. There is at least one. */
bool video_next(struct video *video, uint8_t *pixels, struct video_frame *frame, bool *has_ended,
                struct error *error);

void video_close(struct video *video);

#endif
