/* A dataset from one text: a form feed before each file, and its path on the first line. */
#ifndef TESTS_UNIT_SERVER_DATASETS_PACKED_H
#define TESTS_UNIT_SERVER_DATASETS_PACKED_H

#include "server/base/text.h"
#include "server/datasets/dataset.h"
#include "server/media/archive.h"
#include "server/media/format.h"

static inline bool packed_add_file(struct dataset *dataset, struct span file, struct error *error)
{
    struct span name = text_take_line(&file);
    struct buffer given = {0};
    struct buffer path = {0};
    struct spool *text = NULL;
    name = text_trim(name);
    bool ok = (buffer_append(&given, name.data, name.size) || error_no_memory(error)) &&
              archive_path_clean((const char *)given.data, true, &path, error);
    struct dataset_file added = {.path = (const char *)path.data};
    if (ok && format_path_claims_picture(added.path)) {
        ok = dataset_add_picture(dataset, added, error);
    } else if (ok && dataset_wants_text(dataset, added.path, file)) {
        ok = dataset_add_text(dataset, added, file.size, &text, error) &&
             spool_append(text, file.data, file.size, error);
    } else if (ok) {
        ok = dataset_add_other(dataset, error);
    }
    buffer_free(&given);
    buffer_free(&path);
    return ok;
}

static inline bool packed_add(struct dataset *dataset, struct span packed, size_t *count,
                              struct error *error)
{
    for (*count = 0; packed.size > 1; ++*count) {
        packed = span_after(packed, 1);
        const uint8_t *end = memchr(packed.data, '\f', packed.size);
        size_t size = end ? (size_t)(end - packed.data) : packed.size;
        if (!packed_add_file(dataset, span_of(packed.data, size), error)) {
            return false;
        }
        packed = span_after(packed, size);
    }
    return true;
}

#endif
