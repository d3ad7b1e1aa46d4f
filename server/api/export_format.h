/*
 * An export is JSON Lines: a header with the settings, a line for each entry, row and picture,
 * and a last line with the SHA-256 of those before it. docs/storage.md defines it.
 */
#ifndef SERVER_API_EXPORT_FORMAT_H
#define SERVER_API_EXPORT_FORMAT_H

#include "server/base/span.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>

#define EXPORT_FORMAT "engram-model"
#define EXPORT_VERSION 3
#define EXPORT_ENTRIES "entries"   /* the table of the lines for entries that are not in force */
#define EXPORT_PICTURES "pictures" /* and for the pictures of frames */
#define EXPORT_HEADINGS "headings"

struct export_checksum {
    char hex[BASE16_ENCODE_LENGTH(SHA256_DIGEST_SIZE) + 1];
};

/* `line` is without its ending, which counts as LF whatever an editor has made of it. */
static inline void export_hash_line(struct sha256_ctx *hash, struct span line)
{
    sha256_update(hash, line.size, line.data);
    sha256_update(hash, 1, (const uint8_t *)"\n");
}

static inline struct export_checksum export_checksum(struct sha256_ctx *hash)
{
    uint8_t digest[SHA256_DIGEST_SIZE];
    struct export_checksum checksum = {0};
    sha256_digest(hash, sizeof digest, digest);
    base16_encode_update(checksum.hex, sizeof digest, digest);
    return checksum;
}

#endif
