/* Archives, and multipart forms, whose files may be archives too. */
#include "server/api/inputs/body.h"

#include "server/api/inputs/boxes.h"
#include "server/media/format.h"

enum {
    BLOCK_BYTES = 16 * 1024,
    FILES_BETWEEN_REPORTS = 256, /* of progress, while the files are listed */
};

struct upload_files {
    const struct http_request *request;
    struct input_reader *reader;
    struct naming naming;
    struct dataset *dataset;
};

/* `block` holds the file's first `taken` bytes. */
static bool list_text(struct dataset *dataset, struct dataset_file name, struct walked_file *file,
                      uint8_t *block, size_t taken, struct error *error)
{
    struct spool *text = NULL;
    if (!dataset_add_text(dataset, name, file->size, &text, error)) {
        return false;
    }
    for (uint64_t rest = file->size; text && rest > 0;) {
        if (!spool_append(text, block, taken, error)) {
            return false;
        }
        rest -= taken;
        taken = rest < BLOCK_BYTES ? rest : BLOCK_BYTES;
        if (taken > 0 && !walk_take(file, block, taken, error)) {
            return false;
        }
    }
    return true;
}

/* A damaged x.png must be reported, and a picture without an extension must be read. */
static bool list_named(struct dataset *dataset, struct dataset_file name, struct walked_file *file,
                       struct error *error)
{
    if (archive_path_is_litter(name.path)) {
        return dataset_add_other(dataset, error);
    }
    if (format_path_claims_picture(name.path)) {
        return dataset_add_picture(dataset, name, error);
    }
    uint8_t block[BLOCK_BYTES];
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
    return dataset_wants_text(dataset, name.path, span_of(block, taken))
               ? list_text(dataset, name, file, block, taken, error)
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
        ok = archive_path_clean(file->path, true, NULL, &cleaned, error);
        name.path = (const char *)cleaned.data;
    }
    ok = ok && list_named(files->dataset, name, file, error);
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
        return entry.use == USE_NONE || report_skip(&files->reader->report, file->path, error);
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
