/*
 * The photo memory: names camera crops of any size after the examples that they most resemble. An
 * example is a crop or a drawing. A fixed encoder describes a picture, a projection fitted to views
 * of the examples keeps what tells their labels apart, and the crop takes the label whose mean is
 * nearest. docs/photo.md gives the method.
 *
 * One model may be read (recalled from, copied, saved) by many threads, or changed by one.
 */
#ifndef ENGRAM_PHOTO_H
#define ENGRAM_PHOTO_H

#include <engram/image.h>
#include <engram/kernels.h>
#include <engram/match.h>
#include <engram/status.h>
#include <engram/work.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    ENGRAM_PHOTO_VERSION = 3, /* of the saved state; fit again where it differs */
    ENGRAM_PHOTO_SIDE = 80,   /* the longest side of a stored example, in pixels */
    ENGRAM_PHOTO_BYTES = ENGRAM_PHOTO_SIDE * ENGRAM_PHOTO_SIDE * 4, /* enough for any of them */
    ENGRAM_PHOTO_DRAWING_WEIGHT = 8, /* how many crops a drawing is worth, and costs */
    ENGRAM_PHOTO_MAX_TOP_K = 100,
    ENGRAM_PHOTO_EMBEDDING = 64, /* numbers */
};

struct engram_photo;

/* The examples that a model is fitted to. */
struct engram_photo_source {
    void *context;
    size_t count;
    const uint32_t *labels; /* any numbers; ENGRAM_NO_LABEL marks a negative example */
    /* Example `index` in its stored form, valid until the fit returns. Called from any thread. */
    struct engram_image (*example)(void *context, size_t index);
};

/*
 * Gives the form in which to keep `image`: the same shape and channels, never enlarged, no side
 * above ENGRAM_PHOTO_SIDE, in packed rows. `stored` views `buffer`, of ENGRAM_PHOTO_BYTES. Every
 * function below treats an image and its stored form alike.
 */
enum engram_status engram_photo_reduce(const struct engram_image *image, uint8_t *buffer,
                                       struct engram_image *stored);

/*
 * Makes a model of the source's examples, of which there may be none. The result depends on their
 * pixels, their order and which of them share a label: not on the label numbers, the CPU or the
 * threads lent. On failure `*out` is NULL.
 */
enum engram_status engram_photo_fit(struct engram_photo **out, const struct engram_kernels *kernels,
                                    const struct engram_photo_source *source,
                                    const struct engram_work *work);

/* The most bytes that a fit holds at once, beside the pixels. `count` includes the drawings. */
size_t engram_photo_fit_memory(size_t count, size_t drawings, size_t labels);

/* Whether a fit of what is worth this many crops takes at most about a second of one core. */
bool engram_photo_fit_is_quick(size_t weight);

/* Makes a model equal to `photo` that shares its storage. Either may be changed or freed alone. */
enum engram_status engram_photo_copy(struct engram_photo **out, const struct engram_photo *photo);

/* Accepts NULL. */
void engram_photo_free(struct engram_photo *photo);

/*
 * These three change the examples and leave the projection as it was fitted. The next recall sees
 * the change; a new fit generalises from it better. The answers depend on which examples the model
 * then has, and not on the order of the changes. On failure they are as they were.
 */
enum engram_status engram_photo_add(struct engram_photo *photo, const struct engram_image *image,
                                    uint32_t label);
enum engram_status engram_photo_remove(struct engram_photo *photo, const size_t *ascending_indices,
                                       size_t count);
enum engram_status engram_photo_relabel(struct engram_photo *photo, size_t index, uint32_t label);

/* The number of examples, negative ones included. */
size_t engram_photo_count(const struct engram_photo *photo);

/* About how many bytes the model holds, counting in full what it shares. */
size_t engram_photo_memory(const struct engram_photo *photo);

/*
 * Finds the best `top_k` distinct labels, from 1 to ENGRAM_PHOTO_MAX_TOP_K, each with its nearest
 * example, by descending score. `*found` is less than `top_k` only if there are fewer labels.
 * Negative examples are never listed: they lower the scores of an input that lies near them. So
 * does a second label that fits nearly as well. A stored picture or drawing scores 1 for the label
 * of its last copy.
 */
