/*
 * Crosses a sign's bearings by least squares. A heading from fixes is often some degrees off, and
 * bearings alone would then cross metres too near or far. So the growth of the box counts too: it
 * tells the depth whatever the heading. What all sightings get wrong alike is fitted with the
 * place, and so widens its error.
 */
#include "core/survey/place.h"

#include "core/dot.h"
#include "core/survey/estimate.h"
#include "core/survey/sighting.h"

#include <string.h>

enum unknown {
    EAST, /* these two are in metres from the nearest view */
    NORTH,
    LOG_HEIGHT,    /* of the sign */
    HEADING_SHIFT, /* these three are in standard errors */
    FOCAL_SHIFT,
    SIZE_SHIFT,
    UNKNOWNS
};

enum {
    MOST_VIEWS = 24,
    MOST_MISSES = 2 * MOST_VIEWS + UNKNOWNS,
    STEPS = 25,
};

static const double SHORTEST_STEP = 1;  /* metres between views that tell something new */
static const double SHARED_WITHIN = 10; /* metres within which poses are wrong in the same way */
static const double WORST_HEADING = 0.5;

/* Standard errors that all views of a sign share. */
static const double MOUNTING_ERROR = 0.05; /* radians */
static const double FOCAL_ERROR = 0.04;    /* as a share, which covers a lens's distortion too */
static const double GUESSED_FOCAL_ERROR = 0.4;
static const double SIZE_ERROR = 1; /* pixels that a detector adds to each box */

static const double USUAL_HEIGHT = 0.7; /* metres: where the search starts, and no more */
static const double WORST_HEIGHT_ERROR = 0.35;
static const double WORST_ERROR = 50; /* metres */

struct view {
    double east, north; /* of the camera */
    double focal_length;
    struct ray ray;
    struct pose pose;
    double company; /* how many views share the errors of its pose, itself included */
};

struct problem {
    struct view views[MOST_VIEWS]; /* the last first */
    size_t count;
    double focal_error;
};

static const struct pose *usable_pose(const struct engram_drive *drive, const struct pose *poses,
                                      size_t sighting)
{
    const struct pose *pose = &poses[drive->sightings[sighting].shot];
    return pose->is_known && pose->heading_error <= WORST_HEADING ? pose : NULL;
}

/* Picks views along the whole way, so that a slow stretch counts no more than a quick one. */
static void pick_views(struct problem *problem, const struct engram_drive *drive,
                       const struct pose *poses, const size_t *sightings, size_t count)
{
    const struct pose *first = NULL;
    for (size_t i = 0; i < count && !first; i++) {
        first = usable_pose(drive, poses, sightings[i]);
    }
    double step = 0;
    for (size_t i = count; first && i-- > 0 && problem->count < MOST_VIEWS;) {
        const struct pose *pose = usable_pose(drive, poses, sightings[i]);
        const struct engram_shot *shot = &drive->shots[drive->sightings[sightings[i]].shot];
        if (pose && problem->count == 0) {
            step = fmax(SHORTEST_STEP, vector_distance(pose->point, first->point) / MOST_VIEWS);
            problem->focal_error =
                shot->is_focal_length_guessed ? GUESSED_FOCAL_ERROR : FOCAL_ERROR;
        } else if (!pose || vector_distance(pose->point,
                                            problem->views[problem->count - 1].pose.point) < step) {
            continue;
        }
        problem->views[problem->count++] = (struct view){
            .focal_length = shot->focal_length,
            .ray = engram_sighting_ray(drive, sightings[i]),
            .pose = *pose,
        };
    }
}

static void lay_out_views(struct problem *problem, const struct ground *ground)
{
    for (struct view *view = problem->views; view < problem->views + problem->count; view++) {
        struct vector from_last = vector_add(view->pose.point, -1, problem->views[0].pose.point);
        view->east = vector_dot(from_last, ground->east);
        view->north = vector_dot(from_last, ground->north);
        for (size_t i = 0; i < problem->count; i++) {
            double apart = vector_distance(view->pose.point, problem->views[i].pose.point);
            view->company += exp(-squared(apart / SHARED_WITHIN));
        }
    }
}

/* Shrinks a miss of many standard errors, which is more likely a wrong box than a wrong place. */
static double tempered(double miss)
{
    return copysign(sqrt(6 * log1p(squared(miss) / 6)), miss);
}

/*
 * Writes by how many standard errors `guess` misses each measurement, and returns their count. The
 * errors are taken at `base`, or else a guess could gain by making them large.
 */
static size_t list_misses(const struct problem *problem, const double *guess, const double *base,
                          double *misses)
{
    size_t count = 0;
    double zoom = exp(guess[FOCAL_SHIFT] * problem->focal_error);
    for (const struct view *view = problem->views; view < problem->views + problem->count; view++) {
        const struct pose *pose = &view->pose;
        double east = guess[EAST] - view->east;
        double north = guess[NORTH] - view->north;
        double aim =
            pose->heading + guess[HEADING_SHIFT] * hypot(pose->heading_error / 2, MOUNTING_ERROR);
        double angle = atan(view->ray.right / zoom);
        double height = view->ray.height + guess[SIZE_SHIFT] * SIZE_ERROR / view->focal_length;
        double range = exp(guess[LOG_HEIGHT]) * zoom / fmax(height, 1e-4) / cos(angle);

        double sway =
            pose->error / fmax(1, hypot(base[EAST] - view->east, base[NORTH] - view->north));
        double angle_variance = squared(view->ray.blur) +
                                view->company * (squared(pose->heading_error) + squared(sway));
        double range_variance = squared(view->ray.height_error) + view->company * squared(sway);
        misses[count++] =
            tempered(remainder(atan2(east, north) - aim - angle, 2 * M_PI) / sqrt(angle_variance));
        misses[count++] = tempered(log((hypot(east, north) + 1e-3) / range) / sqrt(range_variance));
    }
    for (size_t shift = HEADING_SHIFT; shift < UNKNOWNS; shift++) {
        misses[count++] = guess[shift];
    }
    return count;
}

