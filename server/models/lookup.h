/*
 * Reading what a model leaves in the database. A lookup sees the database as it was at its first
 * read. What a later change had forgotten by then is not found, even if the model lists it.
 */
#ifndef SERVER_MODELS_LOOKUP_H
#define SERVER_MODELS_LOOKUP_H

#include "server/models/model.h"

/* Fill in the first two fields, and zero the rest. It is for one thread. */
struct lookup {
    const char *database;
    const struct model *model;

    /* What the last call found. The data is aligned, and empty if it was not asked for. */
    bool is_found;
    struct origin origin;
    struct batch_record batch; /* of that origin; its id is 0 if there is none */
    struct buffer data;

    struct buffer source;
    struct sql *snapshot; /* opened when first needed */
};

/* For the functions of snapshot.h. NULL if it fails. */
struct sql *lookup_snapshot(struct lookup *lookup, struct error *error);

/* Makes the first read, and says whether the database has all that the model lists. */
bool lookup_check_whole(struct lookup *lookup, bool *is_whole, struct error *error);

/* Each takes an index in the model. */
bool lookup_data(struct lookup *lookup, size_t entry, struct error *error);
bool lookup_origin(struct lookup *lookup, size_t entry, struct error *error);
bool lookup_picture(struct lookup *lookup, size_t frame, struct error *error);
bool lookup_frame_origin(struct lookup *lookup, size_t frame, struct error *error);

/* Finds the reply to an earlier request as the data, and gives the digest of that request. */
bool lookup_receipt(struct lookup *lookup, const char *key, struct digest *request,
                    struct error *error);

/* It can be used again afterwards. */
void lookup_free(struct lookup *lookup);

#endif
