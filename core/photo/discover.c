/*
 * Grouping pictures that have no label. A model's own code keeps only what tells its labels apart,
 * which is little of what tells new things apart. So a projection is fitted to the pictures
 * themselves, each as a label of its own: it keeps how they differ from one another, and drops how
 * the views of each one differ.
 *
 * Their codes are then clustered by ART 2-A (Carpenter, Grossberg and Rosen, 1991): an input joins
 * the cluster whose prototype matches it best if that match reaches the vigilance, and else starts
 * one. It departs from the paper, and from art2.c, in that codes have negative parts, a prototype
 * is the mean of all its inputs, and the clusters are then clustered in turn, which joins those
 * that early inputs split. Last, a cluster that holds two distinct parts is split.
 */
#include "core/at_most.h"
#include "core/photo/discriminant.h"
#include "core/photo/model.h"
#include "core/photo/split.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_STUDIED = 512, /* of the pictures, for the projection */
    VIEWS = 2048,       /* shared among those */
    TASK_PICTURES = 32,
    AXES = PHOTO_SPLIT_AXES,
    CODE_SIZE = offsetof(struct photo_code, parts) + AXES,
};

/* Cosines in all the whitened features, where two pictures of one thing reach about 0.25. */
static const double VIGILANCE = 0.24;
static const double MERGING_VIGILANCE = 0.18;

/* Bounds on both, as cosines between codes. */
static const double LOWEST_VIGILANCE = 0.46;
static const double HIGHEST_VIGILANCE = 0.85;

/* How much of the pictures' mean is taken from each code. Half as much, if they are this few. */
static const double COMMON_SHARE = 0.3;
static const double FEW_PICTURES = 12;

struct cluster {
    float sums[AXES];
    size_t count;
    size_t number; /* its place before sorting */
};

struct discovery {
    const struct engram_photo_source *pictures;
    const struct engram_work *work;
    struct photo_projection projection;
    double kept;              /* the share of the pictures' differences that it keeps */
    uint8_t *codes;           /* of each picture */
    struct cluster *clusters; /* as many as there are pictures, at most */
    uint8_t *prototypes;      /* beside them */
    size_t cluster_count;
    size_t *groups;               /* of each picture */
    struct photo_member *members; /* the pictures, by cluster */
};

static size_t studied_count(size_t count)
{
    return at_most(count, MOST_STUDIED);
}

static struct engram_image picture_at(const struct discovery *discovery, size_t index)
{
    return discovery->pictures->example(discovery->pictures->context, index);
}

static struct engram_image studied_picture(void *context, size_t index)
{
    const struct discovery *discovery = context;
    size_t count = discovery->pictures->count;
    return picture_at(discovery, index * count / studied_count(count));
}

static enum engram_status fit_projection(struct discovery *discovery)
{
    uint32_t labels[MOST_STUDIED];
    for (uint32_t i = 0; i < MOST_STUDIED; i++) {
        labels[i] = i;
    }
    struct engram_photo_source studied = {discovery, studied_count(discovery->pictures->count),
                                          labels, studied_picture};
    struct photo_training_set set;
    enum engram_status status = engram_photo_training_set_plan(
        &set, &studied, &discovery->projection.encoder, VIEWS / studied.count);
    if (status == ENGRAM_OK) {
        status = engram_photo_discriminate(&discovery->projection, AXES, NULL, &discovery->kept,
                                           &set, discovery->work);
    }
    engram_photo_training_set_release(&set);
    if (status == ENGRAM_OK) { /* all pictures would share the constant */
        ((struct photo_axis *)engram_rows_edit(&discovery->projection.axes, 0))->scale = 0;
    }
    return status;
}

static struct photo_code *code_of(const struct discovery *discovery, size_t picture)
{
    return (void *)(discovery->codes + picture * CODE_SIZE);
}

static struct photo_code *prototype_of(const struct discovery *discovery, size_t cluster)
{
    return (void *)(discovery->prototypes + cluster * CODE_SIZE);
}

static int32_t distance_to(const struct discovery *discovery, const struct photo_code *code,
                           size_t cluster)
{
    return engram_photo_distance(&discovery->projection, code, prototype_of(discovery, cluster));
}

/* 0 if there is none. */
static size_t nearest_cluster(const struct discovery *discovery, const struct photo_code *code)
{
    return engram_photo_nearest(&discovery->projection, code, discovery->prototypes,
                                discovery->cluster_count);
}

static void find_codes(void *argument, size_t task)
{
    const struct discovery *discovery = argument;
    size_t first = task * TASK_PICTURES;
    bool goes_on = engram_work_proceed(discovery->work, NULL, 0, 0);
    for (size_t i = first; goes_on && i < first + TASK_PICTURES && i < discovery->pictures->count;
         i++) {
        struct engram_image image = picture_at(discovery, i);
        engram_photo_code(&discovery->projection, &image, code_of(discovery, i));
    }
}

