#include "server/api/inputs/decode.h"

#include "server/api/inputs/boxes.h"
#include "server/api/inputs/json.h"
#include "server/base/parallel.h"
#include "server/media/drawing.h"
#include "server/models/frame.h"

#include <inttypes.h>
#include <stdlib.h>

/* A request may decode this many pixels, and more for each byte that it sent. */
#define FREE_PIXELS (32 * LIMIT_PICTURE_PIXELS)
#define PIXELS_FOR_A_BYTE 64

#define MOST_BOX_PIXELS (16 * LIMIT_PICTURE_PIXELS)
#define MOST_ENCODED_BYTES (256 * MEBIBYTE)

/* One source while it is decoded. */
struct decoding {
    struct input_reader *reader;
    struct decoded_source *decoded;
    struct source *source; /* the one in `decoded` */
    struct raw_input raw;  /* the whole of it */
    struct span file;      /* of its picture, if it has one */
    bool is_drawing;
    const struct error *failure; /* of the source as a whole */
};

static bool is_fatal(const struct input_reader *reader, const struct error *error)
{
    return !reader->options.is_tolerant || !error_is_of_input(error) ||
           error->code == ERROR_INVALID_JSON || error->code == ERROR_TOO_MANY_INPUTS ||
           error->code == ERROR_BODY_TOO_LARGE;
}

/* Adds to a total that threads share, and fails once that is past its limit. */
static bool spend(atomic_size_t *total, size_t amount, uint64_t limit, const char *unit,
                  struct error *error)
{
    return atomic_fetch_add(total, amount) + amount <= limit ||
           FAIL(error, ERROR_TOO_MANY_INPUTS,
                "the request comes to more than %" PRIu64 " %s; split it", limit, unit);
}

static bool spend_pixels(struct input_reader *reader, size_t count, struct error *error)
{
    return spend(&reader->spent.pixels, count, FREE_PIXELS + PIXELS_FOR_A_BYTE * reader->body_bytes,
                 "decoded pixels, the limit for its size", error);
}

static bool is_blank_example(const struct input_reader *reader, const struct engram_image *image)
{
    return reader->options.purpose == PURPOSE_TRAIN &&
           reader->options.settings->kind->refuses_blanks && picture_is_blank(image);
}

static bool refuse_blank(struct error *error)
{
    return FAIL(error, ERROR_INVALID_PICTURE,
                "it is blank, all one colour, so it cannot be an example of a label; leave it out, "
                "or teach it as a negative");
}

static bool crop(struct decoding *decoding, struct input *input, struct engram_image *part,
                 struct error *error)
{
    if (!box_clamp(&input->box, decoding->raw.image, error) || !box_check_size(input->box, error)) {
        return false;
    }
    *part = box_crop(input->box, decoding->raw.image);
    size_t pixels = part->width * part->height;
    return (decoding->source->marks.is_from_file
                ? spend_pixels(decoding->reader, pixels, error)
                : spend(&decoding->reader->spent.box_pixels, pixels, MOST_BOX_PIXELS,
                        "pixels in boxes", error)) &&
           (!input->label || !is_blank_example(decoding->reader, part) || refuse_blank(error));
}

static bool encode(struct decoding *decoding, struct input *input, struct error *error)
{
    const struct input_options *options = &decoding->reader->options;
    struct engram_image part;
    struct raw_input raw = input->has_box ? (struct raw_input){.image = &part} : decoding->raw;
    if (decoding->failure) {
        *error = *decoding->failure;
        return false;
    }
    if (input->has_box && !crop(decoding, input, &part, error)) {
        return false;
    }
    input->width = raw.image ? raw.image->width : 0;
    input->height = raw.image ? raw.image->height : 0;
    input->file = decoding->file;
    input->is_drawing = decoding->is_drawing;
    input->is_background = decoding->reader->is_background;
    input->is_frame |= input->is_background;
    return (options->encode   ? options->encode(options->context, input, &raw, &input->data, error)
            : input->is_frame ? frame_encode(raw.image, input->file, &input->data, error)
                              : kind_encode(options->settings, &raw, &input->data, error)) &&
           (input->is_frame || spend(&decoding->reader->spent.encoded_bytes, input->data.size,
                                     MOST_ENCODED_BYTES, "bytes of decoded boxes", error));
}

static bool keep_error(struct error **kept, const struct error *cause, struct error *error)
{
    *kept = malloc(sizeof **kept);
    if (!*kept) {
        return error_no_memory(error);
    }
    **kept = *cause;
    return true;
}

