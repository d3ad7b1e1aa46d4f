/*
 * A filter runs through the fixes from each end, and a pose joins the two. That is a smoothing
 * spline which also knows its own error, so a gap or a halt shows in the result.
 */
#include "core/survey/route.h"

#include "core/survey/estimate.h"

#include <stdlib.h>

static const double LONGEST_GAP = 30;    /* seconds between fixes that still give a pose */
static const double SHORTEST_STEP = 0.3; /* seconds: fixes closer than this only repeat an error */
static const double SAME_TIME = 1e-3;

/* The receiver's slow error in metres, which no smoothing removes, and its change in a second. */
static const double DRIFT = 1.2;
static const double DRIFT_SPEED = 0.15;
static const double GOOD_DILUTION = 2;

/* Metres by which fixes may scatter about the way. The one that explains them best is taken. */
static const double SCATTERS[] = {0.2, 0.4, 0.7, 1, 1.5, 2.2, 3.3, 5, 8, 12};
static const double OUTLIER = 4; /* standard errors, from which a fix counts for less */

/* The change of velocity in a second, in metres a second: a share of the speed, within limits. */
static const double AGILITY_SHARE = 0.2;
static const double LEAST_AGILITY = 0.3;
static const double MOST_AGILITY = 1.8;
static const double BEND_SECONDS = 2; /* over a longer gap, a change goes on in one direction */

/* A straight road deserves less agility than that, and a hairpin more. The nodes around decide. */
static const double BOLDNESSES[] = {0.25, 0.5, 1, 2};
enum {
    AROUND = 6
};

/* Photographs are given the times of a drive at this speed, since their own tell too little. */
static const double PHOTOGRAPH_SPEED = 10;
static const double SHORTEST_STRIDE = 4; /* metres between them, below which it is all scatter */
static const double LEAP = 8;            /* usual strides */

struct node {
    double time;
    size_t order; /* among the fixes or the shots */
    struct vector point;
    double drift;
    double agility;  /* on the way to the next */
    double variance; /* of the point, along each axis */
    double fit;      /* its log density, given the nodes before it */
    double boldness; /* the factor of the agility that explains the nodes around it best */
    double best_fit; /* of those nodes, with that factor */

    /* What the nodes before it say, and those after it. */
    struct estimate from[2][AXES];
};

enum side {
    BEFORE,
    AFTER
};

struct route {
    struct node *nodes; /* by time */
    size_t count;
};

static void add_node(struct route *route, const struct engram_fix *fix, size_t order)
{
    route->nodes[route->count++] = (struct node){
        .time = fix->time,
        .order = order,
        .point = engram_earth_point(fix->place),
        .drift = DRIFT * fmax(1, fix->dilution / GOOD_DILUTION),
    };
}

static int compare_nodes(const void *left, const void *right)
{
    const struct node *a = left;
    const struct node *b = right;
    int order = (a->time > b->time) - (a->time < b->time);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static double distance_between(const struct node *a, const struct node *b)
{
    return vector_distance(a->point, b->point);
}

/* A receiver that has no new fix repeats its last. No car leaves a true halt with such a leap. */
static void drop_stale_nodes(struct route *route)
{
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < route->count; first = end) {
        const struct node *nodes = route->nodes;
        while (end < route->count && distance_between(&nodes[first], &nodes[end]) == 0) {
            end++;
        }
        bool is_stale =
            end < route->count &&
            distance_between(&nodes[first], &nodes[end]) >
                3 * DRIFT + MOST_AGILITY * squared(nodes[end].time - nodes[end - 1].time);
        route->nodes[kept++] = nodes[first];
        for (size_t i = first + 1; i < end && !is_stale; i++) {
            route->nodes[kept++] = nodes[i];
        }
    }
    route->count = kept;
}

/* Fixes that share a second were taken one after another, between their neighbours. */
static void spread_repeated_times(struct route *route)
{
    struct node *nodes = route->nodes;
    for (size_t first = 0, end = 0; first < route->count; first = end) {
        double time = nodes[first].time;
        while (end < route->count && nodes[end].time == time) {
            end++;
        }
        double count = (double)(end - first);
        double from = first > 0 ? fmax(nodes[first - 1].time, time - 2) : time - 1 / count;
        double to = end < route->count ? fmin(nodes[end].time, time + 2) : time + 1;
        for (size_t i = first; count > 1 && i < end; i++) {
            nodes[i].time = from + (to - from) * (double)(i - first + 1) / (count + 1);
        }
    }
}

/* The last one stays, so that the route is no shorter. */
static void thin_out(struct route *route)
{
    size_t kept = 0;
    for (size_t i = 0; i < route->count; i++) {
        if (kept == 0 || i + 1 == route->count ||
            route->nodes[i].time - route->nodes[kept - 1].time >= SHORTEST_STEP) {
            route->nodes[kept++] = route->nodes[i];
        }
    }
    route->count = kept;
}

