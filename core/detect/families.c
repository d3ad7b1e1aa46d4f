#include "core/detect/families.h"

#include "core/detect/subjects.h"

#include <stdlib.h>
#include <string.h>

enum {
    BANDS = 5,        /* of proportions, from tall to wide */
    STRAYS = 50,      /* a band with less than one photograph in this many is not worth a window */
    GLANCES = 4,      /* of a drawing, whose views differ much; a photograph gets one */
    GLANCE_SIZE = 32, /* in pixels */
    MAX_FAMILY_VIEWS = 4000,
    /* The views that one subject is worth. A crop lacks the true box and context of an object. */
    DRAWING_VIEWS = 200,
    OBJECT_VIEWS = 40,
    CROP_VIEWS = 16,
    TRIED_CENTRES = 128,
    ITERATIONS = 8,
};

static const float BAND_LIMITS[BANDS - 1] = {1 / 3.0F, 1 / 1.5F, 1.5F, 3};
static const size_t BAND_FAMILIES[BANDS] = {2, 3, 6, 3, 2}; /* at most */
_Static_assert(2 + 3 + 6 + 3 + 2 <= MAX_LESSON_FAMILIES, "every band's families must fit");

struct member {
    struct subject *subject;
    float weight; /* a subject with many look-alikes counts for less */
    size_t cluster;
    uint32_t distance; /* from its centre */
    int8_t glance[LOOK_COARSE];
};

/* The subjects of like proportions. */
struct band {
    const struct engram_scan_kernels *kernels;
    struct member *members;
    size_t count;
    float worth; /* in views, of all its members, for each family that it is to have */
    size_t cluster_count;
    int8_t centres[MAX_LESSON_FAMILIES][LOOK_COARSE];
};

static size_t band_of(const struct subject *subject)
{
    size_t band = 0;
    while (band + 1 < BANDS && subject->aspect > BAND_LIMITS[band]) {
        band++;
    }
    return band;
}

static size_t worth_of(const struct subject *subject)
{
    return engram_image_is_drawing(&subject->image) ? DRAWING_VIEWS
           : subject->frame != NO_FRAME             ? OBJECT_VIEWS
                                                    : CROP_VIEWS;
}

/* Takes the mean of some glances at a member on plain grey, each also in a mirror. */
static enum engram_status glance_at(void *argument, size_t index)
{
    const struct band *band = argument;
    struct member *member = &band->members[index];
    struct {
        struct subject_view view;
        struct window_scratch scratch;
    } *room = calloc(1, sizeof *room);
    const struct engram_image grey = {(const uint8_t[]){110, 110, 110}, 1, 1, 3, 3};
    struct engram_random random = {member->subject->key};
    int count = engram_image_is_drawing(&member->subject->image) ? GLANCES : 1;
    int sums[LOOK_COARSE] = {0};
    bool ok = room;
    for (int view = 0; ok && view < count; view++) {
        engram_subject_view(member->subject, GLANCE_SIZE, 0, &grey, &random, &room->view);
        struct pyramid pyramid;
        ok = engram_pyramid_build(&pyramid, band->kernels, &room->view.image);
        for (int side = 0; ok && side < 2; side++) {
            engram_window_glance(&pyramid, room->view.box, side, &room->scratch, member->glance);
            for (size_t i = 0; i < LOOK_COARSE; i++) {
                sums[i] += member->glance[i];
            }
        }
        engram_pyramid_release(&pyramid);
    }
    for (size_t i = 0; i < LOOK_COARSE; i++) {
        member->glance[i] = (int8_t)(sums[i] / (2 * count));
    }
    free(room);
    return ok ? ENGRAM_OK : ENGRAM_NO_MEMORY;
}

/* A member's look-alikes are those within half of its mean distance from the others. */
static void weigh_member(void *argument, size_t index)
{
    const struct band *band = argument;
    struct member *member = &band->members[index];
    uint32_t distances[2 * MAX_SUBJECTS];
    uint64_t total = 0;
    for (size_t i = 0; i < band->count; i++) {
        distances[i] = engram_window_distance(member->glance, band->members[i].glance);
        total += distances[i];
    }
    size_t alike = 0;
    for (size_t i = 0; i < band->count; i++) {
        alike += 2 * band->count * distances[i] <= total ? worth_of(band->members[i].subject) : 0;
    }
    member->weight = (float)worth_of(member->subject) / sqrtf((float)alike);
}

/* Puts each member in the nearest cluster. */
static void assign(struct band *band)
{
    for (struct member *member = band->members; member < band->members + band->count; member++) {
        member->distance = UINT32_MAX;
        for (size_t c = 0; c < band->cluster_count; c++) {
            uint32_t distance = engram_window_distance(member->glance, band->centres[c]);
            member->cluster = distance < member->distance ? c : member->cluster;
            member->distance = distance < member->distance ? distance : member->distance;
        }
    }
}

static void move_centre(struct band *band, size_t cluster)
{
    float sums[LOOK_COARSE] = {0};
    float total = 0;
    for (const struct member *member = band->members; member < band->members + band->count;
         member++) {
        for (size_t i = 0; member->cluster == cluster && i < LOOK_COARSE; i++) {
            sums[i] += member->weight * (float)member->glance[i];
        }
        total += member->cluster == cluster ? member->weight : 0;
    }
    for (size_t i = 0; total > 0 && i < LOOK_COARSE; i++) {
        band->centres[cluster][i] = (int8_t)(sums[i] / total);
    }
}

