#include "server/api/pending_ink.h"

#include "server/models/model.h"
#include "server/models/shape.h"

#include <engram/ink.h>

enum {
    VOTING_PICTURES = 16
};

bool pending_ink_encode(const struct settings *settings, const struct raw_input *raw,
                        struct buffer *data, struct error *error)
{
    const struct shape *shape = &settings->shape;
    if (!raw->image) {
        return kind_encode(settings, raw, data, error);
    }
    uint8_t *grey = buffer_extend(data, shape->length);
    return error_check(error, grey ? engram_ink_grey(raw->image, shape->width, shape->height, grey)
                                   : ENGRAM_NO_MEMORY);
}

static struct engram_image grey_of(const struct shape *shape, const struct input *input)
{
    return (struct engram_image){input->data.data, shape->width, shape->height, 1, shape->width};
}

bool pending_ink_settle(struct settings *settings, const struct input *inputs, size_t count,
                        struct error *error)
{
    size_t votes = 0;
    size_t for_light = 0;
    for (size_t i = 0; i < count && votes < VOTING_PICTURES; i++) {
        if (inputs[i].width == 0) {
            continue;
        }
        struct engram_image grey = grey_of(&settings->shape, &inputs[i]);
        bool is_light = false;
        if (!error_check(error, engram_ink_looks_light(&grey, &is_light))) {
            return false;
        }
        votes++;
        for_light += is_light;
    }
    if (votes > 0) {
        shape_set_ink(settings, 2 * for_light > votes ? INK_LIGHT : INK_DARK);
    }
    return true;
}

bool pending_ink_finish(const struct settings *settings, const struct input *input,
                        struct buffer *data, struct error *error)
{
    struct engram_image grey = grey_of(&settings->shape, input);
    return kind_encode(settings, &(struct raw_input){.image = &grey}, data, error) ||
           input_blame(input, error);
}
