#include "server/base/pages.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LEAST_HUGE_BYTES = 3000000,
    LEAST_FRAME_BYTES = 1 << 20, /* malloc has the pages of a smaller block already */
    MOST_FRAME_BYTES = 8 << 20,  /* all that a header with no pixels behind it can cost */
};

static void *_Atomic spare;

/* From the start of malloc's mapping, which realloc can then still move in one piece. */
static void advise(void *block, size_t size, int advice)
{
    size_t lead = (uintptr_t)block % (size_t)getpagesize();
    madvise((char *)block - lead, lead + size, advice);
}

void pages_prefer_huge(void *block)
{
    size_t size = malloc_usable_size(block);
    if (size >= LEAST_HUGE_BYTES) {
        advise(block, size, MADV_HUGEPAGE);
    }
}

static bool suits_a_frame(size_t size)
{
    return size >= LEAST_FRAME_BYTES && size <= MOST_FRAME_BYTES;
}

void *pages_allocate(size_t size)
{
    void *block = suits_a_frame(size) ? atomic_exchange(&spare, NULL) : NULL;
    size_t room = malloc_usable_size(block);
    if (block && room >= size && room < size + LEAST_FRAME_BYTES) {
        return block;
    }
    free(block);
    block = malloc(size);
    pages_prefer_huge(block);
    if (block && suits_a_frame(size)) {
        advise(block, size, MADV_POPULATE_WRITE); /* its pages then come in one call */
    }
    return block;
}

void pages_free(void *block)
{
    free(suits_a_frame(malloc_usable_size(block)) ? atomic_exchange(&spare, block) : block);
}

void pages_trim(void)
{
    free(atomic_exchange(&spare, NULL));
    malloc_trim(0);
}
