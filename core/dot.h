/* The dot product of doubles, summed in order, so that it is the same on every CPU. */
#ifndef CORE_DOT_H
#define CORE_DOT_H

#include <stddef.h>

static inline double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

#endif
