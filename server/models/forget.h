/* The changes by which a draft forgets: entries, labels, frames and whole batches. */
#ifndef SERVER_MODELS_FORGET_H
#define SERVER_MODELS_FORGET_H

#include "server/models/draft.h"

/*
 * Removes an entry from every batch. Where it is or was an object, its region of the frame is
 * erased and ignored, except what an object in force covers; and so are the replaced objects that
 * lay there.
 */
bool forget_entry(struct draft *draft, size_t index, struct error *error);

/*
 * Forgets so every entry that has this label, or for NULL none. One that has since been given
 * another label keeps that for good.
 */
bool forget_label(struct draft *draft, const char *label, struct error *error);

/* The examples of its objects go too, unless they were also taught otherwise. */
bool forget_frame(struct draft *draft, size_t index, struct error *error);

/* Leaves the model as if the batch had never been sent: also erased where it alone covered. */
bool forget_batch(struct draft *draft, int64_t batch, struct error *error);

#endif
