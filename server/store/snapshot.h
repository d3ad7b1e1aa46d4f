/*
 * The reading side of the database: one unchanging state of it, for one thread. A snapshot has a
 * connection of its own, so it never waits for the writer, and it holds nothing open once closed,
 * so a replication tool can update the file in between.
 */
#ifndef SERVER_STORE_SNAPSHOT_H
#define SERVER_STORE_SNAPSHOT_H

#include "server/base/error.h"
#include "server/base/value.h"
#include "server/store/records.h"

struct snapshot;

/* What a visitor is given is valid until it returns. Returning false ends the read. */
typedef bool model_visitor(void *context, const struct model_record *model, struct error *error);
typedef bool setting_visitor(void *context, const char *name, struct value value,
                             struct error *error);
typedef bool entry_visitor(void *context, const struct entry_record *entry, struct error *error);
typedef bool derived_visitor(void *context, const struct derived_record *derived,
                             struct error *error);
typedef bool receipt_visitor(void *context, const struct receipt_record *receipt,
                             struct error *error);

/* Fails unless the database has the format version that this release writes. */
struct snapshot *snapshot_open(const char *path, struct error *error);

/* Accepts NULL. */
void snapshot_close(struct snapshot *snapshot);

/* Reads the whole file, and fails if it is damaged. */
bool snapshot_check_intact(struct snapshot *snapshot, struct error *error);

bool snapshot_clock(struct snapshot *snapshot, struct clock_record *clock, struct error *error);

/* Each visits the rows that match, if there are any. `model` is a model's id. */

/* In the order of their names. */
bool snapshot_models(struct snapshot *snapshot, model_visitor *visit, void *context,
                     struct error *error);
bool snapshot_model_named(struct snapshot *snapshot, const char *name, model_visitor *visit,
                          void *context, struct error *error);
bool snapshot_settings(struct snapshot *snapshot, int64_t model, setting_visitor *visit,
                       void *context, struct error *error);

/* The entries from id `first` to id `last`, in order. Their data is checked for damage. */
bool snapshot_entries(struct snapshot *snapshot, int64_t model, int64_t first, int64_t last,
                      entry_visitor *visit, void *context, struct error *error);

/* These two leave the data out. */
bool snapshot_entry_labels(struct snapshot *snapshot, int64_t model, entry_visitor *visit,
                           void *context, struct error *error);
bool snapshot_entries_like(struct snapshot *snapshot, int64_t model, const struct digest *digest,
                           entry_visitor *visit, void *context, struct error *error);

/* Passes over a damaged cache, since it can be rebuilt. */
bool snapshot_derived(struct snapshot *snapshot, int64_t model, derived_visitor *visit,
                      void *context, struct error *error);
bool snapshot_receipt(struct snapshot *snapshot, int64_t model, const char *key,
                      receipt_visitor *visit, void *context, struct error *error);

#endif
