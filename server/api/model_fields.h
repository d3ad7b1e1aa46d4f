/* What replies say of models and their entries. */
#ifndef SERVER_API_MODEL_FIELDS_H
#define SERVER_API_MODEL_FIELDS_H

#include "server/api/call.h"

/* What a change can alter: the count, what the kind reports of itself, and the revision. */
void model_write_status(const struct model *model, struct fields *fields);

/* The name, the settings and the status. */
void model_write(const struct model *model, struct fields *fields);

/* Makes the draft's model the reply, with 201 and a Location. */
void model_reply_created(struct api_call *call);

/* "batch" and "taught_at", which are null for batch 0. */
void batch_write(const struct batch_record *batch, struct fields *fields);

/* Makes the picture of some data of the call's model the whole reply. */
bool data_reply_png(struct api_call *call, struct span data, struct error *error);

/* Finds the row that the path's {id} names. */
bool path_find_row(const struct api_call *call, const struct engram_rows *rows, const char *noun,
                   size_t *index, struct error *error);

#endif
