/* What every fuzz target needs. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "server/base/error.h"
#include "server/base/text.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(int *count, char ***arguments); /* optional */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Makes a finding of a broken promise. */
#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))

/* Bad input gets a 4xx with a message that can be shown. */
static inline void require_refusal(const struct error *error)
{
    REQUIRE(error_http_status(error->code) / 100 == 4);
    REQUIRE(error->message[0] != 0 && text_is_printable(span_of_text(error->message)));
}

#endif
