/* The code pages in which older tools store file names, without saying which. */
#ifndef SERVER_MEDIA_CHARSET_H
#define SERVER_MEDIA_CHARSET_H

#include "server/base/buffer.h"
#include "server/base/error.h"

/* Refuses a name that is not one of our code pages, such as "cp850". Takes NULL too. */
bool charset_check(const char *charset, struct error *error);

/* Replaces `text` with `stored` in UTF-8. */
bool charset_decode(const char *charset, const char *stored, struct buffer *text,
                    struct error *error);

/* Says that a file name is not in `charset`. Returns false. */
bool charset_refuse(const char *charset, struct error *error);

/* Whether a name that was decoded by a guess at a Western code page bears the guess out. */
bool charset_looks_western(struct span name);

#endif