/* Tries new centres halfway from members to their own, and adds the one that serves all best. */
static void add_centre(struct band *band)
{
    float best = -1;
    for (size_t tried = 0; tried < band->count; tried += band->count / TRIED_CENTRES + 1) {
        const struct member *seed = &band->members[tried];
        int8_t centre[LOOK_COARSE];
        for (size_t i = 0; i < LOOK_COARSE; i++) {
            centre[i] = (int8_t)((seed->glance[i] + band->centres[seed->cluster][i]) / 2);
        }
        float gain = 0;
        for (size_t i = 0; i < band->count; i++) {
            const struct member *member = &band->members[i];
            float distance = (float)engram_window_distance(member->glance, centre);
            gain += member->weight * fmaxf((float)member->distance - distance, 0);
        }
        if (gain > best) {
            best = gain;
            memcpy(band->centres[band->cluster_count], centre, sizeof centre);
        }
    }
    band->cluster_count++;
}

/* k-means, which adds one centre at a time. */
static void cluster(struct band *band, size_t wanted)
{
    band->cluster_count = 1;
    move_centre(band, 0);
    assign(band);
    while (band->cluster_count < wanted) {
        add_centre(band);
        for (size_t round = 0; round < ITERATIONS; round++) {
            assign(band);
            for (size_t c = 0; c < band->cluster_count; c++) {
                move_centre(band, c);
            }
        }
    }
}

/* The window for subjects that are this many times as wide as a square of their area. */
static struct shape shape_for(float widening)
{
    widening = fminf(fmaxf(widening, 0.5F), 2);
    float shorter = roundf(WINDOW_SIZE * fminf(widening, 1 / widening));
    uint32_t longer = (uint32_t)roundf(WINDOW_SIZE * WINDOW_SIZE / shorter);
    return widening < 1 ? (struct shape){(uint32_t)shorter, longer}
                        : (struct shape){longer, (uint32_t)shorter};
}

/* Makes a family of one cluster, unless it is empty. `first` is the lesson's first family. */
static enum engram_status add_family(struct engram_detector *detector, size_t first,
                                     const struct band *band, size_t cluster)
{
    float weight = 0;
    float widening = 0;
    size_t worth = 0;
    const struct member *end = band->members + band->count;
    for (const struct member *member = band->members; member < end; member++) {
        if (member->cluster == cluster) {
            weight += member->weight;
            widening += member->weight * sqrtf(0.95F * member->subject->aspect);
            worth += worth_of(member->subject);
        }
    }
    if (worth == 0) {
        return ENGRAM_OK;
    }
    size_t index = detector->header.counts.families;
    /* A small family must learn as much about light and pose as a large one. */
    float views = fminf(sqrtf((float)worth * band->worth), MAX_FAMILY_VIEWS) + DRAWING_VIEWS;
    for (const struct member *member = band->members; member < end; member++) {
        if (member->cluster == cluster) {
            member->subject->family = index - first;
            member->subject->views = (size_t)ceilf(views * member->weight / weight);
        }
    }
    enum engram_status status =
        engram_detector_append(detector, (struct detector_counts){.families = 1}, NULL, NULL);
    if (status == ENGRAM_OK) {
        detector->families[index].shape = shape_for(widening / weight);
    }
    return status;
}

static enum engram_status divide_band(struct engram_detector *detector, size_t first,
                                      struct band *band, size_t most,
                                      const struct engram_work *work)
{
    enum engram_status status = engram_parallel_try(work, band->count, glance_at, band);
    if (status != ENGRAM_OK) {
        return status;
    }
    engram_parallel_for(work, band->count, weigh_member, band);
    float variety = 0;
    size_t worth = 0;
    for (size_t i = 0; i < band->count; i++) {
        variety += subject_variety(band->members[i].subject);
        worth += worth_of(band->members[i].subject);
    }
    size_t wanted = (size_t)sqrtf(variety / 3); /* 2 families for 12 drawings, and 4 for 48 */
    cluster(band, wanted < most ? wanted : most);
    band->worth = (float)worth / (float)band->cluster_count;
    for (size_t c = 0; status == ENGRAM_OK && c < band->cluster_count; c++) {
        status = add_family(detector, first, band, c);
    }
    return status;
}

enum engram_status engram_families_form(struct engram_detector *detector, struct lesson *lesson,
                                        const struct engram_work *work)
{
    size_t first = detector->header.counts.families;
    struct band band = {.kernels = detector->kernels,
                        .members = malloc(lesson->subject_count * sizeof *band.members)};
    enum engram_status status = band.members ? ENGRAM_OK : ENGRAM_NO_MEMORY;
    for (size_t index = 0; status == ENGRAM_OK && index < BANDS; index++) {
        bool has_drawing = false;
        band.count = 0;
        for (size_t i = 0; i < lesson->subject_count; i++) {
            if (band_of(&lesson->subjects[i]) == index) {
                band.members[band.count++] = (struct member){.subject = &lesson->subjects[i]};
                has_drawing |= engram_image_is_drawing(&lesson->subjects[i].image);
            }
        }
        if (has_drawing || STRAYS * band.count >= lesson->subject_count) {
            status = divide_band(detector, first, &band, BAND_FAMILIES[index], work);
        }
    }
    free(band.members);
    return status;
}
