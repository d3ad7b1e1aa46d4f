/*
 * What a fit learns from: a bounded list of views, in groups. Examples are chosen, and their views
 * seeded, by their pixels and not by their places, so that one change leaves other views alone.
 */
#ifndef CORE_PHOTO_TRAINING_SET_H
#define CORE_PHOTO_TRAINING_SET_H

#include "core/photo/encoder.h"

enum {
    PHOTO_MOST_GROUPS = 1 + 1024, /* clutter, and the largest labels */
    /* From these numbers on, views are held out of the plan, and have no hazards. */
    PHOTO_SPARE_VIEWS = 1 << 20,
    PHOTO_TRIAL_VIEWS = 2 << 20,
};

struct photo_example {
    size_t index; /* in the source */
    uint64_t seed;
    uint32_t label;
    bool is_drawing;
};

struct photo_view {
    const struct photo_example *example; /* NULL for a view of clutter */
    uint32_t number;                     /* view 0 of a crop is the crop itself */
    uint32_t group;
};

struct photo_group {
    const struct photo_example *examples; /* all of one label: drawings first, and then by seed */
    size_t count;
    size_t drawings;
    size_t views;
};

/* How many crops a group is worth. */
static inline size_t photo_group_weight(const struct photo_group *group)
{
    return group->count + (ENGRAM_PHOTO_DRAWING_WEIGHT - 1) * group->drawings;
}

/* Group 0 is clutter, and each label has a group, the largest first. Negatives have none. */
struct photo_training_set {
    const struct engram_photo_source *source;
    const struct photo_encoder *encoder;
    struct photo_example *examples; /* holds those of the groups */
    struct photo_view *views;       /* group by group */
    size_t view_count;
    struct photo_group groups[PHOTO_MOST_GROUPS];
    size_t group_count;
    size_t studied; /* how many crops the examples that have views are worth */
};

/*
 * Plans no more than `most_views` of a crop, and as many more of a drawing as it is worth. Whatever
 * it returns, `set` must be released.
 */
enum engram_status engram_photo_training_set_plan(struct photo_training_set *set,
                                                  const struct engram_photo_source *source,
                                                  const struct photo_encoder *encoder,
                                                  size_t most_views);

/* The most views that a plan has, for this many examples, drawings among them, and labels. */
size_t engram_photo_training_set_bound(size_t count, size_t drawings, size_t labels);

void engram_photo_training_set_release(struct photo_training_set *set);

/* Writes the features of any view, planned or not. Its number decides whether it has a hazard. */
void engram_photo_view_encode(const struct photo_training_set *set, struct photo_view view,
                              bool is_altered, uint8_t *features);

#endif
