/* A body of the form {"inputs": [...]}. */
#ifndef SERVER_API_INPUTS_JSON_H
#define SERVER_API_INPUTS_JSON_H

#include "server/api/inputs/reader.h"

/* Whether it starts as JSON does, in UTF-8 or UTF-16. */
bool json_body_detect(struct span body);

/*
 * Adds a source for each element. The list is only split here, and each element is parsed when it
 * is decoded. So the parsing runs on several threads, and no tree is ever as large as the body.
 */
bool json_read_body(struct span body, struct input_reader *reader, struct error *error);

/*
 * Parses a source of CONTENT_JSON, a part of `body`, into its id, label and marks. Sets `raw` for
 * bits or a vector, or else the picture's `file`. They lie in what the source owns.
 */
bool json_read_element(struct span body, struct source *source, struct raw_input *raw,
                       struct span *file, struct error *error);

#endif
