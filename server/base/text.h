/* Checks and conversions for text that users send. */
#ifndef SERVER_BASE_TEXT_H
#define SERVER_BASE_TEXT_H

#include "server/base/span.h"

/* Whether `text` is valid UTF-8 with no control characters. */
bool text_is_printable(struct span text);

/* Overwrites each byte of a control character or of invalid UTF-8 with '?'. */
void text_make_printable(char *text);

/* Each parses the whole of `text` as one decimal number. A real must be finite. */
bool text_to_integer(const char *text, int64_t *value);
bool text_to_real(const char *text, double *value);

#endif
