/*
 * ART 2-A (Carpenter, Grossberg and Rosen, 1991), which clusters vectors by direction. The input is
 * scaled to length 1, loses its components that are not above theta, and is scaled again, to give
 * I. A cluster with prototype z bids I . z, which is also its match, and the unused node alpha
 * sum(I). Ties go to the lowest index, and to a cluster over the unused node. A winning cluster
 * resonates unless its match is below the vigilance, and then learns
 *
 *     z <- unit(learning_rate unit(I where z > theta, else 0) + (1 - learning_rate) z).
 *
 * Results have the same bits on every CPU. See art.h for threads and failures.
 */
#ifndef ENGRAM_ART2_H
#define ENGRAM_ART2_H

#include <engram/art.h>
#include <engram/rows.h>

struct engram_art2_settings {
    double vigilance;     /* 0 to 1 */
    double learning_rate; /* 0 to 1 */
    double alpha;         /* 0 to engram_art2_bound(length) */
    double theta;         /* at least 0 and below engram_art2_bound(length) */
    size_t max_clusters;  /* 1 to ENGRAM_ART_MAX_CLUSTERS */
};

/* Read the fields freely; change them only through the functions. */
struct engram_art2 {
    size_t length; /* of an input, in components */
    struct engram_art2_settings settings;
    struct engram_rows prototypes; /* doubles; prototypes.count is the number of clusters */
};

/* 1 / sqrt(length), which bounds alpha and theta. */
double engram_art2_bound(size_t length);

struct engram_art2_settings engram_art2_defaults(size_t length);

/* Makes a network with no clusters, allocating nothing. ENGRAM_INVALID for a value out of range. */
enum engram_status engram_art2_init(struct engram_art2 *art, size_t length,
                                    const struct engram_art2_settings *settings);

/* Changes the settings and keeps every cluster. ENGRAM_INVALID changes nothing. */
enum engram_status engram_art2_configure(struct engram_art2 *art,
                                         const struct engram_art2_settings *settings);

/* Makes `copy` equal to `source` without copying the prototypes. On failure `copy` is empty. */
enum engram_status engram_art2_share(struct engram_art2 *copy, const struct engram_art2 *source);

/* Leaves the network with no clusters. */
void engram_art2_release(struct engram_art2 *art);

/*
 * An input is finite, nowhere negative and somewhere positive; its scale does not matter. Searching
 * and learning give ENGRAM_INVALID for a flawed input.
 */
enum engram_art_flaw engram_art2_check(const double *input, size_t length);

/* Finds the input's cluster, without the unused node. */
enum engram_status engram_art2_search(const struct engram_art2 *art, const double *input,
                                      const struct engram_art_observer *observer,
                                      struct engram_art_result *result);

/* Finds or starts the input's cluster, which learns it. No other prototype changes. */
enum engram_status engram_art2_learn(struct engram_art2 *art, const double *input,
                                     const struct engram_art_observer *observer,
                                     struct engram_art_result *result);

/*
 * Restores a saved prototype, bit for bit, at the next index, whatever max_clusters is.
 * ENGRAM_INVALID unless it is a sound input and a unit vector, and ENGRAM_OVER_CAPACITY past
 * ENGRAM_ART_MAX_CLUSTERS.
 */
enum engram_status engram_art2_append(struct engram_art2 *art, const double *prototype);

/* Removes the clusters at `indices`, which ascend, keeping the order of the rest. */
enum engram_status engram_art2_remove(struct engram_art2 *art, const size_t *indices, size_t count);

/* Valid until the next change. */
static inline const double *engram_art2_prototype(const struct engram_art2 *art, size_t index)
{
    return engram_rows_at(&art->prototypes, index);
}

#endif
