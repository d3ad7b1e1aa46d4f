#include "server/media/archive.h"

#include "server/media/format.h"
#include "server/media/gunzip.h"

#include <archive.h>
#include <archive_entry.h>

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>

enum {
    TAR_BLOCK = 512,
    RELEASE_BYTES = 8 * MEBIBYTE,
    ZIP_RECORD_MARK = 0x504b0102, /* "PK", 1, 2 */
    ZIP_RECORD_BYTES = 46,        /* the least, in the directory */
};

struct archive_reader {
    struct archive *archive;
    struct span bytes;
    enum format format;
    const char *charset;
    const struct spool *spool;
    uint64_t unreleased; /* bytes that have passed since its view was released */

    struct gunzip *gunzip;     /* for a tar.gz */
    uint64_t unpacked;         /* by it so far */
    struct error gunzip_error; /* which libarchive would not pass on */

    uint64_t entries_seen;
    uint64_t bytes_seen;
    uint64_t zip_entries;
    bool finished;
    struct archive_file file;
    uint64_t taken; /* of its bytes */
    struct buffer path;
    struct buffer target;
};

/* libarchive converts names to the thread's locale, and drops those that do not convert. */
static locale_t utf8;

/* At start-up, because glibc never tries a locale again that it once lacked the memory to load. */
__attribute__((constructor)) static void load_locale(void)
{
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static bool refuse_method(const char *cause, struct error *error)
{
    return FAIL(error, ERROR_UNSUPPORTED_FORMAT,
                "the zip is compressed by a method that is not supported, such as Deflate64; "
                "repack it with plain Deflate, or as a tar (%s)",
                cause);
}

static bool explain(const struct archive_reader *reader, struct error *error)
{
    if (reader->gunzip_error.code != ERROR_NONE) {
        *error = reader->gunzip_error;
        return false;
    }
    if (archive_errno(reader->archive) == ENOMEM) {
        return error_no_memory(error);
    }
    const char *cause = archive_error_string(reader->archive);
    if (cause && strstr(cause, "Unsupported ZIP compression method")) {
        return refuse_method(cause, error);
    }
    return FAIL(error, ERROR_INVALID_ARCHIVE, "the %s is truncated or damaged (%s)",
                reader->format == FORMAT_ZIP ? "zip" : "tar", cause ? cause : "no cause given");
}

bool archive_check_unpacked(uint64_t bytes, struct error *error)
{
    return bytes <= LIMIT_ARCHIVE_BYTES ||
           FAIL(error, ERROR_ARCHIVE_TOO_LARGE,
                "the archive would unpack to more than %" PRIu64 " MiB; split it up",
                LIMIT_ARCHIVE_BYTES / MEBIBYTE);
}

/* Or else a mapped archive would count in full toward the memory that the process holds. */
static void pass_bytes(struct archive_reader *reader, uint64_t count)
{
    reader->unreleased += count;
    if (reader->spool && reader->unreleased >= RELEASE_BYTES) {
        spool_release_view(reader->spool);
        reader->unreleased = 0;
    }
}

static la_ssize_t on_gzip_read(struct archive *archive, void *context, const void **data)
{
    (void)archive;
    struct archive_reader *reader = context;
    struct span block;
    if (!gunzip_next(reader->gunzip, &block, &reader->gunzip_error)) {
        return ARCHIVE_FATAL;
    }
    reader->unpacked += block.size;
    pass_bytes(reader, block.size);
    if (!archive_check_unpacked(reader->unpacked, &reader->gunzip_error)) {
        return ARCHIVE_FATAL;
    }
    *data = block.data;
    return (la_ssize_t)block.size;
}

static int enable_format(struct archive *archive, enum format format)
{
    if (format == FORMAT_ZIP) {
        /* Only this reader needs the directory at the end, and so notices truncation. */
        return archive_read_support_format_zip_seekable(archive);
    }
    /* Reading on past an end marker loses no file to a blanked header, and reaches gzip's CRC. */
    int status = archive_read_support_format_tar(archive);
    return status == ARCHIVE_OK
               ? archive_read_set_format_option(archive, "tar", "read_concatenated_archives", "1")
               : status;
}

/* libarchive sees which names a zip's flag or a pax header marks as UTF-8, and decodes the rest. */
static int enable_charset(const struct archive_reader *reader)
{
    locale_t previous = uselocale(utf8);
    int status = reader->charset ? archive_read_set_format_option(reader->archive, NULL,
                                                                  "hdrcharset", reader->charset)
                                 : ARCHIVE_OK;
    uselocale(previous);
    return status;
}

/* Starts from the first entry. */
static bool start(struct archive_reader *reader, struct error *error)
{
    archive_read_free(reader->archive);
    reader->entries_seen = 0;
    reader->bytes_seen = 0;
    reader->finished = false;
    reader->archive = archive_read_new();
    if (!reader->archive || enable_format(reader->archive, reader->format) != ARCHIVE_OK ||
        enable_charset(reader) != ARCHIVE_OK) {
        return error_no_memory(error);
    }
    int status =
        reader->gunzip
            ? archive_read_open(reader->archive, reader, NULL, on_gzip_read, NULL)
            : archive_read_open_memory(reader->archive, reader->bytes.data, reader->bytes.size);
    if (status == ARCHIVE_OK) {
        return true;
    }
    explain(reader, error);
    if (reader->gunzip && !reader->gunzip_error.code && error->code == ERROR_INVALID_ARCHIVE) {
        error_set(error, ERROR_INVALID_ARCHIVE,
                  "only a tar may be sent with gzip, and this is none; send JSON, a form or a "
                  "picture uncompressed, with no Content-Encoding");
    }
    return false;
}

/* libarchive takes a tar that is cut between two files for a whole one. */
static bool finish(struct archive_reader *reader, struct error *error)
{
    la_int64_t after_last_file =
        archive_filter_bytes(reader->archive, 0) - archive_read_header_position(reader->archive);
    reader->finished = true;
    return reader->format == FORMAT_ZIP || after_last_file >= TAR_BLOCK ||
           FAIL(error, ERROR_INVALID_ARCHIVE, "the tar is truncated: it has no end marker");
}

static bool count_entry(struct archive_reader *reader, struct archive_entry *entry,
                        struct error *error)
{
    reader->entries_seen++;
    if (reader->entries_seen > LIMIT_ARCHIVE_FILES) {
        return FAIL(error, ERROR_ARCHIVE_TOO_LARGE,
                    "the archive would unpack to more than %d files; split it up",
                    LIMIT_ARCHIVE_FILES);
    }
    reader->bytes_seen += (uint64_t)archive_entry_size(entry);
    pass_bytes(reader, TAR_BLOCK + (uint64_t)archive_entry_size(entry));
    return archive_check_unpacked(reader->bytes_seen, error);
}

/* A name that cannot be decoded is left as it was stored, with a warning. */
static bool is_about_name(struct archive *archive, int status)
{
    const char *warning = archive_error_string(archive);
    return status == ARCHIVE_WARN && warning && strstr(warning, "be converted from");
}

/* Gives `entry` unless the reader has finished. */
static bool next_entry(struct archive_reader *reader, struct archive_entry **entry,
                       struct error *error)
{
    locale_t previous = uselocale(utf8);
    int status = archive_read_next_header(reader->archive, entry);
    uselocale(previous);
    if (status == ARCHIVE_EOF) {
        return finish(reader, error);
    }
    if (status >= ARCHIVE_WARN && archive_entry_is_encrypted(*entry)) {
        return FAIL(error, ERROR_INVALID_ARCHIVE, "the zip is encrypted; pack it with no password");
    }
    if (status != ARCHIVE_OK && !is_about_name(reader->archive, status)) {
        return explain(reader, error);
    }
    if (status != ARCHIVE_OK && reader->charset) {
        return FAIL(error, ERROR_INVALID_ARCHIVE,
                    "a file name in the archive cannot be read as %s; give the ?charset= of the "
                    "system that packed it, or leave that out if its names are in UTF-8",
                    reader->charset);
    }
    return count_entry(reader, *entry, error);
}

/* `get` gives the entry's path or its link's. */
static const char *stored_name(struct archive_entry *entry,
                               const char *(*get)(struct archive_entry *))
{
    locale_t previous = uselocale(utf8);
    const char *name = get(entry);
    uselocale(previous);
    return name;
}

/* A zip's headers can be read without unpacking, so it meets the limits before any work is done. */
static bool check_zip_headers(struct archive_reader *reader, struct error *error)
{
    while (!reader->finished) {
        struct archive_entry *entry;
        if (!next_entry(reader, &entry, error)) {
            return false;
        }
        const char *method = archive_format_name(reader->archive);
        if (method && strstr(method, "deflation-64")) { /* which Windows chooses for large zips */
            return refuse_method(method, error);
        }
    }
    reader->zip_entries = reader->entries_seen;
    return start(reader, error);
}

/*
 * libarchive holds about 200 bytes for each record of a zip's directory before it gives the first,
 * whatever number the zip declares. Each starts with a mark, so we count the marks.
 */
static bool check_zip_directory(struct archive_reader *reader, struct error *error)
{
    struct span zip = reader->bytes;
    size_t records = 0;
    uint32_t last_four = 0;
    bool may_exceed = zip.size / ZIP_RECORD_BYTES > LIMIT_ZIP_ENTRIES;
    for (size_t i = 0; may_exceed && i < zip.size && records <= LIMIT_ZIP_ENTRIES; i++) {
        last_four = last_four << 8 | zip.data[i];
        records += last_four == ZIP_RECORD_MARK;
        if (i % RELEASE_BYTES == 0) {
            pass_bytes(reader, RELEASE_BYTES);
        }
    }
    return records <= LIMIT_ZIP_ENTRIES ||
           FAIL(error, ERROR_ARCHIVE_TOO_LARGE,
                "the zip lists more than %d files; split it up, or send a tar", LIMIT_ZIP_ENTRIES);
}

static bool prepare(struct archive_reader *reader, struct error *error)
{
    /* libarchive does not recognise a zip that is nothing but the end of its directory. */
    if (span_starts_with(reader->bytes, span_of_text("PK\5\6")) && reader->format == FORMAT_ZIP) {
        reader->finished = true;
        return true;
    }
    if (!utf8) {
        return FAIL(error, ERROR_INTERNAL, "the C.UTF-8 locale is not installed");
    }
    if (reader->format == FORMAT_GZIP) {
        reader->gunzip = gunzip_open(reader->bytes);
        if (!reader->gunzip) {
            return error_no_memory(error);
        }
    }
    if (reader->format != FORMAT_ZIP) {
        return start(reader, error);
    }
    return check_zip_directory(reader, error) && start(reader, error) &&
           check_zip_headers(reader, error);
}

struct archive_reader *archive_reader_open(struct packed_archive packed, struct error *error)
{
    struct span bytes = packed.bytes;
    enum format format = format_detect(bytes);
    if (format == FORMAT_OTHER_ARCHIVE) {
        error_set(error, ERROR_UNSUPPORTED_FORMAT,
                  "%s archives are not supported; send a tar, tar.gz or zip", format_name(bytes));
        return NULL;
    }
    if (!format_is_archive(format)) {
        error_set(error, ERROR_INVALID_ARCHIVE, "the file is not a tar, tar.gz or zip");
        return NULL;
    }
    struct archive_reader *reader = malloc(sizeof *reader);
    if (!reader) {
        error_no_memory(error);
        return NULL;
    }
    *reader = (struct archive_reader){
        .bytes = bytes, .format = format, .charset = packed.charset, .spool = packed.spool};
    if (!prepare(reader, error)) {
        archive_reader_close(reader);
        return NULL;
    }
    return reader;
}

static bool is_link(struct archive_entry *entry)
{
    return archive_entry_filetype(entry) == AE_IFLNK || archive_entry_hardlink(entry);
}

static bool describe(struct archive_reader *reader, struct archive_entry *entry,
                     struct error *error)
{
    const char *stored = stored_name(entry, archive_entry_pathname);
    const char *target = stored_name(entry, archive_entry_hardlink);
    if (!stored) {
        return FAIL(error, ERROR_INVALID_ARCHIVE, "a file name in the archive is not valid UTF-8");
    }
    bool in_zip = reader->format == FORMAT_ZIP;
    if (!archive_path_clean(stored, in_zip, &reader->path, error) ||
        (target && !archive_path_clean(target, in_zip, &reader->target, error))) {
        return false;
    }
    reader->taken = 0;
    reader->file = (struct archive_file){
        .path = (const char *)reader->path.data,
        .size = (uint64_t)archive_entry_size(entry),
        .is_link = is_link(entry),
        .target = target ? (const char *)reader->target.data : NULL,
    };
    return true;
}

bool archive_reader_next(struct archive_reader *reader, const struct archive_file **file,
                         struct error *error)
{
    *file = NULL;
    while (!reader->finished) {
        struct archive_entry *entry;
        if (!next_entry(reader, &entry, error)) {
            return false;
        }
        if (!reader->finished && (archive_entry_filetype(entry) == AE_IFREG || is_link(entry))) {
            *file = &reader->file;
            return describe(reader, entry, error);
        }
    }
    return true;
}

static bool take(struct archive_reader *reader, uint8_t *block, size_t size, struct error *error)
{
    /* In a zip, a byte past the end reaches the CRC, and shows a size that was understated. */
    bool is_zip = reader->format == FORMAT_ZIP;
    reader->taken += size;
    uint8_t extra = 0;
    la_ssize_t got = archive_read_data(reader->archive, block, size);
    la_ssize_t more = is_zip && got == (la_ssize_t)size && reader->taken == reader->file.size
                          ? archive_read_data(reader->archive, &extra, 1)
                          : 0;
    if (got < 0 || more < 0) {
        return explain(reader, error);
    }
    if (more > 0 || ((size_t)got < size && is_zip)) {
        return FAIL(error, ERROR_INVALID_ARCHIVE,
                    "the file is not of the size that the zip states");
    }
    memset(block + got, 0, size - (size_t)got); /* a sparse file may end in a hole */
    return true;
}

static bool blame_file(const struct archive_reader *reader, struct error *error)
{
    if (error->code != ERROR_NO_MEMORY) {
        error_prefix(error, "\"%.400s\"", reader->file.path);
    }
    return false;
}

bool archive_reader_take(struct archive_reader *reader, void *block, size_t size,
                         struct error *error)
{
    return take(reader, block, size, error) || blame_file(reader, error);
}

static bool check_readable(const struct archive_file *file, struct error *error)
{
    if (file->is_link) {
        return FAIL(error, ERROR_INVALID_ARCHIVE,
                    "the file is a link; pack the files themselves, with tar --dereference "
                    "--hard-dereference, or zip without --symlinks");
    }
    return file->size <= LIMIT_BODY_BYTES ||
           FAIL(error, ERROR_ARCHIVE_TOO_LARGE,
                "the file has %" PRIu64 " bytes, and one in an archive may have %" PRIu64 " MiB",
                file->size, LIMIT_BODY_BYTES / MEBIBYTE);
}

bool archive_reader_read(struct archive_reader *reader, struct buffer *content, struct error *error)
{
    if (!check_readable(&reader->file, error)) {
        return blame_file(reader, error);
    }
    buffer_truncate(content, 0);
    return (buffer_extend(content, reader->file.size) || error_no_memory(error)) &&
           archive_reader_take(reader, content->data, content->size, error);
}

double archive_reader_progress(const struct archive_reader *reader)
{
    if (reader->finished) {
        return 1;
    }
    if (reader->format == FORMAT_ZIP) {
        return (double)reader->entries_seen / (double)(reader->zip_entries + 1);
    }
    double position = reader->gunzip ? (double)gunzip_position(reader->gunzip)
                                     : (double)archive_filter_bytes(reader->archive, 0);
    return position / (double)reader->bytes.size;
}

void archive_reader_close(struct archive_reader *reader)
{
    if (!reader) {
        return;
    }
    archive_read_free(reader->archive);
    gunzip_close(reader->gunzip);
    buffer_free(&reader->path);
    buffer_free(&reader->target);
    free(reader);
}
