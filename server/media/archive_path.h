/* One spelling for a path, whichever system packed it. */
#ifndef SERVER_MEDIA_ARCHIVE_PATH_H
#define SERVER_MEDIA_ARCHIVE_PATH_H

#include "server/base/buffer.h"
#include "server/base/error.h"

/* Which of a path's last two names may have been misread, and so must not become a label. */
struct path_doubts {
    bool folder;
    bool name;
};

struct archive_path {
    struct buffer text;
    struct path_doubts doubts;
};

/*
 * Replaces `path` with `stored` in the form that struct archive_file promises. What is not UTF-8
 * is read as `charset`; if that is NULL, the guess is code page 437 in a zip and Latin-1 in a tar.
 */
bool archive_path_clean(const char *stored, bool in_zip, const char *charset,
                        struct archive_path *path, struct error *error);

bool archive_path_is_utf8(const char *stored);

/* Whether a system or a tool left this file: __MACOSX/, ._NAME, Thumbs.db, .git/ and so on. */
bool archive_path_is_litter(const char *path);

#endif
