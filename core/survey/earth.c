#include "core/survey/earth.h"

static const double EQUATOR_RADIUS = 6378137;
static const double ECCENTRICITY_SQUARED = 6.69437999014e-3;
static const double DEGREE = M_PI / 180;

struct vector engram_earth_point(struct engram_place place)
{
    double sine = sin(place.latitude * DEGREE);
    double radius = EQUATOR_RADIUS / sqrt(1 - ECCENTRICITY_SQUARED * sine * sine);
    double from_axis = radius * cos(place.latitude * DEGREE);
    return (struct vector){{from_axis * cos(place.longitude * DEGREE),
                            from_axis * sin(place.longitude * DEGREE),
                            radius * (1 - ECCENTRICITY_SQUARED) * sine}};
}

struct engram_place engram_earth_place(struct vector point)
{
    double from_axis = hypot(point.along[0], point.along[1]);
    return (struct engram_place){
        .latitude = atan2(point.along[2], (1 - ECCENTRICITY_SQUARED) * from_axis) / DEGREE,
        .longitude = atan2(point.along[1], point.along[0]) / DEGREE,
    };
}

struct ground engram_earth_ground(struct vector point)
{
    struct engram_place place = engram_earth_place(point);
    double latitude = place.latitude * DEGREE;
    double longitude = place.longitude * DEGREE;
    return (struct ground){
        .east = {{-sin(longitude), cos(longitude), 0}},
        .north = {{-sin(latitude) * cos(longitude), -sin(latitude) * sin(longitude),
                   cos(latitude)}},
    };
}
