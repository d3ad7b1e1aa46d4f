/* Writes a tar, a file at a time. */
#ifndef SERVER_MEDIA_TAR_WRITER_H
#define SERVER_MEDIA_TAR_WRITER_H

#include "server/base/spool.h"

#define TAR_MEDIA_TYPE "application/x-tar"

/* Fill in `output`, and zero the rest. It must not move once it has been used. */
struct tar_writer {
    struct spool *output;
    struct archive *archive;
    struct error *error; /* of the call that is under way */
};

bool tar_writer_add(struct tar_writer *tar, const char *path, struct span content,
                    struct error *error);

bool tar_writer_finish(struct tar_writer *tar, struct error *error);

void tar_writer_free(struct tar_writer *tar);

#endif
