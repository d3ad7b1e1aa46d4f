/* Pieces of bytes, each under an id. They are spooled, as they may be larger than memory. */
#ifndef SERVER_BASE_BLOBS_H
#define SERVER_BASE_BLOBS_H

#include "server/base/spool.h"

/* `(struct blobs){.spool.folder = folder}` is empty and ready. */
struct blobs {
    struct spool spool;
    struct buffer places;
    struct span view;
};

/* Adds `head` and `rest` as one piece, in place of any with this id. It unseals the blobs. */
bool blobs_add(struct blobs *blobs, int64_t id, struct span head, struct span rest,
               struct error *error);

/* Makes the pieces readable. */
bool blobs_seal(struct blobs *blobs, struct error *error);

/* Thread-safe, once sealed. A piece is aligned to 8 bytes. Its data is NULL if there is none. */
struct span blobs_find(const struct blobs *blobs, int64_t id);

/* The same, but takes the pieces read so far off the process's memory. They stay valid. */
struct span blobs_find_large(const struct blobs *blobs, int64_t id);

/* Leaves them empty and ready. */
void blobs_free(struct blobs *blobs);

#endif
