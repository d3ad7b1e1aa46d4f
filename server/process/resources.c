#include "server/process/resources.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/resource.h>

enum {
    OWN_MAPPING_BYTES = 1 << 20,
    SPARE_HEAP_BYTES = 2 << 20, /* each arena may keep this much, out of reach of malloc_trim */
    ARENAS_UNDER_A_CAP = 2,
};

void resources_prepare(void)
{
    /* Left to itself, glibc raises both thresholds after one large block, and keeps the memory. */
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
    mallopt(M_TRIM_THRESHOLD, SPARE_HEAP_BYTES);

    /* Each arena reserves 64 MiB of address space, which matters only under `ulimit -v`. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
        mallopt(M_ARENA_MAX, ARENAS_UNDER_A_CAP);
    }

    /* libarchive calls mktime for each file of a zip, which costs a stat() unless TZ is set. */
    setenv("TZ", "UTC0", 0);

    /* The usual soft limit of 1,024 exists for the sake of select(), which we do not call. */
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}
