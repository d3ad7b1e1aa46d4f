/*
 * The maker of views: shows a subject as a camera might have seen it. Fits learn from views, and
 * measure their thresholds on other views. To make a model bear a new hazard, add it here.
 *
 * A subject is a drawing (4 channels), or a crop of a photograph (1 or 3), of any size. Nothing
 * here allocates or fails, and a seed gives the same pixels on every CPU.
 */
#ifndef CORE_VIEWS_VIEWS_H
#define CORE_VIEWS_VIEWS_H

#include <engram/image.h>
#include <engram/random.h>

enum {
    VIEW_SIDE = 80 /* the longest side of a view that is made as a crop */
};

/* Pixels to paint on: red, green and blue. */
struct view_canvas {
    uint8_t *pixels;
    size_t width;
    size_t height;
    size_t stride; /* bytes from one row to the next */
};

static inline struct engram_image view_canvas_image(struct view_canvas canvas)
{
    return (struct engram_image){canvas.pixels, canvas.width, canvas.height, 3, canvas.stride};
}

/* What can spoil a picture, beyond the usual changes of pose and light. Each is a bit of a set. */
enum view_hazard {
    VIEW_NOISY = 1 << 0,      /* a sensor's strong noise */
    VIEW_GREY = 1 << 1,       /* no colour */
    VIEW_INTERLACED = 1 << 2, /* every other row lies a few pixels aside */
    VIEW_SMEARED = 1 << 3,    /* by motion */
    VIEW_BLURRED = 1 << 4,    /* out of focus */
    VIEW_HIDDEN = 1 << 5,     /* something covers about a quarter of the subject */
    VIEW_CUT = 1 << 6,        /* up to a quarter of it lies beyond the picture's edge */
    VIEW_ALL_HAZARDS = (1 << 7) - 1,
    /* The rest are no hazards, but are asked for in the same way. */
    VIEW_ALTERED = 1 << 7,  /* its middle is mirrored or turned, so that it is something else */
    VIEW_UPROOTED = 1 << 8, /* only a disc of a crop is kept, so that its background changes */
    VIEW_NEAR = 1 << 9,     /* it is large enough to keep its detail */
};

/* A hash of the pixels. Views that are seeded by it do not change when other examples do. */
uint64_t engram_view_seed(const struct engram_image *image);

/* Picks one of the `allowed` hazards with the given chance, and otherwise none. */
unsigned engram_view_pick_hazard(struct engram_random *random, unsigned allowed, double chance);

/* Paints a made-up scene of any size, which has the edges of a photograph and shows nothing. */
void engram_view_scene(struct view_canvas scene, struct engram_random *random);

/* Paints a small piece of a scene: anything from a blank to a jumble, often with a blob in it. */
void engram_view_clutter(struct view_canvas canvas, struct engram_random *random);

/*
 * Lays `subject` on `scene`, stretched to `box`, which may reach beyond the scene. It is a little
 * turned, and about as bright as what it covers. A drawing is also faded and shaded, and its
 * outline fills the box; a crop keeps its colours, and its rim fades into the scene. Of the hazards
 * it heeds only VIEW_HIDDEN, VIEW_ALTERED and VIEW_UPROOTED. Returns the box that a person would
 * draw: around what the scene shows of a drawing's outline, or else `box`.
 */
struct engram_box engram_view_lay(struct view_canvas scene, const struct engram_image *subject,
                                  struct engram_box box, unsigned hazards,
                                  struct engram_random *random);

/* Blurs a picture by this standard deviation, in pixels. A laid drawing needs 0.3 to 1. */
void engram_view_soften(struct view_canvas picture, float radius);

/* Changes the exposure, the colour cast and the grain of a whole picture, as cameras differ. */
void engram_view_expose(struct view_canvas picture, struct engram_random *random);

/*
 * Spoils a picture, or a part of one, by the hazards that need no subject: from VIEW_NOISY to
 * VIEW_BLURRED. It may be a real photograph.
 */
void engram_view_spoil(struct view_canvas picture, unsigned hazards, struct engram_random *random);

/* Room for a view that is made as a crop. */
struct view_buffer {
    uint8_t pixels[VIEW_SIDE * VIEW_SIDE * 3];
};

/* All of the above in one: a crop around `subject`, loosely framed. The result lies in `buffer`. */
struct engram_image engram_view_crop(struct view_buffer *buffer, const struct engram_image *subject,
                                     unsigned hazards, struct engram_random *random);

/* The same with no subject: a crop such as a search for subjects might offer by mistake. */
struct engram_image engram_view_nothing(struct view_buffer *buffer, unsigned hazards,
                                        struct engram_random *random);

#endif
