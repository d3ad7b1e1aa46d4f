/* Reading the inputs in a request's body, whatever its form. */
#ifndef SERVER_API_INPUTS_BODY_H
#define SERVER_API_INPUTS_BODY_H

#include "server/api/inputs/reader.h"

/* The query parameters that inputs_read takes, for the route table: without labels, and with. */
#define INPUT_PARAMETERS "assume* box* charset split skip_damaged label_column header "
#define LABELLED_INPUT_PARAMETERS                                                                  \
    INPUT_PARAMETERS "label label_from label_level negative negative_label "
#define VIDEO_PARAMETERS "fps "
#define TEACHING_PARAMETERS LABELLED_INPUT_PARAMETERS VIDEO_PARAMETERS "drawing background "

/* Tells the form from the bytes, and takes every input through `reader` to its consumer. */
bool inputs_read(const struct http_request *request, struct input_reader *reader,
                 struct error *error);

/* Three of those forms. Adds a source for each picture of an archive or a multipart form. */
bool files_read(const struct http_request *request, struct input_reader *reader,
                struct error *error);

struct table_file {
    struct span bytes;
    const char *name;  /* for messages; NULL for a whole body */
    struct span label; /* of every row, from a form's field; may be empty */
};

/* Takes every row through the reader. What is no table at all is UNSUPPORTED_FORMAT. */
bool table_read(const struct http_request *request, struct table_file file,
                struct input_reader *reader, struct error *error);

struct video_file {
    struct span bytes;
    const struct spool *spool; /* that holds just those bytes; may be NULL */
    const char *name;          /* may be NULL */
};

/* Takes the picked frames through the reader. */
bool video_read(const struct http_request *request, struct video_file file,
                struct input_reader *reader, struct error *error);

#endif
