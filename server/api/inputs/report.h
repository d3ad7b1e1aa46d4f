/*
 * What a request held that did not become an input, and what was taken for granted about the rest.
 * Only the request's own thread adds to it.
 */
#ifndef SERVER_API_INPUTS_REPORT_H
#define SERVER_API_INPUTS_REPORT_H

#include "server/api/inputs/source.h"

/* The pictures that cannot be used. All are found first, so one reply names them. */
struct damage {
    size_t count;
    struct error first;
    struct buffer others; /* the names of the next few, for the message */
    size_t others_named;
    struct buffer list; /* "damaged":[...] for the error reply; whole once refused */
    bool is_refused;
};

/* A zeroed report is empty. */
struct report {
    const char *split; /* of a dataset, if one was picked; static */
    json_t *skipped;   /* the names of files that are not pictures */
    json_t *left_out;  /* {"reason", "count", "first"} for each reason */
    json_t *assumed;   /* the same */
    struct damage damage;
};

/* A file's path as a JSON string, made printable. NULL if out of memory. */
json_t *report_name_json(const char *path);

bool report_skip(struct report *report, const char *path, struct error *error);

/* Counts what was left out for `reason`, a word such as "small_box". `path` may be NULL. */
bool report_leave_out(struct report *report, const char *reason, size_t count, const char *path,
                      struct error *error);

/* The same for what was taken for granted. */
bool report_assume(struct report *report, const char *reason, size_t count, const char *path,
                   struct error *error);

/* Does one or the other, as the note has it. */
static inline bool report_note(struct report *report, enum note note, size_t count,
                               const char *path, struct error *error)
{
    return count == 0 || (note_is_assumption(note) ? report_assume : report_leave_out)(
                             report, note_reason(note), count, path, error);
}

/* Notes a source whose picture cannot be used. */
bool report_damage(struct report *report, const struct source *source, const struct error *cause,
                   struct error *error);

/* Fills in `error` for those sources, and completes damage.list. Returns false. */
bool report_refuse_damage(struct report *report, bool advises_skipping, struct error *error);

/* Adds the lists that are not empty to a reply's `object`. Works as reply_with does. */
json_t *report_add_to(json_t *object, const struct report *report);

void report_free(struct report *report);

#endif
