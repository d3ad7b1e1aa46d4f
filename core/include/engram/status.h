/* How a call to the core ended. The core never aborts, prints or exits. */
#ifndef ENGRAM_STATUS_H
#define ENGRAM_STATUS_H

enum engram_status {
    ENGRAM_OK,
    ENGRAM_NO_MEMORY,
    ENGRAM_INVALID,       /* an argument is outside what the function's contract allows */
    ENGRAM_OVER_CAPACITY, /* the model cannot hold this much */
    ENGRAM_CANCELLED,     /* a callback of the caller's asked to stop */
};

/* A few static words for a status. */
const char *engram_status_text(enum engram_status status);

#endif
