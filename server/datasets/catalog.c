#include "server/datasets/catalog.h"

#include "server/base/text.h"
#include "server/media/charset.h"
#include "server/models/labels.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define MOST_EFFORT (2048 * MEBIBYTE)
#define FARTHEST_COORDINATES 1e30 /* no sum or product of them overflows */
#define TOO_LARGE UINT32_MAX      /* as the size of a text that was not kept */

struct dataset *dataset_create(const struct dataset_options *options)
{
    struct dataset *dataset = malloc(sizeof *dataset);
    if (dataset) {
        struct spool spool = options->empty_spool;
        *dataset = (struct dataset){*options, spool, spool, .key_spool = spool};
    }
    return dataset;
}

void dataset_free(struct dataset *dataset)
{
    if (!dataset) {
        return;
    }
    spool_free(&dataset->path_spool);
    spool_free(&dataset->text_spool);
    spool_free(&dataset->key_spool);
    string_set_free(&dataset->folder_keys);
    string_set_free(&dataset->labels);
    struct buffer *buffers[] = {&dataset->files,   &dataset->folders, &dataset->annotations,
                                &dataset->objects, &dataset->keys,    &dataset->sought,
                                &dataset->decoded, &dataset->marks};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        buffer_free(buffers[i]);
    }
    free(dataset);
}

static bool add_file(struct dataset *dataset, struct dataset_file given, struct file file,
                     struct error *error)
{
    file.path = (uint32_t)dataset->path_spool.size;
    file.part = (uint16_t)given.part;
    file.is_loose = given.is_loose;
    if (catalog_file_count(dataset) == LIMIT_ARCHIVE_FILES ||
        dataset->path_spool.size > LIMIT_DATASET_PATH_BYTES) {
        return FAIL(error, ERROR_ARCHIVE_TOO_LARGE,
                    "the request has more than %d files, or %" PRIu64 " MiB of paths; split it up",
                    LIMIT_ARCHIVE_FILES, LIMIT_DATASET_PATH_BYTES / MEBIBYTE);
    }
    return spool_append(&dataset->path_spool, given.path, strlen(given.path) + 1, error) &&
           (buffer_append(&dataset->files, &file, sizeof file) || error_no_memory(error));
}

bool dataset_add_picture(struct dataset *dataset, struct dataset_file file, struct error *error)
{
    return add_file(dataset, file, (struct file){.type = FILE_PICTURE}, error);
}

bool dataset_add_other(struct dataset *dataset, struct error *error)
{
    return add_file(dataset, (struct dataset_file){.path = ""}, (struct file){0}, error);
}

bool dataset_add_text(struct dataset *dataset, struct dataset_file file, uint64_t size,
                      struct spool **text, struct error *error)
{
    size_t start = dataset->text_spool.size;
    bool fits = size <= LIMIT_ANNOTATION_BYTES && start + size <= LIMIT_DATASET_TEXT_BYTES;
    *text = fits ? &dataset->text_spool : NULL;
    struct file added = {
        .type = FILE_TEXT, .text = (uint32_t)start, .size = fits ? (uint32_t)size : TOO_LARGE};
    return add_file(dataset, file, added, error);
}

/* Adds the folders of `path` that are new, and gives the index of the last. */
static bool find_folder(struct dataset *dataset, struct span path, uint32_t *index,
                        struct error *error)
{
    for (*index = 0; path.size > 0;) {
        struct folder folder = {span_take_until(&path, "/"), *index,
                                .depth = catalog_folder(dataset, *index)->depth + 1};
        if (!string_set_add_under(&dataset->folder_keys, folder.parent, folder.name, index,
                                  error)) {
            return false;
        }
        if (*index > LIMIT_DATASET_FOLDERS) {
            return FAIL(error, ERROR_ARCHIVE_TOO_LARGE,
                        "the files lie in more than %d folders; split them up",
                        LIMIT_DATASET_FOLDERS);
        }
        if (*index == catalog_folder_count(dataset) &&
            !buffer_append(&dataset->folders, &folder, sizeof folder)) {
            return error_no_memory(error);
        }
    }
    return true;
}

