/* Made-up drives along a winding road, as a detector and a receiver would report them. */
#ifndef TESTS_UNIT_CORE_SURVEY_DRIVES_H
#define TESTS_UNIT_CORE_SURVEY_DRIVES_H

#include "tests/unit/support/unit.h"

#include <engram/random.h>
#include <engram/survey.h>

#include <math.h>

enum {
    WIDTH = 1280,
    HEIGHT = 720,
    FOCAL_LENGTH = 900,
    LABELS = 12,
    MOST_METRES = 2000,
    MOST_SIGNS = 200,
    CLUTTER = MOST_SIGNS, /* in place of a sign's index */
    MOST_SHOTS = 20000,
    MOST_SIGHTINGS = 60000,
};

struct spot {
    double east, north, heading;
};

struct true_sign {
    struct spot spot;
    double metres; /* along the road */
    double above;  /* the camera */
    double size;
    uint32_t label;
};

/* What is left at 0 does not happen. */
struct plan {
    uint64_t seed;
    struct engram_place origin;
    double metres;
    double speed;
    double fps;
    bool as_photographs; /* each with its own fix, and no time */
    double scatter;      /* of the fixes, in metres along each axis */
    double drift;        /* likewise, but changing over a minute */
    double wait_at;      /* metres along the road, where the car stands for 40 seconds */
    bool is_hidden_in_wait;
    double shake; /* of the camera from shot to shot, in radians */
    double zoom;  /* the focal length is a guess, and so many times the true one */
};

struct world {
    struct plan plan;
    struct engram_random random;
    struct spot road[MOST_METRES + 2]; /* at each metre */
    struct true_sign signs[MOST_SIGNS];
    size_t sign_count;
    struct engram_look looks[LABELS];
    struct spot drift;
    double clock;

    struct engram_drive drive;
    struct engram_shot shots[MOST_SHOTS];
    struct engram_fix fixes[MOST_SHOTS];
    struct engram_sighting sightings[MOST_SIGHTINGS];
    struct engram_match candidates[MOST_SIGHTINGS];
    size_t shown[MOST_SIGHTINGS]; /* which sign each is of */
};

static inline double between(struct world *world, double least, double most)
{
    return least + (most - least) * engram_random_unit(&world->random);
}

static inline double normal(struct world *world, double deviation)
{
    double radius = sqrt(-2 * log(1 - between(world, 0, 1)));
    return deviation * radius * cos(between(world, 0, 2 * M_PI));
}

/* The metres in a degree, by the usual series and not by the code under test. */
static inline struct spot degree_at(double latitude)
{
    double angle = latitude * M_PI / 180;
    return (struct spot){.east = 111412.84 * cos(angle) - 93.5 * cos(3 * angle),
                         .north = 111132.92 - 559.82 * cos(2 * angle) + 1.175 * cos(4 * angle)};
}

static inline struct engram_place place_of(const struct world *world, struct spot spot)
{
    struct engram_place origin = world->plan.origin;
    double latitude = origin.latitude + spot.north / degree_at(origin.latitude).north;
    double longitude = origin.longitude + spot.east / degree_at(latitude).east;
    return (struct engram_place){latitude, remainder(longitude, 360)};
}

static inline double metres_between(struct engram_place a, struct engram_place b)
{
    struct spot degree = degree_at(a.latitude);
    return hypot(remainder(a.longitude - b.longitude, 360) * degree.east,
                 (a.latitude - b.latitude) * degree.north);
}

static inline struct spot road_at(const struct world *world, double metres, double right)
{
    const struct spot *from = &world->road[(size_t)metres];
    double rest = metres - floor(metres);
    double heading = from->heading + rest * (from[1].heading - from->heading);
    return (struct spot){from->east + rest * sin(heading) + right * cos(heading),
                         from->north + rest * cos(heading) - right * sin(heading), heading};
}

