/* Archives, and multipart forms, whose files may be archives too. */
#include "server/api/inputs/body.h"

#include "server/api/inputs/boxes.h"
#include "server/media/format.h"

#include <strings.h>

enum {
    FILES_BETWEEN_REPORTS = 256, /* of progress, while the files are listed */
};

struct upload_files {
    const struct http_request *request;
    struct input_reader *reader;
    struct naming naming;
    struct dataset *dataset;
};

/* `start` has been taken from the file. */
static bool list_text(struct dataset *dataset, struct dataset_file name, struct walked_file *file,
                      struct span start, struct error *error)
{
    struct spool *text = NULL;
    return dataset_add_text(dataset, name, file->size, &text, error) &&
           (!text || walk_copy(file, start, text, error));
}

static bool has_ending(const char *path, const char *ending)
{
    return strlen(path) >= strlen(ending) &&
           strcasecmp(path + strlen(path) - strlen(ending), ending) == 0;
}

/* A GoPro keeps a small copy of a video as .LRV, and a DJI camera as .LRF. */
static bool is_litter(const char *path)
{
    return archive_path_is_litter(path) || has_ending(path, ".lrv") || has_ending(path, ".lrf");
}

static bool is_side_file(const struct input_options *options, const char *path)
{
    return options->side_extension && has_ending(path, options->side_extension) && !is_litter(path);
}

static bool is_video(const char *path, struct span start)
{
    return format_is_video(format_detect(start)) || format_path_claims_video(path);
}

static bool read_side_file(const struct input_options *options, struct walked_file *file,
                           struct error *error)
{
    struct buffer owned = {0};
    struct span bytes;
    bool ok = walk_read(file, &owned, &bytes, error) &&
              options->read_side_file(options->context, file->path, bytes, error);
    buffer_free(&owned);
    return ok;
}

/* A damaged x.png must be reported, and a picture without an extension must be read. */
static bool list_named(struct upload_files *files, struct dataset_file name,
                       struct walked_file *file, struct error *error)
{
    struct dataset *dataset = files->dataset;
    if (is_litter(name.path)) {
        return dataset_add_other(dataset, error);
    }
    if (is_side_file(&files->reader->options, file->path)) {
        return read_side_file(&files->reader->options, file, error) &&
               dataset_add_other(dataset, error);
    }
    if (format_path_claims_picture(name.path)) {
        return dataset_add_picture(dataset, name, error);
    }
    uint8_t block[FORMAT_PREFIX_BYTES];
    size_t taken = file->size < FORMAT_PREFIX_BYTES ? file->size : FORMAT_PREFIX_BYTES;
    if (file->is_link) {
        return dataset_add_other(dataset, error);
    }
    if (!walk_take(file, block, taken, error)) {
        return false;
    }
    if (file->size <= LIMIT_BODY_BYTES && format_is_picture(format_detect(span_of(block, taken)))) {
        return dataset_add_picture(dataset, name, error);
    }
    files->reader->video_count += is_video(name.path, span_of(block, taken));
    return dataset_wants_text(dataset, name.path, span_of(block, taken))
               ? list_text(dataset, name, file, span_of(block, taken), error)
               : dataset_add_other(dataset, error);
}

static bool list_file(void *context, struct walked_file *file, struct error *error)
{
    struct upload_files *files = context;
    struct dataset_file name = {file->path, file->part, .is_loose = !file->is_in_archive};
    struct buffer cleaned = {0};
    bool ok = (file->index + 1) % FILES_BETWEEN_REPORTS != 0 ||
              engram_work_proceed(files->reader->options.work, "reading", 0, file->total) ||
              error_check(error, ENGRAM_CANCELLED);
    if (ok && name.is_loose && file->path[strspn(file->path, "./\\")]) {
        ok = archive_path_clean(file->path, true, &cleaned, error);
        name.path = (const char *)cleaned.data;
    }
    ok = ok && list_named(files, name, file, error);
    buffer_free(&cleaned);
    return ok;
}

