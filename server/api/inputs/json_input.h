/* One element of {"inputs": [...]}. */
#ifndef SERVER_API_INPUTS_JSON_INPUT_H
#define SERVER_API_INPUTS_JSON_INPUT_H

#include "server/api/inputs/intake.h"
#include "server/models/encoding.h"

/* A zeroed one is empty. */
struct json_input {
    struct input input; /* set for bits or a vector */
    struct buffer content;
};

/* Parses arrival->json, a part of `body`, into the arrival's id, label, boxes and picture. */
bool json_input_read(struct json_input *json, struct span body, struct arrival *arrival,
                     struct error *error);

/* Ends the life of json->input, and of arrival->picture. */
void json_input_free(struct json_input *json);

#endif
