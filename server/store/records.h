/* The database's rows, as the rest of the server sees them. migrations/ explains the fields. */
#ifndef SERVER_STORE_RECORDS_H
#define SERVER_STORE_RECORDS_H

#include "server/base/digest.h"
#include "server/base/limits.h"

#include <time.h>

struct clock_record {
    int64_t revision;
    int64_t written_at;
    int64_t heartbeat;
};

struct model_record {
    int64_t id;
    char name[LIMIT_NAME_BYTES + 1];
    char kind[LIMIT_NAME_BYTES + 1];
    int64_t revision;
    int64_t changed_at;
    int64_t next_entry;
};

struct entry_record {
    int64_t id;
    const char *label; /* may be NULL */
    int64_t count;
    struct span data; /* not aligned when it comes from the database */
};

struct derived_record {
    int64_t version;
    bool stale;
    struct span data;
};

struct receipt_record {
    const char *key;
    struct digest request;
    struct span reply;
};

/* The time as records hold it. */
static inline int64_t record_time_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

#endif
