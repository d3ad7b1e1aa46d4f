#include "server/models/id_rows.h"

#include <stdlib.h>

size_t id_rows_seek(const struct engram_rows *rows, int64_t id)
{
    size_t low = 0;
    size_t high = rows->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (id_rows_id(rows, middle) < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bool id_rows_find(const struct engram_rows *rows, int64_t id, size_t *index)
{
    size_t found = id_rows_seek(rows, id);
    if (index) {
        *index = found;
    }
    return found < rows->count && id_rows_id(rows, found) == id;
}

static int compare_ids(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

bool ids_include(const struct buffer *ids, int64_t id)
{
    return ids->size > 0 &&
           bsearch(&id, ids->data, BUFFER_COUNT(ids, int64_t), sizeof id, compare_ids);
}

/* The rows at these indices, less the one with the higher id. */
static struct row_change pair_up(const struct engram_rows *before, size_t before_index,
                                 const struct engram_rows *after, size_t after_index)
{
    const int64_t *old = before_index < before->count ? engram_rows_at(before, before_index) : NULL;
    const int64_t *new = after_index < after->count ? engram_rows_at(after, after_index) : NULL;
    return (struct row_change){
        .before = old && (!new || *old <= *new) ? old : NULL,
        .after = new && (!old || *new <= *old) ? new : NULL,
        .before_index = before_index,
        .after_index = after_index,
    };
}

/* How many rows from this pair on are found to be the same. Only 0 says that the next differs. */
static size_t count_same(const struct engram_rows *before, const struct engram_rows *after,
                         struct row_change pair)
{
    if (!pair.before || !pair.after) {
        return 0;
    }
    size_t runs[] = {engram_rows_run(before, pair.before_index),
                     engram_rows_run(after, pair.after_index)};
    size_t run = runs[0] < runs[1] ? runs[0] : runs[1];
    if (pair.before == pair.after) {
        return run;
    }
    size_t same = 0;
    for (size_t next = 1;
         same < run && memcmp(pair.before, pair.after, next * after->row_size) == 0;) {
        same = next;
        next = 8 * same < run ? 8 * same : run;
    }
    return same;
}

bool id_rows_compare(const struct engram_rows *before, const struct engram_rows *after,
                     row_change_visitor *visit, void *context, struct error *error)
{
    static const struct engram_rows empty = {0};
    before = before ? before : &empty;
    for (size_t i = 0, j = 0; i < before->count || j < after->count;) {
        struct row_change pair = pair_up(before, i, after, j);
        size_t same = count_same(before, after, pair);
        if (same == 0 && !visit(context, pair, error)) {
            return false;
        }
        size_t step = same > 0 ? same : 1;
        i += pair.before ? step : 0;
        j += pair.after ? step : 0;
    }
    return true;
}