/* A world with a road whose bends have radii down to 50 metres, and no signs. Free it. */
static inline struct world *make_world(struct plan plan)
{
    struct world *world = calloc(1, sizeof *world);
    assert_non_null(world);
    world->plan = plan;
    world->random.state = plan.seed;
    world->drive = (struct engram_drive){.shots = world->shots,
                                         .sightings = world->sightings,
                                         .fixes = world->fixes,
                                         .min_score = 0.5,
                                         .top_k = 3};
    double phase = between(world, 0, 2 * M_PI);
    world->road[0].heading = between(world, 0, 2 * M_PI);
    for (size_t i = 0; i <= MOST_METRES; i++) {
        struct spot at = world->road[i];
        double bend = 0.012 * sin((double)i / 45 + phase) + 0.008 * sin((double)i / 19 + 3 * phase);
        world->road[i + 1] =
            (struct spot){at.east + sin(at.heading), at.north + cos(at.heading), at.heading + bend};
    }
    for (size_t i = 0; i < LABELS * ENGRAM_SURVEY_LOOK; i++) {
        int8_t *colour = &world->looks[i % LABELS].colours[i / LABELS];
        const int8_t *kin = &world->looks[i % LABELS % 3].colours[i / LABELS];
        *colour =
            (int8_t)(i % LABELS < 3 ? between(world, -60, 60) : *kin + between(world, -20, 20));
    }
    world->drift = (struct spot){normal(world, plan.drift), normal(world, plan.drift), 0};
    return world;
}

static inline void put_sign(struct world *world, double metres, double right, double above,
                            uint32_t label)
{
    assert_true(world->sign_count < MOST_SIGNS);
    world->signs[world->sign_count++] = (struct true_sign){road_at(world, metres, right), metres,
                                                           above, 0.6 + 0.1 * (label % 4), label};
}

/* Single signs, twins on both sides, twins 45 metres apart, and two on a post. */
static inline void put_signs(struct world *world)
{
    for (size_t turn = 0, metres = 70; (double)metres + 55 < world->plan.metres; turn++) {
        uint32_t label = (uint32_t)between(world, 0, LABELS);
        put_sign(world, (double)metres, between(world, 3, 6), 1.2, label);
        if (turn % 4 == 1) {
            put_sign(world, (double)metres, between(world, -7, -4), 1.2, label);
        } else if (turn % 4 == 2) {
            metres += 45;
            put_sign(world, (double)metres, between(world, 3, 6), 1.2, label);
        } else if (turn % 4 == 3) {
            struct true_sign upper = world->signs[world->sign_count - 1];
            upper.above += 0.9;
            upper.label = (label + 3) % LABELS;
            world->signs[world->sign_count++] = upper;
        }
        metres += (size_t)between(world, 45, 90);
    }
}

/* Small boxes are often misread, as a label of the same shape. */
static inline void add_sighting(struct world *world, size_t sign, double x, double y, double size)
{
    size_t index = world->drive.sighting_count++;
    assert_true(index < MOST_SIGHTINGS);
    uint32_t label =
        sign == CLUTTER ? (uint32_t)between(world, 0, LABELS) : world->signs[sign].label;
    struct engram_look look = world->looks[label];
    look.sharpness = (float)between(world, 0.2, 0.4);
    for (size_t i = 0; i < ENGRAM_SURVEY_LOOK; i++) {
        look.colours[i] = (int8_t)(look.colours[i] + between(world, -25, 25));
    }
    bool is_misread = between(world, 0, 1) < (size < 22 ? 0.3 : 0.04);
    world->candidates[index] =
        (struct engram_match){.label = is_misread ? (label + 6) % LABELS : label, .score = 0.9};
    double stray = 0.5 + 0.03 * size;
    double subject = sign == CLUTTER ? between(world, 0.5, 0.88) : between(world, 0.85, 1);
    world->shown[index] = sign;
    world->sightings[index] = (struct engram_sighting){
        .shot = world->drive.shot_count - 1,
        .box = {(float)round(fmax(0, x - size / 2 + normal(world, stray))),
                (float)round(fmax(0, y - size / 2 + normal(world, stray))),
                (float)round(fmin(WIDTH, x + size / 2 + normal(world, stray))),
                (float)round(fmin(HEIGHT, y + size / 2 + normal(world, stray)))},
        .subject = (float)subject,
        .score = (float)(subject * between(world, is_misread ? 0.6 : 0.85, 1)),
        .look = look,
        .candidates = &world->candidates[index],
        .candidate_count = 1,
    };
}

