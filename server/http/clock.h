/* Time that only moves forward. */
#ifndef SERVER_HTTP_CLOCK_H
#define SERVER_HTTP_CLOCK_H

#include <time.h>

/* In seconds, from no particular moment. */
static inline double clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#endif
