/* One spelling for a path in an archive, whichever system packed it. */
#include "server/media/archive.h"
#include "server/media/charset.h"

#include <uninorm.h>

#include <stdlib.h>
#include <strings.h>

/*
 * A file is litter if it, or a folder above it, has one of these names. Some of these folders hold
 * copies or thumbnails of the pictures beside them, which would be taught under a wrong label.
 */
static const char *const litter[] = {
    "__MACOSX",   ".DS_Store", ".AppleDouble",       ".Spotlight-V100", ".Trashes",
    ".fseventsd", "Thumbs.db", "ehthumbs.db",        "desktop.ini",     "$RECYCLE.BIN",
    ".git",       ".svn",      ".ipynb_checkpoints", ".thumbnails",     "@eaDir",
};

/*
 * Takes the next name, which may be empty, and the separator after it. In a double-byte code page
 * a backslash may be the second half of a character, so none ends a name that is not UTF-8.
 */
static struct span take_name(const char **rest, const char *separators)
{
    struct span name = span_of(*rest, strcspn(*rest, separators));
    if (!charset_is_utf8(name)) {
        name.size = strcspn(*rest, "/");
    }
    *rest += name.size + ((*rest)[name.size] != 0);
    return name;
}

/* macOS stores an accent apart from its letter, which would make two labels of one. */
static bool append_composed(struct buffer *path, struct span name)
{
    if (!charset_is_utf8(name)) {
        return buffer_append(path, name.data, name.size);
    }
    size_t size = 0;
    uint8_t *composed = u8_normalize(UNINORM_NFC, name.data, name.size, NULL, &size);
    bool ok = composed && buffer_append(path, composed, size);
    free(composed);
    return ok;
}

bool archive_path_clean(const char *stored, bool splits_at_backslash, struct buffer *path,
                        struct error *error)
{
    buffer_truncate(path, 0);
    while (*stored && path->size <= LIMIT_PATH_BYTES) {
        struct span name = take_name(&stored, splits_at_backslash ? "/\\" : "/");
        bool is_name = name.size > 0 && !span_equals(name, span_of_text("."));
        if (is_name && !(buffer_append(path, "/", path->size > 0) && append_composed(path, name))) {
            return error_no_memory(error);
        }
    }
    return (path->size > 0 && path->size <= LIMIT_PATH_BYTES) ||
           FAIL(error, ERROR_INVALID_ARCHIVE,
                "a path in the archive is empty or longer than %d bytes", LIMIT_PATH_BYTES);
}

static bool name_is_litter(struct span name)
{
    for (size_t i = 0; i < COUNT_OF(litter); i++) {
        if (name.size == strlen(litter[i]) &&
            strncasecmp((const char *)name.data, litter[i], name.size) == 0) {
            return true;
        }
    }
    return span_starts_with(name, span_of_text("._"));
}

bool archive_path_is_litter(const char *path)
{
    while (*path) {
        if (name_is_litter(take_name(&path, "/"))) {
            return true;
        }
    }
    return false;
}
