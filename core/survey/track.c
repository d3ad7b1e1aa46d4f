/*
 * Predict, assign, update, as in SORT (Bewley and others, 2016). But SORT moves a box steadily
 * across the frame, and a sign that comes near does not: it is its depth that shrinks steadily. So
 * depth is followed first, in heights of the sign, and it says how far the box has moved outwards.
 * What remains is the camera's turning.
 *
 * It runs from the last shot to the first. A track then begins where its sign is nearest, clearest
 * and farthest from its neighbours, and knows the speed by the time that the boxes are doubtful.
 */
#include "core/survey/track.h"

#include "core/survey/assign.h"
#include "core/survey/earth.h"
#include "core/survey/estimate.h"
#include "core/survey/sighting.h"

#include <stdlib.h>

enum {
    MOST_FINDS = ENGRAM_DETECTOR_MAX_FINDS,
    MOST_TRACKS = ASSIGN_MOST_COLUMNS - MOST_FINDS, /* that are followed at once */
};

/* How a camera turns about one axis. These are standard deviations, in radians and seconds. */
struct turning {
    double rate;
    double agility; /* the change of the rate in a second */
    double shake;   /* the change of the angle in a second, beyond the rate's */
    double jolt;    /* a rare and sudden one */
};

struct motion {
    double agility;  /* the change of speed in a second, in heights of a sign */
    double patience; /* the seconds for which a lost sign is looked for */
    struct turning pan;
    struct turning tilt;
};

static const struct motion VIDEO = {4, 3, {0.15, 0.12, 0.015, 0.12}, {0.02, 0.02, 0.015, 0.04}};
static const struct motion PHOTOGRAPHS = {5, 5, {0.15, 0.1, 0.07, 0.15}, {0.01, 0.01, 0.04, 0.05}};

static const double PHOTOGRAPH_SECONDS = 0.5; /* what the step from one to the next counts as */
static const double ELSEWHERE = 150;          /* metres between photographs that share no sign */

/* Of a new sign, in its heights a second: from standing to a motorway's. */
static const double SPEED = 20;
static const double SPEED_ERROR = 25;

static const double DEPTH_SHAKE = 0.04; /* as a share of the depth, in a second */
static const double AIM_ERROR = 0.1;    /* radians between the camera's axis and its travel */
static const double JOLT_ODDS = -3.5;   /* logarithmic */
static const double FARTHEST_MISS = 6;  /* in standard errors */

/* A sign whose box has not moved for so many seconds may be hidden for as long as lights are red.
 */
static const double STANDING = 1.5;
static const double RED_LIGHT = 180;
static const float SAME_BOX = 0.5F; /* an overlap */

/* Log odds that a sighting continues a track and is no new sign, beside those of its place. */
static const double CONTINUITY = 2;
static const double LONG_ABSENCE = 8; /* shots, after which each further one costs no more */
static const double SAME_LABEL = 1;
static const double OTHER_LABEL = -4; /* if both are sure */
static const double EVEN_LIKENESS = 0.55;
static const double LIKENESS_WEIGHT = 4;

struct track {
    size_t number;
    size_t last;     /* its latest sighting */
    size_t clearest; /* the one whose label counts */
    double seen;     /* the time of the latest */
    size_t settled;  /* the sighting since which its box has not moved, and the time of that */
    double settled_time;
    double stood; /* the latest time by which it had been so for long enough */
    struct estimate depth;
    struct estimate right;
    struct estimate down;
};

struct tracker {
    const struct engram_drive *drive;
    const struct motion *motion;
    double now;
    size_t begun; /* tracks, in all */
    size_t count; /* of those that are followed, the oldest first */
    struct track tracks[MOST_TRACKS];
    double costs[MOST_FINDS * ASSIGN_MOST_COLUMNS];
};

static struct track begin_track(struct tracker *tracker, size_t sighting)
{
    struct ray ray = engram_sighting_ray(tracker->drive, sighting);
    return (struct track){
        .number = tracker->begun++,
        .last = sighting,
        .clearest = sighting,
        .seen = tracker->now,
        .settled = sighting,
        .settled_time = tracker->now,
        .stood = INFINITY,
        .depth = {1 / ray.height, -SPEED, squared(ray.height_error / ray.height), 0,
                  squared(SPEED_ERROR)},
        .right = {ray.right, 0, squared(ray.blur), 0, squared(tracker->motion->pan.rate)},
        .down = {ray.down, 0, squared(ray.blur), 0, squared(tracker->motion->tilt.rate)},
    };
}

