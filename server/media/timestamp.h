/* Dates and times as text, and as seconds since 1970 in UTC. */
#ifndef SERVER_MEDIA_TIMESTAMP_H
#define SERVER_MEDIA_TIMESTAMP_H

#include <stdbool.h>

/*
 * Reads the whole of an ISO 8601 date and time, such as 2024-05-17T09:30:00.5+02:00. One with no
 * offset is in UTC. It also takes EXIF's form, and a space for "+", as a query string leaves it.
 */
bool timestamp_parse(const char *text, double *seconds);

struct timestamp_text {
    char text[32];
};

/* In UTC, to the second. */
struct timestamp_text timestamp_format(double seconds);

#endif
