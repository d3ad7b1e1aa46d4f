/* The state that finds subjects in frames, and the task that has the memory name them. */
#include "server/media/picture.h"
#include "server/models/detection.h"
#include "server/models/examples.h"
#include "server/models/frame.h"
#include "server/models/kinds/photo.h"
#include "server/models/result.h"

#include <engram/detector.h>

#include <stdlib.h>
#include <string.h>

static const struct engram_detector *detector_of(const struct model *model)
{
    return model_state(model, PHOTO_DETECTOR);
}

static void free_detector(void *detector)
{
    engram_detector_free(detector);
}

static size_t saved_size(const void *detector)
{
    return engram_detector_saved_size(detector);
}

static size_t drawing_count(const struct model *model)
{
    size_t count = 0;
    for (size_t i = 0; i < model_count(model); i++) {
        count += model_entry(model, i)->is_drawing && model_entry(model, i)->label;
    }
    return count;
}

/* A model of crops alone is for naming crops, and is spared the fit. */
static bool wants_detector(const struct model *model)
{
    return model_frame_count(model) > 0 || drawing_count(model) > 0;
}

/*
 * A detector knows neither labels nor negative examples. Its fit is awaited if detect would
 * otherwise fail or miss a drawing, or if the model more than doubles, so that teaching in many
 * parts costs about two fits in all. With drawings it is detect that waits, and not the teaching.
 */
static enum fit_need need(const struct model *model, const struct change *change)
{
    if (change->frames + change->subjects == 0) {
        return FIT_NONE;
    }
    if (!wants_detector(model)) {
        return detector_of(model) || model->states[PHOTO_DETECTOR].fit.is_stale ? FIT_NOW
                                                                                : FIT_NONE;
    }
    bool is_awaited = !detector_of(model) || change->new_drawings > 0 ||
                      2 * change->frames > model_frame_count(model) ||
                      2 * change->subjects > model_count(model);
    return !is_awaited ? FIT_LATER : drawing_count(model) > 0 ? FIT_SOON : FIT_NOW;
}

static struct fit_memory memory(const struct model *model, size_t threads)
{
    size_t frames = model_frame_count(model);
    size_t largest = 0;
    for (size_t i = 0; i < frames; i++) {
        size_t pixels = model_frame(model, i)->width * model_frame(model, i)->height;
        largest = pixels > largest ? pixels : largest;
    }
    size_t in_hand = largest * (threads < frames ? threads : frames);
    size_t drawings = drawing_count(model);
    size_t peak = engram_detector_fit_memory(drawings, model_count(model) - drawings, in_hand);
    return (struct fit_memory){.peak = wants_detector(model) ? peak : 0};
}

/* A model's examples, as the core takes them. */
struct teaching {
    const struct examples *examples;
    struct engram_frame *frames;
    struct engram_box *boxes;
    size_t *crops; /* the index of each */
};

static enum engram_status read_frame(void *context, size_t index, uint8_t *pixels)
{
    const struct teaching *teaching = context;
    const struct engram_frame *frame = &teaching->frames[index];
    struct picture picture = {0};
    struct error error;
    if (!picture_decode(examples_picture(teaching->examples, index), &picture, &error)) {
        return error.code == ERROR_NO_MEMORY ? ENGRAM_NO_MEMORY : ENGRAM_INVALID;
    }
    bool is_right = picture.image.width == frame->width && picture.image.height == frame->height;
    size_t count = is_right ? frame->width * frame->height : 0;
    if (picture.image.channels == 3) {
        memcpy(pixels, picture.image.pixels, 3 * count);
    } else {
        for (size_t i = 0; i < count; i++) {
            memset(pixels + 3 * i, picture.image.pixels[i], 3);
        }
    }
    picture_free(&picture);
    return is_right ? ENGRAM_OK : ENGRAM_INVALID;
}

static struct engram_image crop_at(void *context, size_t index)
{
    const struct teaching *teaching = context;
    return encoder_pixels_image(examples_data(teaching->examples, teaching->crops[index]).data);
}

enum role {
    ROLE_SUBJECT,
    ROLE_IGNORED,
    ROLE_BACKGROUND, /* its pixels have since been taught as a negative example */
};