enum engram_status engram_photo_recall(const struct engram_photo *photo,
                                       const struct engram_image *image, size_t top_k,
                                       struct engram_match *matches, size_t *found);

/* The best score is the product of these four, each from 0 to 1. */
struct engram_photo_evidence {
    double likeness;    /* to the label: above a half even for an untaught thing of the same sort */
    double strength;    /* less if the picture shows its label only faintly, as clutter may */
    double clearance;   /* at most a half if a negative example fits as well as the label */
    double distinction; /* likewise, if another label does */
};

/* The score as it would be if no other label fitted. */
static inline double engram_photo_unrivalled(struct engram_photo_evidence evidence)
{
    return evidence.clearance * evidence.strength * evidence.likeness;
}

/* The score as it would be if the picture were not faint. */
static inline double engram_photo_at_full_strength(struct engram_photo_evidence evidence)
{
    return evidence.clearance * evidence.likeness * evidence.distinction;
}

static inline bool engram_photo_is_like_negative(struct engram_photo_evidence evidence)
{
    return evidence.clearance <= 0.5;
}

#define ENGRAM_PHOTO_WHOLE ((struct engram_box){0, 0, 1, 1})

/*
 * The same as a recall, with the evidence. `extent` is where the subject lies, in shares of the
 * image's sides: ENGRAM_PHOTO_WHOLE, or more if the image shows only a part of it.
 */
enum engram_status engram_photo_examine(const struct engram_photo *photo,
                                        const struct engram_image *image, struct engram_box extent,
                                        size_t top_k, struct engram_match *matches, size_t *found,
                                        struct engram_photo_evidence *evidence);

/* The score, calibrated by the fit, below which an input is best called unknown. */
double engram_photo_min_score(const struct engram_photo *photo);

/*
 * Writes a unit vector of ENGRAM_PHOTO_EMBEDDING numbers, whose cosine with another says how alike
 * the model finds two images. Vectors are comparable only under one fingerprint.
 */
enum engram_status engram_photo_embed(const struct engram_photo *photo,
                                      const struct engram_image *image, double *embedding);

/* How like the others of its label an example is, from 0 to 1. It must have a label. */
double engram_photo_typicality(const struct engram_photo *photo, size_t index);

/* A hash of the fitted projection. Equal fits have the same one, on any machine. */
uint64_t engram_photo_fingerprint(const struct engram_photo *photo);

/* An example whose label may be wrong. */
struct engram_photo_suspect {
    size_t index;
    size_t rival; /* the index of an example of the best other label */
    double doubt; /* from 0 to 1; above a half if that label fits it better than its own */
};

/*
 * Lists the examples, the most doubtful first, in `suspects`, which has a place for every
 * example. Those that have no other label to go to are left out. It takes no more memory than a
 * fit.
 */
enum engram_status engram_photo_audit(const struct engram_kernels *kernels,
                                      const struct engram_photo_source *source,
                                      struct engram_photo_suspect *suspects, size_t *found,
                                      const struct engram_work *work);

/*
 * Sorts `pictures`, whose labels are not read, into as many groups as they need, the largest first.
 * `group_of` and `groups` each have a place for every picture.
 */
enum engram_status engram_photo_discover(const struct engram_kernels *kernels,
                                         const struct engram_photo_source *pictures,
                                         size_t *group_of, struct engram_group *groups,
                                         size_t *found, const struct engram_work *work);

/* The most bytes that it holds at once, for this many pictures. */
size_t engram_photo_discover_memory(size_t count);

/* Writes the model, less its labels, to engram_photo_saved_size() bytes of any alignment. */
size_t engram_photo_saved_size(const struct engram_photo *photo);
void engram_photo_save(const struct engram_photo *photo, void *bytes);

/*
 * Makes a model that recalls as the saved one did, given the labels of its `count` examples, under
 * any numbering. Returns ENGRAM_INVALID for bytes of another version, size or count.
 */
enum engram_status engram_photo_load(struct engram_photo **out,
                                     const struct engram_kernels *kernels, const void *bytes,
                                     size_t size, const uint32_t *labels, size_t count);

#endif
