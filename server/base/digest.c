#include "server/base/digest.h"

#include <nettle/sha2.h>

struct digest digest_of_parts(const struct span *parts, size_t count)
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    for (size_t i = 0; i < count; i++) {
        if (parts[i].size > 0) {
            sha256_update(&hash, parts[i].size, parts[i].data);
        }
    }
    struct digest digest;
    sha256_digest(&hash, sizeof digest.bytes, digest.bytes);
    return digest;
}