static enum role role_of(const struct model *model, const struct model_object *object)
{
    size_t index;
    if (!id_rows_find(&model->entries, object->entry, &index)) {
        return ROLE_IGNORED;
    }
    return model_entry(model, index)->label ? ROLE_SUBJECT : ROLE_BACKGROUND;
}

/* Writes the boxes of those of a frame's objects that have this role, and returns how many. */
static size_t list_boxes(const struct model *model, const struct model_frame *frame, enum role role,
                         struct engram_box *boxes)
{
    size_t count = 0;
    for (size_t place = 0; place < frame->object_count; place++) {
        const struct model_object *object = model_object(model, frame, place);
        if (role_of(model, object) == role) {
            boxes[count++] = box_to_core(object->box);
        }
    }
    return count;
}

/* `boxes` has a place for each of the frame's objects. */
static struct engram_frame describe_frame(const struct model *model,
                                          const struct model_frame *frame, struct engram_box *boxes)
{
    struct engram_frame described = {
        .width = frame->width,
        .height = frame->height,
        .objects = boxes,
        .object_count = list_boxes(model, frame, ROLE_SUBJECT, boxes),
        .is_unannotated = frame->is_background,
    };
    described.ignored = boxes + described.object_count;
    described.ignored_count =
        list_boxes(model, frame, ROLE_IGNORED, boxes + described.object_count);
    memcpy(&described.key, frame->picture.bytes, sizeof described.key);
    return described;
}

static struct engram_detector_source describe_source(const struct model *model,
                                                     struct teaching *teaching)
{
    struct engram_detector_source source = {
        .context = teaching,
        .frames = teaching->frames,
        .frame_count = model_frame_count(model),
        .read_frame = read_frame,
        .crop = crop_at,
        .previous = detector_of(model),
    };
    struct engram_box *next = teaching->boxes;
    for (size_t i = 0; i < source.frame_count; i++) {
        teaching->frames[i] = describe_frame(model, model_frame(model, i), next);
        next += model_frame(model, i)->object_count;
    }
    for (size_t i = 0; i < model_count(model); i++) {
        const struct model_entry *entry = model_entry(model, i);
        if (entry->label && !entry->is_object) {
            teaching->crops[source.crop_count++] = i;
        }
    }
    return source;
}

static bool fit(void **content, const struct model *model, struct examples *examples,
                const struct engram_work *work, struct error *error)
{
    if (!wants_detector(model)) {
        return true;
    }
    struct teaching teaching = {
        .examples = examples,
        .frames = calloc(model_frame_count(model) + 1, sizeof *teaching.frames),
        .boxes = calloc(model->objects.count + 1, sizeof *teaching.boxes),
        .crops = calloc(model_count(model) + 1, sizeof *teaching.crops),
    };
    struct engram_detector *detector = NULL;
    bool ok = (teaching.frames && teaching.boxes && teaching.crops) || error_no_memory(error);
    if (ok) {
        struct engram_detector_source source = describe_source(model, &teaching);
        ok = !engram_detector_can_fit(&source) ||
             (examples_read_pictures(examples, error) &&
              (source.crop_count == 0 || examples_read_data(examples, 0, error)) &&
              error_check(error, engram_detector_fit(&detector, model->kernels, &source, work)));
    }
    *content = detector;
    free(teaching.frames);
    free(teaching.boxes);
    free(teaching.crops);
    return ok;
}

static void save(const void *detector, void *saved)
{
    engram_detector_save(detector, saved);
}

static enum engram_status load(void **content, const struct model *model, const uint32_t *labels,
                               size_t count, struct span saved)
{
    (void)labels;
    (void)count;
    struct engram_detector *detector = NULL;
    enum engram_status status =
        engram_detector_load(&detector, model->kernels, saved.data, saved.size);
    *content = detector;
    return status;
}

const struct state_type photo_detector_state = {
    .name = "detector",
    .fit =
        &(const struct fit){
            .version = ENGRAM_DETECTOR_VERSION,
            .can_lag = true,
            .need = need,
            .memory = memory,
            .run = fit,
            .saved_size = saved_size,
            .save = save,
            .load = load,
        },
    .free = free_detector,
    .bytes = saved_size,
};