/* What all the pictures share counts for less, so that two speed limits alone still come apart. */
static void discount_common(const struct discovery *discovery)
{
    size_t count = discovery->pictures->count;
    double sums[AXES] = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t part = 0; part < AXES; part++) {
            sums[part] += code_of(discovery, i)->parts[part];
        }
    }
    for (size_t i = 0; i < count; i++) {
        float parts[AXES];
        for (size_t part = 0; part < AXES; part++) {
            parts[part] = (float)(code_of(discovery, i)->parts[part] -
                                  COMMON_SHARE * sums[part] / ((double)count + FEW_PICTURES));
        }
        engram_photo_round(&discovery->projection, parts, code_of(discovery, i));
    }
}

/* One step of ART, for one picture or a whole cluster. The projection raises every cosine. */
static void learn(struct discovery *discovery, struct cluster input, double vigilance)
{
    double cosine = fmin(fmax(vigilance / discovery->kept, LOWEST_VIGILANCE), HIGHEST_VIGILANCE);
    struct photo_code code;
    engram_photo_round(&discovery->projection, input.sums, &code);
    size_t best = nearest_cluster(discovery, &code);
    if (best == discovery->cluster_count ||
        photo_cosine(distance_to(discovery, &code, best)) <= cosine) {
        best = discovery->cluster_count++;
        discovery->clusters[best] = (struct cluster){.number = best};
    }
    struct cluster *cluster = &discovery->clusters[best];
    for (size_t i = 0; i < AXES; i++) {
        cluster->sums[i] += input.sums[i];
    }
    cluster->count += input.count;
    engram_photo_round(&discovery->projection, cluster->sums, prototype_of(discovery, best));
}

static int largest_first(const void *first, const void *second)
{
    const struct cluster *a = first;
    const struct cluster *b = second;
    if (a->count != b->count) {
        return a->count < b->count ? 1 : -1;
    }
    return (a->number > b->number) - (a->number < b->number);
}

static void sort_clusters(struct discovery *discovery)
{
    qsort(discovery->clusters, discovery->cluster_count, sizeof(struct cluster), largest_first);
}

static void add_code(struct cluster *cluster, const struct photo_code *code)
{
    for (size_t part = 0; part < AXES; part++) {
        cluster->sums[part] += (float)code->parts[part];
    }
    cluster->count++;
}

static enum engram_status cluster_codes(struct discovery *discovery)
{
    size_t count = discovery->pictures->count;
    for (size_t i = 0; i < count; i++) {
        struct cluster picture = {0};
        add_code(&picture, code_of(discovery, i));
        learn(discovery, picture, VIGILANCE);
        if (!engram_work_proceed(discovery->work, "grouping", i, count)) {
            return ENGRAM_CANCELLED;
        }
    }
    sort_clusters(discovery);
    size_t split = discovery->cluster_count;
    discovery->cluster_count = 0; /* the new clusters overwrite those that have been presented */
    for (size_t i = 0; i < split; i++) {
        learn(discovery, discovery->clusters[i], MERGING_VIGILANCE);
        if (!engram_work_proceed(discovery->work, NULL, 0, 0)) {
            return ENGRAM_CANCELLED;
        }
    }
    return ENGRAM_OK;
}

static void assign_pictures(void *argument, size_t task)
{
    const struct discovery *discovery = argument;
    size_t first = task * TASK_PICTURES;
    bool goes_on = engram_work_proceed(discovery->work, NULL, 0, 0);
    for (size_t i = first; goes_on && i < first + TASK_PICTURES && i < discovery->pictures->count;
         i++) {
        discovery->groups[i] = nearest_cluster(discovery, code_of(discovery, i));
    }
}

static int by_cluster(const void *first, const void *second)
{
    const struct photo_member *a = first;
    const struct photo_member *b = second;
    if (a->cluster != b->cluster) {
        return a->cluster > b->cluster ? 1 : -1;
    }
    return (a->code > b->code) - (a->code < b->code);
}

