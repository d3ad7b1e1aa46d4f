/* Small files that are read whole at start-up. */
#ifndef SERVER_PROCESS_FILE_H
#define SERVER_PROCESS_FILE_H

#include "server/base/buffer.h"
#include "server/base/error.h"

/* Appends a file of at most `limit` bytes to `content`, whose data is then not NULL. */
bool file_read(const char *path, size_t limit, struct buffer *content, struct error *error);

#endif