static inline struct engram_fix fix_at(struct world *world, struct spot spot, double seconds)
{
    const struct plan *plan = &world->plan;
    double kept = exp(-seconds / 60);
    double change = plan->drift * sqrt(1 - kept * kept);
    world->drift.east = kept * world->drift.east + normal(world, change);
    world->drift.north = kept * world->drift.north + normal(world, change);
    spot.east += world->drift.east + normal(world, plan->scatter);
    spot.north += world->drift.north + normal(world, plan->scatter);
    return (struct engram_fix){.time = world->clock, .place = place_of(world, spot)};
}

/* The detector misses one box in eight, and makes one up in every thirtieth shot. */
static inline void take_shot(struct world *world, double metres, bool is_hidden)
{
    const struct plan *plan = &world->plan;
    size_t index = world->drive.shot_count++;
    assert_true(index < MOST_SHOTS);
    struct spot car = road_at(world, metres, 0);
    world->shots[index] = (struct engram_shot){
        .time = plan->as_photographs ? NAN : world->clock,
        .width = WIDTH,
        .height = HEIGHT,
        .focal_length = (float)(FOCAL_LENGTH * (plan->zoom > 0 ? plan->zoom : 1)),
        .is_focal_length_guessed = plan->zoom > 0,
        .is_photograph = plan->as_photographs,
    };
    if (plan->as_photographs) {
        world->fixes[index] = fix_at(world, car, 1 / plan->fps);
        world->shots[index].fix = &world->fixes[index];
    }
    car.heading += plan->shake > 0 ? normal(world, plan->shake) : 0;
    double horizon = 0.55 * HEIGHT + 5 * sin(7 * world->clock) + normal(world, 1);
    for (size_t i = 0; i < world->sign_count && !is_hidden; i++) {
        const struct true_sign *sign = &world->signs[i];
        double east = sign->spot.east - car.east;
        double north = sign->spot.north - car.north;
        double scale = FOCAL_LENGTH / (east * sin(car.heading) + north * cos(car.heading));
        double x = WIDTH / 2.0 + scale * (east * cos(car.heading) - north * sin(car.heading));
        double y = horizon - scale * sign->above;
        double size = scale * sign->size;
        if (fabs(sign->metres - metres) < 90 && size >= 14 && size < 200 && y > size / 4 &&
            fabs(x - WIDTH / 2.0) < WIDTH / 2.0 - size / 4 && between(world, 0, 8) > 1) {
            add_sighting(world, i, x, y, size);
        }
    }
    if (between(world, 0, 30) < 1) {
        double x = between(world, 50, WIDTH - 50);
        double y = between(world, 50, HEIGHT - 50);
        add_sighting(world, CLUTTER, x, y, between(world, 16, 40));
    }
}

/* Drives the road once, with a fix each second. Another call drives it again, an hour later. */
static inline void drive_along(struct world *world)
{
    const struct plan *plan = &world->plan;
    double start = ceil(world->clock) + 3600;
    double next_fix = start;
    double speed = plan->speed;
    double metres = 0;
    double waited = 0;
    for (size_t frame = 0; metres < plan->metres; frame++) {
        world->clock = start + (double)frame / plan->fps;
        if (!plan->as_photographs && world->clock >= next_fix - 1e-6) {
            world->fixes[world->drive.fix_count++] = fix_at(world, road_at(world, metres, 0), 1);
            next_fix++;
        }
        take_shot(world, metres, plan->is_hidden_in_wait && waited > 5 && waited < 35);
        double to_lights = plan->wait_at > 0 && waited < 40 ? plan->wait_at - metres : INFINITY;
        speed = fmin(fmin(speed + 2 / plan->fps, plan->speed), sqrt(4 * fmax(0, to_lights)));
        waited += speed == 0 ? 1 / plan->fps : 0;
        metres += speed / plan->fps;
    }
}

#endif
