/*
 * A table of equal-sized rows, kept in pages that copies of the table share. Writing to a shared
 * page copies that page alone, so the next revision of a large model is cheap to make while other
 * threads go on reading the last one.
 *
 * One table may be read and shared by many threads, or changed by one.
 */
#ifndef ENGRAM_ROWS_H
#define ENGRAM_ROWS_H

#include <engram/status.h>

#include <stddef.h>

struct engram_rows {
    size_t count;
    size_t row_size;       /* in bytes */
    unsigned page_shift;   /* a page holds 1 << page_shift rows, back to back */
    size_t page_slots;     /* the capacity of `pages` */
    unsigned char **pages; /* each aligned to 64 bytes */
};

/* Makes an empty table, allocating nothing. `row_size` must not be 0. */
void engram_rows_init(struct engram_rows *rows, size_t row_size);

/* Makes `copy` equal to `source`, sharing its pages. On failure `copy` is empty. */
enum engram_status engram_rows_share(struct engram_rows *copy, const struct engram_rows *source);

/* Leaves the table empty. */
void engram_rows_release(struct engram_rows *rows);

static inline const void *engram_rows_at(const struct engram_rows *rows, size_t index)
{
    size_t within = index & (((size_t)1 << rows->page_shift) - 1);
    return rows->pages[index >> rows->page_shift] + within * rows->row_size;
}

/* How many rows lie back to back in memory from `index` on. */
size_t engram_rows_run(const struct engram_rows *rows, size_t index);

/* Each returns a row to write, valid until the next change, or NULL if out of memory. */
void *engram_rows_edit(struct engram_rows *rows, size_t index);
void *engram_rows_append(struct engram_rows *rows); /* zeroed */

/* Removes the rows at `indices`, which ascend, keeping the order of the rest. All or nothing. */
enum engram_status engram_rows_remove(struct engram_rows *rows, const size_t *indices,
                                      size_t count);

#endif
