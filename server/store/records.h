/* The database's rows, as the rest of the server sees them. migrations/ explains the fields. */
#ifndef SERVER_STORE_RECORDS_H
#define SERVER_STORE_RECORDS_H

#include "server/base/box.h"
#include "server/base/digest.h"
#include "server/base/limits.h"
#include "server/base/value.h"

#include <time.h>

/* Checksums are added up, and cut to these bits. */
#define CHECKSUM_MASK ((UINT64_C(1) << 60) - 1)

struct clock_record {
    int64_t revision;
    int64_t written_at;
    int64_t heartbeat;
    int64_t checksum;
};

struct model_record {
    int64_t id;
    char name[LIMIT_NAME_BYTES + 1];
    char kind[LIMIT_NAME_BYTES + 1];
    int64_t revision;
    int64_t changed_at;
    int64_t next_entry;
    int64_t next_batch;
    int64_t next_frame;
    int64_t last_loss;
    int64_t checksum; /* 0 while the model is as format 1 left it, and 2 as format 2 did */
};

struct batch_record {
    int64_t id;
    int64_t taught_at;
    int64_t relabelled;
};

/* The input that a pattern or a frame was taught from. A zeroed origin says nothing. */
struct origin {
    struct value source;
    bool has_box;
    struct box box;
};

struct entry_record {
    int64_t id;
    int64_t count;
    bool is_drawing;
    struct digest digest;
    struct span data; /* not aligned when it comes from the database */
};

struct teaching_record {
    int64_t batch;
    int64_t place;
    int64_t entry;     /* 0 on an object that has none */
    const char *label; /* may be NULL */
    int64_t frame;     /* 0 unless it is an object */
    struct origin origin;
    bool is_spared;
};

struct frame_record {
    int64_t id;
    int64_t width;
    int64_t height;
    struct digest pixels;
    int64_t sample;
};

struct picture_record {
    int64_t frame;
    int64_t version;
    struct digest digest;
    struct span data;
};

struct annotation_record {
    int64_t frame;
    int64_t batch;
    int64_t version;
    bool is_background;
    struct value source;
};

struct fit_record {
    const char *state;
    int64_t number;
    bool is_stale;
    struct digest digest;
};

static inline bool fit_is_saved(const struct fit_record *fit)
{
    return !digest_equals(&fit->digest, &(struct digest){0});
}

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
