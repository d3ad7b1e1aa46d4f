/*
 * The files of a tar, tar.gz or zip, one after another. Nothing is unpacked to a path. Errors are
 * INVALID_ARCHIVE, ARCHIVE_TOO_LARGE, UNSUPPORTED_FORMAT or NO_MEMORY; after one, only close the
 * reader. Damage may show only at the end, so trust no file until the end has been reached.
 */
#ifndef SERVER_MEDIA_ARCHIVE_H
#define SERVER_MEDIA_ARCHIVE_H

#include "server/base/buffer.h"
#include "server/base/error.h"
#include "server/base/limits.h"
#include "server/base/spool.h"

/* Replaces `path` with `stored`, in NFC, with one '/' between names, none leading and no "./". */
bool archive_path_clean(const char *stored, bool splits_at_backslash, struct buffer *path,
                        struct error *error);

/* Whether a system or a tool left this file: __MACOSX/, ._NAME, Thumbs.db, .git/ and so on. */
bool archive_path_is_litter(const char *path);

struct archive_reader;

/* All of it must outlive the reader. */
struct packed_archive {
    struct span bytes;
    const char *charset;       /* of names not marked as UTF-8, past charset_check; or NULL */
    const struct spool *spool; /* whose view has the bytes, to release as they pass; may be NULL */
};

struct archive_file {
    const char *path; /* as archive_path_clean leaves it */
    uint64_t size;    /* unpacked */
    bool is_link;     /* hard or symbolic; reading it fails, and says how to pack the file itself */
    const char *target; /* the path that a hard link refers to, for hard_links.h; else NULL */
};

static inline bool archive_file_is_readable(const struct archive_file *file)
{
    return !file->is_link && file->size <= LIMIT_BODY_BYTES;
}

/* Refuses an archive that unpacks to this many bytes, if that is past the limit. */
bool archive_check_unpacked(uint64_t bytes, struct error *error);

/* Returns NULL on failure. */
struct archive_reader *archive_reader_open(struct packed_archive packed, struct error *error);

/*
 * Moves to the next file, passing over folders and devices. `*file` lasts until the next move, and
 * is NULL at the end. Files count toward the limits whether or not they are read.
 */
bool archive_reader_next(struct archive_reader *reader, const struct archive_file **file,
                         struct error *error);

/*
 * Replaces `content` with that of the current file; at most once for each. An error names the file.
 * One that is not readable is refused, but can be passed over.
 */
bool archive_reader_read(struct archive_reader *reader, struct buffer *content,
                         struct error *error);

/* Or, for a file of any size that is no link: copies its next `size` bytes, which it must have. */
bool archive_reader_take(struct archive_reader *reader, void *block, size_t size,
                         struct error *error);

/* The share of the archive that has been passed, from 0 to 1. */
double archive_reader_progress(const struct archive_reader *reader);

/* Takes NULL too. */
void archive_reader_close(struct archive_reader *reader);

#endif
