/*
 * The one budget for the bytes that requests hold, so that no number of them can exhaust a
 * container. What does not fit in its memory goes to disk if it is a body or a reply, and waits if
 * it is a picture: a file of a few kilobytes can need 200 MB. Every function is thread-safe.
 */
#ifndef SERVER_BASE_BUDGET_H
#define SERVER_BASE_BUDGET_H

#include "server/base/error.h"

#include <engram/work.h>

#include <stdint.h>

/* Shrinks the budget to suit a process with this much memory. Call it before any request. */
void budget_configure(uint64_t process_memory);

/* Memory for work under way, such as a picture's pixels and their scan. A zeroed share is empty. */
struct budget_share {
    struct budget_line *line;
    size_t bytes;
};

/*
 * Waits until the bytes fit, or `work` is cancelled. Recall never waits in line behind background
 * work, nor a frame behind a huge picture, and the first of each line goes ahead if that line holds
 * nothing. So a thread that has a share must not ask for another. Refuses more than the process
 * could hold, as ERROR_PICTURE_TOO_LARGE. `work` may be NULL.
 */
bool budget_take(struct budget_share *share, size_t bytes, const struct engram_work *work,
                 struct error *error);

/* The same for what is held for minutes, as by a video. These have a limit apart from the rest. */
bool budget_take_for_long(struct budget_share *share, size_t bytes, const struct engram_work *work,
                          struct error *error);

/* Leaves the share empty. */
void budget_release(struct budget_share *share);

/* Who sent the request. The read key cannot use up the disk that the write key needs. */
enum budget_payer {
    BUDGET_NOBODY,
    BUDGET_READER,
    BUDGET_WRITER,
};

/* What one body or reply is charged. It starts zeroed but for its payer. */
struct budget_charge {
    enum budget_payer payer;
    uint64_t memory;
    uint64_t disk;
    _Atomic uint64_t *disk_of_request; /* of all its request's charges; NULL if it has no others */
};

/* Each sets that part of the charge, or else leaves it as it was. Lowering it always succeeds. */
bool budget_charge_memory(struct budget_charge *charge, uint64_t bytes);

/* A request alone may take any disk. It is ERROR_BUSY if others leave too little of `free`. */
bool budget_charge_disk(struct budget_charge *charge, uint64_t bytes, uint64_t free,
                        struct error *error);

void budget_discharge(struct budget_charge *charge);

/* Of all charges, in memory and on disk. */
uint64_t budget_charged_bytes(void);

#endif
