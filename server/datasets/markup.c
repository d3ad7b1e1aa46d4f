#include "server/datasets/markup.h"

/* A lone box with this share of each side says that the picture was cut to its subject. */
#define CROP_SHARE 0.9

/* What each EXIF orientation does to the stored pixels: x and y swap, and then each may reverse. */
static const struct turn {
    bool swaps, reverses_x, reverses_y;
} turns[] = {
    [2] = {false, true, false}, [3] = {false, true, true}, [4] = {false, false, true},
    [5] = {true, false, false}, [6] = {true, true, false}, [7] = {true, true, true},
    [8] = {true, false, true},
};

static struct frame_size swapped(struct frame_size size)
{
    return (struct frame_size){size.height, size.width};
}

/* To within the rounding of a resize. */
static bool have_one_shape(struct frame_size a, struct frame_size b)
{
    return fabs(a.width * b.height - a.height * b.width) <=
           fmax(a.width + a.height, b.width + b.height);
}

/* Whether the marks can have been drawn on a picture of this size. They may spill over its edge. */
static bool fits(const struct markup *markup, struct frame_size size)
{
    for (size_t i = 0; i < markup->count; i++) {
        struct box box = markup->marks[i].box;
        if (box.x1 + box.x2 > 2 * size.width || box.y1 + box.y2 > 2 * size.height) {
            return false;
        }
    }
    return true;
}

/* The stated size tells which way up a tool showed the picture, unless the boxes belie it. */
static bool seem_drawn_as_stored(const struct markup *markup, struct frame_size upright)
{
    struct frame_size size = markup->drawn_on.stated.width > 0 ? markup->drawn_on.stated : upright;
    bool states_stored = !have_one_shape(size, upright) && have_one_shape(swapped(size), upright);
    return states_stored != (!fits(markup, size) && fits(markup, swapped(size)));
}

static struct box turned(struct box box, struct turn turn, struct frame_size upright)
{
    if (turn.swaps) {
        box = (struct box){box.y1, box.x1, box.y2, box.x2};
    }
    if (turn.reverses_x) {
        box = (struct box){upright.width - box.x2, box.y1, upright.width - box.x1, box.y2};
    }
    if (turn.reverses_y) {
        box = (struct box){box.x1, upright.height - box.y2, box.x2, upright.height - box.y1};
    }
    return box;
}

static void scale(struct markup *markup, struct frame_size from, struct frame_size to)
{
    double across = to.width / from.width;
    double down = to.height / from.height;
    for (size_t i = 0; i < markup->count; i++) {
        struct box *box = &markup->marks[i].box;
        *box = (struct box){round(box->x1 * across), round(box->y1 * down), round(box->x2 * across),
                            round(box->y2 * down)};
    }
}

/* Whether the reading `first` holds, and not its `second`. If the request left it open, notes it.
 */
static bool decide(const struct readings *readings, enum note first, enum note second,
                   bool is_first_likelier, size_t notes[NOTE_COUNT])
{
    if (readings->chosen[first] || readings->chosen[second]) {
        return readings->chosen[first];
    }
    notes[is_first_likelier ? first : second]++;
    return is_first_likelier;
}

/* Makes the marks those of a picture of this `size`, if it can be told how. */
static bool resize(struct markup *markup, struct frame_size size, bool may_be_swapped,
                   const struct readings *readings, size_t notes[NOTE_COUNT])
{
    struct frame_size stated = markup->drawn_on.stated;
    if (may_be_swapped && !have_one_shape(stated, size) && have_one_shape(swapped(stated), size)) {
        stated = swapped(stated);
    }
    if (stated.width == 0 ||
        (fabs(stated.width - size.width) <= 1 && fabs(stated.height - size.height) <= 1)) {
        return true;
    }
    bool is_stale = !fits(markup, stated) && fits(markup, size);
    bool is_chosen = readings->chosen[NOTE_SCALED_BOXES] || readings->chosen[NOTE_UNSCALED_BOXES];
    if (!is_chosen && !is_stale && !have_one_shape(stated, size)) {
        notes[NOTE_WRONG_SIZE]++;
        return false;
    }
    if (decide(readings, NOTE_SCALED_BOXES, NOTE_UNSCALED_BOXES, !is_stale, notes)) {
        scale(markup, stated, size);
    }
    return true;
}

static bool is_crop(const struct markup *markup, struct frame_size size)
{
    struct box box = markup->marks[0].box;
    return markup->count == 1 && markup->marks[0].kind == MARK_OBJECT &&
           fmin(box.x2, size.width) - fmax(box.x1, 0) >= CROP_SHARE * size.width &&
           fmin(box.y2, size.height) - fmax(box.y1, 0) >= CROP_SHARE * size.height;
}

bool markup_place(struct markup *markup, struct frame_size upright, unsigned orientation,
                  const struct readings *readings, size_t notes[NOTE_COUNT])
{
    if (markup->count == 0) {
        return true;
    }
    struct turn turn = turns[orientation];
    bool is_as_stored =
        orientation > 1 && decide(readings, NOTE_STORED_BOXES, NOTE_UPRIGHT_BOXES,
                                  turn.swaps && seem_drawn_as_stored(markup, upright), notes);
    struct frame_size size = is_as_stored && turn.swaps ? swapped(upright) : upright;
    if (markup->drawn_on.in_fractions) {
        scale(markup, (struct frame_size){1, 1}, size);
    } else if (!resize(markup, size, turn.swaps, readings, notes)) {
        return false;
    }
    for (size_t i = 0; is_as_stored && i < markup->count; i++) {
        markup->marks[i].box = turned(markup->marks[i].box, turn, upright);
    }
    notes[NOTE_CROPS] += is_crop(markup, upright) && !readings->chosen[NOTE_FRAMES];
    return true;
}

bool markup_is_complete(const struct markup *markup)
{
    size_t counts[MARK_CROWD + 1] = {0};
    for (size_t i = 0; i < markup->count; i++) {
        counts[markup->marks[i].kind]++;
    }
    return counts[MARK_LOST] == 0 && (counts[MARK_UNUSABLE] == 0 || counts[MARK_OBJECT] > 0);
}
