/* One spelling for a path, whichever system packed it. */
#ifndef SERVER_MEDIA_ARCHIVE_PATH_H
#define SERVER_MEDIA_ARCHIVE_PATH_H

#include "server/base/buffer.h"
#include "server/base/error.h"

/*
 * Replaces `path` with `stored` in the form that struct archive_file promises. What is not UTF-8
 * is read as code page 437 in a zip, and as Latin-1 in a tar.
 */
bool archive_path_clean(const char *stored, bool in_zip, struct buffer *path, struct error *error);

/* Whether a system or a tool left this file: __MACOSX/, ._NAME, Thumbs.db, .git/ and so on. */
bool archive_path_is_litter(const char *path);

#endif
