#include "server/api/inputs/walk.h"

#include "server/api/inputs/boxes.h"
#include "server/media/format.h"
#include "server/media/hard_links.h"
#include "server/media/multipart.h"
#include "server/models/labels.h"

enum {
    COPY_BYTES = 64 * 1024,
    COPIES_BETWEEN_RELEASES = 128,
};

struct walk {
    const struct http_request *request;
    const char *charset;
    file_visitor *visit;
    void *context;
    size_t files; /* that have been visited */
};

/* `whole` has the label and the part's number that all the files share. */
static bool walk_archive(struct walk *walk, struct walked_file whole, struct error *error)
{
    struct span bytes = whole.rest;
    struct packed_archive packed = {bytes, walk->charset, http_body_spool(walk->request)};
    struct archive_reader *archive = archive_reader_open(packed, error);
    struct hard_links links = {.tar = packed, .contents = http_new_spool(walk->request)};
    const struct archive_file *member = NULL;
    bool ok = archive && boxes_forbid_in_query(walk->request, error) &&
              archive_reader_next(archive, &member, error);
    while (ok && member) {
        struct span linked = {0};
        ok = !member->target || hard_links_find(&links, member->target, &linked, error);
        struct walked_file file = {
            .path = member->path,
            .size = linked.data ? linked.size : member->size,
            .index = walk->files++,
            .part = whole.part,
            .done = (size_t)(archive_reader_progress(archive) * (double)bytes.size),
            .total = bytes.size,
            .label = whole.label,
            .is_in_archive = true,
            .is_link = member->is_link && !linked.data,
            .archive = linked.data ? NULL : archive,
            .rest = linked,
            .body = packed.spool,
        };
        ok = ok && walk->visit(walk->context, &file, error) &&
             archive_reader_next(archive, &member, error);
    }
    hard_links_free(&links);
    archive_reader_close(archive);
    return ok;
}

enum part_role {
    PART_LABEL,
    PART_FILE,
    PART_UNCHOSEN, /* a browser's file field that was left empty */
    PART_UNKNOWN,
};

static enum part_role role_of(const struct multipart_part *part)
{
    bool is_media = format_detect(part->content) != FORMAT_UNKNOWN;
    if (strcmp(part->name, "label") == 0 && !(part->has_filename && is_media)) {
        return PART_LABEL;
    }
    if (part->has_filename) {
        return part->filename[0] || part->content.size > 0 ? PART_FILE : PART_UNCHOSEN;
    }
    return is_media ? PART_FILE : PART_UNKNOWN;
}

/* A form, with what a first pass over its parts has found. */
struct form {
    struct multipart parts;
    struct buffer labels; /* of struct span */
    size_t label_count, file_count;
};

static bool note_part(struct form *form, const struct multipart_part *part, struct error *error)
{
    enum part_role role = role_of(part);
    form->file_count += role == PART_FILE;
    form->label_count += role == PART_LABEL;
    if (role == PART_UNKNOWN) {
        return FAIL(error, ERROR_INVALID_MULTIPART,
                    "the field \"%s\" is neither a file nor a label; with curl, attach a file as "
                    "-F image=@FILE",
                    part->name);
    }
    struct span label = part->content;
    return role != PART_LABEL ||
           (label_clean(&label, error) &&
            (buffer_append(&form->labels, &label, sizeof label) || error_no_memory(error)));
}

/* The caller frees form->labels. */
static bool open_form(struct form *form, const struct http_request *request, struct error *error)
{
    if (!multipart_open(&form->parts, http_body(request), http_header(request, "Content-Type"),
                        error)) {
        return false;
    }
    form->parts.spool = http_body_spool(request);
    struct multipart rest = form->parts;
    for (size_t parts = 0; !rest.finished; parts++) {
        struct multipart_part part;
        if (!multipart_next(&rest, &part, error) || !note_part(form, &part, error)) {
            return false;
        }
        if (form->file_count > LIMIT_BATCH_INPUTS || parts > 2 * (size_t)LIMIT_BATCH_INPUTS) {
            return FAIL(error, ERROR_TOO_MANY_INPUTS,
                        "a form has at most %d files; send an archive", LIMIT_BATCH_INPUTS);
        }
    }
    if (form->label_count > 1 && form->label_count != form->file_count) {
        return FAIL(error, ERROR_INVALID_LABEL,
                    "the form has %zu label fields for %zu files; send one for all, or one for "
                    "each",
                    form->label_count, form->file_count);
    }
    return form->file_count <= 1 || boxes_forbid_in_query(request, error);
}

