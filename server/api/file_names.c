#include "server/api/file_names.h"

#include "server/base/path.h"
#include "server/media/archive.h"
#include "server/media/delimited.h"

#include <ctype.h>

enum {
    MOST_NAME_BYTES = 240 /* of the 255 that file systems allow; a number and an extension follow */
};

static bool is_windows_device(struct span name)
{
    name = span_take_until(&name, ".");
    return name_among(name, NAMES("con", "prn", "aux", "nul")) ||
           (name.size == 4 && isdigit(name.data[3]) &&
            name_among(span_of(name.data, 3), NAMES("com", "lpt")));
}

void file_name_append(struct buffer *path, struct span name, bool is_portable)
{
    size_t size = name.size < MOST_NAME_BYTES ? name.size : MOST_NAME_BYTES;
    while (size < name.size && (name.data[size] & 0xc0) == 0x80) {
        size--; /* to the start of a character */
    }
    size_t start = path->size;
    buffer_append(path, "_", size == 0 || (is_portable && is_windows_device(name)));
    for (size_t i = 0; i < size; i++) {
        char letter = (char)name.data[i];
        bool is_unsafe = iscntrl(name.data[i]) || strchr(i == 0 ? "/\\." : "/\\", letter);
        bool is_awkward = strchr(":*?\"<>|", letter) ||
                          (i == 0 && strchr(CSV_FORMULA_STARTS, letter)) ||
                          (i + 1 == size && strchr(". ", letter));
        buffer_append(path, is_unsafe || (is_portable && is_awkward) ? "_" : &letter, 1);
    }
    buffer_append(path, "_", !path->failed && archive_path_is_litter((char *)path->data + start));
}

bool file_name_take(struct string_set *taken, struct buffer *path, struct error *error)
{
    size_t size = path->size;
    struct buffer folded = {0};
    bool ok = true;
    for (size_t attempt = 0, before = string_set_count(taken);
         ok && string_set_count(taken) == before; attempt++) {
        uint32_t number = 0;
        buffer_truncate(path, size);
        buffer_truncate(&folded, 0);
        if (attempt > 0) {
            buffer_printf(path, "~%zu", before + attempt);
        }
        name_append_folded(&folded, buffer_span(path));
        ok = (!(path->failed || folded.failed) || error_no_memory(error)) &&
             string_set_add(taken, buffer_span(&folded), &number, error);
    }
    buffer_free(&folded);
    return ok;
}
