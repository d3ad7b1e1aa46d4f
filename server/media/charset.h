/* Bytes to UTF-8. Older tools store file names and text in a code page, without saying which. */
#ifndef SERVER_MEDIA_CHARSET_H
#define SERVER_MEDIA_CHARSET_H

#include "server/base/buffer.h"
#include "server/base/error.h"

/* Ends a message about text that is not UTF-8. */
#define CHARSET_ADVICE "save it as UTF-8, or add its code page, such as ?charset=cp1252"

/* Refuses a name that is not one of our code pages, such as "cp850". Takes NULL too. */
bool charset_check(const char *charset, struct error *error);

bool charset_is_utf8(struct span bytes);

/* Replaces `text` with `bytes` in UTF-8. Bytes that `charset` lacks are INVALID_INPUT. */
bool charset_decode(const char *charset, struct span bytes, struct buffer *text,
                    struct error *error);

/*
 * Gives the `text` of a file: decoded as its byte order mark says, or else from `charset`. If that
 * is NULL too, or it fails, the bytes stay as they are. The text lies in `file` or in `decoded`.
 */
bool charset_to_utf8(struct span file, const char *charset, struct buffer *decoded,
                     struct span *text, struct error *error);

#endif
