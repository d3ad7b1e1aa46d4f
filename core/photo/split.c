/* Two means, started on either side of the members' longest axis. */
#include "core/photo/split.h"

#include <math.h>

enum {
    FEWEST_MEMBERS = 6,
    AXIS_ROUNDS = 6,
    MEANS_ROUNDS = 3,
};

/* The squared gap between the means must be this many variances, and more for small parts. */
static const double GAP = 0.7;
static const double GAP_BY_CHANCE = 14;

/* A cluster counts as no larger than this, or the frames of each video would be split off. */
static const double MOST_COUNTED = 100;

struct point {
    double parts[PHOTO_SPLIT_AXES];
};

static double dot(const struct point *a, const struct point *b)
{
    double sum = 0;
    for (size_t i = 0; i < PHOTO_SPLIT_AXES; i++) {
        sum += a->parts[i] * b->parts[i];
    }
    return sum;
}

static void add_scaled(struct point *sum, double factor, const struct point *point)
{
    for (size_t i = 0; i < PHOTO_SPLIT_AXES; i++) {
        sum->parts[i] += factor * point->parts[i];
    }
}

static struct point offset(const struct photo_member *member, const struct point *origin)
{
    struct point point;
    for (size_t i = 0; i < PHOTO_SPLIT_AXES; i++) {
        point.parts[i] = member->code->parts[i] - origin->parts[i];
    }
    return point;
}

static struct point mean(const struct photo_member *members, size_t count)
{
    struct point sum = {{0}};
    for (size_t i = 0; i < count; i++) {
        struct point point = offset(&members[i], &(struct point){{0}});
        add_scaled(&sum, 1 / (double)count, &point);
    }
    return sum;
}

/* By the power method, from the farthest member. Also sums the members' squared offsets. */
static struct point longest_axis(const struct photo_member *members, size_t count,
                                 const struct point *centre, double *squares)
{
    struct point axis = {{0}};
    for (size_t i = 0; i < count; i++) {
        struct point point = offset(&members[i], centre);
        *squares += dot(&point, &point);
        axis = dot(&point, &point) > dot(&axis, &axis) ? point : axis;
    }
    for (size_t round = 0; round < AXIS_ROUNDS; round++) {
        struct point next = {{0}};
        for (size_t i = 0; i < count; i++) {
            struct point point = offset(&members[i], centre);
            add_scaled(&next, dot(&point, &axis) / fmax(*squares, 1), &point);
        }
        axis = next;
    }
    return axis;
}

/* Moves the members that lie along `axis` from `middle` to the front, and counts them. */
static size_t partition(struct photo_member *members, size_t count, const struct point *middle,
                        const struct point *axis)
{
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        struct photo_member member = members[i];
        struct point point = offset(&member, middle);
        if (dot(&point, axis) > 0) {
            members[i] = members[front];
            members[front++] = member;
        }
    }
    return front;
}

size_t engram_photo_split(struct photo_member *members, size_t count)
{
    if (count < FEWEST_MEMBERS) {
        return count;
    }
    double squares = 0;
    struct point middle = mean(members, count);
    struct point gap = longest_axis(members, count, &middle, &squares);
    size_t front = 0;
    for (size_t round = 0; round < MEANS_ROUNDS; round++) {
        front = partition(members, count, &middle, &gap);
        if (front == 0 || front == count) {
            return count;
        }
        middle = mean(members + front, count - front);
        gap = mean(members, front);
        add_scaled(&gap, -1, &middle);
        add_scaled(&middle, 0.5, &gap);
    }
    double smallness = 1 / (double)front + 1 / (double)(count - front);
    double variance = (squares - dot(&gap, &gap) / smallness) / (double)(count - 2);
    double chance = GAP_BY_CHANCE * smallness * fmax(1, (double)count / MOST_COUNTED);
    return dot(&gap, &gap) > (GAP + chance) * variance ? front : count;
}
