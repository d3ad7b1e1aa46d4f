/* Fields as CSV (RFC 4180). Each object is a row of numbers, texts and nulls, without names. */
#ifndef SERVER_API_CSV_WRITER_H
#define SERVER_API_CSV_WRITER_H

#include "server/base/buffer.h"
#include "server/base/fields.h"

struct csv_writer {
    struct fields fields; /* first, so that it leads back to the writer */
    struct buffer text;   /* its owner must free it */
    bool needs_comma;
};

/* Text is always quoted. If a spreadsheet would take it for a formula, an apostrophe goes first. */
struct csv_writer csv_writer_start(void);

#endif
