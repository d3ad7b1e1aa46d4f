#include "server/api/v2/frames.h"

static void set_pixels(struct source *source, const struct tensor *tensor, size_t index)
{
    size_t height = tensor->shape[1];
    size_t width = tensor->shape[2];
    size_t channels = tensor->shape[3];
    const uint8_t *samples = tensor->bytes.data + index * height * width * channels;
    source->content.form = CONTENT_PIXELS;
    source->content.pixels.image =
        (struct engram_image){samples, width, height, channels, width * channels};
}

static void set_boxes(struct source *source, const struct tensor *boxes)
{
    source->marks.has_boxes = boxes->form != NULL;
    for (size_t i = 0; i < boxes->shape[0]; i++) {
        float corners[4];
        memcpy(corners, boxes->bytes.data + i * sizeof corners, sizeof corners);
        struct box box = {corners[0], corners[1], corners[2], corners[3]};
        buffer_append(&source->marks.boxes, &box, sizeof box);
    }
}

bool frames_read(const struct inference *inference, struct input_reader *reader,
                 struct error *error)
{
    const struct tensor *pictures = inference_pictures(inference);
    struct span files = pictures->bytes;
    reader->total = pictures->shape[0];
    reader->body_bytes = files.size;
    for (size_t i = 0; i < reader->total; i++) {
        struct source source = {0};
        if (pictures->form->datatype == DATATYPE_BYTES) {
            tensor_take_element(&files, &source.content.bytes);
        } else {
            set_pixels(&source, pictures, i);
            source.content.pixels.is_bgr = inference->is_bgr;
        }
        set_boxes(&source, &inference->inputs[INPUT_BOXES]);
        reader->done = i + 1;
        if (!input_reader_add(reader, &source, error)) {
            return false;
        }
    }
    return reader->total == 0 || input_reader_finish(reader, error);
}
