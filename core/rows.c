#include <engram/rows.h>

#include "core/at_most.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    ALIGNMENT = 64,
    PAGE_BYTES = 96 * 1024, /* at most, unless one row is larger; below malloc's mmap threshold */
};

/* Lies in the cache line before a page's rows. */
struct page_header {
    atomic_size_t owners;
    size_t capacity; /* in rows */
};

static struct page_header *page_header(unsigned char *page)
{
    return (struct page_header *)(void *)(page - ALIGNMENT);
}

/* A table of one page is often tiny, so that page holds little more than the `needed` rows. */
static unsigned char *page_create(const struct engram_rows *rows, size_t needed)
{
    size_t capacity = (size_t)1 << rows->page_shift;
    while (capacity / 2 >= needed) {
        capacity /= 2;
    }
    size_t lines = (rows->row_size * capacity + ALIGNMENT - 1) / ALIGNMENT;
    unsigned char *block = aligned_alloc(ALIGNMENT, (lines + 1) * ALIGNMENT);
    if (!block) {
        return NULL;
    }
    struct page_header *header = page_header(block + ALIGNMENT);
    atomic_init(&header->owners, 1);
    header->capacity = capacity;
    return block + ALIGNMENT;
}

static void page_release(unsigned char *page)
{
    if (atomic_fetch_sub(&page_header(page)->owners, 1) == 1) {
        free(page_header(page));
    }
}

static size_t pages_for(const struct engram_rows *rows, size_t count)
{
    return (count + ((size_t)1 << rows->page_shift) - 1) >> rows->page_shift;
}

static size_t place_in_page(const struct engram_rows *rows, size_t index)
{
    return index & (((size_t)1 << rows->page_shift) - 1);
}

void engram_rows_init(struct engram_rows *rows, size_t row_size)
{
    *rows = (struct engram_rows){.row_size = row_size};
    while ((row_size << (rows->page_shift + 1)) <= PAGE_BYTES) {
        rows->page_shift++;
    }
}

static enum engram_status share_first(struct engram_rows *copy, const struct engram_rows *source,
                                      size_t count)
{
    engram_rows_init(copy, source->row_size);
    size_t page_count = pages_for(source, count);
    if (page_count == 0) {
        return ENGRAM_OK;
    }
    copy->pages = malloc(page_count * sizeof *copy->pages);
    if (!copy->pages) {
        return ENGRAM_NO_MEMORY;
    }
    for (size_t i = 0; i < page_count; i++) {
        copy->pages[i] = source->pages[i];
        atomic_fetch_add(&page_header(copy->pages[i])->owners, 1);
    }
    copy->page_slots = page_count;
    copy->count = count;
    return ENGRAM_OK;
}

enum engram_status engram_rows_share(struct engram_rows *copy, const struct engram_rows *source)
{
    return share_first(copy, source, source->count);
}

void engram_rows_release(struct engram_rows *rows)
{
    for (size_t i = 0; i < pages_for(rows, rows->count); i++) {
        page_release(rows->pages[i]);
    }
    free(rows->pages);
    rows->pages = NULL;
    rows->page_slots = 0;
    rows->count = 0;
}

size_t engram_rows_run(const struct engram_rows *rows, size_t index)
{
    size_t in_page = ((size_t)1 << rows->page_shift) - place_in_page(rows, index);
    return at_most(in_page, rows->count - index);
}

void *engram_rows_edit(struct engram_rows *rows, size_t index)
{
    unsigned char **page = &rows->pages[index >> rows->page_shift];
    size_t place = place_in_page(rows, index);
    if (atomic_load(&page_header(*page)->owners) > 1 || place >= page_header(*page)->capacity) {
        unsigned char *own = page_create(rows, rows->count + 1);
        if (!own) {
            return NULL;
        }
        memcpy(own, *page, engram_rows_run(rows, index - place) * rows->row_size);
        page_release(*page);
        *page = own;
    }
    return *page + place * rows->row_size;
}

static void *add_page(struct engram_rows *rows)
{
    size_t page_count = pages_for(rows, rows->count);
    if (page_count == rows->page_slots) {
        size_t slots = 2 * page_count + 1;
        unsigned char **pages = realloc(rows->pages, slots * sizeof *pages);
        if (!pages) {
            return NULL;
        }
        rows->pages = pages;
        rows->page_slots = slots;
    }
    rows->pages[page_count] = page_create(rows, rows->count + 1);
    return rows->pages[page_count];
}

/* The place after the last row, which the caller must then count. NULL if out of memory. */
static void *next_row(struct engram_rows *rows)
{
    return place_in_page(rows, rows->count) == 0 ? add_page(rows)
                                                 : engram_rows_edit(rows, rows->count);
}

void *engram_rows_append(struct engram_rows *rows)
{
    void *row = next_row(rows);
    if (!row) {
        return NULL;
    }
    rows->count++;
    return memset(row, 0, rows->row_size);
}

/* Appends the rows of `source` from `first` up to `end`, as many at a time as lie back to back. */
static bool append_range(struct engram_rows *rows, const struct engram_rows *source, size_t first,
                         size_t end)
{
    while (first < end) {
        size_t place = place_in_page(rows, rows->count);
        void *target = next_row(rows);
        if (!target) {
            return false;
        }
        size_t room = page_header(rows->pages[rows->count >> rows->page_shift])->capacity - place;
        size_t run = at_most(at_most(end - first, room), engram_rows_run(source, first));
        memcpy(target, engram_rows_at(source, first), run * rows->row_size);
        rows->count += run;
        first += run;
    }
    return true;
}

enum engram_status engram_rows_remove(struct engram_rows *rows, const size_t *indices, size_t count)
{
    if (count == 0) {
        return ENGRAM_OK;
    }
    struct engram_rows kept;
    if (share_first(&kept, rows, indices[0]) != ENGRAM_OK) {
        return ENGRAM_NO_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        size_t end = i + 1 < count ? indices[i + 1] : rows->count;
        if (!append_range(&kept, rows, indices[i] + 1, end)) {
            engram_rows_release(&kept);
            return ENGRAM_NO_MEMORY;
        }
    }
    engram_rows_release(rows);
    *rows = kept;
    return ENGRAM_OK;
}
