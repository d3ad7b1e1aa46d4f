/* Advice to the kernel about memory. */
#ifndef SERVER_BASE_PAGES_H
#define SERVER_BASE_PAGES_H

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PAGES_LEAST_HUGE_BYTES = 3000000,
    PAGES_LEAST_FRAME_BYTES = 1 << 20, /* malloc has the pages of a smaller block already */
    PAGES_MOST_FRAME_BYTES = 8 << 20,  /* all that a header with no pixels behind it can cost */
};

/* From the start of malloc's mapping, which realloc can then still move in one piece. */
static inline void pages_advise(void *block, size_t size, int advice)
{
    size_t lead = (uintptr_t)block % (size_t)getpagesize();
    madvise((char *)block - lead, lead + size, advice);
}

/*
 * For a block from malloc that will be filled from its start. A large one gets huge pages, which
 * cost a third as much to fill. Without them, a 4K frame takes 6,000 page faults.
 */
static inline void pages_prefer_huge(void *block)
{
    size_t size = malloc_usable_size(block);
    if (size >= PAGES_LEAST_HUGE_BYTES) {
        pages_advise(block, size, MADV_HUGEPAGE);
    }
}

/* The same if `size` bytes will be filled at once. A frame's pages then come in one call. */
static inline void pages_prepare(void *block, size_t size)
{
    pages_prefer_huge(block);
    if (block && size >= PAGES_LEAST_FRAME_BYTES && size <= PAGES_MOST_FRAME_BYTES) {
        pages_advise(block, size, MADV_POPULATE_WRITE);
    }
}

#endif