/* The model would name a value that it refuses by its place in the vector, and not in the table. */
static bool check_cells(const struct decoding *decoding, struct error *error)
{
    const struct content *content = &decoding->source->content;
    const struct raw_input *raw = &decoding->raw;
    if (content->form != CONTENT_ROW) {
        return true;
    }
    size_t at = 0;
    const char *reason = decoding->reader->options.settings->kind->encoder->find_unfit(
        raw->vector, raw->length, &at);
    return !reason || FAIL(error, ERROR_INVALID_INPUT, "%s %zu, column %zu is %g, and %s",
                           content->row.origin->unit, content->row.line,
                           content->row.origin->columns[at] + 1, raw->vector[at], reason);
}

static bool encode_one(void *context, size_t index, struct error *error)
{
    struct decoding *decoding = context;
    struct input *input = &decoding->decoded->inputs[index];
    return (check_cells(decoding, error) &&
            (encode(decoding, input, error) || input_blame(input, error))) ||
           (!is_fatal(decoding->reader, error) && keep_error(&input->failure, error, error));
}

/* Adds an input for the whole source, under its label. decoded->inputs has space for it. */
static struct input *add_input(struct decoded_source *decoded)
{
    const struct source *source = &decoded->source;
    struct input *input = &decoded->inputs[decoded->input_count++];
    *input = (struct input){
        .source = source,
        .label = source->label[0] && !source->is_negative ? source->label : NULL,
        .is_negative = source->is_negative,
    };
    return input;
}

static struct input *add_box_input(struct decoded_source *decoded, struct box box, size_t index)
{
    struct input *input = add_input(decoded);
    input->has_box = true;
    input->box = box;
    input->box_index = index;
    return input;
}

/*
 * Clamps an object to the picture, adds its input, and says whether the frame keeps it. A bad box
 * is an error in JSON. In an annotation file it is counted, as real datasets have a few.
 */
static bool place_object(const struct decoding *decoding, struct mark *object, size_t index,
                         bool *is_kept, struct error *error)
{
    size_t *notes = decoding->decoded->notes;
    bool is_from_file = decoding->source->marks.is_from_file;
    bool is_example = object->kind == MARK_OBJECT;
    bool is_empty = object->box.x2 <= object->box.x1 || object->box.y2 <= object->box.y1;
    bool has_place = box_clamp(&object->box, decoding->raw.image, error);
    *is_kept = has_place || is_example;
    if (!has_place || (is_example && !box_check_size(object->box, error))) {
        notes[has_place || is_empty ? NOTE_SMALL_BOX : NOTE_BOX_OUTSIDE] += is_example;
        object->kind = has_place ? MARK_UNUSABLE : MARK_LOST;
        error_prefix(error, "object %zu", index);
        return is_from_file;
    }
    struct engram_image part = box_crop(object->box, decoding->raw.image);
    if (is_example && is_from_file && is_blank_example(decoding->reader, &part)) {
        object->kind = MARK_UNUSABLE;
        notes[NOTE_BLANK_BOX]++;
    }
    if (object->kind != MARK_OBJECT) {
        return true;
    }
    struct input *input = add_box_input(decoding->decoded, object->box, index);
    bool ok = labelling_match_negative(&decoding->reader->labelling, object->label,
                                       &input->is_negative, error);
    input->label = input->is_negative ? NULL : object->label;
    *is_kept = !input->is_negative; /* what the objects leave out is background already */
    return ok;
}

static bool add_object_inputs(const struct decoding *decoding, struct error *error)
{
    struct decoded_source *decoded = decoding->decoded;
    struct marks *marks = &decoding->source->marks;
    const struct input_options *options = &decoding->reader->options;
    const struct engram_image *image = decoding->raw.image;
    struct markup markup = {BUFFER_ITEMS(&marks->objects, struct mark),
                            source_object_count(decoding->source), marks->drawn_on};
    if (marks->is_from_file &&
        !markup_place(&markup, (struct frame_size){(double)image->width, (double)image->height},
                      decoding->source->exif.orientation, &decoding->reader->readings,
                      decoded->notes)) {
        return true;
    }
    bool takes_frames = options->annotations == ANNOTATIONS_FRAMES_AND_OBJECTS;
    bool is_frame = takes_frames && !decoded->notes[NOTE_CROPS];
    decoded->notes[NOTE_CROPS] &= takes_frames && !decoding->reader->readings.chosen[NOTE_CROPS];
    if (is_frame) {
        add_input(decoded)->is_frame = true;
    }
    size_t kept = 0;
    for (size_t i = 0; i < markup.count; i++) {
        bool is_kept = false;
        if (!place_object(decoding, &markup.marks[i], i, &is_kept, error)) {
            return false;
        }
        markup.marks[kept] = markup.marks[i];
        kept += is_kept;
    }
    markup.count = kept;
    buffer_truncate(&marks->objects, kept * sizeof(struct mark));
    if (is_frame && options->purpose == PURPOSE_TRAIN && !markup_is_complete(&markup)) {
        memmove(decoded->inputs, decoded->inputs + 1,
                --decoded->input_count * sizeof *decoded->inputs);
        decoded->notes[NOTE_INCOMPLETE_FRAME]++;
    }
    return true;
}

