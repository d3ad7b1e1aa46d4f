/* For the targets that go through the API: one daemon without sockets, for the whole run. */
#ifndef TESTS_FUZZ_SERVICE_H
#define TESTS_FUZZ_SERVICE_H

#include "server/base/log.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/server/api/samples.h"

static struct home home;
static struct instance instance;

static inline void service_close(void)
{
    instance_close(&instance);
    home_remove(&home);
}

static inline void service_open(void)
{
    log_configure(LOG_WARNING, LOG_TEXT);
    home_create(&home);
    instance_open(&instance, &home, false);
    REQUIRE(atexit(service_close) == 0);
}

/* No input earns a 5xx. Returns `status`. */
static inline unsigned require_answer(unsigned status)
{
    if (status >= 500) {
        fprintf(stderr, "%.*s\n", (int)instance.reply.size, (const char *)instance.reply.data);
    }
    REQUIRE(status < 500);
    return status;
}

#endif
