#include "server/api/survey/timeline.h"

#include <stdlib.h>

static const double GUESSED_FOV = 80; /* along the longer side: between a phone and a dash camera */
static const double CLOCK_STEP = 1;   /* seconds: files state their start no more finely */

static double focal_length_for(double fov, double pixels)
{
    return pixels / 2 / tan(fov * M_PI / 360);
}

static bool is_lens_unknown(const struct clip *clip, struct camera camera)
{
    return isnan(camera.fov) && clip->exif.focal_length == 0;
}

double clip_focal_length(const struct clip *clip, struct camera camera)
{
    double width = (double)clip->width;
    double height = (double)clip->height;
    if (is_lens_unknown(clip, camera)) {
        return focal_length_for(GUESSED_FOV, fmax(width, height));
    }
    return isnan(camera.fov) ? clip->exif.focal_length * hypot(width, height)
                             : focal_length_for(camera.fov, width);
}

/* Videos come before photographs, and numbers in names count as numbers. */
static int compare_by_name(const void *left, const void *right)
{
    const struct clip *a = left;
    const struct clip *b = right;
    int order = b->is_video - a->is_video;
    order = order ? order : strverscmp(a->name ? clip_name(a) : "", b->name ? clip_name(b) : "");
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static int compare_by_clock(const void *left, const void *right)
{
    const struct clip *a = left;
    const struct clip *b = right;
    int order = a->is_video == b->is_video ? (a->clock > b->clock) - (a->clock < b->clock) : 0;
    return order ? order : compare_by_name(a, b);
}

static void sort_clips(struct clip *clips, size_t count)
{
    bool have_clocks = true;
    for (size_t i = 0; i < count; i++) {
        have_clocks &= !isnan(clips[i].clock);
    }
    qsort(clips, count, sizeof *clips, have_clocks ? compare_by_clock : compare_by_name);
}

/* The parts of one recording show this: a clock follows the last by its own video's length. */
static bool clocks_mark_ends(const struct clip *clips, size_t count)
{
    size_t ends = 0;
    size_t starts = 0;
    for (size_t i = 1; i < count && clips[i].is_video; i++) {
        double step = clips[i].clock - clips[i - 1].clock;
        ends += fabs(step - clips[i].duration) < CLOCK_STEP;
        starts += step == 0 || fabs(step - clips[i - 1].duration) <= 2 * CLOCK_STEP;
    }
    return ends > starts;
}

/* The state of a pass through the sorted clips. */
struct laying {
    struct timeline *timeline;
    struct footage *footage;
    struct clip *clips;
    size_t count;
    double shift; /* from the clips' own clocks to the true one; NaN if theirs are not used */
    double end;   /* of the video before */
};

/* Photographs that share a whole second are spread over it. */
static double photograph_start(const struct laying *laying, size_t index)
{
    const size_t fastest = 30; /* photographs in a second */
    const struct clip *clips = laying->clips;
    size_t first = index;
    size_t end = index + 1;
    while (first > 0 && index - first < fastest && clips[first - 1].clock == clips[index].clock) {
        first--;
    }
    while (end < laying->count && end - index < fastest && clips[end].clock == clips[index].clock) {
        end++;
    }
    return clips[index].clock + laying->shift + (double)(index - first) / (double)(end - first);
}

/* The parts of one recording have no clock, or all the same, or one that is a little off. */
static bool time_video(struct laying *laying, size_t index, struct error *error)
{
    struct clip *clip = &laying->clips[index];
    double stated = clip->clock + laying->shift;
    bool is_unknown = isnan(stated) || (index > 0 && clip->clock == clip[-1].clock);
    bool follows = is_unknown || (index > 0 && fabs(stated - laying->end) < CLOCK_STEP);
    const struct clip_frame *frames = BUFFER_ITEMS(&laying->footage->frames, struct clip_frame);
    clip->duration = fmax(clip->duration, frames[clip->first_frame + clip->frame_count - 1].time);
    clip->start = follows ? laying->end : stated;
    laying->end = clip->start + clip->duration;
    return index == 0 || !is_unknown ||
           report_assume(&laying->footage->reader.report, "consecutive_videos", 1, clip_name(clip),
                         error);
}

static void add_shot(struct laying *laying, const struct clip *clip, const struct clip_frame *frame)
{
    struct timeline *timeline = laying->timeline;
    struct engram_drive *drive = &timeline->drive;
    const struct footage *footage = laying->footage;
    for (size_t i = 0; i < frame->find_count; i++) {
        const struct find *find =
            &BUFFER_ITEMS(&footage->finds, struct find)[frame->first_find + i];
        struct engram_sighting *sighting = &timeline->sightings[drive->sighting_count];
        *sighting = find->sighting;
        sighting->shot = drive->shot_count;
        if (sighting->candidate_count > 0) {
            sighting->candidates =
                &BUFFER_ITEMS(&footage->candidates, struct engram_match)[find->first_candidate];
        }
        timeline->whereabouts[drive->sighting_count++] = (struct whereabouts){clip, frame, find};
    }
    timeline->shots[drive->shot_count++] = (struct engram_shot){
        .time = clip->start + frame->time,
        .width = (float)clip->width,
        .height = (float)clip->height,
        .focal_length = (float)clip_focal_length(clip, footage->camera),
        .is_focal_length_guessed = is_lens_unknown(clip, footage->camera),
        .is_photograph = !clip->is_video,
        .fix = clip->exif.has_place ? &clip->exif.fix : NULL,
    };
}

static bool add_clip(struct laying *laying, size_t index, struct error *error)
{
    struct clip *clip = &laying->clips[index];
    struct footage *footage = laying->footage;
    if (!clip->is_video) {
        clip->start = photograph_start(laying, index);
    } else if (!time_video(laying, index, error)) {
        return false;
    }
    const struct clip_frame *frames = BUFFER_ITEMS(&footage->frames, struct clip_frame);
    for (size_t i = 0; i < clip->frame_count; i++) {
        add_shot(laying, clip, &frames[clip->first_frame + i]);
    }
    bool can_be_placed = footage->fixes.size > 0 || clip->exif.has_place;
    return !can_be_placed || !is_lens_unknown(clip, footage->camera) ||
           report_assume(&footage->reader.report, "guessed_fov", 1, clip_name(clip), error);
}

bool timeline_build(struct timeline *timeline, struct footage *footage, struct error *error)
{
    size_t finds = BUFFER_COUNT(&footage->finds, struct find);
    timeline->shots =
        calloc(BUFFER_COUNT(&footage->frames, struct clip_frame), sizeof *timeline->shots);
    timeline->sightings = calloc(finds + 1, sizeof *timeline->sightings);
    timeline->whereabouts = calloc(finds + 1, sizeof *timeline->whereabouts);
    if (!timeline->shots || !timeline->sightings || !timeline->whereabouts) {
        return error_no_memory(error);
    }
    timeline->drive = (struct engram_drive){
        .shots = timeline->shots,
        .sightings = timeline->sightings,
        .fixes = BUFFER_ITEMS(&footage->fixes, struct engram_fix),
        .fix_count = BUFFER_COUNT(&footage->fixes, struct engram_fix),
    };
    struct clip *clips = BUFFER_ITEMS(&footage->clips, struct clip);
    size_t count = BUFFER_COUNT(&footage->clips, struct clip);
    sort_clips(clips, count);
    bool mark_ends = clocks_mark_ends(clips, count);
    for (size_t i = 0; mark_ends && i < count; i++) {
        clips[i].clock -= clips[i].duration;
    }
    struct camera camera = footage->camera;
    bool is_stated = !isnan(camera.start_time);
    struct laying laying = {
        .timeline = timeline,
        .footage = footage,
        .clips = clips,
        .count = count,
        .shift = is_stated ? camera.start_time - clips->clock : 0,
        .end = is_stated ? camera.start_time : 0,
    };
    for (size_t i = 0; i < count; i++) {
        if (!add_clip(&laying, i, error)) {
            return false;
        }
    }
    return true;
}

void timeline_free(struct timeline *timeline)
{
    free(timeline->shots);
    free(timeline->sightings);
    free(timeline->whereabouts);
}
