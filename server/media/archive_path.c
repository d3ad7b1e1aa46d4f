#include "server/media/archive_path.h"

#include <uniconv.h>
#include <uninorm.h>
#include <unistr.h>

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

enum {
    LONGEST_PATH = 4096
};

/*
 * A file is litter if it, or a folder above it, has one of these names. Some of these folders hold
 * copies or thumbnails of the pictures beside them, which would be taught under a wrong label.
 */
static const char *const litter[] = {
    "__MACOSX",   ".DS_Store", ".AppleDouble",       ".Spotlight-V100", ".Trashes",
    ".fseventsd", "Thumbs.db", "ehthumbs.db",        "desktop.ini",     "$RECYCLE.BIN",
    ".git",       ".svn",      ".ipynb_checkpoints", ".thumbnails",     "@eaDir",
};

/* Takes the next name, which may be empty, and the separator after it. */
static struct span take_name(const char **rest, const char *separators)
{
    struct span name = span_of(*rest, strcspn(*rest, separators));
    *rest += name.size + ((*rest)[name.size] != 0);
    return name;
}

static bool join_names(const char *rest, const char *separators, struct buffer *joined)
{
    buffer_append(joined, "", 0);
    while (*rest) {
        struct span name = take_name(&rest, separators);
        if (name.size > 0 && !span_equals(name, span_of_text("."))) {
            buffer_append(joined, "/", joined->size > 0);
            buffer_append(joined, name.data, name.size);
        }
    }
    return !joined->failed;
}

/* Replaces `path` with `text`, and frees that. A NULL is a failure that errno explains. */
static bool replace(struct buffer *path, uint8_t *text, size_t size, struct error *error)
{
    if (!text) {
        return errno == ENOMEM ? error_no_memory(error)
                               : FAIL(error, ERROR_INVALID_ARCHIVE,
                                      "the file name %s cannot be read; pack it as UTF-8",
                                      (const char *)path->data);
    }
    buffer_truncate(path, 0);
    bool replaced = buffer_append(path, text, size);
    free(text);
    return replaced || error_no_memory(error);
}

bool archive_path_clean(const char *stored, bool in_zip, struct buffer *path, struct error *error)
{
    buffer_truncate(path, 0);
    if (!join_names(stored, in_zip ? "/\\" : "/", path)) {
        return error_no_memory(error);
    }
    if (path->size == 0 || path->size > LONGEST_PATH) {
        return FAIL(error, ERROR_INVALID_ARCHIVE,
                    "a path in the archive is empty or longer than %d bytes", LONGEST_PATH);
    }
    size_t size = 0;
    if (u8_check(path->data, path->size)) {
        uint8_t *converted =
            u8_conv_from_encoding(in_zip ? "CP437" : "ISO-8859-1", iconveh_error,
                                  (const char *)path->data, path->size, NULL, NULL, &size);
        return replace(path, converted, size, error);
    }
    /* macOS stores an accent apart from its letter, which would make two labels of one. */
    uint8_t *composed = u8_normalize(UNINORM_NFC, path->data, path->size, NULL, &size);
    return replace(path, composed, size, error);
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
