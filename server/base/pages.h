/* Large blocks of memory, for which page faults are much of the cost of filling them. */
#ifndef SERVER_BASE_PAGES_H
#define SERVER_BASE_PAGES_H

#include <stddef.h>

/*
 * For a block from malloc that will be filled from its start. A large one gets huge pages, which
 * cost a third as much to fill. Without them, a 4K frame takes 6,000 page faults.
 */
void pages_prefer_huge(void *block);

/* As malloc, for a block that will be filled at once. */
void *pages_allocate(size_t size);

/* As free. One block of a frame's size is kept for the next frame, until pages_trim. */
void pages_free(void *block);

/* Gives all unused memory back to the kernel. */
void pages_trim(void);

#endif
