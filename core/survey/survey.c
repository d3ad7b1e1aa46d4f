/* From sightings to tracks, and from tracks to signs: name and place each, and join the repeats. */
#include <engram/survey.h>

#include "core/survey/estimate.h"
#include "core/survey/name.h"
#include "core/survey/place.h"
#include "core/survey/sighting.h"
#include "core/survey/track.h"

#include <stdlib.h>
#include <string.h>

/* A sign needs this much evidence: one sighting that is 90% sure, or two that are 70% sure. */
static const double ENOUGH_EVIDENCE = 2.3;
static const double PLAIN_SIZE = 32; /* pixels. A smaller box counts less: it may be a wheel. */
static const double SURE = 0.8;      /* the probability from which a subject is listed unnamed */

/* The denser the shots, the more sightings and evidence a sign needs, up to a point. */
static const double BRIEFEST_SIGHT = 0.4; /* seconds */
enum {
    NO_FLICKER = 3,   /* sightings */
    DENSE_TRACK = 16, /* sightings of the usual sign, by which photographs are known to be dense */
};

/* Two passes show one sign if they agree this well. */
static const double SAME_HEADING = M_PI / 3;
static const double SAME_PLACE = 1.5;     /* times their joint error */
static const double FARTHEST_REPEAT = 25; /* metres */
static const double LANES = 6;            /* metres, by which their ways may differ */
static const double SAME_LOOK = 0.8;

static const double WAYPOINT_STEP = 5; /* metres */
static const double WAYPOINT_LEAP = 200;

struct surveyor {
    const struct engram_drive *drive;
    struct engram_survey *survey;
    struct pose *poses;         /* of each shot */
    struct engram_sign *tracks; /* each becomes a sign, joins one, or is dropped */
    size_t track_count;
    struct site *sites;   /* of each of the survey's signs */
    bool has_long_tracks; /* they hold most of the sightings in photographs */
};

static void free_sign(struct engram_sign *sign)
{
    free(sign->sightings);
    free(sign->candidates);
    *sign = (struct engram_sign){0};
}

static int compare_indices(const void *left, const void *right)
{
    size_t a = *(const size_t *)left;
    size_t b = *(const size_t *)right;
    return (a > b) - (a < b);
}

static int compare_tracks(const void *left, const void *right)
{
    return compare_indices(((const struct engram_sign *)left)->sightings,
                           ((const struct engram_sign *)right)->sightings);
}

/* Gives each track its sightings, and puts the tracks in the order first seen. */
static bool gather_tracks(struct surveyor *surveyor, const size_t *track_of)
{
    size_t count = surveyor->drive->sighting_count;
    for (size_t i = 0; i < count; i++) {
        surveyor->tracks[track_of[i]].sighting_count++;
    }
    size_t photographed[2] = {0}; /* sightings in short tracks, and in long ones */
    for (size_t i = 0; i < count; i++) {
        struct engram_sign *track = &surveyor->tracks[track_of[i]];
        if (!track->sightings) {
            size_t shot = surveyor->drive->sightings[i].shot;
            if (surveyor->drive->shots[shot].is_photograph) {
                photographed[track->sighting_count >= DENSE_TRACK] += track->sighting_count;
            }
            track->sightings = calloc(track->sighting_count, sizeof *track->sightings);
            track->sighting_count = 0;
        }
        if (!track->sightings) {
            return false;
        }
        track->sightings[track->sighting_count++] = i;
    }
    qsort(surveyor->tracks, surveyor->track_count, sizeof *surveyor->tracks, compare_tracks);
    surveyor->has_long_tracks = photographed[1] > photographed[0];
    return true;
}

/* In how many shots a sign must show, where it is first seen in shot `index`. */
static size_t fewest_sightings(const struct surveyor *surveyor, size_t index)
{
    const struct engram_shot *shot = &surveyor->drive->shots[index];
    if (shot->is_photograph || surveyor->drive->shot_count < NO_FLICKER) {
        return surveyor->has_long_tracks ? NO_FLICKER : 1;
    }
    double seconds = fabs(shot->time - (index > 0 ? shot - 1 : shot + 1)->time);
    return (size_t)fmax(1, fmin(round(BRIEFEST_SIGHT / seconds), NO_FLICKER));
}

/* False for a flicker, and for something that is neither named nor surely a subject. */
static bool is_worth_listing(const struct surveyor *surveyor, const struct engram_sign *track)
{
    const struct engram_drive *drive = surveyor->drive;
    double evidence = 0;
    size_t sure = 0;
    for (size_t i = 0; i < track->sighting_count; i++) {
        const struct engram_sighting *sighting = &drive->sightings[track->sightings[i]];
        struct engram_box box = sighting->box;
        double size = fmaxf(box.right - box.left, box.bottom - box.top);
        evidence -= log1p(-fmin(sighting->subject, 0.99)) * fmin(1, size / PLAIN_SIZE);
        sure += sighting->subject >= SURE;
    }
    if (drive->is_stills) {
        return track->is_named || sure > 0;
    }
    size_t fewest = fewest_sightings(surveyor, drive->sightings[track->sightings[0]].shot);
    return (track->is_named ? track->sighting_count : sure) >= fewest &&
           evidence >= ENOUGH_EVIDENCE * (double)(1 + fewest) / 2;
}