/* The agility on the way from node `index` to the next. */
static double agility_after(const struct route *route, size_t index, double boldness)
{
    const struct node *from = &route->nodes[index < 2 ? 0 : index - 2];
    const struct node *to = &route->nodes[index + 3 < route->count ? index + 3 : route->count - 1];
    double speed = distance_between(from, to) / (to->time - from->time);
    double bends = (route->nodes[index + 1].time - route->nodes[index].time) / BEND_SECONDS;
    return fmin(fmax(AGILITY_SHARE * speed, LEAST_AGILITY), MOST_AGILITY) *
           (bends > 1 ? sqrt(bends) : boldness);
}

static void set_agility(struct route *route, double boldness)
{
    for (size_t i = 0; i + 1 < route->count; i++) {
        route->nodes[i].agility = agility_after(route, i, boldness);
    }
}

/* What a node, and those on one side of it, say about another time. */
static struct estimate carried(const struct node *node, enum side side, size_t axis, double time,
                               double agility)
{
    struct estimate here =
        estimate_given(node->from[side][axis], node->point.along[axis], node->variance);
    return estimate_after(here, time - node->time, agility);
}

/* Returns the log likelihood of the nodes. */
static double filter(struct route *route, enum side side)
{
    const double anywhere = 1e8; /* square metres */
    const double any_speed = squared(100);
    double likelihood = 0;
    const struct node *last = NULL;
    for (size_t i = 0; i < route->count; i++) {
        struct node *node = &route->nodes[side == BEFORE ? i : route->count - 1 - i];
        for (size_t axis = 0; axis < AXES; axis++) {
            node->from[side][axis] =
                last
                    ? carried(last, side, axis, node->time, (side == BEFORE ? last : node)->agility)
                    : (struct estimate){node->point.along[axis], 0, anywhere, 0, any_speed};
        }
        const struct estimate *guess = node->from[side];
        struct vector expected = {{guess[0].value, guess[1].value, guess[2].value}};
        double miss = vector_distance(expected, node->point) / M_SQRT2;
        node->fit = log_density(miss, guess->variance + node->variance);
        likelihood += node->fit;
        last = node;
    }
    return likelihood;
}

static double filter_with_scatter(struct route *route, double scatter)
{
    for (size_t i = 0; i < route->count; i++) {
        route->nodes[i].variance = squared(scatter);
    }
    return filter(route, BEFORE);
}

/* A fix that lies far from where all the others put it counts for that much less. */
static void doubt_outliers(struct route *route, double scatter)
{
    for (struct node *node = route->nodes; node < route->nodes + route->count; node++) {
        double miss = 0;
        struct estimate others;
        for (size_t axis = 0; axis < AXES; axis++) {
            others = estimate_joined(node->from[BEFORE][axis], node->from[AFTER][axis]);
            miss += squared(others.value - node->point.along[axis]);
        }
        double excess = miss / (squared(OUTLIER) * (others.variance + squared(scatter)));
        node->variance = squared(scatter) * (excess > 1 ? squared(excess) : 1);
    }
}

static void judge_boldness(struct route *route, double scatter)
{
    for (size_t k = 0; k < sizeof BOLDNESSES / sizeof BOLDNESSES[0]; k++) {
        set_agility(route, BOLDNESSES[k]);
        filter_with_scatter(route, scatter);
        for (size_t i = 0; i < route->count; i++) {
            double fit = -squared(log(BOLDNESSES[k])) / 2;
            for (size_t j = i > AROUND ? i - AROUND : 0; j <= i + AROUND && j < route->count; j++) {
                fit += route->nodes[j].fit;
            }
            if (k == 0 || fit > route->nodes[i].best_fit) {
                route->nodes[i].best_fit = fit;
                route->nodes[i].boldness = BOLDNESSES[k];
            }
        }
    }
    for (size_t i = 0; i + 1 < route->count; i++) {
        route->nodes[i].agility = agility_after(route, i, route->nodes[i].boldness);
    }
}

static void smooth(struct route *route)
{
    set_agility(route, 1);
    double scatter = 0;
    double best = -INFINITY;
    for (size_t i = 0; i < sizeof SCATTERS / sizeof SCATTERS[0]; i++) {
        double likelihood = filter_with_scatter(route, SCATTERS[i]);
        scatter = likelihood > best ? SCATTERS[i] : scatter;
        best = fmax(best, likelihood);
    }
    judge_boldness(route, scatter);
    filter(route, BEFORE);
    filter(route, AFTER);
    for (int round = 0; round < 3; round++) {
        doubt_outliers(route, scatter);
        filter(route, BEFORE);
        filter(route, AFTER);
    }
}

