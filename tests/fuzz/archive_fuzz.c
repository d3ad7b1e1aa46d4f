#include "server/media/archive.h"
#include "server/media/hard_links.h"
#include "tests/fuzz/fuzz.h"

static void check_path(const char *path)
{
    REQUIRE(path[0] != 0 && path[0] != '/' && !strstr(path, "//") && !strstr(path, "/./"));
}

static bool read_files(struct archive_reader *reader, struct hard_links *links,
                       struct buffer *content, struct error *error)
{
    const struct archive_file *file;
    while (archive_reader_next(reader, &file, error)) {
        double progress = archive_reader_progress(reader);
        REQUIRE(progress >= 0 && progress <= 1);
        if (!file) {
            return true;
        }
        check_path(file->path);
        struct span linked;
        if (file->target && !hard_links_find(links, file->target, &linked, error)) {
            return false;
        }
        if (file->is_link || archive_path_is_litter(file->path)) {
            continue;
        }
        if (!archive_reader_read(reader, content, error)) {
            return false;
        }
        REQUIRE(content->size == file->size);
    }
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error = {0};
    struct buffer content = {0};
    const char *charset = size % 2 ? "cp932" : NULL;
    struct packed_archive packed = {span_of(data, size), charset, NULL};
    struct archive_reader *reader = archive_reader_open(packed, &error);
    struct hard_links links = {.tar = packed};
    if (!reader || !read_files(reader, &links, &content, &error)) {
        require_refusal(&error);
    }
    hard_links_free(&links);
    archive_reader_close(reader);
    buffer_free(&content);
    return 0;
}