static bool share_a_shot(const struct engram_drive *drive, const struct engram_sign *a,
                         const struct engram_sign *b)
{
    for (size_t i = a->sighting_count, j = b->sighting_count; i > 0 && j > 0;) {
        size_t in_a = drive->sightings[a->sightings[i - 1]].shot;
        size_t in_b = drive->sightings[b->sightings[j - 1]].shot;
        if (in_a == in_b) {
            return true;
        }
        *(in_a > in_b ? &i : &j) -= 1;
    }
    return false;
}

static bool look_the_same(const struct engram_drive *drive, const struct engram_sign *a,
                          const struct engram_sign *b)
{
    if (a->candidate_count > 0 && b->candidate_count > 0 &&
        a->candidates[0].label == b->candidates[0].label) {
        return true;
    }
    return !(a->is_named && b->is_named) &&
           engram_look_likeness(&drive->sightings[a->views[0]].look,
                                &drive->sightings[b->views[0]].look) >= SAME_LOOK;
}

/* How far apart two sites are, as a share of what those of one sign can be. */
static double separation(const struct site *a, const struct site *b)
{
    double reach = fmin(SAME_PLACE * hypot(a->error, b->error), FARTHEST_REPEAT);
    double apart = vector_distance(a->point, b->point) / reach;
    bool may_be_one =
        apart < 1 && fabs(remainder(a->heading - b->heading, 2 * M_PI)) < SAME_HEADING;
    double across = a->offset * b->offset < 0 ? (a->offset - b->offset) / LANES : 0;
    return may_be_one ? hypot(apart, across) : INFINITY;
}

/* The sign that a track shows again, or else the count of the signs. */
static size_t find_repeated(const struct surveyor *surveyor, const struct engram_sign *track,
                            const struct site *site)
{
    const struct engram_survey *survey = surveyor->survey;
    size_t found = survey->sign_count;
    double least = 1;
    for (size_t i = 0; site->is_placed && i < survey->sign_count; i++) {
        double apart = surveyor->sites[i].is_placed ? separation(&surveyor->sites[i], site) : 1;
        if (apart < least && look_the_same(surveyor->drive, &survey->signs[i], track) &&
            !share_a_shot(surveyor->drive, &survey->signs[i], track)) {
            least = apart;
            found = i;
        }
    }
    return found;
}

/* The error stays that of the better site, since a receiver may be as wrong the second time. */
static enum engram_status join(struct surveyor *surveyor, size_t index,
                               const struct engram_sign *track, const struct site *site)
{
    struct site *known = &surveyor->sites[index];
    double share = squared(known->error) / (squared(known->error) + squared(site->error));
    struct vector point =
        vector_add(known->point, share, vector_add(site->point, -1, known->point));
    *known = site->error < known->error ? *site : *known;
    known->point = point;

    struct engram_sign *sign = &surveyor->survey->signs[index];
    size_t count = sign->sighting_count + track->sighting_count;
    size_t *sightings = realloc(sign->sightings, (count + 1) * sizeof *sightings);
    if (!sightings) {
        return ENGRAM_NO_MEMORY;
    }
    memcpy(sightings + sign->sighting_count, track->sightings,
           track->sighting_count * sizeof *sightings);
    qsort(sightings, count, sizeof *sightings, compare_indices);
    sign->sightings = sightings;
    sign->sighting_count = count;
    return engram_name_sign(surveyor->drive, sign);
}

static enum engram_status take_track(struct surveyor *surveyor, struct engram_sign *track)
{
    enum engram_status status = engram_name_sign(surveyor->drive, track);
    if (status != ENGRAM_OK || !is_worth_listing(surveyor, track)) {
        return status;
    }
    struct engram_survey *survey = surveyor->survey;
    struct site site = engram_place_sign(surveyor->drive, surveyor->poses, track->sightings,
                                         track->sighting_count);
    size_t index = find_repeated(surveyor, track, &site);
    if (index < survey->sign_count) {
        return join(surveyor, index, track, &site);
    }
    surveyor->sites[survey->sign_count] = site;
    survey->signs[survey->sign_count++] = *track;
    *track = (struct engram_sign){0};
    return ENGRAM_OK;
}