/* For bytes without a name, browsers send "blob", and Python's requests the field's name. */
static bool has_made_up_name(const struct multipart_part *part)
{
    return strcmp(part->filename, "blob") == 0 ||
           (strcmp(part->filename, part->name) == 0 && !strchr(part->filename, '.'));
}

static bool walk_part(struct walk *walk, const struct form *form, const struct multipart_part *part,
                      size_t number, struct error *error)
{
    const struct span *labels = (const void *)form->labels.data;
    struct walked_file file = {
        .path = part->filename,
        .size = part->content.size,
        .index = walk->files,
        .done = number + 1,
        .total = form->file_count,
        .label = labels ? labels[number % form->label_count] : (struct span){0},
        .is_made_up = has_made_up_name(part),
        .rest = part->content,
        .body = http_body_spool(walk->request),
    };
    if (format_is_archive(format_detect(part->content))) {
        file.part = number + 1;
        return walk_archive(walk, file, error);
    }
    walk->files++;
    return walk->visit(walk->context, &file, error);
}

bool walk_files(const struct http_request *request, const char *charset, file_visitor *visit,
                void *context, struct error *error)
{
    struct walk walk = {request, charset, visit, context, 0};
    if (format_is_archive(format_detect(http_body(request)))) {
        return walk_archive(&walk, (struct walked_file){.rest = http_body(request)}, error);
    }
    struct form form = {0};
    bool ok = open_form(&form, request, error);
    for (size_t files = 0; ok && files < form.file_count;) {
        struct multipart_part part;
        ok = multipart_next(&form.parts, &part, error) &&
             (role_of(&part) != PART_FILE || walk_part(&walk, &form, &part, files++, error));
    }
    buffer_free(&form.labels);
    return ok;
}

bool walk_count_labels(const struct http_request *request, size_t *count, struct error *error)
{
    struct form form = {0};
    bool ok =
        format_is_archive(format_detect(http_body(request))) || open_form(&form, request, error);
    *count = form.label_count;
    buffer_free(&form.labels);
    return ok;
}

bool walk_take(struct walked_file *file, void *block, size_t size, struct error *error)
{
    if (file->is_link) {
        return archive_reader_read(file->archive, &(struct buffer){0},
                                   error); /* which refuses it */
    }
    if (file->archive) {
        return archive_reader_take(file->archive, block, size, error);
    }
    memcpy(block, file->rest.data, size);
    file->rest = span_after(file->rest, size);
    return true;
}

bool walk_copy(struct walked_file *file, struct span start, struct spool *copy, struct error *error)
{
    uint8_t block[COPY_BYTES];
    bool ok = spool_append(copy, start.data, start.size, error);
    for (uint64_t rest = file->size - start.size, count = 1; ok && rest > 0; count++) {
        size_t size = rest < sizeof block ? rest : sizeof block;
        ok = walk_take(file, block, size, error) && spool_append(copy, block, size, error);
        rest -= size;
        if (count % COPIES_BETWEEN_RELEASES == 0) {
            spool_release_view(file->body);
        }
    }
    return ok;
}

bool walk_read(struct walked_file *file, struct buffer *owned, struct span *content,
               struct error *error)
{
    *content = file->rest;
    if (!file->is_in_archive) {
        return file->size <= LIMIT_BODY_BYTES ||
               FAIL(error, ERROR_BODY_TOO_LARGE,
                    "\"%.400s\" is too large: a file in a form may have %d MiB, unless it is a "
                    "video or an archive",
                    file->path, (int)(LIMIT_BODY_BYTES / MEBIBYTE));
    }
    /* What a hard link refers to lasts only as long as the walk. */
    bool ok = file->archive ? archive_reader_read(file->archive, owned, error)
                            : buffer_append(owned, file->rest.data, file->rest.size) ||
                                  error_no_memory(error);
    *content = buffer_span(owned);
    return ok;
}
