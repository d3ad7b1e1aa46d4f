#include <engram/status.h>

const char *engram_status_text(enum engram_status status)
{
    static const char *const texts[] = {
        [ENGRAM_OK] = "success",
        [ENGRAM_NO_MEMORY] = "out of memory",
        [ENGRAM_INVALID] = "invalid argument",
        [ENGRAM_OVER_CAPACITY] = "over capacity",
        [ENGRAM_CANCELLED] = "cancelled",
    };
    return texts[status];
}
