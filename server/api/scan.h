/*
 * Finding places in JSON text without parsing it, so that a large body can be taken in parts.
 * Nothing is validated. Each function returns the text's size if there is no such place.
 */
#ifndef SERVER_API_SCAN_H
#define SERVER_API_SCAN_H

#include "server/base/span.h"

/* The first place from `at` on that holds no white space. */
size_t scan_skip_space(struct span text, size_t at);

/* The place of the quote that ends the string opened at `at`. */
size_t scan_string_end(struct span text, size_t at);

/* The place of the first of `stops` from `at` on that is in no string or bracket. */
size_t scan_find_outside(struct span text, size_t at, const char stops[2]);

#endif
