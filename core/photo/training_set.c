#include "core/photo/training_set.h"

#include "core/at_most.h"
#include "core/views/views.h"

#include <stdlib.h>

enum {
    MOST_EXAMPLES = 25000,
    FEWEST_VIEWS = 2,      /* of an example; a crop has twice as many up to MOST_EXAMPLES / 2 */
    MOST_VIEWS = 24,       /* of a crop */
    CROP_VIEWS = 64,       /* the further views that the crops of one label share */
    DRAWING_VIEWS = 24000, /* the further views that all drawings share */
    FEWEST_CLUTTER = 128,  /* views */
    MOST_CLUTTER = 4096,
    VIEWS_TO_CLUTTER = 8,
    SMALL_LABEL = 10, /* so few crops do not show that the background varies */
};

static const double HAZARD_CHANCE = 0.3;
static const double UPROOTED_CHANCE = 0.85;

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* This order owes nothing to the labels' numbers. */
static int by_content(const struct photo_example *a, const struct photo_example *b)
{
    if (a->is_drawing != b->is_drawing) {
        return a->is_drawing ? -1 : 1;
    }
    return a->seed != b->seed ? compare_numbers(a->seed, b->seed)
                              : compare_numbers(a->index, b->index);
}

static int by_label(const void *first, const void *second)
{
    const struct photo_example *a = first;
    const struct photo_example *b = second;
    return a->label != b->label ? compare_numbers(a->label, b->label) : by_content(a, b);
}

static int largest_first(const void *first, const void *second)
{
    const struct photo_group *a = first;
    const struct photo_group *b = second;
    int order = compare_numbers(photo_group_weight(b), photo_group_weight(a));
    return order != 0 ? order : by_content(a->examples, b->examples);
}

/* `labels` has a place for each example. */
static void sort_into_groups(struct photo_training_set *set, struct photo_group *labels)
{
    const struct engram_photo_source *source = set->source;
    struct photo_example *examples = set->examples;
    for (size_t i = 0; i < source->count; i++) {
        struct engram_image image = source->example(source->context, i);
        examples[i] = (struct photo_example){i, engram_view_seed(&image), source->labels[i],
                                             engram_image_is_drawing(&image)};
    }
    qsort(examples, source->count, sizeof *examples, by_label);
    size_t count = 0;
    for (size_t i = 0; i < source->count && examples[i].label != ENGRAM_NO_LABEL; i++) {
        if (i == 0 || examples[i].label != examples[i - 1].label) {
            labels[count++].examples = examples + i;
        }
        labels[count - 1].count++;
        labels[count - 1].drawings += examples[i].is_drawing;
    }
    qsort(labels, count, sizeof *labels, largest_first);
    set->group_count = at_most(1 + count, PHOTO_MOST_GROUPS);
    for (size_t i = 1; i < set->group_count; i++) {
        set->groups[i] = labels[i - 1];
    }
}

/* A small fit is kept quick. The count goes up in steps, so that most changes leave it alone. */
static size_t clutter_beside(size_t views)
{
    size_t clutter = FEWEST_CLUTTER;
    while (clutter * VIEWS_TO_CLUTTER < views) {
        clutter *= 2;
    }
    return views + clutter > PHOTO_FEATURES ? MOST_CLUTTER : clutter;
}

static void add_views(struct photo_training_set *set, const struct photo_example *example,
                      size_t group, size_t count)
{
    for (uint32_t number = 0; number < count; number++) {
        set->views[set->view_count++] = (struct photo_view){example, number, (uint32_t)group};
    }
    set->groups[group].views += count;
}