/* Makes decoded->inputs, yet without data. `failure` is the place for decoding->failure. */
static bool list_inputs(struct decoding *decoding, struct error *failure, struct error *error)
{
    struct decoded_source *decoded = decoding->decoded;
    struct source *source = decoding->source;
    const struct box *boxes = (const void *)source->marks.boxes.data;
    size_t box_count = source->marks.boxes.size / sizeof *boxes;
    size_t count = box_count + source_object_count(source);
    if (!source->marks.is_from_file &&
        !spend(&decoding->reader->spent.boxes, count, LIMIT_BATCH_INPUTS, "boxes", error)) {
        return false;
    }
    decoded->inputs = calloc(count + 1, sizeof *decoded->inputs);
    if (!decoded->inputs) {
        return error_no_memory(error);
    }
    if (source->marks.is_annotated && !decoding->failure) {
        if (add_object_inputs(decoding, failure)) {
            return true;
        }
        decoding->failure = failure;
        decoded->input_count = 0;
    }
    bool fails_whole =
        decoding->failure && (box_count == 0 || is_fatal(decoding->reader, decoding->failure));
    if (fails_whole || !source->marks.has_boxes) {
        add_input(decoded);
        return true;
    }
    for (size_t i = 0; i < box_count; i++) {
        add_box_input(decoded, boxes[i], i);
    }
    return true;
}

static bool take_whole(struct source *source, struct error *error)
{
    source->marks.is_annotated = false;
    buffer_free(&source->marks.objects);
    buffer_free(&source->marks.boxes);
    return !source->marks.has_boxes ||
           FAIL(error, ERROR_INVALID_BOX, "this route takes whole frames; leave out the boxes");
}

/* Only a whole picture that is to be named can be a drawing. */
static bool choose_drawing(struct decoding *decoding, struct error *error)
{
    const struct input_options *options = &decoding->reader->options;
    struct source *source = decoding->source;
    bool is_taught = options->purpose == PURPOSE_TRAIN;
    source->drawing = source->drawing ? source->drawing : decoding->reader->drawing;
    bool is_wanted = is_taught
                         ? options->settings->kind->takes_drawings
                         : options->knows_drawings && options->annotations != ANNOTATIONS_IGNORED;
    if (is_wanted && !source->is_negative && !source->marks.has_boxes &&
        !source->marks.is_annotated) {
        return true;
    }
    bool is_stated = source->drawing == DRAWING_YES;
    source->drawing = DRAWING_NO;
    return !is_stated || !is_taught ||
           FAIL(error, ERROR_INVALID_INPUT,
                "a drawing is a whole picture with a label, for a model of the kind photo; leave "
                "out \"drawing\"");
}

/* Sets decoding->raw for a picture, which may come to lie in `picture`. */
static bool load_picture(struct decoding *decoding, struct picture *picture, struct error *error)
{
    struct source *source = decoding->source;
    const struct content *content = &source->content;
    const struct engram_image *pixels = &content->pixels.image;
    struct picture_use use = decoding->reader->options.use;
    use.work = decoding->reader->options.work;
    decoding->raw.image = &picture->image;
    if (content->form == CONTENT_FAULT) {
        *error = *BUFFER_ITEMS(&content->owned, struct error);
        return false;
    }
    if (content->form != CONTENT_PIXELS) {
        bool ok = source->drawing == DRAWING_NO
                      ? picture_decode_for(use, decoding->file, picture, error)
                      : drawing_decode(use, decoding->file, source->drawing == DRAWING_YES, picture,
                                       error);
        source->exif = picture->exif;
        decoding->is_drawing = picture->image.channels == 4;
        return ok;
    }
    if (pixels->channels == 4 || (pixels->channels == 3 && content->pixels.is_bgr)) {
        bool is_bgr = content->pixels.is_bgr;
        bool ok = source->drawing == DRAWING_NO
                      ? picture_convert(use, pixels, is_bgr, picture, error)
                      : drawing_convert(use, pixels, is_bgr, picture, error);
        decoding->is_drawing = picture->image.channels == 4;
        return ok;
    }
    /* The frames of a video have a share together. */
    decoding->raw.image = pixels;
    return source->video ||
           budget_take(&picture->share, picture_use_bytes(&use, pixels->width, pixels->height),
                       use.work, error);
}

