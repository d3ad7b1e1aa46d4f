#include "server/media/tar_writer.h"

#include <archive.h>
#include <archive_entry.h>

enum {
    FILE_MODE = 0644,
    PIECE_BYTES = 1 << 20, /* so that a large file passes through no large buffer */
};

static la_ssize_t on_bytes(struct archive *archive, void *context, const void *bytes, size_t size)
{
    (void)archive;
    struct tar_writer *tar = context;
    return tar->error && spool_append(tar->output, bytes, size, tar->error) ? (la_ssize_t)size : -1;
}

/*
 * Starts a call. Unless on_bytes says otherwise, libarchive can fail only for want of memory. GNU's
 * format takes a path of any length as bytes, whatever the locale.
 */
static bool begin(struct tar_writer *tar, struct error *error)
{
    tar->error = error;
    error_no_memory(error);
    if (tar->archive) {
        return true;
    }
    tar->archive = archive_write_new();
    return tar->archive && archive_write_set_format_gnutar(tar->archive) == ARCHIVE_OK &&
           archive_write_set_bytes_per_block(tar->archive, 0) == ARCHIVE_OK &&
           archive_write_open(tar->archive, tar, NULL, on_bytes, NULL) == ARCHIVE_OK;
}

bool tar_writer_add(struct tar_writer *tar, const char *path, struct span content,
                    struct error *error)
{
    struct archive_entry *entry = begin(tar, error) ? archive_entry_new() : NULL;
    if (!entry) {
        return false;
    }
    archive_entry_copy_pathname(entry, path);
    archive_entry_set_mode(entry, AE_IFREG | FILE_MODE);
    archive_entry_set_size(entry, (la_int64_t)content.size);
    bool ok = archive_write_header(tar->archive, entry) == ARCHIVE_OK;
    archive_entry_free(entry);
    while (ok && content.size > 0) {
        size_t size = content.size < PIECE_BYTES ? content.size : PIECE_BYTES;
        ok = archive_write_data(tar->archive, content.data, size) == (la_ssize_t)size;
        content = span_after(content, size);
    }
    return ok;
}

bool tar_writer_finish(struct tar_writer *tar, struct error *error)
{
    return begin(tar, error) && archive_write_close(tar->archive) == ARCHIVE_OK;
}

void tar_writer_free(struct tar_writer *tar)
{
    tar->error = NULL; /* nothing more is written */
    archive_write_free(tar->archive);
}
