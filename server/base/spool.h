/*
 * Bytes that are appended and then read as a whole. They stay in memory while they are few, and
 * beyond that move to a private temporary file that has no name, so nothing outlives the process.
 */
#ifndef SERVER_BASE_SPOOL_H
#define SERVER_BASE_SPOOL_H

#include "server/base/budget.h"
#include "server/base/buffer.h"

#define SPOOL_MEMORY_BYTES ((size_t)2 << 20)

/* `(struct spool){.folder = folder}` is empty and ready. */
struct spool {
    const char *folder;          /* borrowed; if NULL, every byte stays in memory */
    size_t memory_limit;         /* the most that stays out of the file; 0 for SPOOL_MEMORY_BYTES */
    size_t size;                 /* of all that was appended */
    struct buffer tail;          /* the bytes that are not in the file */
    struct budget_charge charge; /* give it a payer, and the budget bounds the spool */
    bool has_file;
    int file;
    void *mapping; /* of the file, while a view is valid */
};

/*
 * Ends any view. A full disk is ERROR_DISK_FULL, and a spent budget ERROR_BUSY. After a failure the
 * spool can only be freed.
 */
bool spool_append(struct spool *spool, const void *data, size_t size, struct error *error);

/* Gives all the bytes, which are valid until the spool is next changed. No NUL need follow them. */
bool spool_view(struct spool *spool, struct span *view, struct error *error);

/* Takes what has been read of a file's view off the process's memory. The view stays valid. */
void spool_release_view(const struct spool *spool);

/* Leaves the spool empty and ready, with the same folder and payer. */
void spool_free(struct spool *spool);

#endif