bool catalog_seal(struct dataset *dataset, struct error *error)
{
    struct folder root = {.name = span_of_text("")};
    if (!spool_view(&dataset->path_spool, &dataset->paths, error) ||
        !spool_view(&dataset->text_spool, &dataset->texts, error) ||
        !(buffer_append(&dataset->folders, &root, sizeof root) || error_no_memory(error))) {
        return false;
    }
    struct span last = root.name;
    uint32_t index = 0;
    uint32_t picture_folder = 0;
    for (size_t i = 0; i < catalog_file_count(dataset); i++) {
        struct file *file = catalog_file(dataset, i);
        const char *path = catalog_path(dataset, file);
        const char *slash = strrchr(path, '/');
        struct span folder = span_of(path, slash ? (size_t)(slash + 1 - path) : 0);
        if (!span_equals(folder, last) && !find_folder(dataset, folder, &index, error)) {
            return false;
        }
        last = folder;
        file->folder = index;
        if (file->type == FILE_PICTURE) {
            dataset->has_several_folders |= dataset->picture_count++ > 0 && index != picture_folder;
            catalog_folder(dataset, index)->leads_to_pictures = true;
            picture_folder = index;
        }
    }
    return true;
}

struct file *catalog_next(const struct dataset *dataset, enum file_type type,
                          const char *const *extensions, const struct file *file)
{
    size_t index = file ? (size_t)(file - catalog_file(dataset, 0)) + 1 : 0;
    for (; index < catalog_file_count(dataset); index++) {
        struct file *next = catalog_file(dataset, index);
        if (next->type == type &&
            (!extensions || (next->use == USE_SKIP &&
                             name_has_extension(catalog_name(dataset, next), extensions)))) {
            return next;
        }
    }
    return NULL;
}

uint32_t catalog_shared_depth(const struct dataset *dataset, const struct file *a,
                              const struct file *b)
{
    uint32_t x = a->folder;
    uint32_t y = b->folder;
    while (x != y) {
        uint32_t *later = x > y ? &x : &y;
        *later = catalog_folder(dataset, *later)->parent;
    }
    return catalog_folder(dataset, x)->depth;
}

/* Gives the encoding that XML states in its first line. */
static bool read_declaration(struct span text, char encoding[static 32])
{
    char start[128];
    text = text_trim(span_of(text.data, text.size < sizeof start ? text.size : sizeof start));
    snprintf(start, sizeof start, "%.*s", (int)text.size, (const char *)text.data);
    const char *key = strstr(start, "encoding");
    return span_starts_with(text, span_of_text("<?xml")) && key &&
           sscanf(key, "encoding = %*[\"']%31[A-Za-z0-9_-]", encoding) == 1;
}

bool catalog_text(struct dataset *dataset, const struct file *file, size_t most_bytes,
                  struct span *text, struct error *error)
{
    if (file->size > most_bytes) {
        error_set(error, ERROR_ARCHIVE_TOO_LARGE,
                  "an annotation file of its type may have %" PRIu64 " MiB, and all together "
                  "%" PRIu64 " MiB; " OR_USE_FOLDERS,
                  most_bytes / MEBIBYTE, LIMIT_DATASET_TEXT_BYTES / MEBIBYTE);
        return catalog_blame(dataset, file, 0, error);
    }
    *text = span_of(dataset->texts.data + file->text, file->size);
    char declared[32];
    const char *charset = dataset->options.charset;
    if (read_declaration(*text, declared)) {
        bool is_utf = strncasecmp(declared, "utf", strlen("utf")) == 0;
        /* Editors leave "utf-8" as it was when they save in a code page, and the bytes show it. */
        charset = !is_utf ? declared : charset_is_utf8(*text) ? NULL : charset;
    }
    return charset_to_utf8(*text, charset, &dataset->decoded, text, error) ||
           catalog_blame(dataset, file, 0, error);
}

bool catalog_label(struct dataset *dataset, struct span text, uint32_t *label, struct error *error)
{
    if (!charset_is_utf8(text)) {
        return FAIL(error, ERROR_INVALID_ANNOTATION,
                    "the label \"%.*s\" is not UTF-8; " CHARSET_ADVICE, QUOTED(text));
    }
    return label_clean(&text, error) && string_set_add(&dataset->labels, text, label, error) &&
           (*label <= LIMIT_DATASET_LABELS ||
            FAIL(error, ERROR_ARCHIVE_TOO_LARGE, "the annotations have more than %d labels",
                 LIMIT_DATASET_LABELS));
}

