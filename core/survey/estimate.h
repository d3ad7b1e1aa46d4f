/* A Kalman filter for one quantity that changes at a nearly steady rate. */
#ifndef CORE_SURVEY_ESTIMATE_H
#define CORE_SURVEY_ESTIMATE_H

#include <math.h>

struct estimate {
    double value;
    double rate; /* a second */
    double variance;
    double covariance; /* of the two */
    double rate_variance;
};

static inline double squared(double value)
{
    return value * value;
}

/* The estimate `seconds` later, or earlier. In one second the rate changes by about `agility`. */
static inline struct estimate estimate_after(struct estimate now, double seconds, double agility)
{
    double wander = squared(agility) * fabs(seconds);
    return (struct estimate){
        .value = now.value + seconds * now.rate,
        .rate = now.rate,
        .variance = now.variance +
                    seconds * (2 * now.covariance + seconds * (now.rate_variance + wander / 3)),
        .covariance = now.covariance + seconds * (now.rate_variance + wander / 2),
        .rate_variance = now.rate_variance + wander,
    };
}

/* The estimate, given a measurement of the value that has this variance. */
static inline struct estimate estimate_given(struct estimate prior, double value, double variance)
{
    double total = prior.variance + variance;
    double surprise = (value - prior.value) / total;
    return (struct estimate){
        .value = prior.value + prior.variance * surprise,
        .rate = prior.rate + prior.covariance * surprise,
        .variance = prior.variance * variance / total,
        .covariance = prior.covariance * variance / total,
        .rate_variance = prior.rate_variance - squared(prior.covariance) / total,
    };
}

/* Joins two estimates of one moment that rest on different measurements. */
static inline struct estimate estimate_joined(struct estimate a, struct estimate b)
{
    struct estimate joined = estimate_given(a, b.value, b.variance);

    /* What remains of b is a measurement of the rate less `slope` times the value. */
    double slope = b.covariance / b.variance;
    double with_value = joined.covariance - slope * joined.variance;
    double with_rate = joined.rate_variance - slope * joined.covariance;
    double total = with_rate - slope * with_value + b.rate_variance - slope * b.covariance;
    double surprise = (b.rate - joined.rate - slope * (b.value - joined.value)) / total;
    joined.value += with_value * surprise;
    joined.rate += with_rate * surprise;
    joined.variance -= squared(with_value) / total;
    joined.covariance -= with_value * with_rate / total;
    joined.rate_variance -= squared(with_rate) / total;
    return joined;
}

/*
 * The log density of a miss of this variance. Boxes and fixes both have outliers, so it is
 * Student's, with five degrees of freedom.
 */
static inline double log_density(double miss, double variance)
{
    return -0.97 - log(variance) / 2 - 3 * log1p(squared(miss) / (5 * variance));
}

#endif
