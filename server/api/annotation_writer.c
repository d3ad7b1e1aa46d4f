#include "server/api/annotation_writer.h"

#include "server/api/file_names.h"
#include "server/api/inputs/report.h"
#include "server/datasets/names.h"
#include "server/media/picture.h"

#include <unistr.h>

#include <stdlib.h>

enum {
    GREY = 128
};

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Sorted, so that a class has one number in all that a model gives out. */
static bool number_classes(struct annotation_writer *writer, struct error *error)
{
    const struct model *model = writer->call->model;
    struct string_set labels = {0};
    uint32_t number = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < model_count(model); i++) {
        const char *label = model_label(model, i);
        ok = !label || string_set_add(&labels, span_of_text(label), &number, error);
    }
    size_t count = string_set_count(&labels);
    if (count > 0) {
        qsort(labels.by_number.data, count, sizeof(char *), compare_texts);
    }
    for (uint32_t i = 1; ok && i <= count; i++) {
        ok = string_set_add(&writer->classes, span_of_text(string_set_text(&labels, i)), &number,
                            error);
    }
    string_set_free(&labels);
    return ok;
}

bool annotation_writer_start(struct annotation_writer *writer, struct error *error)
{
    struct http_response *response = writer->call->response;
    bool is_tar = writer->has_pictures || !writer->is_coco;
    response->content_type = is_tar ? TAR_MEDIA_TYPE : HTTP_JSON;
    writer->tar.output = &response->body;
    writer->images = writer->annotations = http_new_spool(writer->call->request);
    return number_classes(writer, error);
}

/* Gives the path of a frame's picture, less its extension. */
static bool name_frame(struct annotation_writer *writer, struct span path, struct buffer *stem,
                       struct span *extension, struct error *error)
{
    struct span name = path_take_last(&path);
    size_t stem_size = name_claims_picture(name) ? name_stem(name).size : name.size;
    *extension = writer->has_pictures ? span_of_text(".jpg") : span_after(name, stem_size);
    path = writer->has_pictures ? span_of_text("images") : path;
    while (path.size > 0) {
        struct span folder = span_take_until(&path, "/\\");
        if (!name_among(folder, NAMES("", ".", ".."))) {
            file_name_append(stem, folder, false);
            buffer_append(stem, "/", 1);
        }
    }
    file_name_append(stem, span_of(name.data, stem_size), writer->has_pictures);
    return file_name_take(&writer->stems, stem, error);
}

/* The number of a label's class, from 1. A region to ignore has none, and COCO wants one. */
static bool class_of(struct annotation_writer *writer, const char *label, uint32_t *number,
                     struct error *error)
{
    *number = 1;
    return (!label && string_set_count(&writer->classes) > 0) ||
           string_set_add(&writer->classes, span_of_text(label ? label : "ignored"), number, error);
}

/* Ends an item of a list, adds it to the `items` on a line of its own, and frees it. */
static bool add_item(struct spool *items, struct json_writer *item, struct error *error)
{
    json_writer_finish(item);
    bool ok = (!json_writer_has_failed(item) || error_no_memory(error)) &&
              spool_append(items, ",\n", items->size > 0 ? 2 : 0, error) &&
              spool_append(items, item->text.data, item->text.size, error);
    buffer_free(&item->text);
    return ok;
}

static bool add_coco(struct annotation_writer *writer, const struct written_frame *frame,
                     const char *picture, struct error *error)
{
    size_t id = string_set_count(&writer->stems);
    struct json_writer item = json_writer_start();
    fields_open_object(&item.fields, NULL);
    fields_count(&item.fields, "id", id);
    fields_text(&item.fields, "file_name", picture);
    fields_count(&item.fields, "width", frame->width);
    fields_count(&item.fields, "height", frame->height);
    bool ok = add_item(&writer->images, &item, error);
    for (size_t i = 0; ok && i < frame->object_count; i++) {
        const struct written_object *object = &frame->objects[i];
        struct box box = object->box;
        uint32_t category = 0;
        if (!class_of(writer, object->label, &category, error)) {
            return false;
        }
        item = json_writer_start();
        fields_open_object(&item.fields, NULL);
        fields_count(&item.fields, "id", ++writer->annotation_count);
        fields_count(&item.fields, "image_id", id);
        fields_count(&item.fields, "category_id", category);
        fields_box(&item.fields, "bbox",
                   (struct box){box.x1, box.y1, box.x2 - box.x1, box.y2 - box.y1});
        fields_open_list(&item.fields, "segmentation"); /* CVAT needs it, and "licenses" too */
        fields_close(&item.fields);
        fields_real(&item.fields, "area", (box.x2 - box.x1) * (box.y2 - box.y1));
        fields_count(&item.fields, "iscrowd", object->label == NULL);
        if (!isnan(object->score)) {
            fields_real(&item.fields, "score", object->score);
        }
        ok = add_item(&writer->annotations, &item, error);
    }
    return ok;
}

