/* Tables whose rows each start with an int64_t id, in ascending order. */
#ifndef SERVER_MODELS_ID_ROWS_H
#define SERVER_MODELS_ID_ROWS_H

#include "server/base/buffer.h"
#include "server/base/error.h"

#include <engram/rows.h>

#include <stdint.h>

static inline int64_t id_rows_id(const struct engram_rows *rows, size_t index)
{
    return *(const int64_t *)engram_rows_at(rows, index);
}

/* The index of the first row whose id is at least `id`, or the count if there is none. */
size_t id_rows_seek(const struct engram_rows *rows, int64_t id);

/* Whether a row has this id. `index` may be NULL. */
bool id_rows_find(const struct engram_rows *rows, int64_t id, size_t *index);

/* Whether `id` is among ascending `ids`. */
bool ids_include(const struct buffer *ids, int64_t id);

struct row_change {
    const void *before; /* NULL if the row was added */
    const void *after;  /* NULL if it was removed */
    size_t before_index;
    size_t after_index;
};

typedef bool row_change_visitor(void *context, struct row_change change, struct error *error);

/*
 * Visits the rows whose bytes differ, by id. NULL stands for an empty `before`. Pages that the two
 * share are passed over, so the time follows the size of the change.
 */
bool id_rows_compare(const struct engram_rows *before, const struct engram_rows *after,
                     row_change_visitor *visit, void *context, struct error *error);

#endif
