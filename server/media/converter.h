/*
 * Runs another program, such as ffmpeg, on bytes that nobody vouches for. The child can read its
 * input, libraries and fonts, and write to our pipes. It has none of our environment, no other
 * file, no socket and no child, and it dies with the thread that started it. Landlock hides the
 * files and seccomp the system calls; neither needs privileges.
 */
#ifndef SERVER_MEDIA_CONVERTER_H
#define SERVER_MEDIA_CONVERTER_H

#include "server/base/buffer.h"
#include "server/base/spool.h"

#include <engram/work.h>

#include <sys/types.h>

/* What the child may call its standard input, which it can seek in. */
#define CONVERTER_INPUT "/proc/self/fd/0"

struct converter_job {
    const char *const *arguments; /* a static name to look for in PATH, and so on to NULL */
    const char *package;          /* that has the program */
    const char *subject;          /* what the input is called in messages, such as "SVG" */
    enum error_code code;         /* for an input that the program refuses */

    struct span input;
    const struct spool *spool; /* that may hold the input, and only that, in a file; may be NULL */

    size_t memory; /* that it may allocate, beyond what its libraries and stacks take */
    unsigned cpu_seconds;
    const struct engram_work *work; /* that may cancel it; may be NULL */

    /* Optional. Gets each line that the child writes to its descriptor 3. */
    void (*hear)(void *context, const char *line);
    void *context;
};

/* A zeroed converter is stopped. */
struct converter {
    struct converter_job job; /* whose arguments are no longer used */
    const char *program;
    pid_t child;
    double cpu_seconds; /* that it took, once it has finished */
    int pipes[3];       /* from its descriptors 1 to 3; -1 once ended */
    struct converter_line {
        char text[200]; /* what is longer is cut */
        size_t size;
    } lines[3];             /* that have begun on each */
    char complaint[300];    /* the first lines of its standard error, but for warnings */
    size_t complaint_count; /* of all such lines */
};

/* If the program is missing, or this system cannot confine it, that is UNSUPPORTED_FORMAT. */
bool converter_start(struct converter *converter, const struct converter_job *job,
                     struct error *error);

/*
 * Fills `block` with its output. `*got` is less than `size` only at the end. By then, all the lines
 * that the child wrote before those bytes have been heard.
 */
bool converter_read(struct converter *converter, void *block, size_t size, size_t *got,
                    struct error *error);

/* After the end of its output: fails unless the program succeeded. */
bool converter_finish(struct converter *converter, struct error *error);

/* Kills the child, if there still is one. Call it after any start. */
void converter_stop(struct converter *converter);

/* All of the above, for an output of up to `most` bytes, which is appended to `output`. */
bool converter_run(struct converter *converter, const struct converter_job *job, size_t most,
                   struct buffer *output, struct error *error);

#endif
