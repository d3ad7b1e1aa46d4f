/* The boxes that requests give: reading them from a URL, and fitting them to a picture. */
#ifndef SERVER_API_INPUTS_BOXES_H
#define SERVER_API_INPUTS_BOXES_H

#include "server/api/inputs/source.h"
#include "server/http/message.h"

enum {
    LEAST_BOX_SIDE = 4 /* pixels */
};

/* Gives a lone picture the boxes of ?box=. */
void boxes_add_from_query(const struct http_request *request, struct source *source);

/* Refuses ?box= where the body is not a lone picture. */
bool boxes_forbid_in_query(const struct http_request *request, struct error *error);

/* Clamps `box` to the picture. Fails if it is malformed, empty or outside. */
bool box_clamp(struct box *box, const struct engram_image *picture, struct error *error);

/* Fails if a clamped box touches fewer than LEAST_BOX_SIDE pixels either way. */
bool box_check_size(struct box box, struct error *error);

#endif