static bool annotate(struct source *source, const struct dataset_entry *entry, struct error *error)
{
    source->marks.is_annotated = true;
    source->marks.is_from_file = true;
    source->marks.drawn_on = entry->markup.drawn_on;
    for (size_t i = 0; i < entry->markup.count; i++) {
        if (!source_add_object(source, entry->markup.marks[i], error)) {
            return false;
        }
    }
    return true;
}

static bool describe(struct upload_files *files, const struct walked_file *file,
                     const struct dataset_entry *entry, struct source *source, struct error *error)
{
    source->id = file->path[0] ? report_name_json(file->path) : NULL;
    source->index = files->reader->source_count;
    if (!file->is_in_archive) {
        boxes_add_from_query(files->request, source);
    }
    return ((source->id || !file->path[0] || error_no_memory(error)) &&
            (entry->use == USE_FRAME ? annotate(source, entry, error)
                                     : naming_label(&files->naming, file, entry, source, error))) ||
           source_blame(source, error);
}

/* ffmpeg has to seek in a video, and may see nothing else of the body, so it gets a copy. */
static bool read_video(struct upload_files *files, struct walked_file *file, struct span start,
                       struct error *error)
{
    struct spool copy = http_new_spool(files->request);
    struct video_file video = {.spool = &copy, .name = file->path[0] ? file->path : NULL};
    bool ok = walk_copy(file, start, &copy, error) && spool_view(&copy, &video.bytes, error) &&
              video_read(files->request, video, files->reader, error);
    spool_free(&copy);
    return ok;
}

/* A file that is no picture, and no annotation. */
static bool read_other(struct upload_files *files, struct walked_file *file, struct error *error)
{
    const struct input_options *options = &files->reader->options;
    if (is_side_file(options, file->path)) {
        return true;
    }
    if (is_litter(file->path) || !options->takes_videos ||
        (file->is_link && !format_path_claims_video(file->path))) {
        return report_skip(&files->reader->report, file->path, error);
    }
    uint8_t block[FORMAT_PREFIX_BYTES];
    struct span start = span_of(block, file->size < sizeof block ? file->size : sizeof block);
    return walk_take(file, block, start.size, error) &&
           (is_video(file->path, start) ? read_video(files, file, start, error)
                                        : report_skip(&files->reader->report, file->path, error));
}

static bool read_file(void *context, struct walked_file *file, struct error *error)
{
    struct upload_files *files = context;
    struct dataset_entry entry;
    files->reader->done = file->done;
    files->reader->total = file->total;
    if (!dataset_describe(files->dataset, file->index, &entry, error)) {
        return false;
    }
    if (entry.use == USE_SKIP || entry.use == USE_NONE) {
        return entry.use == USE_NONE || read_other(files, file, error);
    }
    struct source source = {0};
    if (!walk_read(file, &source.content.owned, &source.content.bytes, error) ||
        !describe(files, file, &entry, &source, error)) {
        source_free(&source);
        return false;
    }
    return input_reader_add(files->reader, &source, error);
}

static bool resolve(struct upload_files *files, struct error *error)
{
    struct report *report = &files->reader->report;
    struct dataset_summary summary;
    bool ok = dataset_resolve(files->dataset, &summary, error);
    report->split = summary.split;
    for (enum note note = 0; ok && note < NOTE_COUNT; note++) {
        ok = report_note(report, note, summary.notes[note].count, summary.notes[note].first, error);
    }
    return ok;
}

bool files_read(const struct http_request *request, struct input_reader *reader,
                struct error *error)
{
    struct upload_files files = {.request = request, .reader = reader};
    struct dataset_options options;
    if (!naming_read(&files.naming, request, reader, &options, error)) {
        return false;
    }
    reader->readings = options.readings;
    files.dataset = dataset_create(&options);
    bool ok = (files.dataset || error_no_memory(error)) &&
              walk_files(request, options.charset, list_file, &files, error) &&
              resolve(&files, error) &&
              walk_files(request, options.charset, read_file, &files, error);
    dataset_free(files.dataset);
    return ok;
}
