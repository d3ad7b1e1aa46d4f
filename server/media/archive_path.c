#include "server/media/archive_path.h"

#include "server/media/charset.h"

#include <uninorm.h>
#include <unistr.h>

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

static bool is_name(struct span name)
{
    return name.size > 0 && !span_equals(name, span_of_text("."));
}

static bool join_names(const char *rest, const char *separators, struct buffer *joined)
{
    buffer_append(joined, "", 0);
    while (*rest) {
        struct span name = take_name(&rest, separators);
        if (is_name(name)) {
            buffer_append(joined, "/", joined->size > 0);
            buffer_append(joined, name.data, name.size);
        }
    }
    return !joined->failed;
}

/* macOS stores an accent apart from its letter, which would make two labels of one. */
static bool compose(struct buffer *path, struct error *error)
{
    size_t size = 0;
    uint8_t *composed = u8_normalize(UNINORM_NFC, path->data, path->size, NULL, &size);
    buffer_truncate(path, 0);
    bool ok = (composed && buffer_append(path, composed, size)) || error_no_memory(error);
    free(composed);
    return ok;
}

static bool tidy(const char *text, bool in_zip, struct buffer *path, struct error *error)
{
    buffer_truncate(path, 0);
    if (!join_names(text, in_zip ? "/\\" : "/", path)) {
        return error_no_memory(error);
    }
    if (path->size == 0 || path->size > LONGEST_PATH) {
        return FAIL(error, ERROR_INVALID_ARCHIVE,
                    "a path in the archive is empty or longer than %d bytes", LONGEST_PATH);
    }
    return compose(path, error);
}

/* In a double-byte code page, a backslash may be half a character: then both sides are in doubt. */
static struct path_doubts judge_guess(const char *rest)
{
    struct path_doubts doubts = {0};
    bool has_slashes = strchr(rest, '/');
    bool was_cut = false;
    while (*rest) {
        struct span name = take_name(&rest, "/\\");
        bool is_odd = !charset_looks_western(name);
        bool is_cut = name.size > 0 && name.data[name.size - 1] > 0x7f &&
                      name.data[name.size] == '\\' && (is_odd || has_slashes || *rest == '\\');
        if (is_name(name)) {
            doubts =
                (struct path_doubts){.folder = doubts.name, .name = is_odd || is_cut || was_cut};
        }
        was_cut = is_cut;
    }
    return doubts;
}

bool archive_path_clean(const char *stored, bool in_zip, const char *charset,
                        struct archive_path *path, struct error *error)
{
    path->doubts = (struct path_doubts){0};
    if (archive_path_is_utf8(stored)) {
        return tidy(stored, in_zip, &path->text, error);
    }
    const char *guess = in_zip ? "CP437" : "ISO-8859-1";
    struct buffer decoded = {0};
    bool ok = charset_decode(charset ? charset : guess, stored, &decoded, error) &&
              tidy((const char *)decoded.data, in_zip, &path->text, error);
    if (ok && !charset) {
        path->doubts = judge_guess((const char *)decoded.data);
    }
    buffer_free(&decoded);
    return ok;
}

bool archive_path_is_utf8(const char *stored)
{
    return !u8_check((const uint8_t *)stored, strlen(stored));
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