/* Updates an estimate, and returns the log density of the measurement. */
static double measure(struct estimate *estimate, double value, double error)
{
    double miss = value - estimate->value;
    double variance = estimate->variance + squared(error);
    *estimate = estimate_given(*estimate, value, squared(error));
    return squared(miss) > squared(FARTHEST_MISS) * variance ? -INFINITY
                                                             : log_density(miss, variance);
}

/* By what share a sign has grown, and so moved outwards, in the last `seconds`. */
struct growth {
    double seconds;
    double share;
    double variance;
};

static struct growth growth_of(struct estimate depth, double seconds)
{
    double share = -depth.rate * seconds / depth.value;
    double variance = squared(seconds) * depth.rate_variance + squared(share) * depth.variance +
                      2 * seconds * share * depth.covariance;
    return (struct growth){seconds, share, variance / squared(depth.value)};
}

static struct estimate swept(struct estimate angle, struct growth growth, struct turning turning)
{
    double stretch = 1 + squared(angle.value); /* a turn moves the frame's edge the most */
    struct estimate next = estimate_after(angle, growth.seconds, stretch * turning.agility);
    next.value += growth.share * angle.value;
    next.variance += squared(angle.value) * growth.variance + squared(growth.share * AIM_ERROR) +
                     squared(stretch * turning.shake) * fabs(growth.seconds);
    return next;
}

/* The same for an angle, which a pothole or a swerve may have moved all at once. */
static double measure_angle(struct estimate *angle, double value, double error, double jolt)
{
    struct estimate jolted = *angle;
    jolted.variance += squared(jolt);
    double if_jolted = measure(&jolted, value, error) + JOLT_ODDS;
    double if_smooth = measure(angle, value, error);
    *angle = if_jolted > if_smooth ? jolted : *angle;
    return fmax(if_jolted, if_smooth);
}

static bool is_standing(const struct track *track)
{
    return track->stood - track->seen <= STANDING;
}

/* A standing sign that was hidden comes back where it was, as if no time had passed. */
static bool was_hidden(const struct tracker *tracker, const struct track *track)
{
    return is_standing(track) && track->seen - tracker->now > STANDING;
}

/* Moves a track to a sighting, and returns the log density of that box. */
static double move_to(const struct tracker *tracker, struct track *track, size_t sighting)
{
    const struct motion *motion = tracker->motion;
    struct ray ray = engram_sighting_ray(tracker->drive, sighting);
    double seconds = was_hidden(tracker, track) ? -STANDING / 2 : tracker->now - track->seen;
    double depth = 1 / ray.height;
    double shake = squared(DEPTH_SHAKE * track->depth.value) * fabs(seconds);
    track->depth = estimate_after(track->depth, seconds, motion->agility);
    track->depth.variance += shake;
    double density = measure(&track->depth, depth, ray.height_error * depth) + log(depth);
    if (!isfinite(density) || track->depth.value <= 0) {
        return -INFINITY;
    }
    struct growth growth = growth_of(track->depth, seconds);
    track->right = swept(track->right, growth, motion->pan);
    track->down = swept(track->down, growth, motion->tilt);
    return density + measure_angle(&track->right, ray.right, ray.blur, motion->pan.jolt) +
           measure_angle(&track->down, ray.down, ray.blur, motion->tilt.jolt);
}

/* The log odds that a sighting belongs to the track. */
static double affinity(const struct tracker *tracker, struct track track, size_t index)
{
    const struct engram_sighting *sighting = &tracker->drive->sightings[index];
    const struct engram_sighting *last = &tracker->drive->sightings[track.last];
    const struct engram_sighting *clearest = &tracker->drive->sightings[track.clearest];
    if (was_hidden(tracker, &track) &&
        engram_box_overlap(sighting->box, last->box) < SAME_BOX / 2) {
        return -INFINITY;
    }
    double by_label = sighting_label(sighting) == sighting_label(clearest)
                          ? SAME_LABEL
                          : OTHER_LABEL * sighting->score * clearest->score;
    double likeness = fmax(engram_look_likeness(&sighting->look, &last->look),
                           engram_look_likeness(&sighting->look, &clearest->look));
    double shots = fmin((double)(last->shot - sighting->shot), LONG_ABSENCE);
    return CONTINUITY - log(shots) + by_label + LIKENESS_WEIGHT * (likeness - EVEN_LIKENESS) +
           move_to(tracker, &track, index);
}

