/*
 * Places as points in space, in metres from the centre of the earth. There, neither the date line
 * nor a pole is a special case, and a long drive needs no map projection.
 */
#ifndef CORE_SURVEY_EARTH_H
#define CORE_SURVEY_EARTH_H

#include <engram/survey.h>

#include <math.h>

enum {
    AXES = 3
};

struct vector {
    double along[AXES];
};

/* a + factor * b */
static inline struct vector vector_add(struct vector a, double factor, struct vector b)
{
    for (size_t axis = 0; axis < AXES; axis++) {
        a.along[axis] += factor * b.along[axis];
    }
    return a;
}

static inline double vector_dot(struct vector a, struct vector b)
{
    return a.along[0] * b.along[0] + a.along[1] * b.along[1] + a.along[2] * b.along[2];
}

static inline double vector_distance(struct vector a, struct vector b)
{
    struct vector between = vector_add(a, -1, b);
    return sqrt(vector_dot(between, between));
}

/* The ground around a point, as two directions of unit length. */
struct ground {
    struct vector east;
    struct vector north;
};

/* These take points on the WGS 84 ellipsoid, or within metres of it. */
struct vector engram_earth_point(struct engram_place place);
struct engram_place engram_earth_place(struct vector point);
struct ground engram_earth_ground(struct vector point);

/* In radians clockwise from north. */
static inline double ground_bearing(const struct ground *ground, struct vector direction)
{
    return atan2(vector_dot(direction, ground->east), vector_dot(direction, ground->north));
}

#endif
