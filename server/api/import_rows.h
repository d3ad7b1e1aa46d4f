/* The lines of an export between its header and its checksum, which nothing vouches for. */
#ifndef SERVER_API_IMPORT_ROWS_H
#define SERVER_API_IMPORT_ROWS_H

#include "server/models/draft.h"

#include <jansson.h>

/* Reads a member that must be a whole number from `least` to 2^53. */
bool import_number(const json_t *object, const char *name, int64_t least, int64_t *number,
                   struct error *error);

struct import_rows {
    struct draft *draft; /* of a new model */
    int64_t version;     /* of the export */
    int64_t count;
    int64_t last_batch;        /* that an entry named */
    struct engram_rows frames; /* of struct frame_record, so far */
    struct buffer labels;      /* of the entries whose teachings are on other lines */
    struct buffer bytes;
};

/* Call import_rows_free even if this fails. */
bool import_rows_begin(struct import_rows *rows, struct draft *draft, int64_t version,
                       struct error *error);

/* Checks a line by itself, and adds it to the draft. draft_prepare checks them against each other.
 */
bool import_row(struct import_rows *rows, json_t *line, struct error *error);

/* Where the label on an entry's line is not that of its teachings, it relabels the entry. */
bool import_rows_end(struct import_rows *rows, struct error *error);

/* Accepts a zeroed one. */
void import_rows_free(struct import_rows *rows);

#endif
