/* The data of a model's entries and the pictures of its frames, for a fit to read in any order. */
#ifndef SERVER_MODELS_EXAMPLES_H
#define SERVER_MODELS_EXAMPLES_H

#include "server/base/blobs.h"
#include "server/models/model.h"

struct registry;
struct script;
struct sql;

/* Fill in the first group of fields, and zero the rest. */
struct examples {
    struct registry *registry;
    const struct model *model;
    struct sql *snapshot; /* NULL opens one for each read, which holds back no checkpoint */
    const struct script
        *script;      /* that has been run; NULL if all of the model is in the database */
    bool spares_disk; /* what is read may take spare memory, so few at a time set this */

    struct blobs data;
    struct blobs pictures;
};

/*
 * Each makes something readable: the data of the entries from index `first` on, or the pictures.
 * ERROR_BUSY says that a later change has taken some of it from the database.
 */
bool examples_read_data(struct examples *examples, size_t first, struct error *error);
bool examples_read_pictures(struct examples *examples, struct error *error);

/* Visits that data in order instead, and keeps none of it. It is aligned. */
typedef bool example_visitor(void *context, size_t index, struct span data, struct error *error);
bool examples_each(const struct examples *examples, size_t first, example_visitor *visit,
                   void *context, struct error *error);

/* Both are thread-safe, and take an index in the model. A picture is for picture_decode. */
struct span examples_data(const struct examples *examples, size_t index);
struct span examples_picture(const struct examples *examples, size_t frame);

void examples_free(struct examples *examples);

#endif