/* The largest labels give way, so that no more than MOST_EXAMPLES have views. */
static void list_views(struct photo_training_set *set, size_t labelled, size_t drawings,
                       size_t most_views)
{
    size_t of_a_drawing = at_most(FEWEST_VIEWS + DRAWING_VIEWS / (drawings + 1),
                                  most_views * ENGRAM_PHOTO_DRAWING_WEIGHT);
    size_t of_a_crop = labelled <= MOST_EXAMPLES / 2 ? 2 * FEWEST_VIEWS : FEWEST_VIEWS;
    size_t left = MOST_EXAMPLES;
    for (size_t number = set->group_count - 1; number > 0; number--) {
        const struct photo_group *group = &set->groups[number];
        size_t taken = at_most(group->count, left / number);
        left -= taken;
        for (const struct photo_example *example = group->examples; taken > 0; taken--, example++) {
            size_t views = example->is_drawing
                               ? of_a_drawing
                               : at_most(of_a_crop + CROP_VIEWS / (group->count - group->drawings),
                                         most_views);
            add_views(set, example, number, views);
            set->studied += example->is_drawing ? ENGRAM_PHOTO_DRAWING_WEIGHT : 1;
        }
    }
    add_views(set, NULL, 0, clutter_beside(set->view_count));
}

size_t engram_photo_training_set_bound(size_t count, size_t drawings, size_t labels)
{
    count = at_most(count, MOST_EXAMPLES);
    size_t views = at_most(count * MOST_VIEWS,
                           at_most(2 * count, MOST_EXAMPLES) * FEWEST_VIEWS + labels * CROP_VIEWS) +
                   at_most(drawings * MOST_VIEWS * ENGRAM_PHOTO_DRAWING_WEIGHT, DRAWING_VIEWS);
    return views + clutter_beside(views);
}

enum engram_status engram_photo_training_set_plan(struct photo_training_set *set,
                                                  const struct engram_photo_source *source,
                                                  const struct photo_encoder *encoder,
                                                  size_t most_views)
{
    *set = (struct photo_training_set){
        source, encoder, .examples = calloc(source->count + 1, sizeof *set->examples)};
    struct photo_group *labels = calloc(source->count + 1, sizeof *labels);
    size_t labelled = 0;
    size_t drawings = 0;
    if (set->examples && labels) {
        sort_into_groups(set, labels);
        for (size_t i = 1; i < set->group_count; i++) {
            labelled += set->groups[i].count;
            drawings += set->groups[i].drawings;
        }
        set->views =
            calloc(engram_photo_training_set_bound(source->count, drawings, set->group_count),
                   sizeof *set->views);
    }
    free(labels);
    if (!set->views) {
        return ENGRAM_NO_MEMORY;
    }
    list_views(set, labelled, drawings, at_most(most_views, MOST_VIEWS));
    return ENGRAM_OK;
}

void engram_photo_training_set_release(struct photo_training_set *set)
{
    free(set->examples);
    free(set->views);
}

/*
 * A crop has been through a camera once already. So it loses no more detail in a held-out view, nor
 * where its label has little else to show.
 */
static unsigned pick_hazards(const struct photo_training_set *set, struct photo_view view,
                             struct engram_random *random)
{
    bool is_held_out = view.number >= PHOTO_SPARE_VIEWS;
    unsigned hazards =
        is_held_out ? 0 : engram_view_pick_hazard(random, VIEW_ALL_HAZARDS, HAZARD_CHANCE);
    if (!view.example || view.example->is_drawing) {
        return hazards;
    }
    if (set->groups[view.group].count <= SMALL_LABEL) {
        return hazards | VIEW_NEAR |
               engram_view_pick_hazard(random, VIEW_UPROOTED, UPROOTED_CHANCE);
    }
    return is_held_out ? VIEW_NEAR : hazards;
}

void engram_photo_view_encode(const struct photo_training_set *set, struct photo_view view,
                              bool is_altered, uint8_t *features)
{
    struct engram_random random = {view.number + (view.example ? view.example->seed : 0)};
    random.state = engram_random_next(&random);
    unsigned hazards = pick_hazards(set, view, &random) | (is_altered ? VIEW_ALTERED : 0);
    struct view_buffer buffer;
    struct engram_image image;
    if (!view.example) {
        image = engram_view_nothing(&buffer, hazards, &random);
    } else {
        image = set->source->example(set->source->context, view.example->index);
        if (view.number > 0 || view.example->is_drawing) {
            image = engram_view_crop(&buffer, &image, hazards, &random);
        }
    }
    engram_photo_encode(set->encoder, &image, features);
}
