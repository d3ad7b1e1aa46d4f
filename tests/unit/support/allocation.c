#include "tests/unit/support/unit.h"

#include <stdatomic.h>

static atomic_long successes_left = -1;
static atomic_bool failed;

void allocation_fail_after(long successes)
{
    failed = false;
    successes_left = successes;
}

bool allocation_restore(void)
{
    successes_left = -1;
    return atomic_exchange(&failed, false);
}

static bool may_allocate(void)
{
    if (successes_left < 0 || successes_left-- != 0) {
        return true;
    }
    failed = true;
    return false;
}

/* The linker's --wrap sends calls of `name` to __wrap_name, and __real_name to the original. */
#define WRAP(name, parameters, arguments)                                                          \
    void *real_##name parameters __asm__("__real_" #name);                                         \
    void *wrap_##name parameters __asm__("__wrap_" #name);                                         \
    void *wrap_##name parameters                                                                   \
    {                                                                                              \
        return may_allocate() ? real_##name arguments : NULL;                                      \
    }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *block, size_t size), (block, size))
WRAP(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