/* Makes the clusters afresh from their pictures, each split as often as it can be. */
static void split_clusters(struct discovery *discovery)
{
    size_t count = discovery->pictures->count;
    struct photo_member *members = discovery->members;
    for (size_t i = 0; i < count; i++) {
        members[i] = (struct photo_member){discovery->groups[i], code_of(discovery, i)};
    }
    qsort(members, count, sizeof *members, by_cluster);
    size_t unused = count; /* a number that no cluster has */
    discovery->cluster_count = 0;
    for (size_t first = 0; first < count && engram_work_proceed(discovery->work, NULL, 0, 0);) {
        size_t size = 1;
        while (first + size < count && members[first + size].cluster == members[first].cluster) {
            size++;
        }
        for (size_t whole = 0; whole != size;) { /* what is split off waits for its turn */
            whole = size;
            size = engram_photo_split(members + first, whole);
            for (size_t i = 0; i < size; i++) {
                members[first + i].cluster = unused;
            }
            unused++;
        }
        struct cluster cluster = {.number = discovery->cluster_count++};
        for (; size > 0; size--) {
            add_code(&cluster, members[first++].code);
        }
        discovery->clusters[cluster.number] = cluster;
        engram_photo_round(&discovery->projection, cluster.sums,
                           prototype_of(discovery, cluster.number));
    }
}

/* Numbers the clusters that have pictures by their size, and returns how many there are. */
static size_t list_groups(struct discovery *discovery, struct engram_group *groups)
{
    size_t count = discovery->pictures->count;
    for (size_t i = 0; i < discovery->cluster_count; i++) {
        discovery->clusters[i].count = 0;
    }
    for (size_t i = 0; i < count; i++) {
        discovery->clusters[discovery->groups[i]].count++;
    }
    sort_clusters(discovery);
    size_t listed = 0;
    for (; listed < discovery->cluster_count && discovery->clusters[listed].count > 0; listed++) {
        prototype_of(discovery, discovery->clusters[listed].number)->label = (uint32_t)listed;
        groups[listed].count = 0;
    }
    for (size_t i = 0; i < count; i++) {
        size_t cluster = discovery->groups[i];
        discovery->groups[i] = prototype_of(discovery, cluster)->label;
        struct engram_group *group = &groups[discovery->groups[i]];
        if (group->count++ == 0 ||
            distance_to(discovery, code_of(discovery, i), cluster) <
                distance_to(discovery, code_of(discovery, group->typical), cluster)) {
            group->typical = i;
        }
    }
    return listed;
}

static enum engram_status run(struct discovery *discovery)
{
    size_t tasks = (discovery->pictures->count + TASK_PICTURES - 1) / TASK_PICTURES;
    enum engram_status status = fit_projection(discovery);
    if (status == ENGRAM_OK) {
        engram_parallel_for(discovery->work, tasks, find_codes, discovery);
        discount_common(discovery);
        status = cluster_codes(discovery);
    }
    if (status != ENGRAM_OK) {
        return status;
    }
    engram_parallel_for(discovery->work, tasks, assign_pictures, discovery);
    split_clusters(discovery);
    engram_parallel_for(discovery->work, tasks, assign_pictures, discovery);
    return engram_work_proceed(discovery->work, NULL, 0, 0) ? ENGRAM_OK : ENGRAM_CANCELLED;
}

enum engram_status engram_photo_discover(const struct engram_kernels *kernels,
                                         const struct engram_photo_source *pictures,
                                         size_t *group_of, struct engram_group *groups,
                                         size_t *found, const struct engram_work *work)
{
    *found = 0;
    if (!engram_photo_is_valid_source(pictures)) {
        return ENGRAM_INVALID;
    }
    if (pictures->count == 0) {
        return ENGRAM_OK;
    }
    struct discovery *discovery = calloc(1, sizeof *discovery);
    if (!discovery) {
        return ENGRAM_NO_MEMORY;
    }
    discovery->pictures = pictures;
    engram_photo_projection_init(&discovery->projection, kernels);
    discovery->work = work;
    discovery->groups = group_of;
    discovery->codes = calloc(pictures->count, CODE_SIZE);
    discovery->clusters = calloc(pictures->count, sizeof *discovery->clusters);
    discovery->prototypes = calloc(pictures->count, CODE_SIZE);
    discovery->members = calloc(pictures->count, sizeof *discovery->members);
    bool has_memory =
        discovery->members && discovery->codes && discovery->clusters && discovery->prototypes;
    enum engram_status status = has_memory ? run(discovery) : ENGRAM_NO_MEMORY;
    if (status == ENGRAM_OK) {
        *found = list_groups(discovery, groups);
    }
    engram_rows_release(&discovery->projection.axes);
    free(discovery->codes);
    free(discovery->clusters);
    free(discovery->prototypes);
    free(discovery->members);
    free(discovery);
    return status;
}

size_t engram_photo_discover_memory(size_t count)
{
    size_t studied = studied_count(count);
    return sizeof(struct discovery) + engram_photo_fit_memory(studied, 0, studied) +
           count * (2 * CODE_SIZE + sizeof(struct cluster) + sizeof(struct photo_member));
}
