/*
 * What a transaction writes of a model beside its record, which script.h changes. A row replaces
 * the one that has its key. `model` is a model's id.
 */
#ifndef SERVER_STORE_WRITES_H
#define SERVER_STORE_WRITES_H

#include "server/store/records.h"
#include "server/store/sql.h"

bool write_model(struct sql *sql, const struct model_record *record, struct error *error);

/* Gives the model `to`, which has its own row and no other, the record and states of `from`. */
bool write_model_copy(struct sql *sql, int64_t from, int64_t to, struct error *error);

/* VALUE_NONE deletes it. */
bool write_setting(struct sql *sql, int64_t model, const char *name, struct value value,
                   struct error *error);

/* NULL deletes them. */
bool write_headings(struct sql *sql, int64_t model, int64_t first_entry, const char *text,
                    struct error *error);

/* Notes on a batch how many stored examples it gave another label. */
bool write_relabelled(struct sql *sql, int64_t model, int64_t batch, size_t count,
                      struct error *error);

bool write_fit(struct sql *sql, int64_t model, const struct fit_record *fit, struct error *error);

/* Saves a derived state, in place of the last, and gives the digest for its fit_record. */
bool write_derived(struct sql *sql, int64_t model, const char *state, int64_t version,
                   struct span data, struct digest *digest, struct error *error);

/* Also drops the receipts that are more than a day old. */
bool write_receipt(struct sql *sql, int64_t model, const struct receipt_record *receipt,
                   struct error *error);

#endif