static bool check(const struct model *model, struct error *error)
{
    if (detector_of(model)) {
        return true;
    }
    if (model_frame_count(model) == 0) {
        return FAIL(
            error, ERROR_NO_DETECTOR,
            "model '%s' has been taught no drawing and no frame; teach it drawings (SVG, or "
            "pictures with a transparent surround), annotated frames (a YOLO, VOC or COCO archive, "
            "or inputs with \"objects\"), or crops and some footage (?background=true)",
            model->record.name);
    }
    return FAIL(error, ERROR_NO_DETECTOR,
                "model '%s' has frames but nothing to look for; teach it drawings, labelled crops, "
                "or frames with objects of at least %d pixels",
                model->record.name, ENGRAM_DETECTOR_MIN_SIZE);
}

static struct detection report(const struct model *model, const struct engram_detection *found,
                               struct fields *fields)
{
    struct box box = {found->box.left, found->box.top, found->box.right, found->box.bottom};
    struct result result = {.fields = fields};
    result_take_best(&result, found->candidates, found->candidate_count, 0);
    result.score = found->score;
    result.is_known = found->is_named;
    fields_open_object(fields, NULL);
    fields_box(fields, "box", box);
    result_write_name(model, &result, "pattern_id");
    result_write_candidates(model, found->candidates, found->candidate_count, false, fields);
    fields_close(fields);
    return (struct detection){box, result.score, result.is_known, result.best};
}

/* The annotated frame that has these very pixels, or NULL. Few others need be hashed whole. */
static const struct model_frame *find_taught(const struct model *model,
                                             const struct engram_image *image)
{
    int64_t sample = frame_sample(image);
    struct digest digest;
    bool has_digest = false;
    for (size_t i = 0; i < model_frame_count(model); i++) {
        const struct model_frame *frame = model_frame(model, i);
        if (!frame->is_background && frame->width == image->width &&
            frame->height == image->height && (frame->sample == sample || frame->sample == 0)) {
            digest = has_digest ? digest : frame_digest(image);
            has_digest = true;
            if (digest_equals(&digest, &frame->pixels)) {
                return frame;
            }
        }
    }
    return NULL;
}

enum engram_status photo_find(const struct model *model, const struct detect_options *options,
                              const struct engram_image *frame, struct engram_detections *found,
                              struct engram_match *matches)
{
    const struct model_frame *taught = find_taught(model, frame);
    struct engram_box *boxes = calloc((taught ? taught->object_count : 0) + 1, sizeof *boxes);
    if (!boxes) {
        return ENGRAM_NO_MEMORY;
    }
    struct engram_frame described =
        taught ? describe_frame(model, taught, boxes) : (struct engram_frame){0};
    struct engram_detector_query query = {
        .min_size = options->min_size,
        .max_size = options->max_size,
        .min_score = options->min_score,
        .top_k = options->top_k,
        .min_match = photo_min_score(model),
        .taught = taught ? &described : NULL,
    };
    enum engram_status status = engram_detect(detector_of(model), photo_memory_of(model), frame,
                                              &query, options->work, found, matches);
    free(boxes);
    return status;
}

static enum engram_status detect(const struct model *model, const struct detect_options *options,
                                 const struct engram_image *frame, struct fields *fields,
                                 struct detections *detections)
{
    struct engram_detections found = {0};
    struct engram_match *matches = malloc(COUNT_OF(found.items) * options->top_k * sizeof *matches);
    enum engram_status status =
        matches ? photo_find(model, options, frame, &found, matches) : ENGRAM_NO_MEMORY;
    detections->count = found.count;
    detections->is_truncated = found.is_truncated;
    for (size_t i = 0; i < found.count; i++) {
        detections->items[i] = report(model, &found.items[i], fields);
    }
    free(matches);
    return status;
}

static size_t scan_memory(const struct model *model, size_t width, size_t height, size_t threads)
{
    struct engram_image frame = {.width = width, .height = height, .channels = 3};
    return engram_detect_memory(detector_of(model), &frame, threads);
}

const struct detect_task photo_detect_task = {check, scan_memory, detect};
