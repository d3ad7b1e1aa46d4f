/* Base64 (RFC 4648). */
#ifndef SERVER_MEDIA_BASE64_H
#define SERVER_MEDIA_BASE64_H

#include "server/base/buffer.h"
#include "server/base/error.h"

/*
 * Appends to `bytes` what `text` stands for. Takes either alphabet, white space, missing padding
 * and a "data:...;base64," prefix. Fails with INVALID_INPUT or NO_MEMORY, and appends nothing.
 */
bool base64_decode(struct span text, struct buffer *bytes, struct error *error);

/* Appends `bytes` to `text`: the standard alphabet, padded, on one line. */
bool base64_encode(struct span bytes, struct buffer *text, struct error *error);

#endif
