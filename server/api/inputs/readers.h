/* The forms in which a request's body may hold inputs. */
#ifndef SERVER_API_INPUTS_READERS_H
#define SERVER_API_INPUTS_READERS_H

#include "server/api/inputs/intake.h"
#include "server/http/message.h"

/* Tells the form from the bytes, and takes every input through `intake` to its consumer. */
bool inputs_read(const struct http_request *request, struct intake *intake, struct error *error);

/* Each adds the arrivals of one form. */
bool inputs_read_json(struct span body, struct intake *intake, struct error *error);
bool inputs_read_files(const struct http_request *request, struct intake *intake,
                       struct error *error); /* a multipart form or an archive */

/* Gives a lone picture the boxes of ?box=. */
void inputs_add_query_boxes(const struct http_request *request, struct arrival *arrival);

/* Refuses ?box= where the body is not a lone picture. */
bool inputs_forbid_query_boxes(const struct http_request *request, struct error *error);

#endif
