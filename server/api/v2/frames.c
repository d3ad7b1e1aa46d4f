#include "server/api/v2/frames.h"

#include "server/media/picture.h"

enum {
    RGB = 3,
    RGBA = 4,
};

static void copy_reversed(const uint8_t *from, uint8_t *to, size_t count)
{
    for (size_t i = 0; i < count * RGB; i += RGB) {
        to[i] = from[i + 2];
        to[i + 1] = from[i + 1];
        to[i + 2] = from[i];
    }
}

static void copy_on_white(const uint8_t *from, uint8_t *to, size_t count, bool is_bgr)
{
    for (size_t i = 0; i < count; i++, from += RGBA, to += RGB) {
        for (size_t channel = 0; channel < RGB; channel++) {
            to[channel] = picture_on_white(from[is_bgr ? 2 - channel : channel], from[3]);
        }
    }
}

/* Grey and RGB pixels are used where they lie. */
static bool set_pixels(struct arrival *arrival, const struct tensor *tensor, size_t index,
                       bool is_bgr)
{
    size_t height = tensor->shape[1];
    size_t width = tensor->shape[2];
    size_t channels = tensor->shape[3];
    const uint8_t *samples = tensor->bytes.data + index * height * width * channels;
    if (channels == 1 || (channels == RGB && !is_bgr)) {
        arrival->pixels = (struct engram_image){samples, width, height, channels, width * channels};
        return true;
    }
    uint8_t *rgb = buffer_extend(&arrival->owned, height * width * RGB);
    if (!rgb) {
        return false;
    }
    if (channels == RGBA) {
        copy_on_white(samples, rgb, height * width, is_bgr);
    } else {
        copy_reversed(samples, rgb, height * width);
    }
    arrival->pixels = (struct engram_image){rgb, width, height, RGB, width * RGB};
    return true;
}

static void set_boxes(struct arrival *arrival, const struct tensor *boxes)
{
    arrival->has_boxes = boxes->form != NULL;
    for (size_t i = 0; i < boxes->shape[0]; i++) {
        float corners[4];
        memcpy(corners, boxes->bytes.data + i * sizeof corners, sizeof corners);
        struct box box = {corners[0], corners[1], corners[2], corners[3]};
        buffer_append(&arrival->boxes, &box, sizeof box);
    }
}

bool frames_read(const struct inference *inference, struct intake *intake, struct error *error)
{
    const struct tensor *pictures = inference_pictures(inference);
    struct span files = pictures->bytes;
    intake->total = pictures->shape[0];
    for (size_t i = 0; i < intake->total; i++) {
        struct arrival arrival = {0};
        if (pictures->form->datatype == DATATYPE_BYTES) {
            tensor_take_element(&files, &arrival.picture);
        } else if (!set_pixels(&arrival, pictures, i, inference->is_bgr)) {
            return error_no_memory(error);
        }
        set_boxes(&arrival, &inference->inputs[INPUT_BOXES]);
        intake->done = i + 1;
        if (!intake_add(intake, &arrival, error)) {
            return false;
        }
    }
    return intake->total == 0 || intake_finish(intake, error);
}