static bool check_example(const struct decoding *decoding, struct error *error)
{
    const struct source *source = decoding->source;
    bool is_example = source->label[0] && !source->is_negative && !source->marks.has_boxes &&
                      !source->marks.is_annotated;
    return !is_example || decoding->is_drawing ||
           !is_blank_example(decoding->reader, decoding->raw.image) || refuse_blank(error);
}

/* IMG_001 is no label, but the files of a catalogue of drawings are named with care. */
static bool check_name(const struct decoding *decoding, struct error *error)
{
    const struct source *source = decoding->source;
    decoding->decoded->notes[NOTE_FILE_NAMES] = source->is_named_if_drawing;
    return !source->is_named_if_drawing || decoding->is_drawing || source->is_negative ||
           FAIL(error, ERROR_MISSING_LABEL,
                "it has no label: it is no drawing, and its folder is not plainly one; add "
                "?label=NAME or a label field, ?label_from=name if the file names are the labels, "
                "?label_from=folder or ?label_level=2 if the folders are, or ?drawing=true");
}

static bool check_background(const struct decoding *decoding, struct error *error)
{
    const struct source *source = decoding->source;
    return !(source->label[0] || source->is_negative || source->marks.is_annotated ||
             decoding->raw.bits || decoding->raw.vector) ||
           FAIL(error, ERROR_INVALID_INPUT,
                "background=true takes only pictures and videos, with no labels or objects");
}

/* Does all that needs no pixels: sets the source's label, and decoding->raw or decoding->file. */
static bool unpack(struct decoding *decoding, struct error *error)
{
    struct input_reader *reader = decoding->reader;
    struct source *source = decoding->source;
    const struct content *content = &source->content;
    if (content->form == CONTENT_FILE) {
        decoding->file = content->bytes;
    } else if (content->form == CONTENT_ROW) {
        decoding->raw.vector = BUFFER_ITEMS(&content->owned, double);
        decoding->raw.length = BUFFER_COUNT(&content->owned, double);
    }
    return (content->form != CONTENT_JSON ||
            json_read_element(reader->json, source, &decoding->raw, &decoding->file, error)) &&
           (!reader->is_background || check_background(decoding, error)) &&
           (reader->options.annotations != ANNOTATIONS_IGNORED || take_whole(source, error)) &&
           (!input_options_need_labels(&reader->options) ||
            labelling_apply(&reader->labelling, source, error)) &&
           choose_drawing(decoding, error);
}

bool decode_source(struct input_reader *reader, struct decoded_source *decoded, struct error *error)
{
    struct decoding decoding = {.reader = reader, .decoded = decoded, .source = &decoded->source};
    struct picture picture = {0};
    struct error failure;
    bool ok = unpack(&decoding, &failure);
    bool is_damaged = false;
    if (ok && !decoding.raw.bits && !decoding.raw.vector) {
        ok = load_picture(&decoding, &picture, &failure) && check_example(&decoding, &failure);
        is_damaged = !ok && error_is_of_input(&failure) &&
                     (reader->skips_damaged || !reader->options.is_tolerant);
        ok = ok && check_name(&decoding, &failure);
    }
    decoding.failure = ok ? NULL : &failure;
    ok = spend_pixels(reader, picture.cost, error) &&
         (is_damaged ? keep_error(&decoded->damage, &failure, error)
                     : list_inputs(&decoding, &failure, error) &&
                           parallel_for(reader->options.work, decoded->input_count, encode_one,
                                        &decoding, error));
    picture_free(&picture);
    buffer_free(&decoded->source.content.owned);
    return ok;
}

void decoded_source_free(struct decoded_source *decoded)
{
    for (size_t i = 0; i < decoded->input_count; i++) {
        buffer_free(&decoded->inputs[i].data);
        free(decoded->inputs[i].failure);
    }
    free(decoded->inputs);
    free(decoded->damage);
    source_free(&decoded->source);
}