static double clarity(const struct engram_sighting *sighting)
{
    return sighting->score * (sighting->box.bottom - sighting->box.top);
}

static void extend(const struct tracker *tracker, struct track *track, size_t index)
{
    const struct engram_sighting *sightings = tracker->drive->sightings;
    move_to(tracker, track, index);
    track->last = index;
    track->seen = tracker->now;
    if (clarity(&sightings[index]) >= clarity(&sightings[track->clearest])) {
        track->clearest = index;
    }
    if (engram_box_overlap(sightings[index].box, sightings[track->settled].box) < SAME_BOX) {
        track->settled = index;
        track->settled_time = tracker->now;
    } else if (track->settled_time - tracker->now >= STANDING) {
        track->stood = tracker->now;
    }
}

/* Gives up lost tracks, and as many of the oldest as it takes to have room for `wanted` more. */
static void give_up(struct tracker *tracker, size_t wanted)
{
    size_t kept = 0;
    for (size_t i = 0; i < tracker->count; i++) {
        const struct track *track = &tracker->tracks[i];
        double patience = is_standing(track) ? RED_LIGHT : tracker->motion->patience;
        if (fabs(tracker->now - track->seen) <= patience &&
            kept + tracker->count - i + wanted <= MOST_TRACKS) {
            tracker->tracks[kept++] = *track;
        }
    }
    tracker->count = kept;
}

/* Takes the `count` sightings of one shot. Each may have a track, or one of `count` new ones. */
static void take_sightings(struct tracker *tracker, size_t first, size_t count, size_t *track_of)
{
    give_up(tracker, count);
    size_t followed = tracker->count;
    size_t columns = followed + count;
    for (size_t row = 0; row < count; row++) {
        for (size_t i = 0; i < columns; i++) {
            tracker->costs[row * columns + i] =
                i < followed ? fmin(1, -affinity(tracker, tracker->tracks[i], first + row)) : 0;
        }
    }
    size_t column_of[MOST_FINDS];
    engram_assign(tracker->costs, count, columns, column_of);
    for (size_t row = 0; row < count; row++) {
        bool is_new = column_of[row] >= followed;
        struct track *track = &tracker->tracks[is_new ? tracker->count++ : column_of[row]];
        if (is_new) {
            *track = begin_track(tracker, first + row);
        } else {
            extend(tracker, track, first + row);
        }
        track_of[first + row] = track->number;
    }
}

static bool may_share_signs(const struct engram_shot *a, const struct engram_shot *b)
{
    return a->is_photograph == b->is_photograph &&
           (!a->fix || !b->fix ||
            vector_distance(engram_earth_point(a->fix->place), engram_earth_point(b->fix->place)) <
                ELSEWHERE);
}

enum engram_status engram_track(const struct engram_drive *drive, const struct pose *poses,
                                const struct engram_work *work, size_t *track_of,
                                size_t *track_count)
{
    struct tracker *tracker = calloc(1, sizeof *tracker);
    if (!tracker) {
        return ENGRAM_NO_MEMORY;
    }
    tracker->drive = drive;
    size_t first = drive->sighting_count;
    double steps = 0; /* from the last shot, if they were all photographs */
    for (size_t i = drive->shot_count; i-- > 0 && engram_work_proceed(work, NULL, 0, 0);) {
        const struct engram_shot *shot = &drive->shots[i];
        if (drive->is_stills || (i + 1 < drive->shot_count && !may_share_signs(shot, shot + 1))) {
            tracker->count = 0;
        }
        tracker->motion = shot->is_photograph ? &PHOTOGRAPHS : &VIDEO;
        tracker->now = shot->is_photograph ? -steps * PHOTOGRAPH_SECONDS : shot->time;
        steps += 1 + poses[i].missed;
        size_t end = first;
        while (first > 0 && drive->sightings[first - 1].shot == i) {
            first--;
        }
        if (first < end) {
            take_sightings(tracker, first, end - first, track_of);
        }
    }
    *track_count = tracker->begun;
    free(tracker);
    return first == 0 ? ENGRAM_OK : ENGRAM_CANCELLED;
}