static bool add_item(struct buffer *items, const void *item, size_t size, uint32_t *number,
                     struct error *error)
{
    *number = (uint32_t)(items->size / size) + 1;
    if (*number > LIMIT_DATASET_OBJECTS) {
        return FAIL(error, ERROR_ARCHIVE_TOO_LARGE,
                    "the annotations name more than %d objects or pictures; split the dataset up",
                    LIMIT_DATASET_OBJECTS);
    }
    return buffer_append(items, item, size) || error_no_memory(error);
}

bool catalog_annotate(struct dataset *dataset, struct file *picture, struct annotation annotation,
                      struct error *error)
{
    annotation.previous = picture->annotation;
    return add_item(&dataset->annotations, &annotation, sizeof annotation, &picture->annotation,
                    error);
}

/* The bounds of a box that is turned about its middle, to a hundredth of a pixel. */
static struct box turned_bounds(struct box box, double degrees)
{
    double cosine = fabs(cos(degrees * M_PI / 180));
    double sine = fabs(sin(degrees * M_PI / 180));
    double width = box.x2 - box.x1;
    double height = box.y2 - box.y1;
    double wider = round((width * cosine + height * sine - width) * 50) / 100;
    double taller = round((width * sine + height * cosine - height) * 50) / 100;
    return (struct box){box.x1 - wider, box.y1 - taller, box.x2 + wider, box.y2 + taller};
}

bool catalog_add_object(struct dataset *dataset, uint32_t annotation, struct stored_object object,
                        double degrees, struct error *error)
{
    struct annotation *owner = catalog_annotation(dataset, annotation);
    struct box box = object.box;
    if (!(fabs(box.x1) + fabs(box.y1) + fabs(box.x2) + fabs(box.y2) < FARTHEST_COORDINATES)) {
        return FAIL(error, ERROR_INVALID_ANNOTATION, "a box lies far beyond any picture");
    }
    object.box = (struct box){fmin(box.x1, box.x2), fmin(box.y1, box.y2), fmax(box.x1, box.x2),
                              fmax(box.y1, box.y2)};
    owner->assumed |= box_equals(box, object.box) ? 0 : 1U << NOTE_REVERSED_CORNERS;
    object.box = turned_bounds(object.box, fmod(degrees, 180));
    owner->file->farthest = fmaxf(owner->file->farthest, (float)fmax(object.box.x2, object.box.y2));
    uint32_t earlier = owner->last_object;
    if (!add_item(&dataset->objects, &object, sizeof object, &owner->last_object, error)) {
        return false;
    }
    *(earlier ? &catalog_object(dataset, earlier)->next : &owner->first_object) =
        owner->last_object;
    return true;
}

bool catalog_spend(struct dataset *dataset, size_t bytes, struct error *error)
{
    bool is_due = (dataset->effort + bytes) / MEBIBYTE > dataset->effort / MEBIBYTE;
    dataset->effort += bytes;
    if (dataset->effort > MOST_EFFORT) {
        return FAIL(error, ERROR_ARCHIVE_TOO_LARGE,
                    "pairing the annotations with their pictures takes too long; split the dataset "
                    "up, or give its pictures names of their own");
    }
    return !is_due || engram_work_proceed(dataset->options.work, "reading", 0, 1) ||
           error_check(error, ENGRAM_CANCELLED);
}

void catalog_note(struct dataset *dataset, enum note note, const struct file *file)
{
    if (dataset->summary.notes[note].count++ == 0) {
        dataset->summary.notes[note].first = catalog_path(dataset, file);
    }
}

bool catalog_blame(const struct dataset *dataset, const struct file *file, size_t line,
                   struct error *error)
{
    if (error_http_status(error->code) >= 500 || error->code == ERROR_CANCELLED) {
        return false;
    }
    if (error_http_status(error->code) == 400) {
        error->code = ERROR_INVALID_ANNOTATION;
    }
    if (line > 0) {
        error_prefix(error, "\"%.300s\", line %zu", catalog_path(dataset, file), line);
    } else {
        error_prefix(error, "\"%.300s\"", catalog_path(dataset, file));
    }
    return false;
}