static struct pose pose_at(const struct route *route, double time)
{
    if (route->count < 2 || !(time >= route->nodes[0].time - SAME_TIME &&
                              time <= route->nodes[route->count - 1].time + SAME_TIME)) {
        return (struct pose){0};
    }
    const struct node *before = route->nodes;
    for (size_t span = route->count - 1; span > 1; span -= span / 2) {
        before += before[span / 2].time <= time ? span / 2 : 0;
    }
    const struct node *after = before + 1;
    if (after->time - before->time > LONGEST_GAP &&
        fmin(time - before->time, after->time - time) > SAME_TIME) {
        return (struct pose){0};
    }
    struct pose pose = {.is_known = true, .drift = (float)fmax(before->drift, after->drift)};
    struct vector velocity;
    struct estimate joined;
    for (size_t axis = 0; axis < AXES; axis++) {
        joined = estimate_joined(carried(before, BEFORE, axis, time, before->agility),
                                 carried(after, AFTER, axis, time, before->agility));
        pose.point.along[axis] = joined.value;
        velocity.along[axis] = joined.rate;
    }
    struct ground ground = engram_earth_ground(pose.point);
    pose.error = (float)sqrt(fmax(0, joined.variance));
    pose.heading = (float)ground_bearing(&ground, velocity);
    pose.heading_error = (float)sqrt((joined.rate_variance + squared(DRIFT_SPEED)) /
                                     (vector_dot(velocity, velocity) + squared(SAME_TIME)));
    return pose;
}

/* Takes the fixes from about the time of the shots: a log may cover days. */
static void pose_by_fixes(const struct engram_drive *drive, struct route *route, struct pose *poses)
{
    double start = INFINITY;
    double end = -INFINITY;
    for (size_t i = 0; i < drive->shot_count; i++) {
        start = fmin(start, drive->shots[i].time);
        end = fmax(end, drive->shots[i].time);
    }
    route->count = 0;
    for (size_t i = 0; i < drive->fix_count; i++) {
        double time = drive->fixes[i].time;
        if (time >= start - LONGEST_GAP && time <= end + LONGEST_GAP) {
            add_node(route, &drive->fixes[i], i);
        }
    }
    qsort(route->nodes, route->count, sizeof *route->nodes, compare_nodes);
    drop_stale_nodes(route);
    spread_repeated_times(route);
    thin_out(route);
    smooth(route);
    for (size_t i = 0; i < drive->shot_count; i++) {
        poses[i] = pose_at(route, drive->shots[i].time);
    }
}

/*
 * Photographs are mostly taken at even steps, so each step is given the same time, unless it
 * differs by more than fixes scatter. A far longer one is a leap to another place, which a gap
 * keeps apart.
 * Returns the time of a usual step.
 */
static double time_photographs(struct route *route, double *times)
{
    struct node *nodes = route->nodes;
    double logs = 0;
    for (size_t i = 1; i < route->count; i++) {
        logs += log(fmax(distance_between(&nodes[i - 1], &nodes[i]), SHORTEST_STRIDE));
    }
    double stride = exp(logs / fmax(1, (double)route->count - 1));
    double time = 0;
    for (size_t i = 0; i < route->count; i++) {
        if (i > 0) {
            double usual = stride * (double)(nodes[i].order - nodes[i - 1].order);
            double step = distance_between(&nodes[i - 1], &nodes[i]);
            double way = fabs(step - usual) > SHORTEST_STRIDE ? fmax(step, SHORTEST_STRIDE) : usual;
            time += step > LEAP * usual ? 2 * LONGEST_GAP : way / PHOTOGRAPH_SPEED;
        }
        nodes[i].time = times[nodes[i].order] = time;
    }
    return stride / PHOTOGRAPH_SPEED;
}

static void pose_photographs(const struct engram_drive *drive, struct route *route, double *times,
                             struct pose *poses)
{
    route->count = 0;
    for (size_t i = 0; i < drive->shot_count; i++) {
        if (drive->shots[i].fix) {
            add_node(route, drive->shots[i].fix, i);
        }
    }
    double step = time_photographs(route, times);
    drop_stale_nodes(route);
    smooth(route);
    for (size_t i = 0; i < drive->shot_count; i++) {
        if (drive->shots[i].fix) {
            poses[i] = pose_at(route, times[i]);
            bool follows_one = i > 0 && drive->shots[i - 1].fix;
            poses[i].missed =
                follows_one ? (float)fmax(0, (times[i] - times[i - 1]) / step - 1) : 0;
        }
    }
}

enum engram_status engram_route_poses(const struct engram_drive *drive, struct pose *poses)
{
    size_t own = 0;
    for (size_t i = 0; i < drive->shot_count; i++) {
        own += drive->shots[i].fix != NULL;
    }
    size_t most = own > drive->fix_count ? own : drive->fix_count;
    struct route route = {.nodes = malloc((most + 1) * sizeof *route.nodes)};
    double *times = calloc(drive->shot_count + 1, sizeof *times);
    bool ok = route.nodes && times;
    if (ok) {
        pose_by_fixes(drive, &route, poses);
        pose_photographs(drive, &route, times, poses);
    }
    free(route.nodes);
    free(times);
    return ok ? ENGRAM_OK : ENGRAM_NO_MEMORY;
}
