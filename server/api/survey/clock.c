#include "server/api/survey/clock.h"

#include "server/media/timestamp.h"

struct period {
    double start, end;
};

static struct period track_period(const struct footage *footage)
{
    struct period track = {INFINITY, -INFINITY};
    for (size_t i = 0; i < BUFFER_COUNT(&footage->fixes, struct engram_fix); i++) {
        double time = BUFFER_ITEMS(&footage->fixes, struct engram_fix)[i].time;
        track = (struct period){fmin(track.start, time), fmax(track.end, time)};
    }
    return track;
}

/* The share of the footage that would have a place, if it were so many seconds earlier. */
static double share_placed(const struct footage *footage, double earlier)
{
    struct period track = track_period(footage);
    size_t count = BUFFER_COUNT(&footage->clips, struct clip);
    double shares = 0;
    for (size_t i = 0; i < count; i++) {
        const struct clip *clip = &BUFFER_ITEMS(&footage->clips, struct clip)[i];
        double start = clip->start - earlier;
        double overlap = fmin(start + clip->duration, track.end) - fmax(start, track.start);
        shares += clip->duration > 0 ? fmax(0, overlap) / clip->duration
                                     : clip->exif.has_place || (!isnan(start) && overlap >= 0);
    }
    return shares / (double)count;
}

static bool has_clock(const struct footage *footage)
{
    const struct clip *first = BUFFER_ITEMS(&footage->clips, struct clip);
    return !isnan(first->clock) || (first->is_video && !isnan(footage->camera.start_time));
}

/* Some cameras note when a video ended. */
static bool seems_to_mark_the_end(const struct footage *footage)
{
    const struct clip *first = BUFFER_ITEMS(&footage->clips, struct clip);
    return isnan(footage->camera.start_time) && share_placed(footage, 0) < 0.25 &&
           share_placed(footage, first->duration) > 0.9;
}

bool clock_check(const struct footage *footage, struct error *error)
{
    bool is_video = BUFFER_ITEMS(&footage->clips, struct clip)->is_video;
    return footage->fixes.size == 0 ||
           ((has_clock(footage) || !is_video) && share_placed(footage, 0) > 0 &&
            !seems_to_mark_the_end(footage)) ||
           clock_refuse(footage, error);
}

bool clock_refuse(const struct footage *footage, struct error *error)
{
    const struct clip *first = BUFFER_ITEMS(&footage->clips, struct clip);
    if (has_clock(footage)) {
        error_set(error, ERROR_INVALID_INPUT,
                  "the first %s is dated %s, %s; give its true start as start_time",
                  first->is_video ? "video" : "photograph", timestamp_format(first->start).text,
                  seems_to_mark_the_end(footage) ? "which seems to be its end"
                                                 : "so none of the footage is on the track");
    } else if (first->is_video) {
        error_set(error, ERROR_INVALID_INPUT,
                  "the video does not say when it began; give that as start_time");
    } else {
        error_set(error, ERROR_INVALID_INPUT,
                  "the photographs have no time in their EXIF, which start_time cannot make up "
                  "for; add their times or their places");
    }
    struct period track = track_period(footage);
    error_prefix(error, "the GPX track runs from %s to %s", timestamp_format(track.start).text,
                 timestamp_format(track.end).text);
    return false;
}
