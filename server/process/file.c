#include "server/process/file.h"

#include <errno.h>
#include <stdio.h>

bool file_read(const char *path, size_t limit, struct buffer *content, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        return FAIL(error, ERROR_INVALID_SETTING, "cannot open %s: %s", path, strerror(errno));
    }
    char block[BUFSIZ];
    size_t size;
    do {
        size = fread(block, 1, sizeof block, file);
    } while (buffer_append(content, block, size) && size == sizeof block && content->size <= limit);
    int failure = ferror(file) ? errno : content->size > limit ? EFBIG : 0;
    fclose(file);
    if (failure) {
        return FAIL(error, ERROR_INVALID_SETTING, "cannot read %s: %s", path, strerror(failure));
    }
    return !content->failed || error_no_memory(error);
}