/* Ultralytics looks for a picture's text with labels/ in place of the last images/ of its path. */
static void name_text(struct annotation_writer *writer, const char *stem, struct buffer *path)
{
    const char *last = NULL;
    for (const char *at = strstr(stem, "images/"); at; at = strstr(at + 1, "images/")) {
        last = at == stem || at[-1] == '/' ? at : last;
    }
    writer->lies_elsewhere |= last && last != stem;
    buffer_printf(path, "%.*slabels/%s", last ? (int)(last - stem) : 0, stem,
                  last ? last + strlen("images/") : stem);
}

static bool add_yolo(struct annotation_writer *writer, const struct written_frame *frame,
                     const char *stem, struct error *error)
{
    double width = (double)frame->width;
    double height = (double)frame->height;
    struct buffer text = {0};
    struct buffer path = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < frame->object_count; i++) {
        struct box box = frame->objects[i].box;
        uint32_t number = 0;
        if (frame->objects[i].label) {
            ok = class_of(writer, frame->objects[i].label, &number, error);
            buffer_printf(&text, "%u %.6f %.6f %.6f %.6f\n", number - 1,
                          (box.x1 + box.x2) / 2 / width, (box.y1 + box.y2) / 2 / height,
                          (box.x2 - box.x1) / width, (box.y2 - box.y1) / height);
        }
    }
    name_text(writer, stem, &path);
    ok = ok && file_name_take(&writer->texts, &path, error) &&
         ((buffer_printf(&path, ".txt") && !text.failed) || error_no_memory(error)) &&
         tar_writer_add(&writer->tar, (const char *)path.data, buffer_span(&text), error);
    buffer_free(&text);
    buffer_free(&path);
    return ok;
}

/* Fills the regions to ignore with grey, but for the objects that lie in them. */
static bool paint_regions(const struct written_frame *frame, struct buffer *jpeg,
                          struct error *error)
{
    struct picture picture = {0};
    bool *is_painted = calloc(frame->width, sizeof *is_painted); /* in one row */
    bool ok =
        (is_painted || error_no_memory(error)) && picture_decode(frame->jpeg, &picture, error);
    const struct engram_image *image = &picture.image;
    for (size_t y = 0; ok && y < frame->height; y++) {
        memset(is_painted, false, frame->width);
        for (size_t i = 0; i < 2 * frame->object_count;
             i++) { /* the regions, and then the others */
            const struct written_object *object = &frame->objects[i % frame->object_count];
            struct box box = object->box;
            bool is_region = !object->label;
            if (is_region == (i < frame->object_count) && (double)y + 1 > box.y1 &&
                (double)y < box.y2) {
                memset(is_painted + (size_t)box.x1, is_region,
                       (size_t)ceil(box.x2) - (size_t)box.x1);
            }
        }
        for (size_t x = 0; x < frame->width; x++) {
            if (is_painted[x]) {
                memset(picture.pixels + y * image->stride + x * image->channels, GREY,
                       image->channels);
            }
        }
    }
    ok = ok && picture_encode_jpeg(image, jpeg, error);
    picture_free(&picture);
    free(is_painted);
    return ok;
}

static bool add_picture(struct annotation_writer *writer, const struct written_frame *frame,
                        const char *path, struct error *error)
{
    struct buffer painted = {0};
    bool paints = false;
    for (size_t i = 0; !writer->is_coco && i < frame->object_count; i++) {
        paints |= !frame->objects[i].label;
    }
    bool ok =
        (!paints || paint_regions(frame, &painted, error)) &&
        tar_writer_add(&writer->tar, path, paints ? buffer_span(&painted) : frame->jpeg, error);
    buffer_free(&painted);
    return ok;
}

bool annotation_writer_add(struct annotation_writer *writer, const struct written_frame *frame,
                           struct error *error)
{
    struct buffer path = {0};
    struct span extension;
    bool ok = name_frame(writer, frame->path, &path, &extension, error) &&
              (writer->is_coco || add_yolo(writer, frame, (const char *)path.data, error)) &&
              (buffer_append(&path, extension.data, extension.size) || error_no_memory(error)) &&
              (!writer->is_coco || add_coco(writer, frame, (const char *)path.data, error)) &&
              (!writer->has_pictures || add_picture(writer, frame, (const char *)path.data, error));
    buffer_free(&path);
    return ok;
}

