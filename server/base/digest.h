/* A fingerprint of bytes: the first half of their SHA-256. It is part of the storage format. */
#ifndef SERVER_BASE_DIGEST_H
#define SERVER_BASE_DIGEST_H

#include "server/base/span.h"

struct digest {
    uint8_t bytes[16];
};

/* The digest of the parts, one after the other. */
struct digest digest_of_parts(const struct span *parts, size_t count);

static inline struct digest digest_of(struct span bytes)
{
    return digest_of_parts(&bytes, 1);
}

static inline struct span digest_span(const struct digest *digest)
{
    return span_of(digest->bytes, sizeof digest->bytes);
}

static inline bool digest_equals(const struct digest *a, const struct digest *b)
{
    return span_equals(digest_span(a), digest_span(b));
}

/* The digest of a sequence, from that of the items so far and the next item. */
static inline struct digest digest_chain(const struct digest *so_far, struct span next)
{
    return digest_of_parts((const struct span[]){digest_span(so_far), next}, 2);
}

/* Its first half, as a key or to add up. */
static inline uint64_t digest_number(struct digest digest)
{
    uint64_t number;
    memcpy(&number, digest.bytes, sizeof number);
    return number;
}

static inline bool digest_matches(struct span digest, struct span bytes)
{
    struct digest actual = digest_of(bytes);
    return span_equals(digest, digest_span(&actual));
}

#endif