/* Inverts a positive definite matrix in place, by Gauss and Jordan. */
static void invert(double matrix[UNKNOWNS][UNKNOWNS])
{
    for (size_t pivot = 0; pivot < UNKNOWNS; pivot++) {
        double scale = 1 / matrix[pivot][pivot];
        matrix[pivot][pivot] = 1;
        for (size_t column = 0; column < UNKNOWNS; column++) {
            matrix[pivot][column] *= scale;
        }
        for (size_t row = 0; row < UNKNOWNS; row++) {
            double factor = row == pivot ? 0 : matrix[row][pivot];
            matrix[row][pivot] -= factor;
            for (size_t column = 0; column < UNKNOWNS; column++) {
                matrix[row][column] -= factor * matrix[pivot][column];
            }
        }
    }
}

struct fit {
    double guess[UNKNOWNS];
    double covariance[UNKNOWNS][UNKNOWNS];
    double
        misfit; /* the mean square of the misses: about 1 or less, if the errors are as thought */
};

/* One step of Gauss and Newton, no longer than is safe. Returns whether the fit has settled. */
static bool improve(const struct problem *problem, struct fit *fit)
{
    const double nudge = 1e-5;
    double misses[MOST_MISSES];
    double slopes[UNKNOWNS][MOST_MISSES];
    double pull[UNKNOWNS];
    size_t count = list_misses(problem, fit->guess, fit->guess, misses);
    for (size_t i = 0; i < UNKNOWNS; i++) {
        double nudged[UNKNOWNS];
        memcpy(nudged, fit->guess, sizeof nudged);
        nudged[i] += nudge;
        list_misses(problem, nudged, fit->guess, slopes[i]);
        for (size_t k = 0; k < count; k++) {
            slopes[i][k] = (slopes[i][k] - misses[k]) / nudge;
        }
        pull[i] = -dot(slopes[i], misses, count);
        for (size_t j = 0; j <= i; j++) {
            fit->covariance[i][j] = fit->covariance[j][i] = dot(slopes[i], slopes[j], count);
        }
    }
    invert(fit->covariance);
    fit->misfit = dot(misses, misses, count) / (double)(count - UNKNOWNS);

    double step[UNKNOWNS];
    for (size_t i = 0; i < UNKNOWNS; i++) {
        step[i] = dot(fit->covariance[i], pull, UNKNOWNS);
    }
    double stride = hypot(step[EAST], step[NORTH]) / hypot(fit->guess[EAST], fit->guess[NORTH]);
    for (size_t i = 0; i < UNKNOWNS; i++) {
        fit->guess[i] += step[i] / fmax(1, 2 * fmax(stride, fabs(step[LOG_HEIGHT])));
    }
    return dot(step, pull, UNKNOWNS) < 0.01;
}

/* The radius that holds nine tenths of a normal spread over the ground, to within 3%. */
static double radius_of(double east_variance, double north_variance, double covariance)
{
    double mean = (east_variance + north_variance) / 2;
    double excess = hypot((east_variance - north_variance) / 2, covariance);
    return sqrt(mean + excess) * (1.645 + 0.5 * (mean - excess) / (mean + excess));
}

struct site engram_place_sign(const struct engram_drive *drive, const struct pose *poses,
                              const size_t *sightings, size_t count)
{
    struct problem problem = {0};
    pick_views(&problem, drive, poses, sightings, count);
    const struct view *last = &problem.views[0];
    struct site site = {.heading = problem.count > 0 ? last->pose.heading : NAN};
    if (problem.count < 2) {
        return site;
    }
    struct ground ground = engram_earth_ground(last->pose.point);
    lay_out_views(&problem, &ground);

    double range = USUAL_HEIGHT * hypot(1, last->ray.right) / last->ray.height;
    double bearing = site.heading + atan(last->ray.right);
    struct fit fit = {.guess = {range * sin(bearing), range * cos(bearing), log(USUAL_HEIGHT)}};
    bool is_settled = false;
    for (int step = 0; step < STEPS && !is_settled; step++) {
        is_settled = improve(&problem, &fit);
    }
    double doubt = fmax(1, fit.misfit);
    double drift = squared(last->pose.drift);
    double error = radius_of(doubt * fit.covariance[EAST][EAST] + drift,
                             doubt * fit.covariance[NORTH][NORTH] + drift,
                             doubt * fit.covariance[EAST][NORTH]);
    double range_doubt =
        doubt * fit.covariance[LOG_HEIGHT][LOG_HEIGHT] - squared(problem.focal_error);
    if (is_settled && error <= WORST_ERROR && range_doubt <= squared(WORST_HEIGHT_ERROR)) {
        site.is_placed = true;
        site.point = vector_add(vector_add(last->pose.point, fit.guess[EAST], ground.east),
                                fit.guess[NORTH], ground.north);
        site.error = error;
        site.offset = fit.guess[EAST] * cos(site.heading) - fit.guess[NORTH] * sin(site.heading);
        site.height = exp(fit.guess[LOG_HEIGHT] + fit.guess[FOCAL_SHIFT] * problem.focal_error);
    }
    return site;
}