static bool append_text(struct spool *file, const char *text, struct error *error)
{
    return spool_append(file, text, strlen(text), error);
}

static bool append_list(struct spool *file, const char *name, struct spool *items,
                        struct error *error)
{
    struct span rest;
    bool ok = append_text(file, ",\n\"", error) && append_text(file, name, error) &&
              append_text(file, "\":[\n", error) && spool_view(items, &rest, error);
    while (ok && rest.size > 0) {
        size_t size = rest.size < MEBIBYTE ? rest.size : MEBIBYTE;
        ok = spool_append(file, rest.data, size, error);
        spool_release_view(items);
        rest = span_after(rest, size);
    }
    spool_free(items);
    return ok && append_text(file, "]", error);
}

static bool finish_coco(struct annotation_writer *writer, const char *report, struct error *error)
{
    struct spool categories = {0};
    struct spool apart = http_new_spool(writer->call->request);
    struct spool *file = writer->has_pictures ? &apart : &writer->call->response->body;
    struct span text;
    bool ok = true;
    for (uint32_t i = 1; ok && i <= string_set_count(&writer->classes); i++) {
        struct json_writer item = json_writer_start();
        fields_open_object(&item.fields, NULL);
        fields_count(&item.fields, "id", i);
        fields_text(&item.fields, "name", string_set_text(&writer->classes, i));
        ok = add_item(&categories, &item, error);
    }
    ok = ok && append_text(file, "{\"licenses\":[],\"info\":", error) &&
         append_text(file, report, error) && append_list(file, "categories", &categories, error) &&
         append_list(file, "images", &writer->images, error) &&
         append_list(file, "annotations", &writer->annotations, error) &&
         append_text(file, "}\n", error) &&
         (!writer->has_pictures || (spool_view(file, &text, error) &&
                                    tar_writer_add(&writer->tar, "annotations.json", text, error) &&
                                    tar_writer_finish(&writer->tar, error)));
    spool_free(&categories);
    spool_free(&apart);
    return ok;
}

/* In quotes, so that `no` and `30` stay text. YAML takes some characters for the ends of lines. */
static void append_yaml_text(struct buffer *yaml, const char *text)
{
    buffer_append(yaml, "\"", 1);
    ucs4_t letter = 0;
    for (const uint8_t *at = (const uint8_t *)text, *next; (next = u8_next(&letter, at));
         at = next) {
        if (letter == 0x2028 || letter == 0x2029 || letter == 0xfeff || (letter | 1) == 0xffff) {
            buffer_printf(yaml, "\\u%04x", letter);
        } else {
            buffer_append(yaml, "\\", letter == '"' || letter == '\\');
            buffer_append(yaml, at, (size_t)(next - at));
        }
    }
    buffer_append(yaml, "\"", 1);
}

static bool finish_yolo(struct annotation_writer *writer, const char *report, struct error *error)
{
    struct buffer yaml = {0};
    size_t count = string_set_count(&writer->classes);
    const char *pictures = writer->lies_elsewhere ? "." : "images";
    if (strcmp(report, "{}") != 0) {
        buffer_printf(&yaml, "# %s\n", report);
    }
    buffer_printf(&yaml, "train: %s\nval: %s\nnames:%s\n", pictures, pictures, count ? "" : " {}");
    for (uint32_t i = 1; i <= count; i++) {
        buffer_printf(&yaml, "  %u: ", i - 1);
        append_yaml_text(&yaml, string_set_text(&writer->classes, i));
        buffer_append(&yaml, "\n", 1);
    }
    bool ok = (!yaml.failed || error_no_memory(error)) &&
              tar_writer_add(&writer->tar, "data.yaml", buffer_span(&yaml), error) &&
              tar_writer_finish(&writer->tar, error);
    buffer_free(&yaml);
    return ok;
}

bool annotation_writer_finish(struct annotation_writer *writer, const struct report *report,
                              struct error *error)
{
    json_t *members = report ? report_add_to(json_object(), report) : json_object();
    char *text = json_dumps(members, JSON_ENSURE_ASCII);
    bool ok = text ? (writer->is_coco ? finish_coco : finish_yolo)(writer, text, error)
                   : error_no_memory(error);
    json_decref(members);
    free(text);
    return ok;
}

void annotation_writer_free(struct annotation_writer *writer)
{
    tar_writer_free(&writer->tar);
    string_set_free(&writer->classes);
    string_set_free(&writer->stems);
    string_set_free(&writer->texts);
    spool_free(&writer->images);
    spool_free(&writer->annotations);
}