static enum engram_status list_signs(struct surveyor *surveyor, const size_t *track_of,
                                     const struct engram_work *work)
{
    struct engram_survey *survey = surveyor->survey;
    size_t count = surveyor->track_count;
    surveyor->tracks = calloc(count + 1, sizeof *surveyor->tracks);
    surveyor->sites = calloc(count + 1, sizeof *surveyor->sites);
    survey->signs = calloc(count + 1, sizeof *survey->signs);
    bool ok = surveyor->tracks && surveyor->sites && survey->signs;
    enum engram_status status =
        ok && gather_tracks(surveyor, track_of) ? ENGRAM_OK : ENGRAM_NO_MEMORY;
    for (size_t i = 0; ok && i < count; i++) {
        if (status == ENGRAM_OK) {
            status = engram_work_proceed(work, NULL, 0, 0)
                         ? take_track(surveyor, &surveyor->tracks[i])
                         : ENGRAM_CANCELLED;
        }
        free_sign(&surveyor->tracks[i]);
    }
    for (size_t i = 0; ok && i < survey->sign_count; i++) {
        const struct site *site = &surveyor->sites[i];
        struct engram_sign *sign = &survey->signs[i];
        sign->is_placed = site->is_placed;
        sign->place = engram_earth_place(site->point);
        sign->error = site->error;
        sign->bearing =
            surveyor->drive->is_stills ? NAN : fmod(site->heading * 180 / M_PI + 360, 360);
    }
    free(surveyor->tracks);
    free(surveyor->sites);
    return status;
}

static bool trace_way(struct engram_survey *survey, const struct pose *poses, size_t count)
{
    survey->waypoints = calloc(count + 1, sizeof *survey->waypoints);
    const struct pose *marked = NULL;
    for (size_t i = 0; survey->waypoints && i < count; i++) {
        const struct pose *pose = &poses[i];
        survey->unplaced_shots += !pose->is_known;
        bool is_start = !marked || !poses[i - 1].is_known ||
                        vector_distance(poses[i - 1].point, pose->point) > WAYPOINT_LEAP;
        bool is_end = i + 1 == count || !poses[i + 1].is_known;
        if (pose->is_known &&
            (is_start || is_end || vector_distance(marked->point, pose->point) >= WAYPOINT_STEP)) {
            survey->waypoints[survey->waypoint_count++] =
                (struct engram_waypoint){engram_earth_place(pose->point), is_start};
            marked = pose;
        }
    }
    return survey->waypoints != NULL;
}

static bool is_valid_fix(const struct engram_fix *fix)
{
    return fabs(fix->place.latitude) <= 90 && fabs(fix->place.longitude) <= 180 &&
           isfinite(fix->dilution);
}

static bool is_valid(const struct engram_drive *drive)
{
    bool ok = drive->top_k >= 1;
    for (size_t i = 0; ok && i < drive->fix_count; i++) {
        ok = is_valid_fix(&drive->fixes[i]) && isfinite(drive->fixes[i].time);
    }
    for (size_t i = 0; ok && i < drive->shot_count; i++) {
        const struct engram_shot *shot = &drive->shots[i];
        ok = shot->focal_length > 0 && isfinite(shot->focal_length) &&
             (shot->is_photograph || isfinite(shot->time)) &&
             (!shot->fix || is_valid_fix(shot->fix));
    }
    for (size_t i = 0; ok && i < drive->sighting_count; i++) {
        const struct engram_sighting *sighting = &drive->sightings[i];
        ok = sighting->shot < drive->shot_count &&
             (i == 0 || sighting[-1].shot <= sighting->shot) &&
             (i < ENGRAM_DETECTOR_MAX_FINDS ||
              sighting[-ENGRAM_DETECTOR_MAX_FINDS].shot < sighting->shot) &&
             sighting->box.right - sighting->box.left >= 1 &&
             sighting->box.bottom - sighting->box.top >= 1;
    }
    return ok;
}

enum engram_status engram_survey(struct engram_survey *survey, const struct engram_drive *drive,
                                 const struct engram_work *work)
{
    *survey = (struct engram_survey){0};
    if (!is_valid(drive)) {
        return ENGRAM_INVALID;
    }
    struct surveyor surveyor = {
        .drive = drive,
        .survey = survey,
        .poses = calloc(drive->shot_count + 1, sizeof *surveyor.poses),
    };
    size_t *track_of = calloc(drive->sighting_count + 1, sizeof *track_of);
    enum engram_status status =
        surveyor.poses && track_of ? engram_route_poses(drive, surveyor.poses) : ENGRAM_NO_MEMORY;
    if (status == ENGRAM_OK) {
        status = engram_track(drive, surveyor.poses, work, track_of, &surveyor.track_count);
    }
    if (status == ENGRAM_OK) {
        status = list_signs(&surveyor, track_of, work);
    }
    if (status == ENGRAM_OK && !trace_way(survey, surveyor.poses, drive->shot_count)) {
        status = ENGRAM_NO_MEMORY;
    }
    free(surveyor.poses);
    free(track_of);
    if (status != ENGRAM_OK) {
        engram_survey_free(survey);
    }
    return status;
}

void engram_survey_free(struct engram_survey *survey)
{
    for (size_t i = 0; i < survey->sign_count; i++) {
        free_sign(&survey->signs[i]);
    }
    free(survey->signs);
    free(survey->waypoints);
    *survey = (struct engram_survey){0};
}
