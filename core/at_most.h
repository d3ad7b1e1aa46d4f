/* The smaller of two counts. */
#ifndef CORE_AT_MOST_H
#define CORE_AT_MOST_H

#include <stddef.h>

static inline size_t at_most(size_t count, size_t limit)
{
    return count < limit ? count : limit;
}

#endif
